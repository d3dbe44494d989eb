/* Min, Max and Sum, of any number of inputs. */
#include <tilecore/tile_loop.h>
#include <tilecore/vector/cast.h>

#include "kernels/ops/axes.h"
#include "kernels/ops/elementwise/span_operator.h"

/* Folds input `number` into what is `so_far`. The result is kept in scratch[0] if there is scratch,
 * and otherwise in `out`; scratch[1], if there is one, takes the input in a wider type. */
static void fold_in(const tc_elementwise_plan *plan, const tc_tile *scratch, tc_tile out,
                    tc_tile *so_far, tc_tile input, size_t number)
{
    tc_tile result = plan->spec.scratch ? scratch[0] : out;
    if (plan->spec.scratch > (number > 0)) {
        tc_cast(scratch[number > 0], input);
        input = scratch[number > 0];
    }
    if (number > 0)
        tc_run_span(plan->span, &result, so_far, &input);
    *so_far = number > 0 ? result : input;
}

static void fold_compute(const tc_elementwise_tiles *tiles)
{
    const tc_elementwise_plan *plan = tc_plan_of(tiles);
    tc_tile so_far = {0};
    for (size_t i = 0; i < plan->inputs; i++)
        fold_in(plan, tiles->scratch, *tiles->out, &so_far, tiles->in[i], i);
    if (plan->spec.scratch || plan->inputs == 1)
        tc_cast(*tiles->out, so_far);
}

/* A list too long for a sweep's operands. The sweep has only the output, and each of its steps runs
 * a tile loop over the inputs. */

enum { COLS, ROWS };

typedef struct long_plan {
    tc_elementwise_plan fold;
    bool alike;                    /* every input has the output's layout, so axes were merged */
    uint8_t from_end[TC_MAX_RANK]; /* otherwise, the tensors' axis for each of the sweep's */
} long_plan;

typedef struct long_step {
    const long_plan *plan;
    const tc_step *step;
    tc_tile scratch[2], so_far;
} long_step;

static void locate_input(void *state, size_t number, tc_global *in, tc_global *out)
{
    (void)out;
    const long_step *s = state;
    const tc_sweep *sweep = s->step->sweep;
    const tc_global input = tc_input_item(0, number);
    ptrdiff_t offset = 0, stride[TC_SWEEP_AXES] = {0};
    for (unsigned axis = 0; axis < sweep->axes && sweep->length[axis] > 1; axis++) {
        stride[axis] = s->plan->alike ? sweep->operand->stride[axis]
                                      : tc_broadcast_stride(input.tensor, s->plan->from_end[axis]);
        offset += (ptrdiff_t)s->step->index[axis] * stride[axis];
    }
    *in = tc_global_strided(input, offset, s->step->count[ROWS], s->step->count[COLS], stride[ROWS],
                            stride[COLS]);
}

static void fold_input(void *state, size_t number, const tc_tile *in, const tc_tile *out)
{
    (void)out;
    long_step *s = state;
    fold_in(&s->plan->fold, s->scratch, *s->step->tile, &s->so_far, *in, number);
}

static void fold_long_list(void *state, const tc_step *step)
{
    const tc_block *block = state;
    const tc_tile out = *step->tile;
    long_step s = {.plan = block->tiling, .step = step};
    for (unsigned i = 0; i < s.plan->fold.spec.scratch; i++)
        s.scratch[i] = tc_scratch(s.plan->fold.spec.scratch_type, out.rows, out.cols);
    tc_tile_loop(&(tc_loop){.steps = block->call->args.in_count[0],
                            .inputs = 1,
                            .bytes = {out.rows * out.cols * tc_dtype_size(out.dtype)},
                            .locate = locate_input,
                            .compute = fold_input,
                            .state = &s});
    tc_cast(out, s.so_far);
}

static void long_kernel(const tc_block *block)
{
    tc_sweep_run(block->sweep, block, fold_long_list, (void *)block);
}

static tc_status long_tiling(const tc_call *call, tc_tiling *tiling)
{
    enum { LOOP_BUFFERS = 2 };
    long_plan *plan = TC_TILING_DATA(tiling, long_plan);
    const tc_tensor *z = call->args.out[0];
    plan->alike = true;
    for (size_t i = 0; i < call->args.in_count[0]; i++)
        for (int back = 1; back <= z->shape.rank; back++)
            plan->alike &=
                tc_broadcast_stride(&call->args.in[0][i], back) == tc_broadcast_stride(z, back);
    const tc_elementwise *spec = &plan->fold.spec;
    size_t scratch =
        spec->scratch * tc_dtype_size(spec->scratch_type) + LOOP_BUFFERS * tc_dtype_size(z->dtype);
    tc_sweep sweep = {.call = call,
                      .operands = 1,
                      .scratch = (spec->scratch + LOOP_BUFFERS) * TC_LOCAL_ALIGN,
                      .operand = {{.port = TC_OUTPUT(0),
                                   .cols = TC_AXES(COLS),
                                   .rows = TC_AXES(ROWS),
                                   .scratch = (uint16_t)scratch}}};
    for (int back = 1; back <= z->shape.rank; back++) {
        plan->from_end[sweep.axes] = (uint8_t)back;
        tc_sweep_add_axis(&sweep, z->shape.dim[z->shape.rank - back],
                          &z->stride[z->shape.rank - back], plan->alike ? 0 : sweep.axes);
    }
    tc_pad_axes(&sweep, ROWS + 1);
    tiling->kernel = long_kernel;
    return tc_sweep_plan(&sweep, tiling);
}

static tc_status fold_tiling(const tc_call *call, tc_tiling *tiling)
{
    size_t inputs = call->args.in_count[0];
    if (inputs == 2)
        return tc_binary_tiling(call, tiling);
    const tc_binary_spans *spans = call->op->data;
    tc_elementwise_plan *plan = tc_data_of(tiling);
    tc_dtype dtype = call->args.in[0]->dtype;
    bool is_long = inputs >= TC_SWEEP_OPERANDS;
    /* Without scratch, the result of the first two inputs is written before the rest are read. */
    plan->spec = dtype == TC_F16 && spans->vectors == tc_add_table
                     ? (tc_elementwise){fold_compute, 2, TC_F32, ~0U}
                     : (tc_elementwise){fold_compute, is_long, dtype, 3};
    plan->span = spans->vectors[plan->spec.scratch_type];
    return is_long ? long_tiling(call, tiling) : tc_elementwise_tiling(call, tiling);
}

static const tc_port list[] = {{.name = "x", .types = TC_NUMBERS, .flags = TC_DYNAMIC}, {0}};

#define FOLD(onnx_name, spans)                                                                     \
    {.name = (onnx_name), .inputs = list, .outputs = tc_only_z, TILED_BY(fold_tiling, spans)}

TC_OPERATOR(tc_op_min) = FOLD("Min", COMMUTATIVE(min));
TC_OPERATOR(tc_op_max) = FOLD("Max", COMMUTATIVE(max));
TC_OPERATOR(tc_op_sum) = FOLD("Sum", COMMUTATIVE(add));
