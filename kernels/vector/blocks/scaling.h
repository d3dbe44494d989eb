/* The second pass over a stretch, for one width (width.h). `kind` is a constant. */

INLINE shorts_t NAMED(run)(const char *sums, size_t vl)
{
    return JOIN(__riscv_vle16_v_i16, SHORTS, , )((const int16_t *)sums, vl);
}

INLINE shorts_t NAMED(widened)(head_t factors, size_t vl)
{
    return __riscv_vwcvt_x(JOIN(__riscv_vreinterpret_i8, BYTES, , )(factors), vl);
}

/* GCC would make them once, and then keep them in memory. */
INLINE floats_t NAMED(zeros)(size_t vl)
{
    uint32_t zero = 0;
    __asm__ volatile("" : "+r"(zero));
    return JOIN(__riscv_vreinterpret_f32, WORDS,
                , )(JOIN(__riscv_vmv_v_x_u32, WORDS, , )(zero, vl));
}

INLINE void NAMED(scale_blocks)(const scaling *s, int kind, bool by_halves)
{
    const size_t vl = s->lanes, run_pitch = s->run_pitch * (kind == TC_Q4_0 ? 2 : 4);
    const uint8_t *low_line = s->heads, *high_line = low_line + s->pitch;
    const char *runs = s->runs;
    const tc_input_note *note = s->notes, *const end = note + s->blocks;
    floats_t totals = s->begun ? JOIN(__riscv_vle32_v_f32, WORDS, , )(s->totals, vl)
                               : JOIN(__riscv_vfmv_v_f_f32, WORDS, , )(0, vl);
    do {
        const input_scale of_input = scale_of(note, by_halves);
        const bits_t bits = NAMED(bits_at)(low_line, high_line, s->most_byte, vl);
        const __auto_type run = NAMED(run)(runs, vl);
        const floats_t scales = NAMED(both_scales)(bits, of_input, vl);
        const floats_t sums =
            kind == TC_Q4_0
                ? __riscv_vfwcvt_f(run, vl)
                : __riscv_vfcvt_f(__riscv_vwadd_vv(run, NAMED(run)(runs + run_pitch / 2, vl), vl),
                                  vl);
        totals = __riscv_vfmacc(totals, sums, scales, vl);
        low_line += s->unit_bytes, high_line += s->unit_bytes, runs += run_pitch;
    } while (++note != end);
    __riscv_vse32(s->totals, totals, vl);
}

INLINE void NAMED(scale_unit)(const scaling *s, int kind)
{
    const size_t vl = s->lanes, pitch = s->pitch, run_pitch = s->run_pitch * sizeof(int16_t);
    const bool has_minima = kind != TC_Q6_K;
    const int runs = kind == TC_Q4_K ? 1 : kind == TC_Q5_K ? 2 : 4;
    /* A block's second line has its minima, or else the factors of its second half. */
    const size_t to_second = (has_minima ? TC_MINIMA - TC_FACTORS : 1) * pitch,
                 to_next = (has_minima ? 1 : 2) * pitch;
    const uint8_t *line = s->heads + (has_minima ? TC_FACTORS : TC_SIGNED_FACTORS) * pitch;
    const char *next_run = s->runs;
    floats_t sums = NAMED(zeros)(vl), minima = NAMED(zeros)(vl);
    for (const tc_input_note *note = s->notes, *end = note + TC_STRETCH_BLOCKS; note != end;
         note++, line += to_next) {
        const uint8_t *second_line = line + to_second;
        const char *run_at[TC_MOST_RUNS];
        UNROLL(r, runs, run_at[r] = next_run, next_run += run_pitch);
        /* Weights with minima are meant to be unsigned, so their offsets are taken back. */
        int16_t back[2] = {0, 0};
        UNROLL(r, has_minima ? runs : 0, back[r] = (int16_t)-note->offsets[r]);
        const float scale = note->scale;
        const head_t first = NAMED(head)(line, vl);
        __auto_type factors = NAMED(widened)(first, vl);
        __auto_type run = NAMED(run)(run_at[0], vl);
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
        const head_t second = has_minima ? NAMED(head)(second_line, vl) : first;
        const floats_t converted = __riscv_vfcvt_f(sum, vl);
        const float total_steps = (float)((back[0] + back[1]) >> (2 + runs));
        sums = __riscv_vfmacc(sums, scale, converted, vl);
        const float total_input = scale * total_steps;
        if (has_minima)
            minima = __riscv_vfmacc(minima, total_input,
                                    __riscv_vfwcvt_f(NAMED(widened)(second, vl), vl), vl);
    }
    line = s->heads + TC_MINIMA_SCALE * pitch;
    sums = __riscv_vfmul(
        sums, NAMED(scale)(NAMED(bits_at)(s->heads, s->heads + pitch, s->most_byte, vl), vl), vl);
    if (has_minima)
        sums = __riscv_vfnmsac(
            sums, minima, NAMED(scale)(NAMED(bits_at)(line, line + pitch, s->most_byte, vl), vl),
            vl);
    if (s->begun)
        sums = __riscv_vfadd(sums, JOIN(__riscv_vle32_v_f32, WORDS, , )(s->totals, vl), vl);
    __riscv_vse32(s->totals, sums, vl);
}

/* Where a stretch has whole lines, a lane's second rows follow its first in the heads, the runs and
 * the totals alike, so a narrow panel can take both at once. */
INLINE void NAMED(scale_stretch)(const tc_stretch *s, int kind, int bits)
{
    const tc_strip *strip = s->strip;
    const size_t rows = bits == 4 ? 2 : 1, most = JOIN(__riscv_vsetvlmax_e8, BYTES, , )();
    const size_t span = rows > 1 && s->lanes == strip->pitch ? rows * s->lanes : s->lanes;
    scaling part = {.pitch = rows * strip->pitch,
                    .blocks = s->blocks,
                    .unit_bytes = s->unit_bytes,
                    .run_pitch = rows * s->lanes,
                    .begun = s->begun,
                    .most_byte = (uint8_t)OPAQUE(UINT8_MAX)};
    for (size_t first = 0; first < part.run_pitch; first += part.lanes) {
        const bool second = rows > 1 && first >= span;
        const size_t lane = second ? first - span : first;
        part.lanes = MIN(span - lane, most);
        part.heads = (const uint8_t *)s->lines + (second ? strip->pitch : 0) + lane;
        part.runs = (const char *)strip->runs + first * sizeof(int16_t);
        part.notes = strip->notes + s->first_block;
        part.totals = s->totals + (second ? strip->lanes : 0) + lane;
        for (size_t left = s->tokens;;) {
            if (kind == TC_Q4_K || kind == TC_Q5_K || kind == TC_Q6_K)
                NAMED(scale_unit)(&part, kind);
            else if (strip->by_halves)
                NAMED(scale_blocks)(&part, kind, true);
            else
                NAMED(scale_blocks)(&part, kind, false);
            if (--left == 0)
                break;
            part.runs += part.blocks * TC_RUN_BYTES(bits) * s->lanes;
            part.notes += strip->apart;
            part.totals += rows * strip->lanes;
        }
    }
}

SCALING(TC_Q4_0, 4)
SCALING(TC_Q5_0, 5)
SCALING(TC_Q4_K, 4)
SCALING(TC_Q5_K, 5)
SCALING(TC_Q6_K, 6)
