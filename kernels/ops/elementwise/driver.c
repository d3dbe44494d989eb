#include "kernels/ops/elementwise/driver.h"

#include "kernels/ops/axes.h"
#include "kernels/ops/sizes.h"

enum { COLS, ROWS, UNUSED = TC_SWEEP_AXES - 1 }; /* axes; tensors have too few for the last */

enum {
    KEPT_OPERANDS = 6,   /* that a plan has room for */
    SMALL_TILE = 1024,   /* elements that do not repay a step */
    LONG_ROW_GROUPS = 2, /* of eight registers: a call for each row costs less than joining them */
    /* The same, where joining them would mean spreading a column across the rows. */
    SCALED_ROW_REGISTERS = 4,
};

/* One for each item of a port, or for a port that was left out. Counts even those beyond the limit.
 */
static void add_operands(tc_sweep *sweep, const tc_port *ports, const uint32_t *counts,
                         unsigned first_port)
{
    for (unsigned port = 0; ports && ports[port].name; port++)
        for (uint32_t item = 0; item < MAX(counts[port], 1); item++, sweep->operands++)
            if (sweep->operands < TC_SWEEP_OPERANDS)
                sweep->operand[sweep->operands] =
                    (tc_operand){.port = (uint8_t)(first_port + port), .item = item};
}

/* The longest of the outer axes, if tiles would be tiny without one. */
static unsigned outer_axis(const tc_sweep *sweep)
{
    unsigned outer = UNUSED;
    for (unsigned axis = ROWS + 1; axis < sweep->axes; axis++)
        if (sweep->length[COLS] * sweep->length[ROWS] < SMALL_TILE &&
            sweep->length[axis] > sweep->length[outer])
            outer = axis;
    return outer;
}

static void shape_tiles(tc_sweep *sweep, tc_elementwise_plan *plan)
{
    const size_t row_bytes = sweep->length[COLS] * tc_dtype_size(sweep->call->args.out[0]->dtype);
    const bool long_rows = row_bytes >= LONG_ROW_GROUPS * 8 * tc_register_bytes();
    const bool scaled_rows = row_bytes > SCALED_ROW_REGISTERS * tc_register_bytes();
    unsigned rows = ROWS, outer = outer_axis(sweep);
    if (long_rows) { /* They take one axis, on which every operand can be a view. */
        rows = sweep->length[outer] > sweep->length[ROWS] ? outer : ROWS;
        outer = UNUSED;
    }
    const unsigned may_be_narrow = plan->narrow;
    plan->narrow = 0;
    for (unsigned i = sweep->operands; i-- > 0;) {
        tc_operand *operand = &sweep->operand[i];
        bool varies_down = operand->stride[rows] | operand->stride[outer];
        bool narrow = may_be_narrow >> i & 1 && !operand->stride[COLS] &&
                      (scaled_rows || !varies_down) && !(plan->narrow && plan->at_most_one_narrow);
        plan->narrow |= (unsigned)narrow << i;
        operand->cols = TC_AXES(narrow ? -1 : COLS);
        operand->rows = narrow && !varies_down ? TC_AXES(-1) : TC_AXES(rows, outer);
        operand->flags = (long_rows || narrow ? 0 : TC_DENSE) |
                         (plan->spec.read_first >> i & 1 ? TC_READ_FIRST : 0);
    }
}

static __attribute__((cold)) tc_status describe(tc_sweep *sweep, tc_elementwise_plan *plan)
{
    const tc_call *call = sweep->call;
    add_operands(sweep, call->op->inputs, call->args.in_count, TC_INPUT(0));
    sweep->operands = plan->first_input_only ? 1 : sweep->operands;
    plan->inputs = (uint8_t)sweep->operands;
    add_operands(sweep, call->op->outputs, call->args.out_count, TC_OUTPUT(0));
    if (sweep->operands > TC_SWEEP_OPERANDS || plan->spec.scratch > TC_ELEMENTWISE_SCRATCH)
        return tc_fail(
            TC_ERROR_UNSUPPORTED, "has %u tensors and %u scratch tiles; the limits are %d and %d",
            sweep->operands, plan->spec.scratch, TC_SWEEP_OPERANDS, TC_ELEMENTWISE_SCRATCH);
    tc_add_broadcast_axes(sweep, &call->args.out[0]->shape, ~0U);
    tc_pad_axes(sweep, 1);
    shape_tiles(sweep, plan);
    sweep->operand[plan->inputs].scratch =
        (uint16_t)(plan->spec.scratch * tc_dtype_size(plan->spec.scratch_type));
    sweep->scratch = plan->spec.scratch * TC_LOCAL_ALIGN;
    return TC_OK;
}

static inline void compute(void *state, const tc_step *step)
{
    const tc_block *block = state;
    const tc_elementwise_plan *plan = block->tiling;
    const tc_tile *out = step->tile + plan->inputs;
    tc_tile scratch[TC_ELEMENTWISE_SCRATCH];
    for (unsigned i = 0; i < plan->spec.scratch; i++)
        scratch[i] = tc_scratch(plan->spec.scratch_type, out->rows, out->cols);
    plan->spec.compute(&(tc_elementwise_step){{block->call, step->tile, out, scratch}, plan}.tiles);
}

static void kernel(const tc_block *block)
{
    tc_sweep_run(block->sweep, block, compute, (void *)block);
}

/* With more tensors than a plan has room for, each block plans for itself. */
static void wide_kernel(const tc_block *block)
{
    tc_elementwise_plan plan = *(const tc_elementwise_plan *)block->tiling;
    tc_sweep sweep = {.call = block->call, .blocks = block->count};
    if (describe(&sweep, &plan) != TC_OK || tc_sweep_plan(&sweep, NULL) != TC_OK)
        tc_abort(TC_ERROR_LOCAL_MEMORY, "%s", tc_last_error());
    tc_block own = *block;
    own.sweep = &sweep;
    kernel(&own);
}

__attribute__((cold)) tc_status tc_elementwise_tiling(const tc_call *call, tc_tiling *tiling)
{
    tc_elementwise_plan *plan = tiling->data;
    if (!call->args.out[0])
        return tc_fail(TC_ERROR_ARGUMENT, "an elementwise operator needs its first output");
    if (!plan->spec.compute)
        plan->spec = *(const tc_elementwise *)call->op->data;
    if (!plan->spec.scratch_type)
        plan->spec.scratch_type = call->args.out[0]->dtype;
    tc_sweep sweep = {.call = call};
    TC_TRY(describe(&sweep, plan));
    bool kept = sweep.operands <= KEPT_OPERANDS;
    TC_TRY(tc_sweep_plan(&sweep, kept ? tiling : NULL));
    tiling->blocks = sweep.blocks;
    tiling->kernel = kept ? kernel : wide_kernel;
    return TC_OK;
}
