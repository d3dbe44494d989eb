/* Moving bytes with the vector unit. */
#ifndef RUNTIME_DEVICE_MOVE_H
#define RUNTIME_DEVICE_MOVE_H

#include <tilecore/detail/grid.h>
#include <tilecore/global.h>

typedef struct tc_transfer {
    tc_grid to, from;  /* the source's steps may be zero */
    size_t rows, cols; /* neither is zero */
    size_t element_bytes;
} tc_transfer;

void tc_move(const tc_transfer *transfer);

#endif
