#include "kernels/ops/lines.h"

#include "kernels/ops/costs.h"

enum {
    MOST_MEETING_LINES = 64, /* bounds the workspace */
    /* Each of up to eight buffers and a few scratch tiles may be rounded up. */
    ALIGNMENT_SLACK = 12 * TC_LOCAL_ALIGN,
    /* Columns get at least this many rows in a piece, since their totals are loaded and stored once
     * for each. */
    LEAST_DEPTH = 16,
    /* The L1 that groups are sized for: the least, and the one for a board that states none. */
    LEAST_L1_BYTES = 8 << 10,
    USUAL_L1_BYTES = 32 << 10,
    MOST_RECORD_BYTES = 4 << 10, /* of a group, so that the least local buffer holds them */
    /* A wide matrix that outgrows the L2 is read in *bands* of a few rows, each of which a
     * prefetcher can follow. Strips of columns would wait for memory at every row. */
    LEAST_BANDED_COLUMNS = 128,
    BAND_STREAMS = 6, /* rows of a band, in all operands */
    /* Rows that fill more than this share of their pitch are spread over enough of the L2's sets.
     */
    SLICE_SHARE = 4,
};

/* This counts two buffers of each operand, so a group stays in the L1 from one pass to the next. */
static size_t best_room(void)
{
    const size_t l1 = tc_device()->caches.l1_bytes;
    return 2 * (l1 ? MAX(l1, LEAST_L1_BYTES) : USUAL_L1_BYTES);
}

static size_t group_room(void)
{
    return MIN(tc_device()->local_bytes, best_room());
}

/* A build for size takes the misses of a crowded slice, which is rare. */
#ifdef __OPTIMIZE_SIZE__
#define MINDS_CROWDING false
#else
#define MINDS_CROWDING true
#endif

/* Whether the input's elements along an axis lie in so few sets of the L1 that those have room
 * for only half a vector of them. */
static bool crowds_cache(const tc_sweep *sweep, unsigned axis)
{
    if (!MINDS_CROWDING)
        return false;
    const size_t crowded_pitch = 2 * tc_device()->caches.l1_bytes / tc_group_lanes();
    const ptrdiff_t stride = sweep->operand[0].stride[axis];
    const size_t pitch =
        (size_t)MAX(stride, -stride) * tc_dtype_size(sweep->call->args.in[0]->dtype);
    return crowded_pitch && pitch && pitch % crowded_pitch == 0 &&
           sweep->length[axis] > tc_device()->caches.l1_ways;
}

static size_t row_cost_of(size_t width, size_t rows, const tc_line_needs *needs)
{
    if (needs->short_row_cost && rows >= TC_ROWS_TOGETHER &&
        tc_is_short_row(width, sizeof(float), tc_register_bytes()))
        return needs->element_cost + needs->short_row_cost / width;
    return tc_cost_in_vectors(needs->element_cost, width) + needs->row_cost / width;
}

static size_t cost_of(const tc_sweep *sweep, const tc_line_tiling *t, const tc_line_needs *needs)
{
    const ptrdiff_t *stride = sweep->operand[0].stride;
    unsigned cols = t->down ? t->across : t->along, rows = t->down ? t->along : t->across;
    size_t width = MAX(sweep->length[cols], 1), height = sweep->length[rows];
    size_t compute = tc_cost_in_vectors(needs->element_cost, width);
    if (!t->down)
        compute = row_cost_of(width, height, needs);
    else if (t->side_by_side)
        compute = tc_cost_in_vectors(needs->element_cost, width * sweep->length[t->stack]);
    else if (t->dense && needs->joins_rows && width < tc_group_lanes())
        compute = needs->element_cost;
    bool one_run = stride[rows] == (ptrdiff_t)width && stride[cols] == 1 && !t->side_by_side;
    size_t copy = tc_cost_of_copy(one_run ? SIZE_MAX : width, width > 1 && stride[cols] != 1);
    /* A copy that turns the tile goes along its longer side. */
    if (stride[rows] == 1 && width >= height && height > 1 && crowds_cache(sweep, cols))
        copy += COST_CACHE_MISS / needs->copies;
    size_t step = t->stack ? needs->matrix_cost / (width * height) +
                                 tc_cost_of_step(width * height, sweep->length[t->stack])
                           : tc_cost_of_step(width, height);
    return step + MIN(compute, needs->worst_cost) + needs->copies * copy;
}

/* Whether matrices are narrow enough to repay the copies, and a vector's worth of them fits. */
static bool go_side_by_side(size_t width, size_t height, const tc_line_needs *needs)
{
    const size_t each = (group_room() - ALIGNMENT_SLACK) / MAX(2 * width, tc_group_lanes());
    return width < 2 * tc_group_lanes() && each > needs->line_bytes &&
           height <= (each - needs->line_bytes) / needs->element_bytes;
}

static void find_stack(tc_line_tiling *t, const tc_sweep *sweep, const tc_line_needs *needs)
{
    const ptrdiff_t *stride = sweep->operand[0].stride;
    const size_t width = sweep->length[t->across], height = sweep->length[t->along];
    t->dense = t->down && height && stride[t->across] == 1 && stride[t->along] == (ptrdiff_t)width;
    const bool stacks = t->dense && needs->matrix_cost && t->reduced == 1 &&
                        (!needs->side_by_side || go_side_by_side(width, height, needs));
    t->stack = 0;
    for (unsigned axis = 1; stacks && axis < sweep->axes; axis++)
        if (axis != t->across && stride[axis] == (ptrdiff_t)(width * height))
            t->stack = (uint8_t)axis;
    t->side_by_side = t->stack && needs->side_by_side;
}

static void choose_axes(tc_line_tiling *t, const tc_sweep *sweep, unsigned reduced_axes,
                        unsigned first_kept, const tc_line_needs *needs)
{
    size_t least = SIZE_MAX;
    tc_line_tiling trial = {.reduced = (uint16_t)((1U << reduced_axes) - 1), .parts = 1};
    for (unsigned across = first_kept; across < sweep->axes; across++) {
        for (unsigned along = 0; along < reduced_axes; along++) {
            trial.across = (uint8_t)across;
            trial.along = (uint8_t)along;
            for (int down = 0; down <= (sweep->length[trial.across] > 1); down++) {
                trial.down = down;
                find_stack(&trial, sweep, needs);
                size_t cost = cost_of(sweep, &trial, needs);
                if (cost < least)
                    least = cost, *t = trial;
            }
        }
    }
}

/* At most `fit` of `wanted`, and if not all of them, then whole vectors where possible. */
static size_t trimmed(size_t wanted, size_t fit)
{
    return wanted <= fit            ? wanted
           : fit > tc_group_lanes() ? round_down(fit, tc_group_lanes())
                                    : fit;
}

/* The most elements of each of `count` lines that `bytes` hold. */
static size_t length_within(size_t bytes, size_t count, const tc_line_needs *needs)
{
    const size_t taken = ALIGNMENT_SLACK + count * needs->line_bytes;
    return (bytes - MIN(bytes, taken)) / count / needs->element_bytes;
}

/* The elements of a line after which each lane of its sums has had its turn. A dense matrix gets
 * two rounds, as fewer rows would go fewer abreast. */
static size_t round_of_lanes(const tc_line_tiling *t, const tc_line_needs *needs)
{
    const size_t lanes = tc_sum_lanes(needs->sum_size);
    return !t->down                        ? TC_SUM_GROUPS * lanes
           : t->dense && needs->joins_rows ? 2 * MAX(lanes / t->count, 1)
                                           : 1;
}

/* The lanes of one row can be carried, or of columns that go abreast. A fold takes a few columns
 * with gaps one at a time. */
static bool can_carry(const tc_line_tiling *t, const tc_line_needs *needs)
{
    if (!t->down)
        return t->count == 1;
    return t->dense || !needs->joins_rows || t->among > tc_group_lanes() / 4;
}

/* Sizes the pieces of lines of `length`, and returns as much of each as a staged tile can take.
 * The room is `halved` for a meeting. */
static size_t cut_pieces(tc_line_tiling *t, size_t length, bool halved, const tc_line_needs *needs)
{
    const size_t room = group_room() >> halved;
    const size_t best = length_within(best_room() >> halved, halved ? t->count : t->among, needs);
    const size_t fit = length_within(room, t->count, needs);
    t->length = trimmed(length, best);
    if (!__riscv_v_elen_fp || !needs->sum_size)
        return trimmed(t->length, fit);
    const size_t round = round_of_lanes(t, needs);
    if (best < length && best >= round)
        t->length = round_down(best, round);
    if (t->length <= fit)
        return t->length;
    const size_t sums =
        t->down ? MAX(2 * t->count, tc_sum_lanes(needs->sum_size)) : needs->row_carry;
    const size_t carry = round_up(sums * needs->sum_size, TC_LOCAL_ALIGN);
    const size_t step = round_down(length_within(room - MIN(room, carry), t->count, needs), round);
    if (!step || !can_carry(t, needs) || carry > UINT16_MAX)
        return t->length = trimmed(length, fit);
    t->carry_bytes = (uint16_t)carry;
    /* Rows this short might be taken several together, which no cut row can be. */
    if (!t->down && t->length <= TC_SHORT_ROW_BYTES / sizeof(float))
        t->among = 1;
    return step;
}

/* Lines stay whole if enough of them fit: one row, or a vector of columns. */
static size_t lines_within(size_t bytes, bool down, size_t lines, size_t length,
                           const tc_line_needs *needs)
{
    size_t budget = bytes - ALIGNMENT_SLACK;
    size_t deep_columns = budget / (LEAST_DEPTH * needs->element_bytes + needs->line_bytes);
    size_t fewest = down ? MIN(MIN(lines, tc_group_lanes()), deep_columns) : 1;
    size_t whole = budget / (MIN(length, budget) * needs->element_bytes + needs->line_bytes);
    return trimmed(lines, whole >= fewest ? whole : down ? deep_columns : 1);
}

/* Gives each group several blocks, by cutting the reduced axis that has the most pieces. Half of
 * the local buffer is then kept for their meeting. */
static void cut_into_parts(tc_line_tiling *t, tc_sweep *sweep, size_t parts,
                           const tc_line_needs *needs)
{
    const size_t half = tc_device()->local_bytes / 2, length = sweep->length[t->along];
    parts = MIN(parts, half / (round_up(t->count, 2) * needs->record_bytes) - 1);
    unsigned cut = t->along;
    for (unsigned axis = 0; t->reduced >> axis & 1; axis++)
        if (sweep->length[axis] >
            (cut == t->along ? length / tc_group_lanes() : sweep->length[cut]))
            cut = axis;
    size_t unit = cut == t->along && !t->down ? tc_group_lanes() : 1;
    sweep->part[cut] = round_up(howmany(sweep->length[cut], parts), unit);
    t->parts = (uint8_t)howmany(sweep->length[cut], sweep->part[cut]);
    sweep->scratch = half;
}

/* Whether half of the local buffer holds the records of two parts and the block's own, and the
 * other half an element of each line. */
static bool has_room_to_meet(const tc_line_tiling *t, const tc_line_needs *needs)
{
    const size_t half = tc_device()->local_bytes / 2;
    return t->count <= MOST_MEETING_LINES &&
           3 * round_up(t->count, 2) * needs->record_bytes <= half &&
           t->count * (needs->line_bytes + needs->element_bytes) + ALIGNMENT_SLACK <=
               group_room() / 2;
}

static size_t points_of(const tc_sweep *sweep, unsigned first, unsigned end)
{
    size_t points = 1;
    for (unsigned axis = first; axis < end; axis++)
        points *= sweep->length[axis];
    return points;
}

/* The most elements of a line that a piece should have, for the caches' sake. */
static size_t longest_piece(const tc_line_tiling *t, const tc_sweep *sweep,
                            const tc_line_needs *needs)
{
    const size_t length = MAX(sweep->length[t->along], 1), lines = sweep->length[t->across];
    const float bytes = (float)points_of(sweep, 0, sweep->axes) * (float)needs->element_bytes / 2;
    const size_t l2 = tc_device()->caches.l2_bytes;
    const bool banded = t->down && lines >= LEAST_BANDED_COLUMNS && l2 && bytes > (float)l2;
    return banded ? MIN(length, BAND_STREAMS / needs->copies) : length;
}

/* Makes a group of as many whole matrices as fit, and as leave every block some. */
static void set_side_by_side(tc_line_tiling *t, tc_sweep *sweep, const tc_line_needs *needs)
{
    const size_t width = t->count;
    const size_t share = howmany(sweep->length[t->stack], sweep->blocks) * width;
    const size_t lines = lines_within(group_room(), true, share, t->length, needs);
    sweep->tile[t->stack] = MAX(lines / width, 1);
    t->count = sweep->tile[t->stack] * width;
    sweep->scratch = round_up(t->count * needs->record_bytes, TC_LOCAL_ALIGN);
}

void tc_cut_lines(tc_line_tiling *t, tc_sweep *sweep, unsigned reduced_axes, unsigned first_kept,
                  const tc_line_needs *stated, tc_tiling *tiling)
{
    choose_axes(t, sweep, reduced_axes, first_kept, stated);
    tc_line_needs for_these_axes = *stated, *const needs = &for_these_axes;
    needs->element_bytes += t->down ? 0 : stated->row_scratch;
    const size_t lines = sweep->length[t->across], length = longest_piece(t, sweep, needs);
    const size_t outer = points_of(sweep, first_kept, sweep->axes) / lines;
    const float cost = (float)(outer * lines) * (float)points_of(sweep, 0, reduced_axes) *
                       (float)needs->element_cost;
    sweep->blocks = tc_blocks_for(cost);
    size_t share = howmany(lines, howmany(sweep->blocks, outer));
    if (t->down)
        share = MIN(round_up(share, MIN(tc_group_lanes(), MOST_MEETING_LINES)), lines);
    t->best_count = (uint16_t)trimmed(lines_within(best_room(), t->down, share, length, needs),
                                      MOST_RECORD_BYTES / needs->record_bytes);
    t->among = t->best_count;
    t->count = MIN(lines_within(group_room(), t->down, share, length, needs), t->best_count);

    for (unsigned axis = 0; axis < first_kept; axis++)
        sweep->part[axis] = TC_WHOLE;
    sweep->part[t->across] = share;
    sweep->scratch = round_up(t->count * needs->record_bytes, TC_LOCAL_ALIGN);
    const size_t groups = outer * howmany(lines, t->count);
    const bool meets =
        groups <= sweep->blocks / 2 && cost >= COST_MEETING && has_room_to_meet(t, needs);
    if (meets) {
        sweep->part[t->across] = t->count;
        cut_into_parts(t, sweep, sweep->blocks / groups, needs);
        tiling->workspace_bytes = tc_device()->workers * MOST_MEETING_LINES * needs->record_bytes;
    }
    /* Columns that fill half a vector have the same sums whether they are taken as dense or not. */
    t->dense &= t->best_count == lines && (t->count == lines || lines > tc_group_lanes() / 2);
    sweep->tile[t->along] = cut_pieces(t, length, meets, needs);
    sweep->tile[t->across] = t->count;
    t->side_by_side &= t->dense && t->count == lines && t->parts == 1 &&
                       sweep->tile[t->along] == sweep->length[t->along];
    if (t->side_by_side)
        set_side_by_side(t, sweep, needs);
}

void tc_lay_out_lines(tc_operand *operand, const tc_line_tiling *t, bool one_line)
{
    int across = one_line ? -1 : t->across;
    operand->cols = TC_AXES(t->down ? across : t->along, t->side_by_side ? t->stack : -1);
    operand->rows = TC_AXES(t->down ? t->along : across);
}

bool tc_lines_are_crowded(const tc_sweep *sweep, const tc_line_tiling *t)
{
    const unsigned cols = t->down ? t->across : t->along, rows = t->down ? t->along : t->across;
    const ptrdiff_t pitch = sweep->operand[0].stride[rows];
    return pitch >= (ptrdiff_t)(SLICE_SHARE * sweep->length[cols]) && crowds_cache(sweep, rows);
}

static bool widens(tc_sweep *sweep, unsigned axis)
{
    size_t tile = sweep->tile[axis];
    sweep->tile[axis] = TC_WHOLE;
    if (tc_sweep_bytes(sweep) > tc_device()->local_bytes)
        sweep->tile[axis] = tile;
    return sweep->tile[axis] == TC_WHOLE;
}

/* Makes the groups the best, and a tile at least one of them, if that fits. */
static void regroup(tc_sweep *sweep, tc_line_tiling *t, size_t line_scratch)
{
    const size_t scratch = sweep->scratch, tile = sweep->tile[t->across];
    sweep->scratch += (t->best_count - t->count) * line_scratch + ALIGNMENT_SLACK;
    sweep->tile[t->across] = t->best_count;
    if (tc_sweep_bytes(sweep) <= tc_device()->local_bytes) {
        t->count = t->best_count;
    } else {
        sweep->scratch = scratch;
        sweep->tile[t->across] = tile;
    }
}

bool tc_widen_to_lines(tc_sweep *sweep, tc_line_tiling *t, size_t line_scratch)
{
    bool whole_lines = widens(sweep, t->along);
    if (whole_lines)
        t->carry_bytes = 0;
    sweep->scratch += t->carry_bytes;
    if (whole_lines && t->parts == 1 && t->count < t->best_count)
        regroup(sweep, t, line_scratch);
    t->dense &= t->count >= sweep->length[t->across];
    for (unsigned axis = 0; t->reduced >> axis & 1; axis++)
        whole_lines &= axis == t->along || MIN(sweep->part[axis], sweep->length[axis]) <= 1;
    /* No totals outlast a step with whole lines, so it may have any number of groups. */
    if (whole_lines)
        widens(sweep, t->across);
    return whole_lines;
}

void tc_find_cut(const tc_line_tiling *t, const tc_step *step, size_t at, tc_lines *x, tc_cut *cut)
{
    const size_t part = step->sweep->part[t->along], index = step->index[t->along] + at;
    const size_t in_part = index % part, in_piece = in_part % t->length;
    const size_t left = MIN(part - in_part, step->sweep->length[t->along] - index);
    cut->length = MIN(t->length, in_piece + left);
    x->length = MIN(x->length, cut->length - in_piece);
    cut->resumes = in_piece > 0;
    cut->pauses = in_piece + x->length < cut->length;
    x->cut = cut->resumes || cut->pauses ? cut : NULL;
}

tc_tile tc_line_meet(const tc_line_tiling *t, const tc_block *block, tc_tile record, bool listens,
                     size_t earlier)
{
    size_t bytes = record.cols, for_all = block->count * bytes;
    tc_global all = tc_global_slice(tc_workspace(TC_U8), earlier * for_all, for_all);
    tc_copy_out(tc_global_slice(all, block->index * bytes, bytes), record);
    tc_barrier();
    if (!listens)
        return (tc_tile){0};
    tc_tile records = tc_scratch(TC_U8, t->parts, bytes);
    size_t first = round_down(block->index, t->parts);
    tc_copy_in(records, tc_global_matrix(all, first * bytes, t->parts, bytes, bytes));
    tc_copy_wait();
    return records;
}
