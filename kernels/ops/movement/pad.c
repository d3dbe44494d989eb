/* Pad. Each axis of the output is a few runs that read the input evenly, and a copy is one run of
 * each axis. Negative pads crop the input first. */
#include <string.h>
#include <sys/param.h>
#include <tilecore/block.h>
#include <tilecore/ops/movement.h>

#include "kernels/ops/movement/copy.h"

enum { DATA, PADS, CONSTANT_VALUE, AXES };
typedef enum mode { CONSTANT, EDGE, REFLECT, WRAP } mode;

typedef struct padding {
    mode mode;
    ptrdiff_t origin; /* the offset of the first element that is kept */
    struct {
        size_t before, kept, after;
    } axis[TC_MAX_RANK];
} padding;

static mode read_mode(const tc_call *call)
{
    static const char *const names[] = {"constant", "edge", "reflect", "wrap"};
    const char *name = tc_attr_string(call, "mode");
    for (mode m = CONSTANT; m <= WRAP; m++)
        if (!strcmp(name, names[m]))
            return m;
    tc_abort(TC_ERROR_ATTRIBUTE, "mode is \"%s\", not one of: constant, edge, reflect, wrap", name);
}

static void pad_axis(padding *p, const tc_tensor *data, int axis, int64_t before, int64_t after)
{
    const int64_t most = PTRDIFF_MAX / 4;
    int64_t length = (int64_t)data->shape.dim[axis];
    if (before > most || after > most || before < -length || after < -length - MIN(before, 0))
        tc_abort(TC_ERROR_ARGUMENT, "pads has %lld and %lld for axis %d, whose length is %lld",
                 (long long)before, (long long)after, axis, (long long)length);
    p->origin -= (ptrdiff_t)MIN(before, 0) * data->stride[axis];
    p->axis[axis].before = (size_t)MAX(before, 0);
    p->axis[axis].kept = (size_t)(length + MIN(before, 0) + MIN(after, 0));
    p->axis[axis].after = (size_t)MAX(after, 0);
    if (p->mode != CONSTANT && p->axis[axis].kept == 0 && MAX(before, after) > 0)
        tc_abort(TC_ERROR_SHAPE, "axis %d of data is empty, so only the mode constant can pad it",
                 axis);
}

static void read_padding(const tc_call *call, padding *p)
{
    const tc_tensor *data = call->args.in[DATA];
    int axes[TC_MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7};
    int64_t pads[2 * TC_MAX_RANK];
    size_t count = call->args.in[AXES] ? tc_read_axes(call, AXES, axes) : (size_t)data->shape.rank;
    tc_read_list(call, PADS, pads, 2 * count);
    *p = (padding){.mode = read_mode(call)};
    for (int axis = 0; axis < data->shape.rank; axis++)
        p->axis[axis].kept = data->shape.dim[axis];
    for (size_t i = 0; i < count; i++)
        pad_axis(p, data, axes[i], pads[i], pads[count + i]);
}

static tc_status pad_infer(const tc_call *call)
{
    const tc_tensor *data = call->args.in[DATA], *value = call->args.in[CONSTANT_VALUE];
    if (value && tc_tensor_count(value) > 1)
        return tc_fail(TC_ERROR_SHAPE, "constant_value has shape %s, and must be one element",
                       tc_shape_format(&value->shape).text);
    padding p;
    read_padding(call, &p);
    tc_shape shape = {.rank = data->shape.rank};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dim[axis] = p.axis[axis].before + p.axis[axis].kept + p.axis[axis].after;
    return tc_set_output(call, 0, data->dtype, &shape);
}

static tc_status pad_tiling(const tc_call *call, tc_tiling *tiling)
{
    read_padding(call, TC_TILING_DATA(tiling, padding));
    tiling->blocks = tc_copy_blocks(call);
    return TC_OK;
}

/* `length` elements from position `to` of the output, and the same again at each `period`. */
typedef struct run {
    size_t to, length;
    size_t from;
    ptrdiff_t step;
    size_t repeats, period;
} run;

typedef struct job {
    const tc_args *args;
    const padding *p;
    run runs[TC_MAX_RANK];
    int spare_axes; /* a sweep's room for repeats */
    tc_copier copier;
} job;

/* A fill is a copy of the constant, with strides of 0. */
static void copy_runs(job *j, bool fills)
{
    const tc_tensor *data = j->args->in[DATA], *value = j->args->in[CONSTANT_VALUE];
    const tc_tensor *output = j->args->out[0];
    bool no_value = fills && value && tc_tensor_count(value) == 0; /* so take an item past it */
    tc_sweep *sweep = tc_copy_begin(&j->copier, fills ? CONSTANT_VALUE : DATA, no_value);
    ptrdiff_t from = fills ? 0 : j->p->origin, to = 0;
    for (int i = output->shape.rank; i-- > 0;) {
        const run *r = &j->runs[i];
        ptrdiff_t source = fills ? 0 : data->stride[i], target = output->stride[i];
        from += (ptrdiff_t)r->from * source;
        to += (ptrdiff_t)r->to * target;
        tc_sweep_add_axis(sweep, r->length, (ptrdiff_t[]){target, r->step * source}, 0);
        tc_sweep_add_axis(sweep, r->repeats, (ptrdiff_t[]){(ptrdiff_t)r->period * target, 0}, 0);
    }
    sweep->operand[FROM].offset = from;
    sweep->operand[TO].offset = to;
    tc_copy_run(&j->copier);
}

static void split_axis(job *j, int axis);

static void follow_run(job *j, int axis, run r)
{
    if (r.length == 0 || r.repeats == 0)
        return;
    size_t copies = j->spare_axes > 0 ? 1 : r.repeats;
    r.repeats /= copies;
    j->spare_axes -= r.repeats > 1;
    for (; copies > 0; copies--, r.to += r.period) {
        j->runs[axis] = r;
        split_axis(j, axis + 1);
    }
    j->spare_axes += r.repeats > 1;
}

/* A margin of the constant spans all of each later axis. */
static void follow_margin(job *j, int axis, size_t to, size_t length, size_t nearest)
{
    const tc_shape *shape = &j->args->out[0]->shape;
    run margin = {.to = to, .length = length, .from = nearest, .repeats = 1};
    if (j->p->mode == EDGE) {
        follow_run(j, axis, margin);
    } else if (length) {
        j->runs[axis] = margin;
        while (++axis < shape->rank)
            j->runs[axis] = (run){.length = shape->dim[axis], .repeats = 1};
        copy_runs(j, true);
    }
}

/* Cuts the output's first period into runs, and repeats each for as long as the axis lasts. */
static void follow_periods(job *j, int axis, size_t before, size_t kept, size_t total)
{
    size_t period = j->p->mode == REFLECT && kept > 1 ? 2 * kept - 2 : kept;
    for (size_t to = 0, length; to < MIN(period, total); to += length) {
        size_t phase = (to + period - before % period) % period;
        bool forward = phase < kept;
        length = MIN((forward ? kept : period) - phase, period - to);
        size_t rest = (total - to) % period, repeats = (total - to) / period + (rest >= length);
        run r = {to, length, forward ? phase : period - phase, forward ? 1 : -1, repeats, period};
        follow_run(j, axis, r);
        if (rest < length)
            follow_run(j, axis, (run){to + repeats * period, rest, r.from, r.step, 1, 0});
    }
}

static void split_axis(job *j, int axis)
{
    if (axis == j->args->in[DATA]->shape.rank) {
        copy_runs(j, false);
        return;
    }
    size_t before = j->p->axis[axis].before, kept = j->p->axis[axis].kept;
    size_t after = j->p->axis[axis].after;
    if (j->p->mode >= REFLECT && before + after > 0) {
        follow_periods(j, axis, before, kept, before + kept + after);
        return;
    }
    follow_margin(j, axis, 0, before, 0);
    follow_run(j, axis, (run){.to = before, .length = kept, .step = 1, .repeats = 1});
    follow_margin(j, axis, before + kept, after, kept - 1);
}

static void pad_kernel(const tc_block *block)
{
    job j;
    j.args = &block->call->args;
    j.p = block->tiling;
    tc_copier_init(&j.copier, block);
    j.spare_axes = TC_SWEEP_AXES - j.args->in[DATA]->shape.rank;
    split_axis(&j, 0);
}

TC_OPERATOR(tc_op_pad) = {
    .name = "Pad",
    .inputs = TC_PORTS({.name = "data", .types = TC_ANY_TYPE}, TC_LIST_PORT("pads", 0),
                       {.name = "constant_value", .flags = TC_OPTIONAL},
                       TC_LIST_PORT("axes", TC_OPTIONAL)),
    .outputs = TC_PORTS({.name = "output"}),
    .attrs = TC_ATTRS(TC_STRING_ATTR("mode", "constant")),
    .strided = true,
    .infer = pad_infer,
    .tiling = pad_tiling,
    .kernel = pad_kernel,
};
