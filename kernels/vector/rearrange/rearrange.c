#include <tilecore/vector/rearrange.h>

#include "kernels/vector/dispatch.h"
#include "kernels/vector/rearrange/shuffle.h"
#include "runtime/device/worker.h"

TYPED_TABLE(tc_gatherer, gather, EACH_UNSIGNED);
TYPED_TABLE(tc_scatterer, scatter, EACH_UNSIGNED);

static void require_fit(bool fits, const char *caller, const tc_tile *z, const tc_tile *x)
{
    if (!fits || z->dtype != x->dtype)
        tc_abort(TC_ERROR_KERNEL, "%s: cannot make %s[%zu,%zu] from %s[%zu,%zu]", caller,
                 tc_dtype_name(z->dtype), z->rows, z->cols, tc_dtype_name(x->dtype), x->rows,
                 x->cols);
}

static void move_into(tc_tile z, tc_grid from)
{
    tc_require_mutable(z);
    tc_grid to = tc_grid_at(z.address, &z);
    if (z.rows && z.cols)
        tc_move(&(tc_transfer){to, from, z.rows, z.cols, (size_t)to.col_step});
}

void tc_broadcast(tc_tile z, tc_tile x)
{
    require_fit((x.rows == z.rows || x.rows == 1) && (x.cols == z.cols || x.cols == 1), __func__,
                &z, &x);
    TC_CHECKED(tc_check_map(&z, &x, NULL, NULL));
    tc_grid from = tc_grid_at(x.address, &x);
    move_into(
        z, (tc_grid){from.start, x.rows == 1 ? 0 : from.row_step, x.cols == 1 ? 0 : from.col_step});
}

void tc_transpose(tc_tile z, tc_tile x)
{
    require_fit(z.rows == x.cols && z.cols == x.rows, __func__, &z, &x);
    TC_CHECKED(tc_check_transpose(&z, &x));
    move_into(z, tc_grid_transposed(tc_grid_at(x.address, &x)));
}

static tc_picks picks_of(const char *caller, tc_tile indices, size_t limit)
{
    if (indices.dtype != TC_I32 IF_I64(&&indices.dtype != TC_I64))
        tc_abort(TC_ERROR_TYPE, "%s, for its indices, does not take %s on this device", caller,
                 tc_dtype_name(indices.dtype));
    return (tc_picks){tc_reads(indices), indices.cols, limit, indices.dtype == TC_I64};
}

static void require_in_range(const char *caller, const tc_picks *picks, const char *among)
{
    size_t bad = tc_first_bad_pick(picks);
    if (bad < picks->count)
        tc_abort(TC_ERROR_ARGUMENT, "%s: index %lld is out of range for a %s of %zu", caller,
                 (long long)tc_pick(picks, bad), among, picks->limit);
}

/* There is an index for each element of `listed`, and it names a column of `indexed`. */
static void shuffle(const char *caller, tc_gatherer *const *table, const tc_tile *z,
                    const tc_tile *x, const tc_tile *indices, bool gathers)
{
    const tc_tile *listed = gathers ? z : x, *indexed = gathers ? x : z;
    require_fit(z->rows == x->rows, caller, z, x);
    tc_picks picks = picks_of(caller, *indices, indexed->cols);
    if (indices->cols != listed->cols || (indices->rows != z->rows && indices->rows != 1))
        tc_abort(TC_ERROR_KERNEL, "%s: indices of [%zu,%zu] do not suit %s of [%zu,%zu]", caller,
                 indices->rows, indices->cols, gathers ? "a z" : "an x", z->rows, listed->cols);
    const size_t size = tc_dtype_size(x->dtype), rows_each = indices->rows == 1 ? z->rows : 1;
    if (indexed->cols * size > INT32_MAX)
        tc_abort(TC_ERROR_KERNEL, "%s: rows of %zu elements are over 2 GiB", caller, indexed->cols);
    tc_gatherer *move = DISPATCH(caller, table, tc_bits_type(x->dtype));
    /* As pointers, since only what is picked must have been written. */
    TC_CHECKED(tc_check_settled(x, false), tc_check_settled(z, true));
    const char *from = tc_tile_data(*x);
    char *to = tc_tile_mutable_data(*z);
    for (size_t row = 0; row < indices->rows; row++) {
        require_in_range(caller, &picks, "row");
        move(to + row * z->pitch * size, z->pitch, from + row * x->pitch * size, x->pitch,
             rows_each, &picks);
        picks.indices =
            (const char *)picks.indices + indices->pitch * tc_dtype_size(indices->dtype);
    }
}

void tc_gather(tc_tile z, tc_tile x, tc_tile indices)
{
    shuffle(__func__, tc_gather_table, &z, &x, &indices, true);
}

void tc_scatter(tc_tile z, tc_tile x, tc_tile indices)
{
    shuffle(__func__, tc_scatter_table, &z, &x, &indices, false);
}

/* The rows of a window that go with those of a tile. */
static tc_picks picked_rows(const char *caller, const tc_tile *tile, const tc_global *window,
                            const tc_tile *indices)
{
    if (indices->rows != 1 || window->rows > INT32_MAX)
        tc_abort(TC_ERROR_KERNEL, "%s: takes one row of indices into fewer than 2^31 rows", caller);
    tc_require_match(caller, *tile,
                     tc_global_strided(*window, 0, indices->cols, window->cols, 0, 0));
    const tc_picks picks = picks_of(caller, *indices, window->rows);
    require_in_range(caller, &picks, "column");
    return picks;
}

static void copy_each_row(tc_tile tile, tc_global window, const tc_picks *picks, bool inward)
{
    for (size_t i = 0; i < picks->count; i++)
        tc_start_copy(tc_tile_view(tile, i, 0, 1, tile.cols),
                      tc_global_strided(window, tc_pick_from_zero(picks, i) * window.row_stride, 1,
                                        tile.cols, 0, window.col_stride),
                      inward);
}

void tc_copy_out_rows(tc_global to, tc_tile from, tc_tile indices)
{
    const tc_picks picks = picked_rows(__func__, &from, &to, &indices);
    tc_require_writable(to);
    copy_each_row(from, to, &picks, false);
}

void tc_copy_in_rows(tc_tile to, tc_global from, tc_tile indices)
{
    const tc_picks picks = picked_rows(__func__, &to, &from, &indices);
    tc_require_mutable(to);
    tc_catch_up(tc_buffer_of(to));
    const size_t size = tc_dtype_size(to.dtype);
    tc_gatherer *gather = tc_gather_table[tc_bits_type(to.dtype)];
    const void *first = (const void *)from.address;
    /* Where the worker does the copying anyway, short rows cannot afford a call to the engine each.
     */
    if (tc_engine.immediate && gather && to.pitch == 1 && from.row_stride == 1 && to.cols == 1 &&
        from.rows <= INT32_MAX / size)
        gather(to.address, 0, first, 0, 1, &picks);
    else if (tc_engine.immediate && (from.col_stride == 1 || to.cols == 1))
        tc_gather_rows(to.address, to.pitch * size, first, from.row_stride * (ptrdiff_t)size,
                       to.cols * size, &picks);
    else
        copy_each_row(to, from, &picks, true);
}
