/* Copy-outs that combine each element with the one in global memory. */
#ifndef RUNTIME_DEVICE_ACCUMULATE_H
#define RUNTIME_DEVICE_ACCUMULATE_H

#include <tilecore/global.h>

/* `n` elements of a tile's row, and where they go. */
typedef struct tc_terms {
    char *to;
    ptrdiff_t step; /* in bytes */
    const char *from;
    size_t n;
    tc_dtype dtype;
} tc_terms;
typedef void tc_combiner(tc_terms terms);

/* No other such copy touches the terms' places while `combine` runs. */
void tc_accumulate(const char *caller, tc_global to, tc_tile from, tc_combiner *combine);

#endif
