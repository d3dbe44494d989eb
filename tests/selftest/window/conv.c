#include <math.h>

#include "reference.h"

typedef struct problem {
    geometry g;
    size_t filters, groups;
} problem;

static double convolved(const problem *p, const tc_args *args, size_t index)
{
    const tc_shape *y = &args->out[0]->shape;
    size_t pixels = y->dim[2] * y->dim[3], filter = index / pixels % p->filters;
    size_t depth = p->g.channels / p->groups, taps = (size_t)(p->g.taps[0] * p->g.taps[1]);
    size_t first =
        index / pixels / p->filters * p->g.channels + filter / (p->filters / p->groups) * depth;
    double sum = args->in[2] ? test_get(args->in[2], filter) : 0;
    for (size_t tap = 0; tap < taps; tap++) {
        ptrdiff_t source = window_source(&p->g, index % pixels, tap);
        for (size_t c = 0; source >= 0 && c < depth; c++)
            sum +=
                test_get(args->in[0], (first + c) * p->g.size[0] * p->g.size[1] + (size_t)source) *
                test_get(args->in[1], (filter * depth + c) * taps + tap);
    }
    return sum;
}

static void check(const problem *p, tc_dtype dtype, bool channels_last, bool biased)
{
    const geometry *g = &p->g;
    tc_shape kernel =
        TC_SHAPE(p->filters, g->channels / p->groups, (size_t)g->taps[0], (size_t)g->taps[1]);
    tc_tensor x =
        window_input(dtype, TC_SHAPE(g->batch, g->channels, g->size[0], g->size[1]), channels_last);
    tc_tensor w = window_input(dtype, kernel, channels_last);
    tc_tensor bias = window_input(dtype, TC_SHAPE(p->filters), false);
    tc_tensor y = window_output(dtype, g, p->filters, channels_last);
    const tc_args args = {
        .in = {&x, &w, biased ? &bias : NULL},
        .out = {&y},
        .attrs = TC_ATTRS(GEOMETRY_ATTRS(g), TC_INT_ATTR("group", (int64_t)p->groups))};
    CHECK_OK(tc_run(&tc_op_conv, &args));
    for (size_t i = 0; i < tc_tensor_count(&y); i += window_sampling(&y, 100))
        CHECK_NEAR(i, convolved(p, &args, i), test_get(&y, i), 1e-9);
    test_release();
}

TEST(conv_matches_the_scalar_sum)
{
    static const problem problems[] = {
        {{1, 3, {9, 35}, {3, 3}, {1, 1}, {1, 1}, {1, 1, 1, 1}}, 5, 1},
        {{2, 6, {8, 9}, {2, 3}, {2, 1}, {1, 2}, {0, 3, 1, 0}}, 4, 2},
        {{1, 40, {4, 4}, {3, 3}, {2, 2}, {1, 1}, {0, 0, 1, 1}}, 17, 1},
        {{1, 9, {7, 7}, {1, 1}, {2, 2}, {1, 1}, {0, 0, 0, 0}}, 8, 1},
        {{1, 35, {5, 5}, {3, 3}, {1, 1}, {1, 1}, {1, 1, 1, 1}}, 35, 35},
        {{1, 2, {3, 90}, {3, 2}, {1, 2}, {1, 1}, {1, 0, 1, 0}}, 2, 2},
        {{1, 4, {5, 32}, {3, 3}, {1, 1}, {1, 1}, {1, 1, 1, 1}}, 8, 1},
        {{1, 3, {11, 9}, {5, 3}, {2, 2}, {1, 1}, {2, 1, 2, 1}}, 7, 1},
        {{1, 5, {3, 3}, {3, 3}, {1, 1}, {1, 1}, {1, 1, 1, 1}}, 32, 1},
        {{1, 70, {1, 2}, {1, 1}, {1, 1}, {1, 1}, {0, 0, 0, 0}}, 9, 1},
        {{1, 4, {7, 11}, {3, 3}, {1, 1}, {1, 1}, {1, 1, 1, 1}}, 4, 4},
        {{1, 11, {9, 8}, {3, 3}, {2, 2}, {1, 1}, {0, 1, 1, 1}}, 11, 11},
        {{1, 8, {7, 6}, {5, 5}, {1, 1}, {1, 1}, {2, 2, 2, 2}}, 8, 8},
        {{1, 3, {8, 9}, {5, 5}, {2, 2}, {1, 1}, {1, 2, 2, 2}}, 3, 3},
        {{1, 7, {12, 5}, {2, 3}, {1, 1}, {2, 2}, {1, 2, 1, 2}}, 7, 7},
        {{1, 6, {6, 7}, {3, 3}, {1, 1}, {2, 2}, {1, 3, 2, 1}}, 3, 1},
        {{1, 3, {9, 2}, {2, 7}, {1, 1}, {1, 1}, {0, 3, 0, 3}}, 2, 1},
        {{1, 4, {7, 50}, {3, 3}, {2, 2}, {1, 1}, {1, 1, 1, 1}}, 4, 4},
        {{1, 5, {5, 41}, {2, 3}, {1, 3}, {1, 1}, {1, 1, 0, 1}}, 5, 5},
        {{1, 0, {3, 3}, {2, 2}, {1, 1}, {1, 1}, {0, 0, 0, 0}}, 2, 1},
    };
    static const tc_dtype types[] = {TC_F32, TC_F16, TC_F64};
    test_needs(TC_F32);
    for (size_t i = 0; i < 2 * COUNT_OF(problems); i++) {
        tc_dtype dtype = tc_device_has(types[i % 3]) ? types[i % 3] : TC_F32;
        test_note("problem %zu in %s, channels %s", i / 2, tc_dtype_name(dtype),
                  i % 2 ? "last" : "first");
        check(&problems[i / 2], dtype, i % 2, i % 5 != 2);
    }
}

TEST(an_infinite_weight_makes_nan_of_padding)
{
    const geometry g = {1, 4, {4, 5}, {3, 3}, {1, 1}, {1, 1}, {1, 1, 1, 1}};
    test_needs(TC_F32);
    for (int channels_last = 0; channels_last < 2; channels_last++) {
        const tc_tensor x = window_output(TC_F32, &g, 4, channels_last);
        tc_tensor w = window_input(TC_F32, TC_SHAPE(4, 1, 3, 3), false);
        tc_tensor y = window_output(TC_F32, &g, 4, channels_last);
        for (size_t i = 0; i < tc_tensor_count(&x); i++)
            test_set(&x, i, 1);
        test_set(&w, 9, INFINITY); /* the top left of channel 1 */
        CHECK_OK(tc_run(&tc_op_conv, &(tc_args){.in = {&x, &w},
                                                .out = {&y},
                                                .attrs = TC_ATTRS(GEOMETRY_ATTRS(&g),
                                                                  TC_INT_ATTR("group", 4))}));
        for (size_t pixel = 0; pixel < 20; pixel++) {
            CHECK_EXACT(pixel, window_source(&g, pixel, 0) < 0 ? NAN : INFINITY,
                        test_get(&y, 20 + pixel));
            CHECK(isfinite(test_get(&y, pixel)));
        }
    }
}

TEST(window_sums_of_f16_are_f32)
{
    test_needs(TC_F16);
    const tc_tensor one = test_tensor_of(TC_F16, TC_SHAPE(), (double[]){1});
    tc_tensor y = test_tensor(TC_F16, TC_SHAPE(1, 1, 1));
    for (size_t channels = 1; channels <= 64; channels *= 64) {
        const tc_tensor ones = {one.data, TC_F16, TC_SHAPE(1, channels, 4096 / channels), {0}};
        CHECK_OK(tc_run(&tc_op_conv, &(tc_args){.in = {&ones, &ones}, .out = {&y}}));
        CHECK_EXACT(channels, 4096, test_get(&y, 0));
    }
    const tc_tensor ones = {one.data, TC_F16, TC_SHAPE(1, 1, 4096), {0}};
    CHECK_OK(tc_run(&tc_op_global_average_pool, &(tc_args){.in = {&ones}, .out = {&y}}));
    CHECK_EXACT(0, 1, test_get(&y, 0));
}

TEST(conv_names_what_is_wrong)
{
    test_needs(TC_F32);
    tc_tensor x = test_tensor(TC_F32, TC_SHAPE(1, 4, 5)),
              w = test_tensor(TC_F32, TC_SHAPE(3, 4, 3));
    tc_tensor y = test_tensor(TC_F32, TC_SHAPE(1, 3, 3));
    const int64_t zero[] = {0}, three[] = {3}, two[] = {2}, ones[] = {1, 1}, huge[] = {INT64_MAX};
    const struct {
        const tc_attr *attrs;
        tc_status status;
        const char *text;
    } wrongs[] = {
        {TC_ATTRS(TC_INT_ATTR("group", 0)), TC_ERROR_ATTRIBUTE, "group is 0"},
        {TC_ATTRS(TC_INT_ATTR("group", 2)), TC_ERROR_SHAPE, "W has shape [3,4,3]"},
        {TC_ATTRS(INT64S("strides", zero)), TC_ERROR_ATTRIBUTE, "strides[0] is 0"},
        {TC_ATTRS(INT64S("strides", ones)), TC_ERROR_ATTRIBUTE, "strides has 2 values"},
        {TC_ATTRS(INT64S("dilations", huge)), TC_ERROR_ATTRIBUTE, "dilations[0] is"},
        {TC_ATTRS(INT64S("dilations", three)), TC_ERROR_SHAPE, "reaches over 7 along axis 2"},
        {TC_ATTRS(INT64S("kernel_shape", two)), TC_ERROR_ATTRIBUTE, "kernel_shape[0] is 2"},
        {TC_ATTRS(TC_STRING_ATTR("auto_pad", "SAME")), TC_ERROR_ATTRIBUTE, "auto_pad is 'SAME'"},
        {TC_ATTRS(TC_STRING_ATTR("auto_pad", "VALID"), INT64S("pads", ones)), TC_ERROR_ATTRIBUTE,
         "pads cannot be given"},
    };
    for (size_t i = 0; i < COUNT_OF(wrongs); i++) {
        const tc_args args = {.in = {&x, &w}, .out = {&y}, .attrs = wrongs[i].attrs};
        CHECK_FAILS(tc_run(&tc_op_conv, &args), wrongs[i].status, wrongs[i].text);
    }
    CHECK_FAILS(tc_run(&tc_op_conv, &(tc_args){.in = {&x, &w, &w}, .out = {&y}}), TC_ERROR_SHAPE,
                "B has shape [3,4,3]");
    x.shape.rank = 2;
    CHECK_FAILS(tc_run(&tc_op_conv, &(tc_args){.in = {&x, &w}, .out = {&y}}), TC_ERROR_SHAPE,
                "1 to 3 spatial axes");
    CHECK(test_untouched(&y));
}
