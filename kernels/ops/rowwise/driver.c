/* A line takes up to three passes: to find its centre, to find its spread, and to apply the two. If
 * a tile holds whole lines, one step makes all the passes. Otherwise they are an axis of the sweep,
 * which brings every piece again for each. */
#include "kernels/ops/rowwise/driver.h"

#include <tilecore/vector/arithmetic.h>
#include <tilecore/vector/cast.h>

#include "kernels/ops/costs.h"
#include "kernels/ops/lines.h"
#include "kernels/vector/dispatch.h"

TYPED_TABLE(tc_fold, fold_sum, EACH_FLOAT);

enum { X, Y, SCALE, BIAS, MEAN, INVERSE, OPERANDS };
enum { CENTRES, SPREADS, RESIDUES };                              /* the rows of the statistics */
enum { MOST_KEPT_BYTES = TC_ROWS_TOGETHER * TC_SHORT_ROW_BYTES }; /* of short rows' exponentials */
typedef enum pass { FIND_CENTRES, FIND_SPREADS, APPLY, PASSES } pass;

typedef struct rowwise_plan {
    tc_line_tiling lines;
    tc_rowwise *function;
    tc_rowwise *statistic_function; /* the same, for the type of the statistics */
    size_t whole_length;
    double epsilon;
    uint16_t kept_rows;
    uint8_t first_pass, pass_axis;
    uint8_t size, statistic_type, statistic_rows;
    bool one_piece;        /* is all of a line */
    bool at_once;          /* and a tile has it all */
    bool shared[BIAS + 1]; /* of the weights: all of a tile's lines have the same */
} rowwise_plan;

typedef struct progress {
    const tc_block *block;
    tc_tile statistics; /* of one group */
    tc_rowwise_job job;
    tc_cut cut;
} progress;

/* The first piece of a pass also settles what the pass before found. */
static unsigned stages_of(pass p, bool begun)
{
    static const uint8_t own[] = {TC_FIND_CENTRES, TC_FIND_SPREADS, TC_APPLY};
    static const uint8_t settled[] = {0, TC_SETTLE_CENTRES, TC_SETTLE_SPREADS};
    return own[p] | (begun ? TC_BEGUN : settled[p]);
}

/* After a pass that finds, gives every part of a line what all of them found. */
static void meet(const progress *s, pass p)
{
    const rowwise_plan *r = s->block->tiling;
    const tc_mark before = tc_local_mark();
    const size_t group = r->lines.count;
    const bool has_residues = r->statistic_rows > RESIDUES;
    tc_tile found = has_residues ? tc_tile_reshape(s->statistics, 1, r->statistic_rows * group)
                                 : tc_tile_view(s->statistics, p, 0, 1, group);
    tc_tile records = tc_line_meet(&r->lines, s->block, tc_tile_reinterpret(found, TC_U8), true, p);
    tc_rowwise_job all = s->job;
    all.x = (tc_lines){tc_tile_data(records),
                       s->job.x.count,
                       records.rows,
                       found.cols,
                       found.dtype,
                       true,
                       0,
                       NULL};
    if (p == FIND_CENTRES) {
        r->statistic_function(&all, has_residues ? TC_JOIN_CENTRES : TC_FIND_CENTRES);
    } else {
        if (has_residues) { /* They follow the spreads, and are sums too. */
            all.x.first = (const char *)all.x.first + group * tc_dtype_size(found.dtype);
            all.x.count += group;
        }
        tc_fold_sum_table[found.dtype](&(tc_totals){.values = all.spreads}, &all.x);
    }
    tc_local_release(before);
}

static inline tc_weights weights_at(const rowwise_plan *r, const tc_step *step, unsigned operand,
                                    size_t line, size_t at)
{
    const tc_tile *tile = &step->tile[operand];
    if (operand >= step->sweep->operands || tile->rows == 0)
        return (tc_weights){0};
    return (tc_weights){tc_line_element(tc_tile_data(*tile), tile->pitch, r->size, r->lines.down,
                                        r->shared[operand] ? 0 : line, at),
                        tile->pitch, r->shared[operand]};
}

/* Points the job at the piece that starts at element `at` of line `line`. */
static inline void point_at(progress *s, const rowwise_plan *r, const tc_step *step, size_t line,
                            size_t at)
{
    tc_rowwise_job *job = &s->job;
    const tc_tile *x = &step->tile[X], *y = &step->tile[Y];
    job->x.first = tc_line_element(tc_tile_data(*x), x->pitch, r->size, r->lines.down, line, at);
    tc_take_piece(&r->lines, step, at, &job->x, &s->cut);
    job->x.pitch = x->pitch;
    job->y = tc_line_element(tc_tile_mutable_data(*y), y->pitch, r->size, r->lines.down, line, at);
    job->y_pitch = y->pitch;
    job->scale = weights_at(r, step, SCALE, line, at);
    job->bias = weights_at(r, step, BIAS, line, at);
}

static __attribute__((noinline)) void make_passes(progress *s, const tc_step *step, size_t line)
{
    const rowwise_plan *r = s->block->tiling;
    const tc_line_tiling *t = &r->lines;
    const bool all_passes = step->sweep->length[r->pass_axis] == 1;
    const pass first = r->first_pass + step->index[r->pass_axis];
    for (pass p = first; p <= (all_passes ? APPLY : first); p++) {
        for (size_t at = 0; at < step->count[t->along]; at += s->job.x.length) {
            point_at(s, r, step, line, at);
            r->function(&s->job, stages_of(p, at > 0 || step->begun & t->reduced) |
                                     (all_passes ? TC_Y_LASTS : 0) |
                                     (r->one_piece ? TC_ONE_PIECE : 0));
        }
        if (t->parts > 1 && p != APPLY && !(step->unfinished & t->reduced))
            meet(s, p);
    }
}

/* Stores a group's means and inverse deviations, as f32, where the call has outputs for them. */
static __attribute__((noinline)) void report(const progress *s, const tc_step *step, size_t line)
{
    const tc_mark before = tc_local_mark();
    for (unsigned i = MEAN; i <= INVERSE; i++) {
        if (!s->block->call->args.out[1 + i - MEAN])
            continue;
        tc_global to = tc_step_window(step, i);
        tc_tile values = tc_scratch(TC_F32, 1, s->job.x.count);
        tc_cast(values, tc_tile_view(s->statistics, i - MEAN, 0, 1, values.cols));
        tc_copy_out(tc_global_strided(to, (ptrdiff_t)line * to.col_stride, 1, values.cols, 0,
                                      to.col_stride),
                    values);
    }
    tc_local_release(before);
}

static inline void compute(void *state, const tc_step *step)
{
    progress *s = state;
    const rowwise_plan *r = s->block->tiling;
    const tc_line_tiling *t = &r->lines;
    const size_t lines = step->count[t->across] * (t->side_by_side ? step->count[t->stack] : 1);
    for (size_t line = 0; line < lines; line += t->count) {
        s->job.x.count = MIN(t->count, lines - line);
        if (r->at_once) {
            point_at(s, r, step, line, 0);
            r->function(&s->job, TC_AT_ONCE);
        } else {
            make_passes(s, step, line);
        }
        if (step->sweep->operands > MEAN &&
            !(step->unfinished & (t->reduced | 1U << r->pass_axis)) &&
            s->block->index % t->parts == 0)
            report(s, step, line);
    }
}

static void kernel(const tc_block *block)
{
    const rowwise_plan *r = block->tiling;
    progress s;
    s.block = block;
    s.statistics = tc_scratch((tc_dtype)r->statistic_type, r->statistic_rows, r->lines.count);
    if (r->lines.parts > 1) /* All of a row goes to the meeting, even if the group is short. */
        tc_fill(s.statistics, 0);
    s.job.centres = tc_tile_mutable_data(s.statistics);
    const size_t row_bytes = r->lines.count * tc_dtype_size(s.statistics.dtype);
    s.job.spreads = (char *)s.job.centres + SPREADS * row_bytes;
    s.job.residues = (char *)s.job.centres + RESIDUES * row_bytes;
    s.job.kept = NULL;
    s.job.kept_rows = r->kept_rows;
    if (r->kept_rows)
        s.job.kept =
            tc_tile_mutable_data(tc_scratch(s.statistics.dtype, r->kept_rows, r->whole_length));
    s.job.x.dtype = block->call->args.in[0]->dtype;
    s.job.x.down = r->lines.down;
    s.job.x.among = r->lines.among;
    s.job.x.cut = NULL;
    if (tc_lines_carry(&r->lines))
        s.cut.lanes = tc_tile_mutable_data(tc_scratch(TC_U8, 1, r->lines.carry_bytes));
    s.job.whole_length = r->whole_length;
    s.job.epsilon = r->epsilon;
    tc_sweep_run(block->sweep, block, compute, &s);
}

static void lay_out(tc_sweep *sweep, rowwise_plan *r)
{
    for (unsigned i = X; i <= BIAS; i++) {
        r->shared[i] = i >= SCALE && sweep->operand[i].stride[r->lines.across] == 0;
        tc_lay_out_lines(&sweep->operand[i], &r->lines, r->shared[i]);
        sweep->operand[i].only_last = i == X ? 0 : 1U << r->pass_axis;
    }
    sweep->operand[MEAN].cols = sweep->operand[INVERSE].cols = TC_AXES(r->lines.across);
}

/* Takes room for the exponentials of up to `rows` short rows, if that fits. How many there is room
 * for makes no difference to the results. */
static void keep_rows(tc_sweep *sweep, rowwise_plan *r, size_t rows)
{
    const size_t row_bytes = r->whole_length * tc_dtype_size((tc_dtype)r->statistic_type);
    const size_t scratch = sweep->scratch;
    rows = MIN(rows, round_down(MOST_KEPT_BYTES / row_bytes, TC_ROWS_TOGETHER));
    if (rows <= r->kept_rows)
        return;
    sweep->scratch += round_up((rows - r->kept_rows) * row_bytes, TC_LOCAL_ALIGN);
    if (r->kept_rows && tc_sweep_bytes(sweep) > tc_device()->local_bytes)
        sweep->scratch = scratch;
    else
        r->kept_rows = (uint16_t)rows;
}

tc_status tc_rowwise_tiling(const tc_call *call, tc_tiling *tiling, unsigned reduced,
                            tc_rowwise *const *functions, tc_centre centre, double epsilon)
{
    const tc_args *args = &call->args;
    const tc_dtype dtype = args->in[0]->dtype;
    const size_t weights = args->in_count[1] + args->in_count[2];
    const size_t reports = args->out_count[1] + args->out_count[2];
    tc_sweep sweep = {.call = call,
                      .operands = reports ? OPERANDS : SCALE + (unsigned)weights,
                      .operand = {[X] = {.port = TC_INPUT(0), .flags = TC_READ_FIRST},
                                  [Y] = {.port = TC_OUTPUT(0)},
                                  [SCALE] = {.port = TC_INPUT(1)},
                                  [BIAS] = {.port = TC_INPUT(2)},
                                  [MEAN] = {.port = TC_OUTPUT(1), .flags = TC_UNMOVED},
                                  [INVERSE] = {.port = TC_OUTPUT(2), .flags = TC_UNMOVED}}};
    tc_add_broadcast_axes(&sweep, &args->in[0]->shape, reduced);
    const unsigned pass_axis = MAX(sweep.axes, 1);
    tc_pad_axes(&sweep, pass_axis + 1);
    tc_add_broadcast_axes(&sweep, &args->in[0]->shape, ~reduced);
    tc_pad_axes(&sweep, pass_axis + 2);

    rowwise_plan *r = TC_TILING_DATA(tiling, rowwise_plan);
    *r = (rowwise_plan){.function = functions[dtype],
                        .statistic_function = functions[tc_total_type(dtype)],
                        .whole_length = 1,
                        .epsilon = epsilon,
                        .first_pass = centre != TC_NO_CENTRE ? FIND_CENTRES : FIND_SPREADS,
                        .pass_axis = (uint8_t)pass_axis,
                        .size = (uint8_t)tc_dtype_size(dtype),
                        .statistic_type = (uint8_t)tc_total_type(dtype),
                        .statistic_rows = 1 + (centre == TC_CENTRE_ON_MEAN ? RESIDUES : SPREADS)};
    for (unsigned axis = 0; axis < pass_axis; axis++)
        r->whole_length *= sweep.length[axis];
    const size_t total_size = tc_dtype_size(tc_total_type(dtype));
    const size_t lanes = tc_sum_lanes(total_size);
    const size_t record = r->statistic_rows * total_size;
    /* Of two meetings, each takes one row of the statistics, or all if they have residues. */
    const size_t in_meetings = centre == TC_CENTRE_ON_MEAN ? 2 * record : record;
    const bool may_keep = centre == TC_CENTRE_ON_MAXIMUM && r->whole_length &&
                          tc_is_short_row(r->whole_length, total_size, tc_register_bytes());
    tc_cut_lines(
        &r->lines, &sweep, pass_axis, pass_axis + 1,
        &(tc_line_needs){.element_bytes = 2 * (2 + weights) * r->size,
                         .row_scratch = may_keep ? total_size : 0,
                         .line_bytes = record + reports * sizeof(float),
                         .record_bytes = in_meetings,
                         .sum_size = total_size,
                         .row_carry = centre == TC_CENTRE_ON_MEAN ? tc_centred_carry(lanes) : lanes,
                         .element_cost = COST_NORMALIZE,
                         .row_cost = COST_NORMALIZE_ROW,
                         .short_row_cost = COST_NORMALIZE_SHORT_ROW,
                         .matrix_cost = weights ? 0 : 2 * COST_COPY_MATRIX,
                         .side_by_side = true,
                         .worst_cost = UINT16_MAX,
                         .copies = 2},
        tiling);
    sweep.scratch += reports * round_up(r->lines.count * sizeof(float), TC_LOCAL_ALIGN);
    lay_out(&sweep, r);
    if (r->lines.down && tc_lines_are_crowded(&sweep, &r->lines))
        sweep.operand[X].flags |= TC_PACKED;
    r->one_piece = r->whole_length <= r->lines.length && r->lines.parts == 1 && pass_axis == 1;
    const bool keeps =
        may_keep && r->one_piece && !r->lines.down && r->lines.among >= TC_ROWS_TOGETHER;
    if (keeps)
        keep_rows(&sweep, r, r->lines.count);
    const bool whole_lines = tc_widen_to_lines(&sweep, &r->lines, record + reports * sizeof(float));
    r->at_once = r->one_piece && whole_lines;
    if (!whole_lines)
        sweep.length[pass_axis] = PASSES - r->first_pass;
    if (keeps) /* The groups may have grown. */
        keep_rows(&sweep, r, r->lines.count);
    tiling->kernel = kernel;
    return tc_sweep_plan(&sweep, tiling);
}
