#include "kernels/ops/reduce/driver.h"

#include <tilecore/vector/arithmetic.h>

#include "kernels/ops/costs.h"
#include "kernels/ops/lines.h"

enum { X, Z };
enum { STACKED_LINES = 256 }; /* in a group, which repay its calls and have a small record */

typedef struct reduction {
    tc_line_tiling lines;
    tc_reduction_result result;
    tc_fold *fold, *fold_parts;
    tc_stack_fold *fold_stack; /* null unless groups are dense matrices */
    tc_quotients *quotients;   /* null if the totals are the results already */
    size_t divisor;
    tc_dtype dtype, total_type; /* the second is TC_NO_TYPE for exact sums */
    size_t x_size, z_size, total_size;
    size_t record_bytes; /* 0 if the totals are kept in z's tile */
    size_t matrices;     /* of a stack, that make a group */
} reduction;

typedef struct job {
    const tc_block *block;
    tc_tile record; /* a group's totals, and then any positions */
    tc_cut cut;
} job;

static tc_totals totals_in(const reduction *r, void *record)
{
    size_t values_bytes = round_up(r->matrices * r->lines.count * r->total_size, sizeof(uint32_t));
    return (tc_totals){record, (uint32_t *)((char *)record + values_bytes), 0, false};
}

/* Folds one piece of each matrix. */
static __attribute__((noinline)) void fold_matrices(const reduction *r, tc_totals totals,
                                                    tc_lines x, size_t matrices)
{
    if (r->fold_stack && r->fold_stack(&totals, &x, matrices))
        return;
    for (;;) {
        r->fold(&totals, &x);
        if (--matrices == 0)
            return;
        x.first = (const char *)x.first + x.length * x.pitch * r->x_size;
        totals.values = (char *)totals.values + x.count * r->total_size;
        if (r->result == TC_POSITIONS)
            totals.positions += x.count;
    }
}

/* Folds the pieces of one group, which `x` has whole. A group of several matrices is one piece. */
static inline void fold_group(job *j, const tc_step *step, tc_totals *totals, tc_lines x,
                              size_t matrices)
{
    const reduction *r = j->block->tiling;
    const size_t length = x.length, element_step = r->x_size * (x.down ? x.pitch : 1);
    for (size_t at = 0;; x.first = (const char *)x.first + x.length * element_step) {
        tc_take_piece(&r->lines, step, at, &x, &j->cut);
        if (r->lines.dense)
            fold_matrices(r, *totals, x, matrices);
        else
            r->fold(totals, &x);
        at += x.length;
        if (at == length)
            return;
        totals->next += x.length;
        totals->begun = true;
    }
}

static void finish(const reduction *r, void *z, const tc_totals *totals, size_t count)
{
    if (r->quotients)
        r->quotients(z, totals->values, count, r->divisor, r->dtype);
    if (r->result == TC_POSITIONS)
        for (size_t i = 0; i < count; i++)
            ((int64_t *)z)[i] = totals->positions[i];
}

/* The first part of each group folds the totals of all its parts, and stores the results. */
static void combine_parts(const job *j, tc_global results)
{
    const reduction *r = j->block->tiling;
    bool leads = j->block->index % r->lines.parts == 0;
    tc_tile records = tc_line_meet(&r->lines, j->block, j->record, leads, 0);
    if (!leads)
        return;
    char *parts = (char *)tc_tile_data(records);
    tc_tile z = tc_scratch(results.dtype, 1, results.cols);
    bool converts = r->quotients || r->result == TC_POSITIONS;
    tc_totals totals = totals_in(r, tc_tile_mutable_data(converts ? j->record : z));
    r->fold_parts(&totals, &(tc_lines){parts, z.cols, records.rows, records.pitch / r->total_size,
                                       r->total_type, true, 0, NULL});
    for (size_t i = 0; r->result == TC_POSITIONS && i < z.cols; i++)
        totals.positions[i] =
            totals_in(r, parts + totals.positions[i] * records.pitch).positions[i];
    finish(r, tc_tile_mutable_data(z), &totals, z.cols);
    tc_copy_out(results, z);
    tc_copy_wait();
}

/* Takes some matrices of the tile's stack, from the `first` on. Other tiles count as one. */
static inline void reduce_matrices(job *j, const tc_step *step, size_t first, size_t matrices)
{
    const reduction *r = j->block->tiling;
    const tc_line_tiling *t = &r->lines;
    const tc_tile *x = &step->tile[X];
    const size_t lines = step->count[t->across], length = step->count[t->along];
    const char *from = (const char *)tc_tile_data(*x) + first * length * x->pitch * r->x_size;
    char *z = (char *)tc_tile_mutable_data(step->tile[Z]) + first * lines * r->z_size;
    const bool ends = !(step->unfinished & t->reduced);
    for (size_t line = 0; line < lines; line += t->count) {
        size_t count = MIN(t->count, lines - line);
        tc_totals totals = {.values = z + line * r->z_size};
        if (r->record_bytes)
            totals = totals_in(r, tc_tile_mutable_data(j->record));
        totals.next = step->index[t->along];
        totals.begun = step->begun & t->reduced;
        fold_group(j, step, &totals,
                   (tc_lines){tc_line_element(from, x->pitch, r->x_size, t->down, line, 0), count,
                              length, x->pitch, r->dtype, t->down, t->among, NULL},
                   matrices);
        if (r->record_bytes && ends && t->parts > 1)
            combine_parts(j, tc_step_window(step, Z));
        else if (r->record_bytes && ends)
            finish(r, z + line * r->z_size, &totals, matrices * count);
    }
}

static inline void compute(void *state, const tc_step *step)
{
    job *j = state;
    const reduction *r = j->block->tiling;
    const size_t matrices = r->lines.stack ? step->count[r->lines.stack] : 1;
    for (size_t first = 0; first < matrices; first += r->matrices)
        reduce_matrices(j, step, first, MIN(r->matrices, matrices - first));
}

static void kernel(const tc_block *block)
{
    const reduction *r = block->tiling;
    job j;
    j.block = block;
    if (r->record_bytes) {
        j.record = tc_scratch(TC_U8, 1, r->record_bytes);
        if (r->lines.parts > 1) /* All of it goes to the meeting, even if the group is short. */
            tc_fill(j.record, 0);
    }
    if (tc_lines_carry(&r->lines))
        j.cut.lanes = tc_tile_mutable_data(tc_scratch(TC_U8, 1, r->lines.carry_bytes));
    tc_sweep_run(block->sweep, block, compute, &j);
}

/* Adds the input's axes that are reduced, or those that are kept, and at least one. */
static void add_axes(tc_sweep *sweep, unsigned reduced, bool kept)
{
    const tc_tensor *x = sweep->call->args.in[0], *z = sweep->call->args.out[0];
    const bool keeps_rank = z->shape.rank == x->shape.rank, empty = tc_tensor_count(x) == 0;
    const unsigned first = sweep->axes;
    for (int i = x->shape.rank, out = z->shape.rank; i-- > 0;) {
        bool is_kept = !(reduced >> i & 1);
        out -= is_kept || keeps_rank;
        /* With no elements and no strides, the reduced axes all become one. */
        const ptrdiff_t strides[] = {empty ? 0 : x->stride[i], is_kept ? z->stride[out] : 0};
        if (is_kept == kept)
            tc_sweep_add_axis(sweep, empty && !kept ? 0 : x->shape.dim[i], strides, first);
    }
    tc_pad_axes(sweep, first + 1);
}

/* Lets tiles that hold a whole matrix take as many more as fit. Returns whether it did. */
static bool stack_tiles(reduction *r, tc_sweep *sweep, size_t line_record)
{
    const tc_line_tiling *t = &r->lines;
    const size_t lines = sweep->length[t->across], scratch = sweep->scratch;
    if (!t->stack || t->parts > 1 || sweep->part[t->across] < lines ||
        sweep->tile[t->across] < lines || sweep->tile[t->along] < sweep->length[t->along])
        return false;
    sweep->operand[X].rows = TC_AXES(t->along, t->stack);
    sweep->operand[Z].rows = TC_AXES(t->stack);
    sweep->operand[Z].flags = TC_DENSE;
    if (!t->dense || t->length < sweep->length[t->along])
        return true;
    const size_t matrices = howmany(STACKED_LINES, lines);
    sweep->scratch = round_up(matrices * lines * line_record, TC_LOCAL_ALIGN);
    /* A second matrix may bring a second buffer. */
    sweep->tile[t->stack] = 2;
    if (tc_sweep_bytes(sweep) <= tc_device()->local_bytes)
        r->matrices = matrices;
    else
        sweep->scratch = scratch;
    sweep->tile[t->stack] = 0;
    return true;
}

/* Whether a fold is likely to go down the tile once for each of its columns. */
static bool loads_are_strided(const tc_sweep *sweep, const tc_line_tiling *t)
{
    const size_t width = sweep->length[t->down ? t->across : t->along];
    return width < (t->down ? tc_group_lanes() * COST_FOLD / COST_FOLD_STRIDED
                            : COST_FOLD_ROW / (COST_FOLD_STRIDED - COST_FOLD));
}

static void choose_totals(reduction *r, const tc_reducer *reducer)
{
    const bool integers = TC_TYPE(r->dtype) & TC_INTEGERS;
    if (integers && r->divisor > 1) { /* The mean of one integer, or of none, is its sum. */
        r->total_type = TC_NO_TYPE;
        r->total_size = sizeof(tc_exact_sum);
        r->fold = tc_exact_sum_folds[r->dtype];
        r->fold_parts = tc_fold_exact_sums;
        r->quotients = tc_quotients_table[r->dtype];
        return;
    }
    const bool adds = r->result == TC_SUMS || r->result == TC_MEANS;
    r->total_type = adds ? tc_total_type(r->dtype) : r->dtype;
    r->total_size = tc_dtype_size(r->total_type);
    r->fold = reducer->folds[r->dtype];
    r->fold_parts = reducer->folds[r->total_type];
    r->fold_stack = reducer->stacks ? reducer->stacks[r->dtype] : NULL;
    if (!integers && (r->divisor != 1 || r->total_type != r->dtype))
        r->quotients = tc_quotients_table[r->dtype];
}

tc_status tc_reduction_tiling(const tc_call *call, tc_tiling *tiling, unsigned reduced,
                              const tc_reducer *reducer)
{
    const tc_reduction_result result = reducer->result;
    tc_sweep sweep = {
        .call = call, .operands = 2, .operand = {{.port = TC_INPUT(0)}, {.port = TC_OUTPUT(0)}}};
    add_axes(&sweep, reduced, false);
    const unsigned reduced_axes = sweep.axes;
    add_axes(&sweep, reduced, true);

    reduction *r = TC_TILING_DATA(tiling, reduction);
    r->result = result;
    r->dtype = call->args.in[0]->dtype;
    r->divisor = 1;
    for (unsigned axis = 0; result == TC_MEANS && axis < reduced_axes; axis++)
        r->divisor *= sweep.length[axis];
    choose_totals(r, reducer);
    r->x_size = tc_dtype_size(r->dtype);
    r->z_size = tc_dtype_size(call->args.out[0]->dtype);

    size_t line_record = r->total_size + (result == TC_POSITIONS ? sizeof(uint32_t) : 0);
    const bool plain = r->fold_stack;
    const bool rounds = (result == TC_SUMS || result == TC_MEANS) && TC_TYPE(r->dtype) & TC_FLOATS;
    tc_cut_lines(&r->lines, &sweep, reduced_axes, reduced_axes,
                 &(tc_line_needs){.element_bytes = 2 * r->x_size,
                                  .line_bytes = 2 * r->z_size + line_record,
                                  .record_bytes = line_record,
                                  .sum_size = rounds ? r->total_size : 0,
                                  .row_carry = TC_SUM_GROUPS * tc_sum_lanes(r->total_size),
                                  .element_cost = plain ? COST_FOLD : COST_SEARCH,
                                  .row_cost = plain ? COST_FOLD_ROW : COST_FOLD_CALL,
                                  .matrix_cost = plain ? COST_FOLD_MATRIX : COST_FOLD_CALL,
                                  .joins_rows = plain,
                                  .worst_cost = COST_FOLD_STRIDED + (plain ? 0 : COST_SEARCH),
                                  .copies = 1},
                 tiling);
    tc_lay_out_lines(&sweep.operand[X], &r->lines, false);
    sweep.operand[Z].cols = TC_AXES(r->lines.across);
    sweep.operand[Z].flags = r->lines.parts > 1 ? TC_UNMOVED : 0;
    if (loads_are_strided(&sweep, &r->lines) && tc_lines_are_crowded(&sweep, &r->lines))
        sweep.operand[X].flags = TC_PACKED;
    tc_widen_to_lines(&sweep, &r->lines, line_record);
    sweep.operand[X].flags |= r->lines.dense ? TC_DENSE : 0;
    r->matrices = 1;
    if (!stack_tiles(r, &sweep, line_record))
        r->lines.stack = 0;
    if (r->quotients || result == TC_POSITIONS || r->lines.parts > 1)
        r->record_bytes = round_up(r->matrices * r->lines.count * line_record, sizeof(uint64_t));
    tiling->kernel = kernel;
    return tc_sweep_plan(&sweep, tiling);
}
