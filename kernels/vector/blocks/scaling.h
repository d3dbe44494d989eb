/* The second pass over a stretch, for one token and one of each lane's rows. passes.c includes this
 * as it does run_sums.h, for the widths whose 32-bit sums take one group. `kind` is a constant. */

#define floats_t JOIN(vfloat32, WORDS, _t, )

INLINE JOIN(vuint8, BYTES, _t, ) NAMED(head)(const uint8_t *line, size_t vl)
{
    return JOIN(__riscv_vle8_v_u8, BYTES, , )(line, vl);
}

/* The f16 in two lines of a head. */
INLINE floats_t NAMED(scale)(const uint8_t *low_line, const uint8_t *high_line, size_t vl)
{
    const __auto_type low = NAMED(head)(low_line, vl);
    const __auto_type high = NAMED(head)(high_line, vl);
    const __auto_type bits = __riscv_vwmaccu(__riscv_vwaddu_vv(low, high, vl), UINT8_MAX, high, vl);
#ifdef __riscv_zvfh
    /* The X60 multiplies twice as fast as it converts. */
    return __riscv_vfwmul(JOIN(__riscv_vreinterpret_f16, SHORTS, , )(bits), (_Float16)1, vl);
#else
    /* Its fields go to their places in an f32, and a factor makes up for the exponent's bias. */
    const __auto_type moved =
        __riscv_vwmul(JOIN(__riscv_vreinterpret_i16, SHORTS, , )(bits), 1 << 13, vl);
    return __riscv_vfmul(
        JOIN(__riscv_vreinterpret_f32, WORDS, , )(__riscv_vand(moved, INT32_MIN + 0x0fffffff, vl)),
        0x1p112F, vl);
#endif
}

INLINE JOIN(vint16, SHORTS, _t, ) NAMED(run)(const char *sums, size_t vl)
{
    return JOIN(__riscv_vle16_v_i16, SHORTS, , )((const int16_t *)sums, vl);
}

INLINE JOIN(vint16, SHORTS, _t, ) NAMED(widened)(JOIN(vuint8, BYTES, _t, ) factors, size_t vl)
{
    return __riscv_vwcvt_x(JOIN(__riscv_vreinterpret_i8, BYTES, , )(factors), vl);
}

INLINE void NAMED(scale_blocks)(const tc_scaling *s, int kind)
{
    const size_t vl = s->lanes, block_pitch = s->block_lines * s->pitch;
    const size_t run_pitch = s->run_pitch * (kind == TC_Q4_0 ? 2 : 4);
    const uint8_t *low = s->heads;
    const char *runs = s->runs;
    floats_t totals = JOIN(__riscv_vle32_v_f32, WORDS, , )(s->totals, vl);
    for (const tc_input_note *note = s->notes, *end = note + s->blocks; note != end;
         note++, low += block_pitch, runs += run_pitch) {
        const float of_input = note->scale;
        const uint8_t *high = low + s->pitch;
        const floats_t sums =
            kind == TC_Q8_0
                ? __riscv_vfcvt_f(JOIN(__riscv_vle32_v_i32, WORDS, , )((const int32_t *)runs, vl),
                                  vl)
            : kind == TC_Q4_0
                ? __riscv_vfwcvt_f(NAMED(run)(runs, vl), vl)
                : __riscv_vfcvt_f(__riscv_vwadd_vv(NAMED(run)(runs, vl),
                                                   NAMED(run)(runs + run_pitch / 2, vl), vl),
                                  vl);
        const floats_t scales = NAMED(scale)(low, high, vl);
        totals = __riscv_vfmacc(totals, of_input, __riscv_vfmul(sums, scales, vl), vl);
    }
    __riscv_vse32(s->totals, totals, vl);
}

INLINE void NAMED(scale_unit)(const tc_scaling *s, int kind)
{
    const size_t vl = s->lanes, pitch = s->pitch, run_pitch = s->run_pitch * sizeof(int16_t);
    const bool has_minima = kind != TC_Q6_K;
    const int runs = kind == TC_Q4_K ? 1 : kind == TC_Q5_K ? 2 : 4;
    /* A block's second line has its minima, or else the factors of its second half. */
    const size_t to_second = (has_minima ? TC_MINIMA - TC_FACTORS : 1) * pitch,
                 to_next = (has_minima ? 1 : 2) * pitch;
    const uint8_t *line = s->heads + (has_minima ? TC_FACTORS : TC_SIGNED_FACTORS) * pitch;
    const char *next_run = s->runs;
    floats_t sums = JOIN(__riscv_vfmv_v_f_f32, WORDS, , )(0, vl), minima = sums;
    for (const tc_input_note *note = s->notes, *end = note + TC_STRETCH_BLOCKS; note != end;
         note++, line += to_next) {
        const __auto_type first = NAMED(head)(line, vl);
        __auto_type run = NAMED(run)(next_run, vl);
        const uint8_t *second_line = line + to_second;
        const char *run_at[TC_MOST_RUNS];
        UNROLL(r, runs, run_at[r] = next_run, next_run += run_pitch);
        /* Weights with minima are meant to be unsigned, so their offsets are taken back. */
        int16_t back[2] = {0, 0};
        UNROLL(r, has_minima ? runs : 0, back[r] = (int16_t)-note->offsets[r]);
        const float scale = note->scale,
                    total_input = scale * (float)((back[0] + back[1]) >> (2 + runs));
        __auto_type factors = NAMED(widened)(first, vl);
        __auto_type sum = __riscv_vwmul(run, factors, vl);
        UNROLL(r, runs, {
            if (r + 1 < runs)
                run = NAMED(run)(run_at[r + 1], vl);
            if (has_minima)
                sum = __riscv_vwmacc(sum, back[r], factors, vl);
            else if (r == 1)
                factors = NAMED(widened)(NAMED(head)(second_line, vl), vl);
            if (r + 1 < runs)
                sum = __riscv_vwmacc(sum, run, factors, vl);
        });
        const floats_t converted = __riscv_vfcvt_f(sum, vl);
        if (has_minima)
            factors = NAMED(widened)(NAMED(head)(second_line, vl), vl);
        sums = __riscv_vfmacc(sums, scale, converted, vl);
        if (has_minima)
            minima = __riscv_vfmacc(minima, total_input, __riscv_vfwcvt_f(factors, vl), vl);
    }
    line = s->heads + TC_MINIMA_SCALE * pitch;
    sums = __riscv_vfmul(sums, NAMED(scale)(s->heads, s->heads + pitch, vl), vl);
    if (has_minima)
        sums = __riscv_vfnmsac(sums, minima, NAMED(scale)(line, line + pitch, vl), vl);
    __riscv_vse32(s->totals,
                  __riscv_vfadd(sums, JOIN(__riscv_vle32_v_f32, WORDS, , )(s->totals, vl), vl), vl);
}

SCALING(TC_Q8_0, blocks)
SCALING(TC_Q4_0, blocks)
SCALING(TC_Q5_0, blocks)
SCALING(TC_Q4_K, unit)
SCALING(TC_Q5_K, unit)
SCALING(TC_Q6_K, unit)

#undef floats_t
