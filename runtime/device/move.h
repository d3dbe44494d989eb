/* Moving bytes with the vector unit. */
#ifndef RUNTIME_DEVICE_MOVE_H
#define RUNTIME_DEVICE_MOVE_H

#include <tilecore/detail/grid.h>
#include <tilecore/global.h>

/* Elements that lie this far apart crowd into few sets of a cache, so a strided access avoids them.
 */
enum { TC_FAR_BYTES = 1024 };

typedef struct tc_transfer {
    tc_grid to, from;  /* the source's steps may be zero */
    size_t rows, cols; /* neither is zero */
    size_t element_bytes;
} tc_transfer;

void tc_move(const tc_transfer *transfer);

/* The loop for elements of this size that are not adjacent on some side, along rows as they are. */
typedef void tc_mover(tc_transfer transfer);
tc_mover *tc_element_mover(size_t size);

#endif
