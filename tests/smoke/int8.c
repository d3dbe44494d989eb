/* The families of quantised operators. Scales are powers of two, so that references are short. */
#include <sys/param.h>

#include "smoke.h"

enum { HEIGHT = 3, WIDTH = 5, CHANNELS = 3, TAPS = 2, X_ZERO = -9 };
enum { OUT_HEIGHT = HEIGHT - TAPS + 1, OUT_WIDTH = WIDTH - TAPS + 1 };

static int32_t divide_ties_away(int32_t value, int32_t divisor)
{
    return (value + (value < 0 ? -divisor : divisor) / 2) / divisor;
}

static int32_t to_int8(int32_t value)
{
    return MIN(MAX(value, INT8_MIN), INT8_MAX);
}

static tc_tensor random_image(void)
{
    return whole_numbers(TC_I8, TC_SHAPE(1, HEIGHT, WIDTH, CHANNELS), 127);
}

static int32_t under_window(const tc_tensor *image, size_t pixel, size_t tap, size_t channel)
{
    size_t row = pixel / OUT_WIDTH + tap / TAPS, col = pixel % OUT_WIDTH + tap % TAPS;
    return ((const int8_t *)image->data)[(row * WIDTH + col) * CHANNELS + channel];
}

/* Each output reads `depth` channels: all of them, or only its own. */
static void check_convolution(const tc_op *op, size_t depth, size_t outputs, tc_shape packed)
{
    enum { SHIFT = 7 }; /* The factor is a half over 2^SHIFT, and TFLite rounds after each. */
    const size_t terms = TAPS * TAPS * depth;
    tc_tensor x = random_image(), values = whole_numbers(TC_I8, TC_SHAPE(outputs, terms), 127);
    tc_tensor w = test_tensor(TC_I8, packed), channels = test_tensor(TC_I32, TC_SHAPE(3, outputs));
    tc_tensor y = test_tensor(TC_I8, TC_SHAPE(1, OUT_HEIGHT, OUT_WIDTH, outputs));
    const tc_int8_weights weights = {.outputs = outputs,
                                     .depth = terms,
                                     .values = values.data,
                                     .factors = &(const double){0.5 / (1 << SHIFT)},
                                     .factor_count = 1,
                                     .x_zero_point = X_ZERO};
    CHECK_OK(tc_int8_pack(&weights, w.data, channels.data));
    CHECK_OK(tc_run(op, &(tc_args){.in = {&x, &w, &channels},
                                   .out = {&y},
                                   .attrs = TC_ATTRS(TC_INT_ATTR("x_zero_point", X_ZERO))}));
    for (size_t i = 0; i < tc_tensor_count(&y); i++) {
        size_t output = i % outputs, first = depth == 1 ? output : 0;
        int32_t sum = 0;
        for (size_t k = 0; k < terms; k++)
            sum += weights.values[output * terms + k] *
                   (under_window(&x, i / outputs, k / depth, first + k % depth) - X_ZERO);
        CHECK_INT(i, to_int8(divide_ties_away((sum + 1) >> 1, 1 << SHIFT)), integer_at(&y, i));
    }
}

TEST(int8_conv)
{
    check_convolution(&tc_op_q_conv, CHANNELS, 5, TC_SHAPE(TAPS, TAPS, CHANNELS, 5));
}

TEST(int8_depthwise_conv)
{
    check_convolution(&tc_op_q_depthwise_conv, 1, CHANNELS, TC_SHAPE(TAPS, TAPS, CHANNELS));
}

static int32_t window_mean(const tc_tensor *image, size_t pixel, size_t channel)
{
    int32_t sum = 0;
    for (size_t tap = 0; tap < TAPS * TAPS; tap++)
        sum += under_window(image, pixel, tap, channel);
    return divide_ties_away(sum, TAPS * TAPS);
}

TEST(int8_average_pool)
{
    tc_tensor x = random_image();
    tc_tensor y = test_tensor(TC_I8, TC_SHAPE(1, OUT_HEIGHT, OUT_WIDTH, CHANNELS));
    RUN(q_average_pool, .in = {&x}, .out = {&y},
        .attrs = TC_ATTRS(INTS("kernel_shape", TAPS, TAPS)));
    EXPECT_INTEGERS(y, window_mean(&x, i / CHANNELS, i % CHANNELS));
}

TEST(int8_add)
{
    tc_tensor a = random_image(), b = random_image(), y = test_tensor(TC_I8, a.shape);
    RUN(q_add, .in = {&a, &b}, .out = {&y},
        .attrs = TC_ATTRS(TC_FLOAT_ATTR("a_scale", 0.25), TC_FLOAT_ATTR("b_scale", 1),
                          TC_FLOAT_ATTR("y_scale", 2)));
    EXPECT_INTEGERS(y, divide_ties_away(integer_at(&a, i) + 4 * integer_at(&b, i), 8));
}

TEST(int8_softmax)
{
    /* With a scale of ln 2, each step doubles a share. These add up to 32 of the least. */
    static const int8_t steps[] = {4, 0, 2, 1, 3, 0};
    tc_tensor x = tc_tensor_wrap(steps, TC_I8, TC_SHAPE(COUNT_OF(steps)));
    tc_tensor y = test_tensor(TC_I8, x.shape);
    RUN(q_softmax, .in = {&x}, .out = {&y}, .attrs = TC_ATTRS(TC_FLOAT_ATTR("x_scale", 0.6931472)));
    EXPECT_INTEGERS(y, (256 / 32 << steps[i]) - 128);
}
