/* A matrix as the inner loops see it: an address, and steps in bytes. */
#ifndef TILECORE_DETAIL_GRID_H
#define TILECORE_DETAIL_GRID_H

#include <tilecore/tile.h>

typedef struct tc_grid {
    char *start;
    ptrdiff_t row_step, col_step;
} tc_grid;

/* A tile whose first element is at `data`. */
static inline tc_grid tc_grid_at(const void *data, const tc_tile *tile)
{
    unsigned shift = tc_dtype_shift(tile->dtype);
    tc_grid grid = {(char *)data, (ptrdiff_t)(tile->pitch << shift), (ptrdiff_t)1 << shift};
    return grid;
}

static inline tc_grid tc_grid_from(tc_grid grid, size_t row, size_t col)
{
    grid.start += (ptrdiff_t)row * grid.row_step + (ptrdiff_t)col * grid.col_step;
    return grid;
}

static inline tc_grid tc_grid_transposed(tc_grid grid)
{
    tc_grid transposed = {grid.start, grid.col_step, grid.row_step};
    return transposed;
}

#endif
