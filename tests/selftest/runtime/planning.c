/* What planning accepts, infers and refuses. */
#include <string.h>

#include "probe.h"

static tc_status divide(tc_tensor x, tc_tensor y, tc_tensor z)
{
    return tc_run(&tc_op_div, &(tc_args){.in = {&x, &y}, .out = {&z}});
}

static tc_tensor moved(tc_tensor tensor, ptrdiff_t bytes)
{
    tensor.data = (char *)tensor.data + bytes;
    return tensor;
}

TEST(bad_tensors_are_refused_and_nothing_is_written)
{
    test_needs(TC_F32);
    tc_shape shape = TC_SHAPE(8, 48);
    tc_tensor x = test_tensor(TC_F32, shape), y = test_tensor(TC_F32, shape),
              z = test_tensor(TC_F32, shape);
    CHECK_FAILS(divide(x, tc_tensor_wrap(y.data, TC_F32, TC_SHAPE(8, 47)), z), TC_ERROR_SHAPE,
                "Div: y has shape [8,47], x has [8,48]");
    CHECK_FAILS(divide(x, y, tc_tensor_wrap(z.data, TC_F32, TC_SHAPE(48))), TC_ERROR_SHAPE,
                "z has shape [48], but the result has [8,48]");
    CHECK_FAILS(divide(x, tc_tensor_wrap(y.data, TC_I32, shape), z), TC_ERROR_TYPE,
                "y has type i32, x has f32");
    CHECK_FAILS(divide(x, y, tc_tensor_wrap(z.data, TC_I32, shape)), TC_ERROR_TYPE,
                "z has type i32");
    CHECK_FAILS(divide(tc_tensor_wrap(x.data, TC_BOOL, shape), y, z), TC_ERROR_TYPE,
                "x has type bool, not one of: f16");
    CHECK_FAILS(divide(tc_tensor_wrap(x.data, TC_NO_TYPE, shape), y, z), TC_ERROR_TYPE,
                "x has no valid");
    CHECK_FAILS(divide(tc_tensor_wrap(NULL, TC_F32, shape), y, z), TC_ERROR_ARGUMENT, "null data");
    CHECK_FAILS(divide(moved(x, 2), y, z), TC_ERROR_ARGUMENT, "not aligned for f32");
    CHECK_FAILS(divide(x, moved(z, 4), z), TC_ERROR_ARGUMENT, "partly overlaps input y");
    CHECK_FAILS(divide(tc_tensor_wrap(x.data, TC_F32, (tc_shape){.rank = 9}), y, z), TC_ERROR_SHAPE,
                "rank 9");
    CHECK_FAILS(divide(tc_tensor_wrap(x.data, TC_F32, TC_SHAPE(SIZE_MAX / 4, 8, 48)), y, z),
                TC_ERROR_SHAPE, "overflows");

    tc_tensor far = x, folded = z;
    far.stride[0] = PTRDIFF_MAX / 2;
    folded.stride[0] = 47;
    CHECK_FAILS(divide(far, y, z), TC_ERROR_SHAPE, "reach overflows");
    CHECK_FAILS(divide(x, y, folded), TC_ERROR_ARGUMENT, "make its elements overlap");
    CHECK_FAILS(tc_run(&tc_op_div, &(tc_args){.in = {&x}, .out = {&z}}), TC_ERROR_ARGUMENT,
                "input y is missing");
    CHECK_FAILS(tc_run(&tc_op_div, &(tc_args){.in = {&x, &y, &y}, .out = {&z}}), TC_ERROR_ARGUMENT,
                "takes 2 inputs");
    CHECK_FAILS(tc_run(NULL, NO_ARGS), TC_ERROR_ARGUMENT, "operator");
    CHECK_FAILS(tc_run(&tc_op_div, NULL), TC_ERROR_ARGUMENT, "arguments are null");
    CHECK(test_untouched(&z));
}

TEST(blocks_of_one_matrix_do_not_overlap)
{
    test_needs(TC_F32);
    tc_tensor matrix = test_tensor_of(TC_F32, TC_SHAPE(2, 6),
                                      (const double[]){6, 8, 3, 2, 0, 0, 5, 1, 2, 4, 0, 0});
    tc_tensor block = matrix;
    block.shape.dim[1] = 2;
    CHECK_FAILS(divide(block, moved(block, 8), moved(block, 12)), TC_ERROR_ARGUMENT,
                "partly overlaps");
    CHECK_OK(divide(block, moved(block, 8), moved(block, 16)));
    const double expected[] = {6, 8, 3, 2, 2, 4, 5, 1, 2, 4, 2.5, 0.25};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        CHECK_EXACT(i, expected[i], test_get(&matrix, i));
}

TEST(inference_describes_the_output)
{
    test_needs(TC_F32);
    tc_tensor x = tc_tensor_wrap(NULL, TC_F32, TC_SHAPE(4, 1, 3)),
              y = tc_tensor_wrap(NULL, TC_F32, TC_SHAPE(5, 1));
    tc_tensor z = {0};
    CHECK_OK(tc_infer(&tc_op_mul, &(tc_args){.in = {&x, &y}, .out = {&z}}));
    CHECK(z.dtype == TC_F32 && tc_shape_equal(&z.shape, &TC_SHAPE(4, 5, 3)));
    CHECK(z.stride[0] == 15 && z.stride[1] == 3 && z.stride[2] == 1);
}

static const tc_op widening = {
    .name = "widening",
    .inputs = TC_PORTS({.name = "a"}, {.name = "b"}),
    .outputs = TC_PORTS({.name = "c"}),
    .signatures = (const tc_dtype[]){TC_I8, TC_U8, TC_I16, TC_I16, TC_U16, TC_I32, TC_NO_TYPE},
};

TEST(signatures_are_rows_not_a_cross_product)
{
    tc_tensor a = test_tensor(TC_I16, TC_SHAPE(2)), b = test_tensor(TC_U16, TC_SHAPE(2)), c = {0};
    tc_args args = {.in = {&a, &b}, .out = {&c}};
    CHECK_OK(tc_infer(&widening, &args));
    CHECK_INT(0, TC_I32, c.dtype);
    CHECK_INT(0, TC_TYPE(TC_U8) | TC_TYPE(TC_U16), tc_port_types(&widening, &widening.inputs[1]));
    b.dtype = TC_U8;
    CHECK_FAILS(tc_infer(&widening, &args), TC_ERROR_TYPE, "has no signature for a i16, b u8");
}

TEST(strides_and_aliases_are_refused_unless_declared)
{
    tc_tensor a = test_tensor(TC_I16, TC_SHAPE(4)), b = test_tensor(TC_U16, TC_SHAPE(4));
    tc_tensor c = test_tensor(TC_I32, TC_SHAPE(4));
    tc_args args = {.in = {&a, &b}, .out = {&c}};
    a.stride[0] = 0;
    CHECK_FAILS(tc_run(&widening, &args), TC_ERROR_UNSUPPORTED, "a must be dense");
    CHECK_FAILS(probe_run(NULL, 1, &(tc_args){.in = {NULL, &c}, .out = {&c}}), TC_ERROR_ARGUMENT,
                "cannot be computed in place of input b");
}

TEST(the_registry_finds_operators_however_they_are_spelt)
{
    test_needs(TC_F32);
    CHECK(tc_op_find("div") == &tc_op_div);
    CHECK(tc_op_find("ADD_SCALAR") == &tc_op_add_scalar);
    CHECK(!tc_op_find("di") && strstr(tc_last_error(), "no operator named 'di'"));
    CHECK(tc_op_find("Add2") != NULL);
    for (size_t i = 0; i < tc_op_count(); i++)
        CHECK(tc_op_find(tc_op_at(i)->name) == tc_op_at(i));
    CHECK(tc_op_at(tc_op_count()) == NULL);
    CHECK_INT(0, tc_device_has(TC_F16), tc_op_find("div_custom_template") != NULL);
}

static void do_nothing(const tc_block *block)
{
    (void)block;
}

static tc_status launch_and_abort(const tc_call *call, tc_tiling *tiling)
{
    (void)call, (void)tiling;
    TC_TRY(probe_run(do_nothing, 1, NO_ARGS));
    tc_abort(TC_ERROR_SHAPE, "gave up");
}

static const tc_op inner = {.name = "Inner", .tiling = launch_and_abort};

static tc_status run_inner_and_abort(const tc_call *call, tc_tiling *tiling)
{
    (void)call, (void)tiling;
    TC_TRY(probe_run(do_nothing, 1, NO_ARGS));
    tc_status status = tc_run(&inner, NO_ARGS);
    tc_abort(TC_ERROR_TYPE, "%s from %s", tc_status_name(status), tc_last_error());
}

TEST(a_tiling_function_may_abort_after_running_an_operator)
{
    static const tc_op outer = {.name = "Outer", .tiling = run_inner_and_abort};
    CHECK_FAILS(tc_run(&outer, NO_ARGS), TC_ERROR_TYPE,
                "Outer: TC_ERROR_SHAPE from Inner: gave up");
}
