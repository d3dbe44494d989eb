/* Convolution of one pixel at a time, with output channels in the lanes. Nothing shares the cost of
 * widening the weights; multiplying bytes, and widening the sum of two products, halves it. An
 * instruction costs by its register group, so few outputs take a small one. With fewer still, a
 * vector holds several rows of weights, and their sums are folded at the end:
 *
 *     weights  [ row 0: o0 o1 | row 1: o0 o1 | row 2: o0 o1 ]
 *     x        [        x0 x0 |        x1 x1 |        x2 x2 ] */
#include "kernels/vector/int8/walk.h"

/* Defines add_run_GROUP, which adds a run of terms, for weights in register groups of that size.
 * `products` pairs of terms are in flight at once: small groups need more to hide their latency. */
#define RUN_ADDER(group, product_group, sum_group, products)                                       \
    INLINE vint32##sum_group##_t add_run_##group(vint32##sum_group##_t sum, const int8_t *x,       \
                                                 const int8_t *w, size_t w_pitch, size_t length,   \
                                                 bool pairs, size_t vl)                            \
    {                                                                                              \
        const int8_t *const end = x + length;                                                      \
        for (const int8_t *last = pairs ? end - length % (2 * (products)) : x; x != last;) {       \
            vint8##group##_t r0, r1, r2, r3, *const row[] = {&r0, &r1, &r2, &r3};                  \
            vint16##product_group##_t p0, p1, p2, p3, *const product[] = {&p0, &p1, &p2, &p3};     \
            int8_t term[2 * (products)];                                                           \
            UNROLL(i, products, {                                                                  \
                term[i] = x[i];                                                                    \
                *row[i] = __riscv_vle8_v_i8##group(w, vl);                                         \
                w += w_pitch;                                                                      \
            });                                                                                    \
            UNROLL(i, products, {                                                                  \
                term[(products) + i] = x[(products) + i];                                          \
                *product[i] = __riscv_vwmul(*row[i], term[i], vl);                                 \
                *row[i] = __riscv_vle8_v_i8##group(w, vl);                                         \
                w += w_pitch;                                                                      \
            });                                                                                    \
            UNROLL(i, products,                                                                    \
                   *product[i] = __riscv_vwmacc(*product[i], term[(products) + i], *row[i], vl));  \
            x += 2 * (products);                                                                   \
            UNROLL(i, products, sum = ADD_WIDENED(sum, *product[i], vl));                          \
        }                                                                                          \
        for (; x != end; x++, w += w_pitch)                                                        \
            sum = ADD_WIDENED(sum, __riscv_vwmul(__riscv_vle8_v_i8##group(w, vl), *x, vl), vl);    \
        return sum;                                                                                \
    }

RUN_ADDER(m2, m4, m8, 2)
RUN_ADDER(m1, m2, m4, 4)
RUN_ADDER(mf2, m1, m2, 4)

/* Adds a run, `terms` at a step. `term_of` gives each lane's. */
INLINE vint32m4_t add_gathered(vint32m4_t sum, const int8_t *x, const int8_t *w, size_t outputs,
                               size_t length, bool pairs, size_t terms, vuint8m1_t term_of)
{
    const size_t vl = terms * outputs;
    for (; pairs && length >= 2 * terms; length -= 2 * terms, x += 2 * terms, w += 2 * vl) {
        vint8m1_t x0 = __riscv_vle8_v_i8m1(x, terms), x1 = __riscv_vle8_v_i8m1(x + terms, terms);
        vint8m1_t w0 = __riscv_vle8_v_i8m1(w, vl), w1 = __riscv_vle8_v_i8m1(w + vl, vl);
        x0 = __riscv_vrgather(x0, term_of, vl);
        x1 = __riscv_vrgather(x1, term_of, vl);
        sum = ADD_WIDENED(sum, __riscv_vwmacc(__riscv_vwmul(w0, x0, vl), w1, x1, vl), vl);
    }
    for (size_t part; length > 0; length -= part, x += terms, w += vl) {
        part = MIN(length, terms);
        const size_t used = part * outputs;
        vint8m1_t inputs = __riscv_vle8_v_i8m1(x, part), weights = __riscv_vle8_v_i8m1(w, used);
        vint16m2_t product = __riscv_vwmul(weights, __riscv_vrgather(inputs, term_of, used), used);
        sum = __riscv_vwmacc_tu(sum, OPAQUE(1L), product, used);
    }
    return sum;
}

/* Adds up `terms` adjacent sets of sums. */
INLINE vint32m4_t fold(vint32m4_t sum, size_t terms, size_t outputs)
{
    while (terms > 1) {
        const size_t vl = terms / 2 * outputs;
        terms -= terms / 2;
        sum = __riscv_vadd_tu(sum, sum, __riscv_vslidedown(sum, terms * outputs, vl), vl);
    }
    return sum;
}

/* Each lane's number, divided by `outputs`. A reciprocal of 15 bits is exact for 128 lanes. */
INLINE vuint8m1_t number_terms(size_t outputs, size_t vl)
{
    enum { BITS = 15 };
    vuint16m2_t lane = __riscv_vid_v_u16m2(vl);
    uint16_t reciprocal = (uint16_t)howmany(1U << BITS, outputs);
    return __riscv_vncvt_x(__riscv_vmulhu(__riscv_vadd(lane, lane, vl), reciprocal, vl), vl);
}

/* Sets `x` to each run of the window, and moves `w` to its weights. */
#define EACH_RUN(x, w, window, way, w_pitch)                                                       \
    for (size_t down = 0; down < (way)->runs_down; down++)                                         \
        for (size_t across = 0; (x) = (window) + down * (way)->row_step + across * (way)->run_step, \
                    across < (way)->runs_across;                                                   \
             across++, (w) += (way)->run * (w_pitch))

INLINE const int32_t *first_sums(const tc_int8_patch *p, size_t pixel, size_t output)
{
    return (p->resumes ? p->sums + pixel * p->size.outputs : p->bias) + output;
}

INLINE void finish(const tc_int8_patch *p, vint32m4_t sum, size_t pixel, size_t output, size_t vl)
{
    if (p->suspends) {
        __riscv_vse32(p->sums + pixel * p->size.outputs + output, sum, vl);
        return;
    }
    vint8m1_t y;
    requantize_channels((vint8m1_t *[]){&y}, (vint32m4_t *[]){&sum}, 1, p->multiplier + output,
                        p->shift + output, p->layer->large_factors, p->layer->range, vl);
    __riscv_vse8(p->y + pixel * p->y_pixel + output, y, vl);
}

/* The `vl` outputs from number `output`, which take more than one group of sums. */
INLINE void many_outputs(const tc_int8_patch *p, const walk *way, const int8_t *window,
                         size_t pixel, size_t output, size_t vl)
{
    const size_t w_pitch = p->w_pitch;
    const int8_t *x, *w = p->w + output;
    vint32m8_t sum = __riscv_vle32_v_i32m8(first_sums(p, pixel, output), vl);
    EACH_RUN (x, w, window, way, w_pitch)
        sum = add_run_m2(sum, x, w, w_pitch, way->run, p->layer->pairs_of_taps, vl);
    finish(p, __riscv_vget_i32m4(sum, 0), pixel, output, lanes());
    finish(p, __riscv_vget_i32m4(sum, 1), pixel, output + lanes(), vl - lanes());
}

/* The outputs from number `output` on, which one group holds. */
INLINE void last_outputs(const tc_int8_patch *p, const walk *way, const int8_t *window,
                         size_t pixel, size_t output, size_t terms)
{
    const size_t vl = p->size.outputs - output, w_pitch = p->w_pitch, run = way->run;
    const bool pairs = p->layer->pairs_of_taps;
    const int32_t *first = first_sums(p, pixel, output);
    const int8_t *x, *w = p->w + output;
    vint32m4_t sum;
    if (terms > 1) {
        const vuint8m1_t term_of = number_terms(vl, terms * vl);
        sum = __riscv_vle32_tu(__riscv_vmv_v_x_i32m4(0, terms * vl), first, vl);
        EACH_RUN (x, w, window, way, w_pitch)
            sum = add_gathered(sum, x, w, vl, run, pairs, terms, term_of);
        sum = fold(sum, terms, vl);
    } else if (2 * vl <= lanes()) {
        vint32m2_t half = __riscv_vle32_v_i32m2(first, vl);
        EACH_RUN (x, w, window, way, w_pitch)
            half = add_run_mf2(half, x, w, w_pitch, run, pairs, vl);
        sum = __riscv_vlmul_ext_i32m4(half);
    } else {
        sum = __riscv_vle32_v_i32m4(first, vl);
        EACH_RUN (x, w, window, way, w_pitch)
            sum = add_run_m1(sum, x, w, w_pitch, run, pairs, vl);
    }
    finish(p, sum, pixel, output, vl);
}

void tc_int8_single_pixels(const tc_int8_patch *p, const walk *way, cursor at, size_t pixel)
{
    const size_t outputs = p->size.outputs;
    const size_t terms = tc_int8_terms_at_once(p->layer, &p->size, lanes());
    for (; pixel < p->size.rows * p->size.cols; pixel++) {
        const int8_t *window = next_pixel(&at, way);
        size_t output = 0;
        for (; output + lanes() < outputs; output += 2 * lanes())
            many_outputs(p, way, window, pixel, output, MIN(outputs - output, 2 * lanes()));
        if (output < outputs)
            last_outputs(p, way, window, pixel, output, terms);
    }
}

void tc_int8_conv_singly(const tc_int8_patch *p)
{
    const walk way = walk_of(p);
    tc_int8_single_pixels(p, &way, (cursor){p->x, way.cols}, 0);
}
