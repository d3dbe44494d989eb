/* Reductions. A result is made on the stack, as it may lie in its own source. */
#include <sys/param.h>

#include <cmath>

#include "ascendc/matrices.h"

namespace tc_ascend
{
namespace
{

using AscendC::ReduceOrder;

/* Repeats that are gathered at once, and the most results that they can have. */
constexpr size_t BATCH = 8;
using Totals = Stack<BATCH * REPEAT>;

tc_tile fold_lines(Fold fold, Totals &room, tc_tile x, bool down = false)
{
    const tc_dtype type = fold == Fold::SUM && x.dtype == TC_F16 ? TC_F32 : x.dtype;
    const tc_tile z = down ? room.tile(type, 1, x.cols) : room.tile(type, x.rows, 1);
    if (down)
        (fold == Fold::SUM ? tc_col_sum : fold == Fold::MAX ? tc_col_max : tc_col_min)(z, x);
    else
        (fold == Fold::SUM ? tc_row_sum : fold == Fold::MAX ? tc_row_max : tc_row_min)(z, x);
    return z;
}

void store(tc_tile z, tc_tile totals)
{
    if (z.dtype == totals.dtype)
        tc_tile_copy(z, totals);
    else
        tc_cast_with(z, totals, TC_ROUND_NEAREST_EVEN, true);
}

/* The first column of a row that holds its extreme. */
uint32_t place_of(Fold fold, tc_tile x)
{
    int32_t place;
    const tc_tile z = tc_tile_wrap(&place, TC_I32, 1, 1, 1);
    if (fold == Fold::MAX)
        return tc_row_argmax(z, x), uint32_t(place);
    size_t best = 0;
    in_chunks({x}, [&](const Piece &p) {
        Stack<CHUNK * sizeof(uint64_t)> room;
        const tc_tile reversed = room.like(p.tile[0], x.dtype);
        TC_TYPE(x.dtype) & TC_FLOATS ? tc_neg(reversed, p.tile[0]) : tc_not(reversed, p.tile[0]);
        tc_row_argmax(z, reversed);
        const double known = tc_tile_get(x, 0, best);
        if (!std::isnan(known) && !(tc_tile_get(x, 0, p.lane + place) >= known))
            best = p.lane + place;
    });
    return uint32_t(best);
}

/* An index takes the place of an element, as an unsigned number of its size. */
void store_index(const char *call, Local to, size_t size, uint32_t index)
{
    tc_tile_set_int(row(call, to, size == 2 ? TC_U16 : TC_U32, 1, size), 0, 0, index);
}

/* Repeats as dense rows, in which a lane that is not picked holds what changes no result. */
struct Batch {
    tc_tile rows;
    const Pass &pass;
    size_t first;
};

void in_batches(const char *call, Fold fold, Operand from, Mask mask, size_t repeats,
                Callback<const Batch &> step)
{
    const Passes passes(call, mask, repeats, REPEAT / tc_dtype_size(from.type));
    for (const Pass &pass : passes.pass) {
        for (size_t done = 0; done < pass.repeats; done += BATCH) {
            Stack<BATCH * REPEAT> room;
            const Pass some = {
                {pass.bits[0], pass.bits[1]}, pass.first + done, MIN(BATCH, pass.repeats - done)};
            const tc_tile rows = room.tile(from.type, some.repeats, passes.lanes);
            tc_fill(rows, fold == Fold::SUM ? 0 : fold == Fold::MAX ? -INFINITY : INFINITY);
            walk(call, some, passes.lanes, {from}, [=](const Piece &p) {
                tc_tile_copy(tc_tile_view(rows, 0, p.lane, rows.rows, p.tile[0].cols), p.tile[0]);
            });
            step({rows, pass, some.first});
        }
    }
}

bool picks_any(const Pass &pass, size_t first, size_t count)
{
    while (count && !pass.picks(first))
        first++, count--;
    return count;
}

} // namespace

void reduce(const char *call, Fold fold, Local to, tc_tile x, bool indexed)
{
    Totals room;
    const size_t size = tc_dtype_size(x.dtype);
    if (!x.cols)
        return;
    const tc_tile total = fold_lines(fold, room, x);
    if (indexed)
        store_index(call, to.after(size), size, place_of(fold, x));
    const tc_tile z = row(call, to, x.dtype, 1, size);
    if (x.dtype == TC_F32)
        TC_TILE_SET(float, z, 0, 0, TC_TILE_GET(float, total, 0, 0));
    else
        store(z, total);
}

void reduce(const char *call, Fold fold, Local to, Operand from, Mask mask, size_t repeats,
            bool indexed)
{
    double total = 0;
    uint32_t place = 0;
    in_batches(call, fold, from, mask, repeats, [&](const Batch &batch) {
        Totals room;
        const tc_tile all = tc_tile_reshape(batch.rows, 1, batch.rows.rows * batch.rows.cols);
        const double value = tc_tile_get(fold_lines(fold, room, all), 0, 0);
        if (fold == Fold::SUM) {
            total += value;
        } else if (batch.first == 0 ||
                   (!std::isnan(total) && !(fold == Fold::MAX ? value <= total : value >= total))) {
            total = value;
            place = indexed ? uint32_t(batch.first * batch.rows.cols) + place_of(fold, all) : 0;
        }
    });
    constexpr double MOST_HALF = 65504;
    const size_t size = tc_dtype_size(from.type);
    if (fold == Fold::SUM && from.type == TC_F16 && std::fabs(total) > MOST_HALF)
        total = std::copysign(MOST_HALF, total);
    tc_tile_set(row(call, to, from.type, 1, size), 0, 0, total);
    if (indexed)
        store_index(call, to.after(size), size, place);
}

void reduce_groups(const char *call, Fold fold, Local to, size_t stride, Operand from, Mask mask,
                   size_t repeats, size_t group, ReduceOrder order)
{
    const size_t size = tc_dtype_size(from.type), groups = REPEAT / size / group;
    const bool has_value = order != ReduceOrder::ORDER_ONLY_INDEX;
    const size_t index_size = order == ReduceOrder::ORDER_ONLY_VALUE ? 0
                              : has_value                            ? size
                                                                     : sizeof(uint32_t);
    const size_t result_bytes = (has_value ? groups * size : 0) + index_size,
                 step = stride * result_bytes;
    if (CHECKED)
        check_local(call, to, 0, MIN(result_bytes, BLOCK));
    in_batches(call, fold, from, mask, repeats, [&](const Batch &batch) {
        Totals room;
        const size_t rows = batch.rows.rows;
        const Local first = to.after(batch.first * step);
        const tc_tile totals = tc_tile_reshape(
            fold_lines(fold, room, tc_tile_reshape(batch.rows, rows * groups, group)), rows,
            groups);
        const Local values = first.after(order == ReduceOrder::ORDER_INDEX_VALUE ? size : 0);
        /* A group with no picked lane leaves its result as it was. */
        for (size_t start = 0, end; has_value && start < groups; start = end + 1) {
            for (end = start; end < groups && picks_any(batch.pass, end * group, group); end++) {}
            store(matrix(call, values.after(start * size), from.type, rows, end - start,
                         step / size, 1),
                  tc_tile_view(totals, 0, start, rows, end - start));
        }
        const Local indices = first.after(order == ReduceOrder::ORDER_VALUE_INDEX ? size : 0);
        for (size_t i = 0; index_size && i < rows; i++)
            store_index(call, indices.after(i * step), index_size,
                        place_of(fold, tc_tile_view(batch.rows, i, 0, 1, group)));
    });
}

void reduce_lines(const char *call, Fold fold, bool divides, Local to, tc_tile x, bool down)
{
    constexpr size_t MOST = sizeof(Totals) / sizeof(uint64_t);
    const tc_tile z = row(call, to, x.dtype, down ? x.cols : x.rows);
    for (size_t done = 0; done < z.cols; done += MOST) {
        Totals room;
        const size_t some = MIN(MOST, z.cols - done);
        const tc_tile part =
            down ? tc_tile_view(x, 0, done, x.rows, some) : tc_tile_view(x, done, 0, some, x.cols);
        const tc_tile totals = tc_tile_reshape(fold_lines(fold, room, part, down), 1, some);
        if (divides)
            tc_div_scalar(totals, totals, double(down ? x.rows : x.cols));
        store(tc_tile_view(z, 0, done, 1, some), totals);
    }
}

void softmax(tc_tile z, tc_tile x, Local sums, Local maxima, tc_dtype statistic)
{
    constexpr size_t MOST = sizeof(Totals) / sizeof(float);
    const size_t lanes = BLOCK / tc_dtype_size(statistic);
    for (size_t done = 0; done < z.rows; done += MOST) {
        Totals first, second;
        const size_t rows = MIN(MOST, z.rows - done);
        const tc_tile to = tc_tile_view(z, done, 0, rows, z.cols),
                      from = tc_tile_view(x, done, 0, rows, z.cols);
        const auto record = [&](Local blocks, tc_tile values) {
            const tc_tile converted = second.like(values, statistic);
            tc_cast(converted, values);
            if (blocks.address)
                tc_broadcast(
                    matrix("SoftMax", blocks.after(done * BLOCK), statistic, rows, lanes, lanes),
                    converted);
        };
        const tc_tile most = fold_lines(Fold::MAX, first, from);
        record(maxima, most);
        tc_sub_per_row(to, from, most);
        tc_exp(to, to);
        const tc_tile total = fold_lines(Fold::SUM, first, to),
                      divisor = second.like(total, z.dtype);
        record(sums, total);
        tc_cast(divisor, total);
        tc_div_per_row(to, to, divisor);
    }
}

} // namespace tc_ascend
