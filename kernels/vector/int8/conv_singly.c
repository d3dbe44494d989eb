/* Convolution of one pixel at a time, with output channels in the lanes. Nothing shares the cost of
 * widening the weights; multiplying bytes, and widening the sum of two products, halves it. An
 * instruction costs by its register group, so few outputs take a small one. With fewer still, a
 * vector holds several rows of weights, and their sums are folded at the end:
 *
 *     weights  [ row 0: o0 o1 | row 1: o0 o1 | row 2: o0 o1 ]
 *     x        [        x0 x0 |        x1 x1 |        x2 x2 ] */
#include "kernels/vector/int8/walk.h"

/* Returns the row after them. An in-order core would wait for the vector unit at each addition, if
 * they were made where they are needed. Two chains let it make them in pairs. */
INLINE const int8_t *list_rows(const int8_t **row, int count, const int8_t *w, size_t pitch)
{
    UNROLL(i, count, row[i] = i < 2 ? w + (size_t)i * pitch : OPAQUE(row[i - 2] + 2 * pitch));
    return row[count - 2] + 2 * pitch;
}

#define LOAD_TERM(group, weights, input, row, x, term, vl)                                         \
    ((weights) = __riscv_vle8_v_i8##group((row)[term], vl), (input)[term] = (x)[term])

/* Defines add_run_GROUP, which adds a run of terms, for weights in register groups of that size.
 * `products` pairs of terms are in flight at once: small groups need more to hide their latency.
 * Loads and arithmetic alternate, so that an in-order core overlaps them. */
#define RUN_ADDER(group, product_group, sum_group, products)                                       \
    INLINE vint32##sum_group##_t add_run_##group(vint32##sum_group##_t sum, const int8_t *x,       \
                                                 const int8_t *w, size_t w_pitch, size_t length,   \
                                                 bool pairs, size_t vl)                            \
    {                                                                                              \
        const int8_t *const end = x + length, *row[2 * (products)];                                \
        vint8##group##_t a0, a1, a2, a3, *const first[] = {&a0, &a1, &a2, &a3};                    \
        vint8##group##_t b0, b1, b2, b3, *const second[] = {&b0, &b1, &b2, &b3};                   \
        vint16##product_group##_t p0, p1, p2, p3, *const product[] = {&p0, &p1, &p2, &p3};         \
        int8_t input[2 * (products)];                                                              \
        const int8_t *const last = pairs ? end - length % (2 * (products)) : x;                    \
        if (x != last) {                                                                           \
            w = list_rows(row, 2 * (products), w, w_pitch);                                        \
            UNROLL(i, products, LOAD_TERM(group, *first[i], input, row, x, i, vl));                \
            for (;;) {                                                                             \
                UNROLL(i, products, {                                                              \
                    LOAD_TERM(group, *second[i], input, row, x, (products) + i, vl);               \
                    *product[i] = __riscv_vwmul(*first[i], input[i], vl);                          \
                });                                                                                \
                UNROLL(i, products,                                                                \
                       *product[i] =                                                               \
                           __riscv_vwmacc(*product[i], input[(products) + i], *second[i], vl));    \
                if ((x += 2 * (products)) == last)                                                 \
                    break;                                                                         \
                w = list_rows(row, 2 * (products), w, w_pitch);                                    \
                UNROLL(i, products, {                                                              \
                    LOAD_TERM(group, *first[i], input, row, x, i, vl);                             \
                    sum = ADD_WIDENED(sum, *product[i], vl);                                       \
                });                                                                                \
            }                                                                                      \
            UNROLL(i, products, sum = ADD_WIDENED(sum, *product[i], vl));                          \
        }                                                                                          \
        for (; x != end; x++, w += w_pitch)                                                        \
            sum = ADD_WIDENED(sum, __riscv_vwmul(__riscv_vle8_v_i8##group(w, vl), *x, vl), vl);    \
        return sum;                                                                                \
    }

RUN_ADDER(m2, m4, m8, 2)
RUN_ADDER(m1, m2, m4, 4)

/* What is left of a run whose terms are gathered, `terms` at a step, for `vl` lanes. */
typedef struct gathering {
    const int8_t *x, *end, *w;
    size_t terms, vl;
} gathering;

enum { STEPS = TC_INT8_GATHERS_IN_A_ROUND }; /* Each takes a register of indices. */

/* Adds whole rounds, with one load of x for each. `term_of` gives each lane's term in a step. */
INLINE vint32m4_t add_rounds(vint32m4_t sum, gathering *run, vuint8m1_t term_of)
{
    const size_t vl = run->vl, round = STEPS * run->terms;
    vuint8m1_t t0, t1, t2, t3, t4, t5, t6, t7;
    vuint8m1_t *const index[STEPS] = {&t0, &t1, &t2, &t3, &t4, &t5, &t6, &t7};
    vint8m1_t x0, x1, x2, x3, *const spread[] = {&x0, &x1, &x2, &x3};
    vint8m1_t w0, w1, w2, w3, *const weights[] = {&w0, &w1, &w2, &w3};
    UNROLL(i, STEPS,
           *index[i] = i ? __riscv_vadd(*index[i - 1], (uint8_t)run->terms, vl) : term_of);
    const int8_t *const last = run->end - round;
    do {
        vint8m1_t inputs = __riscv_vle8_v_i8m1(run->x, round);
        run->x += round;
        UNROLL(half, 2, {
            UNROLL(i, 4, { /* A gather lasts long enough to hide the load and the addition. */
                           *spread[i] = __riscv_vrgather(inputs, *index[4 * half + i], vl);
                           *weights[i] = __riscv_vle8_v_i8m1(run->w, vl);
                           run->w += vl;
            });
            vint16m2_t even = __riscv_vwmul(w0, x0, vl), odd = __riscv_vwmul(w1, x1, vl);
            even = __riscv_vwmacc(even, w2, x2, vl);
            odd = __riscv_vwmacc(odd, w3, x3, vl);
            sum = ADD_WIDENED(ADD_WIDENED(sum, even, vl), odd, vl);
        });
    } while (run->x <= last);
    return sum;
}

/* Adds pairs of steps, and at least one. */
INLINE vint32m4_t add_pairs(vint32m4_t sum, gathering *run, vuint8m1_t term_of)
{
    const size_t vl = run->vl, terms = run->terms;
    const int8_t *const last = run->end - 2 * terms;
    do {
        const int8_t *x[2];
        run->x = list_rows(x, 2, run->x, terms);
        vint8m1_t x0 = __riscv_vle8_v_i8m1(x[0], terms), x1 = __riscv_vle8_v_i8m1(x[1], terms);
        x0 = __riscv_vrgather(x0, term_of, vl);
        vint8m1_t w0 = __riscv_vle8_v_i8m1(run->w, vl);
        run->w += vl;
        x1 = __riscv_vrgather(x1, term_of, vl);
        vint8m1_t w1 = __riscv_vle8_v_i8m1(run->w, vl);
        run->w += vl;
        sum = ADD_WIDENED(sum, __riscv_vwmacc(__riscv_vwmul(w0, x0, vl), w1, x1, vl), vl);
    } while (run->x <= last);
    return sum;
}

INLINE vint32m4_t add_gathered(vint32m4_t sum, gathering run, size_t outputs, bool pairs,
                               vuint8m1_t term_of)
{
    const size_t most_indices = MIN(lanes(), UINT8_MAX + 1);
    if (pairs && STEPS * run.terms <= MIN((size_t)(run.end - run.x), most_indices))
        sum = add_rounds(sum, &run, term_of);
    if (pairs && 2 * run.terms <= (size_t)(run.end - run.x))
        sum = add_pairs(sum, &run, term_of);
    for (size_t terms; run.x != run.end; run.x += terms, run.w += run.vl) {
        terms = MIN((size_t)(run.end - run.x), run.terms);
        const size_t vl = terms * outputs;
        vint8m1_t x = __riscv_vle8_v_i8m1(run.x, terms), w = __riscv_vle8_v_i8m1(run.w, vl);
        vint16m2_t product = __riscv_vwmul(w, __riscv_vrgather(x, term_of, vl), vl);
        sum = __riscv_vwmacc_tu(sum, OPAQUE(1L), product, vl);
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
        for (size_t across = 0;                                                                    \
             (x) = (window) + down * (way)->row_step + across * (way)->run_step,                   \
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

/* These two do `vl` outputs of a pixel, from number `output`. They and the next are not inlined, so
 * that each loop has all the scalar registers. */
__attribute__((noinline)) static void many_outputs(const tc_int8_patch *p, const walk *way,
                                                   const int8_t *window, size_t pixel,
                                                   size_t output, size_t vl)
{
    const size_t w_pitch = p->w_pitch;
    const int8_t *x, *w = p->w + output;
    vint32m8_t sum = __riscv_vle32_v_i32m8(first_sums(p, pixel, output), vl);
    EACH_RUN(x, w, window, way, w_pitch)
    sum = add_run_m2(sum, x, w, w_pitch, way->run, p->layer->pairs_of_taps, vl);
    vint32m4_t half = __riscv_vget_i32m4(sum, 0);
    for (size_t end = output + vl; output < end;
         output += lanes(), half = __riscv_vget_i32m4(sum, 1))
        finish(p, half, pixel, output, MIN(end - output, lanes()));
}

__attribute__((noinline)) static void few_outputs(const tc_int8_patch *p, const walk *way,
                                                  const int8_t *window, size_t pixel, size_t output,
                                                  size_t vl)
{
    const size_t w_pitch = p->w_pitch;
    const int8_t *x, *w = p->w + output;
    vint32m4_t sum = __riscv_vle32_v_i32m4(first_sums(p, pixel, output), vl);
    EACH_RUN(x, w, window, way, w_pitch)
    sum = add_run_m1(sum, x, w, w_pitch, way->run, p->layer->pairs_of_taps, vl);
    finish(p, sum, pixel, output, vl);
}

__attribute__((noinline)) static void gathered_pixels(const tc_int8_patch *p, const walk *way,
                                                      cursor at, size_t pixel, size_t terms)
{
    const size_t outputs = p->size.outputs, vl = terms * outputs;
    const vuint8m1_t term_of = number_terms(outputs, vl);
    for (; pixel < p->size.rows * p->size.cols; pixel++) {
        const int8_t *window = next_pixel(&at, way), *x, *w = p->w;
        vint32m4_t sum =
            __riscv_vle32_tu(__riscv_vmv_v_x_i32m4(0, vl), first_sums(p, pixel, 0), outputs);
        EACH_RUN(x, w, window, way, outputs)
        sum = add_gathered(sum, (gathering){x, x + way->run, w, terms, vl}, outputs,
                           p->layer->pairs_of_taps, term_of);
        finish(p, fold(sum, terms, outputs), pixel, 0, outputs);
    }
}

void tc_int8_single_pixels(const tc_int8_patch *p, const walk *way, cursor at, size_t pixel)
{
    const size_t outputs = p->size.outputs;
    const size_t terms = tc_int8_terms_at_once(p->layer, &p->size, lanes());
    if (terms > 1 && p->w_pitch == outputs) { /* A window cut to one channel leaves gaps. */
        gathered_pixels(p, way, at, pixel, terms);
        return;
    }
    for (; pixel < p->size.rows * p->size.cols; pixel++) {
        const int8_t *window = next_pixel(&at, way);
        size_t output = 0;
        for (; output + lanes() < outputs; output += 2 * lanes())
            many_outputs(p, way, window, pixel, output, MIN(outputs - output, 2 * lanes()));
        if (output < outputs)
            few_outputs(p, way, window, pixel, output, outputs - output);
    }
}

void tc_int8_conv_singly(const tc_int8_patch *p)
{
    const walk way = walk_of(p);
    tc_int8_single_pixels(p, &way, (cursor){p->x, way.cols}, 0);
}
