/* QSoftmax. */
#include "kernels/ops/int8/quantization.h"
#include "kernels/ops/int8/rows.h"
#include "kernels/vector/int8/pointwise.h"

enum { LEAST_PER_BLOCK = 256 }; /* elements, each of which takes a fixed-point exponential twice */
enum { FIND_LARGEST, SUM, SHARE, PASSES };

typedef struct progress {
    const tc_int8_softmax *how;
    int8_t largest;
    uint64_t sum;
} progress;

static void compute(void *state, const tc_step *step)
{
    progress *p = state;
    const tc_tile in = step->tile[X], out = step->tile[Y];
    const int8_t *x = tc_tile_data(in);
    int8_t *y = tc_tile_mutable_data(out);
    const bool begun = step->begun & 1 << ALONG;
    for (size_t row = 0; row < in.rows; row++, x += in.pitch) {
        if (tc_makes_pass(step, FIND_LARGEST))
            p->largest = tc_int8_largest(x, in.cols, begun ? p->largest : INT8_MIN);
        if (tc_makes_pass(step, SUM))
            p->sum =
                (begun ? p->sum : 0) + tc_int8_sum_exponentials(x, in.cols, p->largest, p->how);
        if (tc_makes_pass(step, SHARE))
            tc_int8_share_exponentials(y + row * out.pitch, x, in.cols, p->largest, p->sum, p->how);
    }
}

static void kernel(const tc_block *block)
{
    tc_sweep_run(block->sweep, block, compute, &(progress){.how = block->tiling});
}

static tc_status tile(const tc_call *call, tc_tiling *tiling)
{
    tc_int8_softmax *how = TC_TILING_DATA(tiling, tc_int8_softmax);
    /* Exponents have 5 whole bits and 26 of fraction. */
    const float beta = tc_int8_scale(call, "beta");
    bool above_one;
    how->factor = tc_rescale_for_product(beta, tc_int8_scale(call, "x_scale"), 26, &above_one);
    if (!above_one)
        return tc_fail(TC_ERROR_ATTRIBUTE, "beta times x_scale must be more than 2^-26");
    how->least_difference = -((31 << 26) >> -how->factor.shift);

    tc_sweep sweep = {0};
    tc_describe_rows(&sweep, call, LEAST_PER_BLOCK);
    return tc_plan_passes(&sweep, tiling, PASSES);
}

TC_OPERATOR(tc_op_q_softmax) = {
    .name = "QSoftmax",
    .inputs = tc_int8_x,
    .outputs = tc_int8_y,
    .attrs = TC_ATTRS(TC_REQUIRED_ATTR("x_scale", TC_ATTR_FLOAT), TC_FLOAT_ATTR("beta", 1)),
    .in_place = 1,
    .tiling = tile,
    .kernel = kernel,
};
