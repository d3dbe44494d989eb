/* The int8 operators against scalar loops. The compiled models in tests/host go further. */
#include <string.h>

#include "int8_layer.h"

#define INTS(name, ...)                                                                            \
    TC_LIST_ATTR(name, TC_ATTR_INT64_LIST, ((int64_t[]){__VA_ARGS__}),                             \
                 COUNT_OF(((int64_t[]){__VA_ARGS__})))

static int8_t *bytes_of(const tc_tensor *tensor)
{
    return tensor->data;
}

static void check_layers(const int8_layer *layers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        test_note("layer %zu", i);
        int8_call call;
        int8_prepare(&call, &layers[i]);
        CHECK_OK(tc_run(layers[i].op, &call.args));
        int8_check(&call, SIZE_MAX);
        test_release();
    }
}

/* Height, width, channels, outputs and taps, and then the stride and anything unusual. */
#define LAYER(kind, h, w, c, o, t, ...) {&tc_op_q_##kind, h, w, c, o, t, .stride = __VA_ARGS__}

TEST(int8_convolutions)
{
    static const int8_layer layers[] = {
        LAYER(conv, 12, 13, 3, 3, 3, 1),
        LAYER(conv, 17, 16, 3, 8, 3, 2),
        LAYER(conv, 5, 5, 9, 70, 1, 1),
        LAYER(conv, 3, 3, 90, 33, 3, 2),
        LAYER(conv, 4, 5, 8, 24, 5, 1, .groups = 8),
        LAYER(conv, 4, 4, 6, 10, 3, 1, .groups = 2),
        LAYER(conv, 15, 17, 4, 6, 3, 2),
        LAYER(conv, 16, 8, 8, 5, 1, 1),
        LAYER(conv, 9, 11, 4, 5, 2, 1, .unpadded = true, .x_offset = 2),
        LAYER(conv, 2, 3, 23, 3, 3, 1),
        LAYER(conv, 2, 2, 21, 2, 3, 1, .dilation = 2, .has_least_weight = true),
    };
    check_layers(layers, COUNT_OF(layers));
}

TEST(int8_fully_connected_with_few_outputs)
{
    static const int8_layer layers[] = {
        LAYER(fully_connected, 1, 1, 301, 65, 1, 1),
        LAYER(fully_connected, 1, 2, 301, 1, 1, 1),
        LAYER(fully_connected, 1, 1, 2999, 3, 1, 1),
        LAYER(fully_connected, 1, 3, 75, 4, 1, 1, .has_least_weight = true),
        LAYER(fully_connected, 1, 2, 77, 7, 1, 1),
        LAYER(fully_connected, 1, 1, 43, 10, 1, 1, .has_least_weight = true),
        LAYER(fully_connected, 1, 1, 47, 20, 1, 1),
        LAYER(fully_connected, 1, 3, 99, 12, 1, 1),
    };
    check_layers(layers, COUNT_OF(layers));
}

TEST(int8_depthwise_convolutions)
{
    static const int8_layer layers[] = {
        LAYER(depthwise_conv, 9, 11, 3, 3, 3, 1),
        LAYER(depthwise_conv, 5, 41, 1, 1, 3, 2),
        LAYER(depthwise_conv, 7, 6, 40, 40, 3, 2),
        LAYER(depthwise_conv, 6, 13, 8, 8, 3, 2),
        LAYER(depthwise_conv, 5, 12, 4, 4, 3, 2, .unpadded = true, .x_offset = 1),
        LAYER(depthwise_conv, 6, 14, 3, 6, 5, 2),
        LAYER(depthwise_conv, 5, 22, 2, 2, 2, 3, .dilation = 2),
    };
    check_layers(layers, COUNT_OF(layers));
}

TEST(int8_pools)
{
    static const int8_layer shapes[] = {
        LAYER(max_pool, 6, 27, 3, 3, 3, 1),
        LAYER(max_pool, 6, 13, 8, 8, 3, 2),
        LAYER(max_pool, 5, 12, 4, 4, 2, 2, .unpadded = true, .x_offset = 1),
        LAYER(max_pool, 7, 17, 5, 5, 2, 3),
        LAYER(max_pool, 4, 5, 70, 70, 3, 2),
        LAYER(max_pool, 19, 31, 3, 3, 0, 1),
        LAYER(max_pool, 11, 23, 2, 2, 10, 10, .unpadded = true),
    };
    for (int average = 0; average < 2; average++) {
        int8_layer layers[COUNT_OF(shapes)];
        memcpy(layers, shapes, sizeof shapes);
        for (size_t i = 0; average && i < COUNT_OF(layers); i++)
            layers[i].op = &tc_op_q_average_pool;
        check_layers(layers, COUNT_OF(layers));
    }
}

/* The sums lie on either side of a tie near each end of the range, where a reciprocal errs most. */
TEST(int8_averages_round_exactly)
{
    static const int counts[] = {1, 2, 6, 32, 33, 49, 62, 63, 64, 300};
    enum { CHANNELS = 6 };
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        const int count = counts[i];
        tc_tensor x = test_tensor(TC_I8, TC_SHAPE(1, 1, (size_t)count, CHANNELS));
        tc_tensor y = test_tensor(TC_I8, TC_SHAPE(1, 1, 1, CHANNELS));
        int sums[CHANNELS] = {0};
        for (int at = 0; at < count * CHANNELS; at++) {
            int channel = at % CHANNELS, raised = at / CHANNELS < count / 2 + channel / 2 - 1;
            sums[channel] += bytes_of(&x)[at] = (int8_t)((channel % 2 ? 126 : -128) + raised);
        }
        const tc_attr *attrs = TC_ATTRS(INTS("kernel_shape", 1, count));
        CHECK_OK(
            tc_run(&tc_op_q_average_pool, &(tc_args){.in = {&x}, .out = {&y}, .attrs = attrs}));
        for (size_t channel = 0; channel < CHANNELS; channel++)
            CHECK_INT(channel, divide_ties_away(sums[channel], count), bytes_of(&y)[channel]);
    }
}

static void set_fixed_point_rounding(unsigned mode)
{
    __asm__ volatile("csrw vxrm, %0" : : "r"(mode));
}

TEST(int8_ties_round_as_in_tflite_whatever_vxrm)
{
    /* Half of -6 is -3, and half of that goes away from zero. 5 is rounded twice, to 3 and 2. */
    tc_tensor x = test_tensor_of(TC_I8, TC_SHAPE(5, 1), (double[]){-6, 6, -5, 5, -2});
    tc_tensor w = test_tensor_of(TC_I8, TC_SHAPE(1, 1), (double[]){1});
    tc_tensor channels = test_tensor_of(TC_I32, TC_SHAPE(3, 1), (double[]){0, 1 << 30, 1});
    for (unsigned mode = 0; mode < 4; mode++) {
        tc_tensor y = test_tensor(TC_I8, x.shape);
        set_fixed_point_rounding(mode);
        CHECK_OK(
            tc_run(&tc_op_q_fully_connected, &(tc_args){.in = {&x, &w, &channels}, .out = {&y}}));
        CHECK(!memcmp(y.data, (int8_t[]){-2, 2, -1, 2, -1}, 5));
    }
}

TEST(int8_add_broadcasts_and_works_in_place)
{
    tc_tensor a = random_bytes(TC_SHAPE(37, 61)), b = random_bytes(TC_SHAPE(61));
    tc_tensor y = test_tensor(TC_I8, a.shape);
    const tc_attr *attrs =
        TC_ATTRS(TC_FLOAT_ATTR("a_scale", 0.25), TC_FLOAT_ATTR("b_scale", 1),
                 TC_INT_ATTR("b_zero_point", X_ZERO), TC_FLOAT_ATTR("y_scale", 2));
    memcpy(y.data, a.data, tc_tensor_bytes(&a));
    CHECK_OK(tc_run(&tc_op_q_add, &(tc_args){.in = {&y, &b}, .out = {&y}, .attrs = attrs}));
    for (size_t i = 0; i < tc_tensor_count(&y); i++)
        CHECK_INT(i, divide_ties_away(bytes_of(&a)[i] + 4 * (bytes_of(&b)[i % 61] - X_ZERO), 8),
                  bytes_of(&y)[i]);
}

TEST(int8_pools_ignore_their_padding)
{
    tc_tensor x = test_tensor_of(TC_I8, TC_SHAPE(1, 2, 2, 1), (double[]){-3, -2, -5, -4});
    tc_tensor y = test_tensor(TC_I8, x.shape);
    tc_args args = {.in = {&x},
                    .out = {&y},
                    .attrs = TC_ATTRS(INTS("kernel_shape", 2, 2), INTS("pads", 0, 0, 1, 1))};
    CHECK_OK(tc_run(&tc_op_q_max_pool, &args));
    CHECK(!memcmp(y.data, (int8_t[]){-2, -2, -4, -4}, 4));
    CHECK_OK(tc_run(&tc_op_q_average_pool, &args));
    CHECK(!memcmp(y.data, (int8_t[]){-4, -3, -5, -4}, 4));
}

TEST(int8_softmax_shares_evenly)
{
    static const size_t lengths[] = {1, 2, 64, 256, 5000};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        tc_tensor x = test_tensor(TC_I8, TC_SHAPE(lengths[i])), y = test_tensor(TC_I8, x.shape);
        CHECK_OK(tc_run(
            &tc_op_q_softmax,
            &(tc_args){.in = {&x}, .out = {&y}, .attrs = TC_ATTRS(TC_FLOAT_ATTR("x_scale", 0.1))}));
        for (size_t j = 0; j < lengths[i]; j++)
            CHECK_INT(j, to_int8(256 / (int64_t)lengths[i] - 128), bytes_of(&y)[j]);
    }
}

TEST(int8_quantize_takes_special_floats_with_no_fpu)
{
    const float reals[] = {0.25F, -0.25F, 0.24F, 1e30F, -__builtin_inff(), __builtin_nanf("")};
    const float again[] = {0.5F, -0.5F, 0, 62, -65.5F, 0};
    tc_tensor x = tc_tensor_wrap(reals, TC_U32, TC_SHAPE(COUNT_OF(reals)));
    tc_tensor q = test_tensor(TC_I8, x.shape), y = test_tensor(TC_U32, x.shape);
    const tc_attr *to = TC_ATTRS(TC_FLOAT_ATTR("y_scale", 0.5), TC_INT_ATTR("y_zero_point", 3));
    const tc_attr *from = TC_ATTRS(TC_FLOAT_ATTR("x_scale", 0.5), TC_INT_ATTR("x_zero_point", 3));
    CHECK_OK(tc_run(&tc_op_quantize, &(tc_args){.in = {&x}, .out = {&q}, .attrs = to}));
    CHECK(!memcmp(q.data, (int8_t[]){4, 2, 3, 127, -128, 3}, COUNT_OF(reals)));
    CHECK_OK(tc_run(&tc_op_dequantize, &(tc_args){.in = {&q}, .out = {&y}, .attrs = from}));
    for (size_t i = 0; i < COUNT_OF(again); i++)
        CHECK_EXACT(i, again[i], ((float *)y.data)[i]);
}

TEST(int8_refusals)
{
    tc_tensor x = random_bytes(TC_SHAPE(1, 2, 2, 3)), y = test_tensor(TC_I8, TC_SHAPE(1, 2, 2, 1));
    tc_tensor w = random_bytes(TC_SHAPE(1, 1, 3, 1)), narrow = random_bytes(TC_SHAPE(1, 1, 2, 1));
    tc_tensor channels = test_tensor_of(TC_I32, TC_SHAPE(3, 1), (double[]){0, 1 << 30, 40});
    tc_args args = {.in = {&x, &w, &channels}, .out = {&y}};
    CHECK_FAILS(tc_run(&tc_op_q_conv, &args), TC_ERROR_ARGUMENT, "shift 40");
    args.attrs = TC_ATTRS(TC_INT_ATTR("x_zero_point", 128));
    CHECK_FAILS(tc_run(&tc_op_q_conv, &args), TC_ERROR_ATTRIBUTE, "x_zero_point is 128");
    args.attrs = TC_ATTRS(INTS("strides", 1, 0));
    CHECK_FAILS(tc_run(&tc_op_q_conv, &args), TC_ERROR_ATTRIBUTE, "strides[1] is 0");
    args = (tc_args){.in = {&x, &narrow, &channels}, .out = {&y}};
    CHECK_FAILS(tc_run(&tc_op_q_conv, &args), TC_ERROR_SHAPE, "channels do not suit");
    args = (tc_args){.in = {&x}, .out = {&y}, .attrs = TC_ATTRS(INTS("kernel_shape", 3, 1))};
    CHECK_FAILS(tc_run(&tc_op_q_max_pool, &args), TC_ERROR_SHAPE, "do not fit");
    CHECK(test_untouched(&y));
    tc_int8_weights weights = {1, 3, x.data, false, NULL, (double[]){-1}, 1, 0};
    CHECK_FAILS(tc_int8_pack(&weights, w.data, channels.data), TC_ERROR_ARGUMENT, "factor 0");
}
