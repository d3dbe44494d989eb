/* Seeded int8 layers with SAME padding, and their results by scalar loops. */
#ifndef TESTS_HARNESS_INT8_LAYER_H
#define TESTS_HARNESS_INT8_LAYER_H

#include <sys/param.h>

#include "harness.h"

typedef struct int8_layer {
    const tc_op *op;
    size_t height, width, channels, outputs;
    size_t taps, stride; /* of a square window; a pool with no taps covers the image */
    size_t groups;       /* of QConv; 0 counts as 1 */
    size_t dilation;     /* 0 counts as 1 */
    size_t x_offset;     /* from an aligned address */
    bool unpadded, has_least_weight;
} int8_layer;

typedef struct int8_call {
    int8_layer layer;
    tc_tensor x, w, channels, y, values, bias;
    size_t depth; /* the input channels of one output */
    int64_t kernel[2], pads[4], strides[2], dilations[2];
    tc_attr attrs[6];
    tc_args args;
} int8_call;

enum { X_ZERO = -7, Y_ZERO = 5 };

static inline int64_t divide_ties_away(int64_t value, int64_t divisor)
{
    return (value + (value < 0 ? -divisor : divisor) / 2) / divisor;
}

static inline int64_t to_int8(int64_t value)
{
    return MIN(MAX(value, INT8_MIN), INT8_MAX);
}

static inline tc_tensor random_bytes(tc_shape shape)
{
    tc_tensor bytes = test_tensor(TC_I8, shape);
    for (size_t i = 0, count = tc_tensor_count(&bytes); i < count; i++)
        ((int8_t *)bytes.data)[i] = (int8_t)((int)(test_random() % 255) - 127);
    return bytes;
}

static inline bool is_pool(const int8_layer *layer)
{
    return layer->op == &tc_op_q_max_pool || layer->op == &tc_op_q_average_pool;
}

/* An output's factor is this over 2^(8 + FACTOR_SHIFT). TFLite rounds after each of the two. */
enum { FACTOR_SHIFT = 9 };
static inline int64_t factor_numerator(size_t output)
{
    return 128 + (int64_t)(output * 37 % 128);
}

static inline void pack_weights(int8_call *c)
{
    const int8_layer *l = &c->layer;
    const size_t terms = l->taps * l->taps * c->depth;
    c->values = random_bytes(TC_SHAPE(l->outputs, terms));
    for (size_t i = 0; l->has_least_weight && i < l->outputs * terms; i += 3)
        ((int8_t *)c->values.data)[i] = INT8_MIN;
    c->bias = test_random_tensor(TC_I32, TC_SHAPE(l->outputs), -5000, 5000);
    c->w = test_tensor(TC_I8, l->op == &tc_op_q_fully_connected ? TC_SHAPE(terms, l->outputs)
                              : l->op == &tc_op_q_conv
                                  ? TC_SHAPE(l->taps, l->taps, c->depth, l->outputs)
                                  : TC_SHAPE(l->taps, l->taps, l->outputs));
    c->channels = test_tensor(TC_I32, TC_SHAPE(3, l->outputs));
    double *factors = test_tensor(TC_F64, TC_SHAPE(l->outputs)).data;
    for (size_t i = 0; i < l->outputs; i++)
        factors[i] = (double)factor_numerator(i) / (1 << (8 + FACTOR_SHIFT));
    CHECK_OK(tc_int8_pack(&(tc_int8_weights){l->outputs, terms, c->values.data, false, c->bias.data,
                                             factors, l->outputs, X_ZERO},
                          c->w.data, c->channels.data));
}

static inline void place_window(int8_call *c)
{
    const int8_layer *l = &c->layer;
    for (int axis = 0; axis < 2; axis++) {
        size_t size = axis ? l->width : l->height, taps = l->taps ? l->taps : size;
        size_t dilation = MAX(l->dilation, 1), reach = (taps - 1) * dilation;
        c->kernel[axis] = (int64_t)taps;
        c->strides[axis] = (int64_t)l->stride;
        c->dilations[axis] = (int64_t)dilation;
        if (l->taps && !l->unpadded) {
            c->pads[axis] = (int64_t)(reach / 2);
            c->pads[2 + axis] = (int64_t)(reach - reach / 2);
        }
    }
}

/* Makes the tensors and `c->args`. */
static inline void int8_prepare(int8_call *c, const int8_layer *l)
{
    *c = (int8_call){.layer = *l, .args = {.in = {&c->x}, .out = {&c->y}, .attrs = c->attrs}};
    const size_t inputs = l->height * l->width * l->channels;
    c->x = tc_tensor_wrap((int8_t *)random_bytes(TC_SHAPE(l->x_offset + inputs)).data + l->x_offset,
                          TC_I8, TC_SHAPE(1, l->height, l->width, l->channels));
    c->depth = is_pool(l) || l->op == &tc_op_q_depthwise_conv ? 1 : l->channels / MAX(l->groups, 1);
    place_window(c);
    tc_attr *attr = c->attrs;
    if (l->op != &tc_op_q_fully_connected) {
        *attr++ = (tc_attr)TC_LIST_ATTR("pads", TC_ATTR_INT64_LIST, c->pads, 4);
        *attr++ = (tc_attr)TC_LIST_ATTR("strides", TC_ATTR_INT64_LIST, c->strides, 2);
        *attr++ =
            (tc_attr)TC_LIST_ATTR(is_pool(l) ? "kernel_shape" : "dilations", TC_ATTR_INT64_LIST,
                                  is_pool(l) ? c->kernel : c->dilations, 2);
    }
    if (!is_pool(l)) {
        *attr++ = (tc_attr)TC_INT_ATTR("x_zero_point", X_ZERO);
        *attr++ = (tc_attr)TC_INT_ATTR("y_zero_point", Y_ZERO);
        pack_weights(c);
        c->args.in[1] = &c->w;
        c->args.in[2] = &c->channels;
    }
    CHECK_OK(tc_infer(l->op, &c->args));
    c->y = test_tensor(TC_I8, c->y.shape);
}

static inline int64_t int8_expected(const int8_call *c, size_t index)
{
    const int8_layer *l = &c->layer;
    const size_t output = index % l->outputs, pixel = index / l->outputs, cols = c->y.shape.dim[2];
    const size_t first = output / (l->outputs / (l->channels / c->depth)) * c->depth;
    const size_t across = (size_t)c->kernel[1], taps = (size_t)c->kernel[0] * across;
    const size_t top = pixel / cols * l->stride - (size_t)c->pads[0];
    const size_t left = pixel % cols * l->stride - (size_t)c->pads[1];
    const int8_t *values = c->values.data;
    int32_t sum = 0, most = INT8_MIN, count = 0;
    for (size_t tap = 0; tap < taps; tap++) {
        size_t row = top + tap / across * (size_t)c->dilations[0];
        size_t col = left + tap % across * (size_t)c->dilations[1];
        if (row >= l->height || col >= l->width)
            continue;
        const int8_t *x = (int8_t *)c->x.data + (row * l->width + col) * l->channels + first;
        for (size_t k = 0; k < c->depth; k++)
            sum += values ? values[(output * taps + tap) * c->depth + k] * (x[k] - X_ZERO) : x[k];
        most = MAX(most, *x);
        count++;
    }
    if (is_pool(l))
        return l->op == &tc_op_q_max_pool ? most : divide_ties_away(sum, MAX(count, 1));
    sum += ((const int32_t *)c->bias.data)[output];
    int64_t multiplied = (sum * factor_numerator(output) + 128) >> 8;
    return to_int8(divide_ties_away(multiplied, 1 << FACTOR_SHIFT) + Y_ZERO);
}

/* Checks every result, or a seeded sample of about `most` if there are more. */
static inline void int8_check(const int8_call *c, size_t most)
{
    const size_t count = tc_tensor_count(&c->y), gap = 1 + count / most * 2;
    for (size_t i = 0; i < count; i += test_between(1, gap))
        CHECK_INT(i, int8_expected(c, i), ((const int8_t *)c->y.data)[i]);
}

#endif
