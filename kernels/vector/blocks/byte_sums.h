/* Weights of 8 bits, for one width (width.h). A run is only two terms, so a block's runs are added
 * up in 32 bits, and scaled while those are in registers: there is no second pass. */

#if PARTS == 1
INLINE void NAMED(add_scaled)(const place *at, words_t sums, uint8_t most_byte, size_t vl)
{
    const floats_t converted = __riscv_vfcvt_f(sums, vl);
    const floats_t scales = NAMED(both_scales)(
        NAMED(bits_at)(at->low_line, at->high_line, most_byte, vl), at->of_input, vl);
    const floats_t totals = JOIN(__riscv_vle32_v_f32, WORDS, , )(at->totals, vl);
    __riscv_vse32(at->totals, __riscv_vfmadd(scales, converted, totals, vl), vl);
}
#endif

/* Where the registers allow, two runs are made together, so that neither waits: of two tokens, or
 * of four lines. */
INLINE void NAMED(block_of_8)(cursor *at, int tokens, size_t vl)
{
    words_t s0, s1, *const sums[] = {&s0, &s1}; /* for each part, or for each token */
    shorts_t p0, p1, *const pairs[] = {&p0, &p1};
    bytes_t l0, l1, l2, l3, *const lines[] = {&l0, &l1, &l2, &l3};
    const int runs = PARTS > 1 ? 1 : 2, group = 2 * runs / tokens;
    const size_t part = vl / PARTS;
    /* A widening multiplication is faster than such an addition. */
    const int16_t one = (uint8_t)at->top;
    const uint8_t *const heads = (const uint8_t *)at->line - 2 * at->pitch;
    /* Lines load behind the long multiplications, where those have as many lanes as a line. */
    const int early = PARTS > 1 ? group : group / 2;
    /* The scalar instructions stand where an in-order core would be waiting anyway. */
    UNROLL(i, group, *lines[i] = NAMED(next_line)(at, vl));
    take_scalars(at, tokens, 0, group, early);
    EACH_OF_BLOCK(j, group, {
        const bool more = j + group < TC_BLOCK;
        /* Or GCC moves one of the sums to other registers, by way of memory. */
        if (j == group && tokens > 1)
            __asm__("" : "+vr"(s0), "+vr"(s1));
        UNROLL(i, group, {
            UNROLL(t, tokens, {
                shorts_t *pair = pairs[t + i % (group / 2)];
                *pair = i < group / 2 ? __riscv_vwmul(*lines[i], at->x[t][i], vl)
                                      : __riscv_vwmacc(*pair, at->x[t][i], *lines[i], vl);
            });
            if (more && i < early)
                *lines[i] = NAMED(line_ahead)(at, i, vl);
            else if (more)
                at->ahead[i] = at->line, at->line += at->pitch;
        });
        UNROLL(i, 2, {
            words_t *sum = sums[i % (tokens * PARTS)];
            *sum = j || i >= tokens * PARTS
                       ? __riscv_vwmacc(*sum, one, PART_OF(*pairs[i / PARTS], i), part)
                       : __riscv_vwmul(PART_OF(*pairs[i / PARTS], i), one, part);
            if (more && early + i < group)
                *lines[early + i] = NAMED(line_ahead)(at, early + i, vl);
            if (more && i == 0)
                take_scalars(at, tokens, j + group, group, 0);
            if (j + 2 * group < TC_BLOCK && i == (PARTS == 1))
                take_scalars(at, tokens, 0, 0, early);
        });
    });
    place places[2];
    UNROLL(i, tokens * PARTS, {
        const size_t lane = i % PARTS * part;
        places[i].low_line = heads + lane, places[i].high_line = heads + at->pitch + lane;
        places[i].totals = at->totals[i / PARTS] + lane;
    });
    if (__builtin_expect(at->by_halves, 1)) {
        UNROLL(i, tokens * PARTS, places[i].of_input = scale_of(at->notes[i / PARTS], true));
        UNROLL(i, tokens * PARTS, OF_PART(add_scaled)(&places[i], *sums[i], at->most_byte, part));
    } else {
        UNROLL(i, tokens * PARTS, places[i].of_input = scale_of(at->notes[i / PARTS], false));
        UNROLL(i, tokens * PARTS, OF_PART(add_scaled)(&places[i], *sums[i], at->most_byte, part));
    }
}

/* A block's weights stay in the cache while all the tokens pass, `tokens` at a time. */
INLINE void NAMED(byte_sums)(const tc_stretch *s, int tokens)
{
    const tc_strip *strip = s->strip;
    const int8_t *const inputs = strip->inputs, *lines = s->lines + s->head_bytes;
    const size_t vl = s->lanes, part = vl / PARTS, apart = strip->apart, lanes = strip->lanes;
    float *const end = s->totals + s->tokens * lanes;
    cursor at = {.pitch = strip->pitch,
                 .top = s->top,
                 .by_halves = strip->by_halves,
                 .most_byte = (uint8_t)OPAQUE(UINT8_MAX)};
    for (float *totals = s->totals; !s->begun && totals != end; totals += lanes)
        UNROLL(
            i, PARTS,
            __riscv_vse32(totals + i * part, JOIN(__riscv_vfmv_v_f_f32, WORDS, , )(0, part), part));
    const tc_input_note *note = strip->notes + s->first_block, *const last = note + s->blocks;
    do {
        UNROLL(t, tokens, at.notes[t] = note + t * apart, at.totals[t] = s->totals + t * lanes);
        do {
            UNROLL(t, tokens, at.steps[t] = inputs + at.notes[t]->place);
            at.line = OPAQUE(lines); /* Or GCC keeps a table of the lines. */
            NAMED(block_of_8)(&at, tokens, vl);
            UNROLL(t, tokens, at.notes[t] += tokens * apart, at.totals[t] += tokens * lanes);
        } while (tokens > 1 && at.totals[0] != end);
        lines += s->unit_bytes;
    } while (++note != last);
}

BYTE_SUMS(1)
#if PARTS == 1
BYTE_SUMS(2)
#endif
