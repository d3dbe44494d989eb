/* Blocking and packing, where tiles are views and the board has caches.
 *
 * A compute function is taken to fill its output a few rows at a time, a strip of columns after
 * another. What it then reads again shows in the strides, as one of two patterns:
 *
 *     a product     output[r][c] += passing[r][d] * held[d][c]
 *     a turn        output[r][c] = turned[c][r]
 *
 * Tiles are cut so that what is read again stays in the L1. Rows that lie a power of two apart
 * crowd into a few of its sets, so such a tile is packed: copied to local memory, with a kinder
 * pitch. With neither pattern, tiles are cut so that those in local memory stay in the L1. */
#include "runtime/device/sweep/caches.h"

#include <string.h>

#include "runtime/device/sweep/shape.h"

enum {
    LINE = TC_CACHE_LINE,
    MOST_SETS = 256, /* that are told apart */
    STRIP_REGISTERS = 4,
    ROWS_ABREAST = 6, /* as many strips of sums as the registers hold */
    /* With fewer rows, `held` is read at most twice, and a copy costs as much as the L1 misses. */
    LEAST_ROWS = 2 * ROWS_ABREAST + 1,
    /* Each step loads and stores its sums, which takes about as long as ten terms. */
    LEAST_DEPTH = 128,
    /* Each tile of rows packs `held` again, which takes about as long as five rows. */
    LEAST_BLOCK_ROWS = 48,
    STAGED_SHARE = 4, /* of the L1, which leaves as much to each of three views */
};
#define NO_AXIS TC_SWEEP_AXES

typedef struct blocking {
    tc_sweep *sweep;
    unsigned free_axes;
    tc_operand *output;
    unsigned rows, cols; /* its axes */
} blocking;

/* NO_AXIS unless the list has exactly one. */
static unsigned only_axis(const tc_sweep *sweep, tc_axes list)
{
    return list - 1 < sweep->axes ? list - 1 : NO_AXIS;
}

static size_t magnitude(ptrdiff_t stride)
{
    return stride < 0 ? -(size_t)stride : (size_t)stride;
}

static size_t pitch_bytes(const tc_operand *operand)
{
    return magnitude(operand->route.row_stride) << operand->route.shift;
}

/* The most lines that one set of the L1 gets from the first `bytes` of some rows. */
static unsigned crowding(size_t rows, size_t pitch, size_t bytes)
{
    const size_t sets =
        MIN(tc_this_device.caches.l1_bytes / tc_this_device.caches.l1_ways / LINE, MOST_SETS);
    uint16_t lines[MOST_SETS];
    unsigned most = 0;
    memset(lines, 0, sets * sizeof *lines);
    for (size_t start = 0; rows > 0 && most <= tc_this_device.caches.l1_ways;
         rows--, start += pitch) {
        for (size_t line = start / LINE; line <= (start + bytes - 1) / LINE; line++) {
            const unsigned now = ++lines[line % sets];
            most = MAX(most, now);
        }
    }
    return most;
}

/* In elements: a group of registers, and at least two lines, so that the second is prefetched. */
static size_t strip_of(const tc_operand *operand)
{
    return MAX(STRIP_REGISTERS * tc_this_device.vlen / 8, 2 * LINE) >> operand->route.shift;
}

static bool is_free(const blocking *b, unsigned axis)
{
    return b->free_axes >> axis & 1;
}

/* To as many tiles as `most` would make, but alike, in multiples of `unit`. */
static void shorten(const blocking *b, unsigned axis, size_t most, size_t unit)
{
    const size_t part = b->sweep->part[axis];
    if (is_free(b, axis) && b->sweep->tile[axis] > most)
        b->sweep->tile[axis] =
            MIN(round_up(howmany(part, howmany(part, most)), unit), b->sweep->tile[axis]);
}

/* If that fits local memory, with `axis` shortened to no less than `least`. */
static void pack(const blocking *b, tc_operand *operand, unsigned axis, size_t least)
{
    tc_sweep *sweep = b->sweep;
    const size_t before = sweep->tile[axis], part = sweep->part[axis];
    if (operand->route.kind != TC_ROUTE_VIEW)
        return;
    operand->flags |= TC_PACKED;
    sweep->part[axis] = before; /* So that fitting does not lengthen it. */
    const bool fits = tc_sweep_fit(sweep, axis);
    const size_t longest = sweep->tile[axis];
    sweep->part[axis] = part;
    sweep->tile[axis] = before;
    if (fits && (longest == before || (is_free(b, axis) && longest >= least)))
        shorten(b, axis, longest, 1);
    else
        operand->flags &= ~TC_PACKED;
    tc_sweep_bytes(sweep);
}

/* An input whose tile lies along both axes, either way round. */
static tc_operand *input_along(tc_sweep *sweep, unsigned a, unsigned b)
{
    for (tc_operand *operand = sweep->operand; operand < sweep->operand + sweep->operands;
         operand++) {
        const unsigned rows = only_axis(sweep, operand->rows),
                       cols = only_axis(sweep, operand->cols);
        if (tc_is_input(operand) && operand->route.kind != TC_ROUTE_NONE && operand->stride[a] &&
            operand->stride[b] && ((rows == a && cols == b) || (rows == b && cols == a)))
            return operand;
    }
    return NULL;
}

/* Rows go in blocks whose part of `passing` stays in the L2 while the strips of `held` go by. */
static void block_rows(const blocking *b, const tc_operand *passing, unsigned depth)
{
    tc_sweep *sweep = b->sweep;
    /* An eighth is left to the output, and a strip of `held` counts as that many rows. */
    const size_t room =
        tc_this_device.caches.l2_bytes / 8 * 7 / sweep->part[depth] >> passing->route.shift;
    const size_t most = room - MIN(room, sweep->tile[b->cols]);
    if (sweep->tile[b->cols] >= sweep->part[b->cols] || sweep->part[b->rows] <= most ||
        most < LEAST_BLOCK_ROWS || !is_free(b, b->rows))
        return;
    shorten(b, b->rows, most, 1);
    /* Within a task the lower axis changes first, so each block of rows must be a task. */
    if (b->rows < b->cols)
        sweep->part[b->rows] = sweep->tile[b->rows];
}

static void block_product(const blocking *b, tc_operand *passing, tc_operand *held, unsigned depth)
{
    tc_sweep *sweep = b->sweep;
    const size_t l1 = tc_this_device.caches.l1_bytes, strip = strip_of(held);
    const unsigned shift = held->route.shift;
    /* Rows that share one or two sets of the L1 crowd the L2 as well. */
    const bool crowds_l2 = crowding(2 * tc_this_device.caches.l1_ways + 1, pitch_bytes(held), 1) >
                           tc_this_device.caches.l1_ways;
    if (sweep->tile[b->rows] < (crowds_l2 ? ROWS_ABREAST + 1 : LEAST_ROWS))
        return;
    /* One of the L1's four quarters is left to the other operands. */
    if ((uint64_t)sweep->tile[depth] * sweep->tile[b->cols] << shift > l1 / 4 * 3 ||
        pitch_bytes(held) > sweep->tile[b->cols] << shift) {
        const size_t width = MIN(strip, sweep->part[b->cols]);
        /* Half of the L1, in whole lines; a little more is not worth another step. */
        const size_t most = MAX(l1 / 2 / width >> shift, LEAST_DEPTH);
        if (sweep->tile[depth] > most + most / 4)
            shorten(b, depth, most, LINE >> shift);
        tc_sweep_bytes(sweep);
        const bool crowded = crowding(sweep->tile[depth], pitch_bytes(held), width << shift) >=
                             tc_this_device.caches.l1_ways;
        const bool stays = sweep->tile[depth] * width << shift < l1;
        if (stays && (crowded || held->route.kind != TC_ROUTE_VIEW ||
                      sweep->tile[depth] < sweep->part[depth]))
            shorten(b, b->cols, strip, strip);
        block_rows(b, passing, depth);
        tc_sweep_bytes(sweep);
        if (stays && crowded)
            pack(b, held, depth, LEAST_DEPTH / 4);
        /* Sums that wait in crowded rows would be pushed out of the L2 too, by the rows of `held`.
         */
        if (sweep->tile[depth] < sweep->part[depth] &&
            crowding(sweep->tile[b->rows], pitch_bytes(b->output), width << shift) >
                tc_this_device.caches.l1_ways)
            pack(b, b->output, b->rows, LEAST_BLOCK_ROWS);
    }
    const bool read_down = only_axis(sweep, passing->rows) == depth;
    const size_t abreast = read_down ? sweep->tile[depth] : ROWS_ABREAST;
    if (crowding(abreast, pitch_bytes(passing), 1) > tc_this_device.caches.l1_ways)
        pack(b, passing, b->rows, LEAST_ROWS);
}

/* A strip of the input's rows is read down each column in turn. Copying them one after another also
 * lets the prefetcher work, which counts when they come from memory. */
static void block_turn(const blocking *b, tc_operand *turned)
{
    tc_sweep *sweep = b->sweep;
    const size_t strip = strip_of(turned), abreast = MIN(strip, sweep->tile[b->cols]);
    const uint64_t bytes = (uint64_t)sweep->part[b->rows] * sweep->part[b->cols]
                           << turned->route.shift;
    const bool from_memory = 2 * bytes > tc_this_device.caches.l2_bytes && abreast > ROWS_ABREAST &&
                             sweep->part[b->rows] >= 2 * strip;
    if (turned->route.kind != TC_ROUTE_VIEW ||
        (!from_memory && crowding(abreast, pitch_bytes(turned), 1) < tc_this_device.caches.l1_ways))
        return;
    shorten(b, b->cols, strip, strip);
    shorten(b, b->rows,
            MAX(tc_this_device.caches.l1_bytes / 2 / strip >> turned->route.shift, strip), strip);
    tc_sweep_bytes(sweep);
    pack(b, turned, b->rows, LINE >> turned->route.shift);
}

/* The first axis, if the output is summed over it and so may wait while that is cut. */
static bool is_summed_first(const tc_sweep *sweep, const tc_operand *output)
{
    return sweep->axes > 2 && !output->stride[0] && sweep->part[0] > 1;
}

/* Whether every output moves with every axis, so that no cut can come between the terms of a sum.
 */
static bool has_no_sums(const tc_sweep *sweep)
{
    for (unsigned i = 0; i < sweep->operands; i++)
        for (unsigned axis = 0; axis < sweep->axes; axis++)
            if (tc_is_moved_output(&sweep->operand[i]) && !sweep->operand[i].stride[axis] &&
                sweep->length[axis] > 1)
                return false;
    return true;
}

/* Whether every copy is of whole rows, or repeats elements along them. Others, of which each goes
 * along the tile's longest axis, lose more by a short tile than the L1 gains. */
static bool copies_are_plain(const tc_sweep *sweep)
{
    for (unsigned i = 0; i < sweep->operands; i++)
        if (sweep->operand[i].route.kind == TC_ROUTE_BOX ||
            magnitude(sweep->operand[i].route.col_stride) > 1)
            return false;
    return true;
}

/* What is written to local memory is read straight back, so it should still be in the L1, which the
 * views pass through too. The outermost axes are shortened first. */
static void block_staging(const blocking *b)
{
    tc_sweep *sweep = b->sweep;
    const size_t most = tc_this_device.caches.l1_bytes / STAGED_SHARE;
    for (unsigned axis = sweep->axes; axis-- > 0;) {
        const size_t staged = tc_sweep_bytes(sweep) - sweep->scratch;
        /* A little more is not worth another step. */
        if (staged <= most + most / 2)
            return;
        const size_t unit = axis == b->cols ? strip_of(b->output) : 1;
        const size_t before = sweep->tile[axis], fit = (size_t)((uint64_t)before * most / staged);
        shorten(b, axis, MAX(fit - fit % unit, unit), unit);
        /* A cut may leave gaps in a view, which must then be staged too. */
        if (tc_sweep_bytes(sweep) - sweep->scratch > staged)
            sweep->tile[axis] = before;
    }
}

void tc_block_for_caches(tc_sweep *sweep, unsigned free_axes)
{
    tc_operand *output = sweep->operand, *end = output + sweep->operands;
    if (!tc_this_device.caches.l1_ways ||
        tc_this_device.caches.l1_bytes < tc_this_device.caches.l1_ways * LINE || sweep->halos)
        return;
    while (output < end && !tc_is_moved_output(output))
        output++;
    if (output == end || !output->route.rows)
        return;
    const blocking b = {sweep, sweep->repeatable ? 0 : free_axes, output,
                        only_axis(sweep, output->rows), only_axis(sweep, output->cols)};
    if (b.cols == NO_AXIS || !sweep->length[b.cols])
        return;
    const bool has_rows = b.rows != NO_AXIS;
    tc_operand *turned = has_rows ? input_along(sweep, b.rows, b.cols) : NULL;
    tc_operand *passing = has_rows ? input_along(sweep, b.rows, 0) : NULL;
    tc_operand *held = input_along(sweep, 0, b.cols);
    if (is_summed_first(sweep, output) && passing && held)
        block_product(&b, passing, held, 0);
    else if (turned && only_axis(sweep, turned->rows) == b.cols)
        block_turn(&b, turned);
    else if (has_no_sums(sweep) && copies_are_plain(sweep))
        block_staging(&b);
    tc_sweep_bytes(sweep);
}
