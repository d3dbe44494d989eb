/* Concat: a copy for each input. */
#include <tilecore/ops/movement.h>

#include "kernels/ops/movement/copy.h"

static tc_status concat_infer(const tc_call *call)
{
    const tc_tensor *inputs = call->args.in[0];
    int axis = tc_axis_attribute(call);
    tc_shape shape = inputs->shape;
    for (size_t i = 1; i < call->args.in_count[0]; i++) {
        tc_shape other = inputs[i].shape;
        other.dim[axis] = shape.dim[axis];
        if (!tc_shape_equal(&other, &shape))
            return tc_fail(TC_ERROR_SHAPE,
                           "inputs[%zu] has shape %s, inputs[0] has %s; only axis %d may differ", i,
                           tc_shape_format(&inputs[i].shape).text,
                           tc_shape_format(&inputs->shape).text, axis);
        if (__builtin_add_overflow(shape.dim[axis], inputs[i].shape.dim[axis], &shape.dim[axis]))
            return tc_fail(TC_ERROR_SHAPE, "the length of axis %d overflows", axis);
    }
    return tc_set_output(call, 0, inputs->dtype, &shape);
}

static tc_status concat_tiling(const tc_call *call, tc_tiling *tiling)
{
    *TC_TILING_DATA(tiling, int) = tc_axis_attribute(call);
    tiling->blocks = tc_copy_blocks(call);
    return TC_OK;
}

static void concat_kernel(const tc_block *block)
{
    const tc_tensor *output = block->call->args.out[0];
    int axis = *(const int *)block->tiling;
    tc_copier copier;
    tc_copier_init(&copier, block);
    ptrdiff_t to = 0;
    for (size_t item = 0; item < block->call->args.in_count[0]; item++) {
        const tc_tensor *input = &block->call->args.in[0][item];
        if (input->shape.dim[axis] == 0)
            continue;
        tc_sweep *sweep = tc_copy_begin(&copier, 0, item);
        sweep->operand[TO].offset = to;
        for (int i = input->shape.rank; i-- > 0;)
            tc_sweep_add_axis(sweep, input->shape.dim[i],
                              (ptrdiff_t[]){output->stride[i], input->stride[i]}, 0);
        tc_copy_run(&copier);
        to += (ptrdiff_t)input->shape.dim[axis] * output->stride[axis];
    }
}

TC_OPERATOR(tc_op_concat) = {
    .name = "Concat",
    .inputs = TC_PORTS({.name = "inputs", .types = TC_ANY_TYPE, .flags = TC_DYNAMIC}),
    .outputs = TC_PORTS({.name = "concat_result"}),
    .attrs = TC_ATTRS(TC_REQUIRED_ATTR("axis", TC_ATTR_INT)),
    .strided = true,
    .infer = concat_infer,
    .tiling = concat_tiling,
    .kernel = concat_kernel,
};
