/* Uses every public macro that takes arguments. It is both C and C++, and is run as each. */
#include <stdio.h>
#include <tilecore/tilecore.h>

static void compute(const tc_elementwise_tiles *tiles)
{
    const tc_call *call = tiles->call;
    size_t count;
    const float *terms = tc_attr_floats(call, "terms", &count);
    double addend = terms[count - 1] + tc_attr_bool(call, "flag") + *tc_attr_string(call, "text");
    tc_mul_scalar(tiles->out[0], tiles->in[0], tc_attr_float(call, "scale"));
    tc_add_scalar(tiles->out[0], tiles->out[0], addend + (double)tc_attr_int(call, "shift"));
}

static const float default_terms[] = {1, 1000};

TC_OPERATOR(affine) = {
    .name = "Affine",
    .inputs = TC_PORTS({.name = "x", .types = TC_TYPE(TC_F32) | TC_SIGNED}),
    .outputs = TC_PORTS({.name = "y"}),
    .attrs = TC_ATTRS(TC_REQUIRED_ATTR("shift", TC_ATTR_INT), TC_FLOAT_ATTR("scale", 1),
                      TC_BOOL_ATTR("flag", true), TC_STRING_ATTR("text", "A"),
                      TC_LIST_ATTR("terms", TC_ATTR_FLOAT_LIST, default_terms, 2)),
    TC_ELEMENTWISE(.compute = compute),
};

static tc_status plan_nothing(const tc_call *call, tc_tiling *tiling)
{
    *TC_TILING_DATA(tiling, int) = 0;
    return tc_fail(TC_ERROR_UNSUPPORTED, "planned for rank %d", call->args.in[0]->shape.rank);
}

TC_OPERATOR(refusal) = {
    .name = "Refusal",
    .inputs = TC_PORTS({.name = "x", .types = TC_ANY_TYPE}),
    .tiling = plan_nothing,
};

/* Doubles each element, and adds the first of the input. */
static void double_tile(void *state, const tc_step *step)
{
    const float first = *(const float *)state;
    for (size_t i = 0; i < step->count[0]; i++)
        TC_TILE_SET(float, step->tile[1], 0, i,
                    2 * TC_TILE_GET(float, step->tile[0], 0, i) + first);
}

/* Also negates the first of the results. */
static void doubling_kernel(const tc_block *block)
{
    float first = TC_GLOBAL_GET(float, tc_input(0), 0);
    tc_sweep_run(block->sweep, block, double_tile, &first);
    TC_GLOBAL_SET(float, tc_output(0), 0, -TC_GLOBAL_GET(float, tc_output(0), 0));
}

static tc_status plan_doubling(const tc_call *call, tc_tiling *tiling)
{
    const unsigned axis = (unsigned)call->args.in[0]->shape.rank - 1;
    tc_sweep sweep = {.call = call,
                      .axes = 1,
                      .operands = 2,
                      .blocks = 1,
                      .length = {call->args.in[0]->shape.dim[axis]},
                      .operand = {{.port = TC_INPUT(0), .cols = TC_AXES(axis), .stride = {1}},
                                  {.port = TC_OUTPUT(0), .cols = TC_AXES(0, -1), .stride = {1}}}};
    return tc_sweep_plan(&sweep, tiling);
}

TC_OPERATOR(doubling) = {
    .name = "Doubling",
    .inputs = TC_PORTS({.name = "x", .types = TC_TYPE(TC_F32)}),
    .outputs = TC_PORTS({.name = "y"}),
    .tiling = plan_doubling,
    .kernel = doubling_kernel,
};

/* Values that are known only at run time, in types that C++ would refuse to narrow. */
static tc_status apply(float *data, int count, size_t shift, int scale)
{
    tc_tensor x = tc_tensor_wrap(data, TC_F32, TC_SHAPE(1, count));
    tc_attr attrs[] = {
        TC_INT_ATTR("shift", shift), TC_FLOAT_ATTR("scale", scale), TC_BOOL_ATTR("flag", scale),
        TC_LIST_ATTR("terms", TC_ATTR_FLOAT_LIST, default_terms, count), TC_END_ATTRS};
    tc_args args = {.in = {&x}, .out = {&x}, .attrs = attrs};
    TC_TRY(tc_run(&affine, &args));

    x = tc_tensor_wrap(data, TC_F32, TC_SHAPE());
    tc_args alone = {.in = {&x}};
    return tc_run(&refusal, &alone) == TC_ERROR_UNSUPPORTED ? TC_OK : TC_ERROR_ARGUMENT;
}

int main(void)
{
    float data[] = {1, 2};
    TC_MUST(apply(data, 2, 10, 3));
    printf("%g %g; %s\n", data[0], data[1], tc_last_error());

    float results[2] = {0};
    tc_tensor x = tc_tensor_wrap(data, TC_F32, TC_SHAPE(2));
    tc_tensor y = tc_tensor_wrap(results, TC_F32, x.shape);
    tc_args args = {.in = {&x}, .out = {&y}};
    TC_MUST(tc_run(&doubling, &args));
    printf("swept to %g %g\n", results[0], results[1]);
    return 0;
}
