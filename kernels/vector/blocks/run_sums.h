/* The first pass over a stretch of weights with under 8 bits, for one width (width.h). `bits` and
 * `tokens` are constants. Lines are loaded, and their top weights taken, ahead of their turn. */

INLINE shorts_t NAMED(start_of)(const cursor *at, int token, int run, size_t vl)
{
    return JOIN(__riscv_vmv_v_x_i16, SHORTS, , )(at->notes[token]->offsets[run], vl);
}

/* A byte is 16 times one row's weight, plus another's. Its product with an input holds both rows'
 * terms, so only the high half need be taken out: the other's sum is what is left. */
INLINE void NAMED(block_of_4)(cursor *at, int tokens, size_t vl)
{
    shorts_t w0, w1, w2, w3, *const wholes[] = {&w0, &w1, &w2, &w3};
    shorts_t h0, h1, h2, h3, *const highs[] = {&h0, &h1, &h2, &h3};
    int8_t x[TC_MOST_TOKENS];
    int16_t starts[TC_MOST_TOKENS];
    UNROLL(t, tokens, starts[t] = at->notes[t]->offsets[0]);
    take_scalars(at, 0, 0, 0, 2);
    UNROLL(t, tokens, x[t] = INPUT(t, 0));
    bytes_t both = NAMED(line_ahead)(at, 0, vl);
    UNROLL(t, tokens, *wholes[t] = JOIN(__riscv_vmv_v_x_i16, SHORTS, , )(starts[t], vl));
    bytes_t next = NAMED(line_ahead)(at, 1, vl);
    bytes_t high = __riscv_vmulh(both, at->top, vl);
    EACH_OF_BLOCK(j, 1, {
        const bytes_t next_high = j + 1 < TC_BLOCK ? __riscv_vmulh(next, at->top, vl) : high;
        UNROLL(t, tokens, *wholes[t] = __riscv_vwmacc(*wholes[t], x[t], both, vl));
        both = next;
        if (j + 2 < TC_BLOCK)
            next = NAMED(next_line)(at, vl);
        UNROLL(t, tokens,
               *highs[t] =
                   j ? __riscv_vwmacc(*highs[t], x[t], high, vl) : __riscv_vwmul(high, x[t], vl));
        UNROLL(t, tokens, x[t] = INPUT(t, (j + 1) % TC_BLOCK));
        high = next_high;
    });
    int16_t *low_runs[TC_MOST_TOKENS], *high_runs[TC_MOST_TOKENS];
    UNROLL(t, tokens, low_runs[t] = (int16_t *)at->runs[t], high_runs[t] = low_runs[t] + vl,
           at->runs[t] += 4 * vl);
    UNROLL(t, tokens, {
        __riscv_vse16(high_runs[t], *highs[t], vl);
        *wholes[t] = __riscv_vnmsac(*wholes[t], at->top, *highs[t], vl);
    });
    UNROLL(t, tokens, __riscv_vse16(low_runs[t], *wholes[t], vl));
}

INLINE void NAMED(add_weight)(const cursor *at, shorts_t *const sums[], int tokens, bytes_t weight,
                              int i, size_t vl)
{
    UNROLL(t, tokens, *sums[t] = __riscv_vwmacc(*sums[t], at->x[t][i], weight, vl));
}

INLINE bytes_t NAMED(top_of)(const cursor *at, bytes_t byte, size_t vl)
{
    return JOIN(__riscv_vreinterpret_i8, BYTES, , )(
        __riscv_vmulhu(JOIN(__riscv_vreinterpret_u8, BYTES, , )(byte), (uint8_t)at->top, vl));
}

INLINE void NAMED(block_in_pieces)(cursor *at, int bits, int tokens, size_t vl)
{
    shorts_t s0, s1, s2, *const sums[] = {&s0, &s1, &s2};
    bytes_t r0, r1, r2, *const rest[] = {&r0, &r1, &r2};
    bytes_t byte = NAMED(next_line)(at, vl), next = NAMED(next_line)(at, vl);
    bytes_t top = NAMED(top_of)(at, byte, vl);
    const int bytes = TC_GROUP_BYTES(bits), group = TC_GROUP(bits);
    EACH_OF_BLOCK(j, group, {
        const int left = (TC_BLOCK - j) / group * bytes; /* lines */
        take_scalars(at, tokens, j, group, MIN(bytes, left - 2));
        if (j % TC_RUN(bits) == 0)
            UNROLL(t, tokens, *sums[t] = NAMED(start_of)(at, t, j / TC_RUN(bits), vl));
        UNROLL(b, bytes, {
            const bytes_t next_top = b + 1 < left ? NAMED(top_of)(at, next, vl) : top;
            UNROLL(i, TC_PIECES(bits), {
                const tc_piece_of_weight p = tc_piece_at(bits, i);
                bytes_t *weight = rest[p.weight - bytes];
                if (p.byte == b)
                    *weight = !p.first       ? __riscv_vmacc(*weight, p.factor, byte, vl)
                              : p.factor > 1 ? __riscv_vmul(byte, p.factor, vl)
                                             : byte;
            });
            NAMED(add_weight)(at, sums, tokens, top, b, vl);
            byte = next, top = next_top;
            if (b + 2 < left)
                next = NAMED(line_ahead)(at, b, vl);
            UNROLL(i, TC_PIECES(bits), {
                const tc_piece_of_weight p = tc_piece_at(bits, i);
                if (p.byte == b && p.last)
                    NAMED(add_weight)(
                        at, sums, tokens,
                        __riscv_vand(*rest[p.weight - bytes], (int8_t)((1 << bits) - 1), vl),
                        p.weight, vl);
            });
        });
        if ((j + group) % TC_RUN(bits) == 0)
            UNROLL(t, tokens, __riscv_vse16((int16_t *)at->runs[t], *sums[t], vl),
                   at->runs[t] += 2 * vl);
    });
}

INLINE void NAMED(run_sums)(const tc_stretch *s, int bits, int tokens)
{
    const tc_strip *strip = s->strip;
    cursor at = {.line = s->lines + s->head_bytes, .pitch = strip->pitch, .top = s->top};
    const int8_t *const inputs = strip->inputs;
    const size_t vl = s->lanes, heads = s->has_block_heads ? s->head_bytes : 0;
    UNROLL(t, tokens, {
        at.runs[t] = (char *)strip->runs + t * s->blocks * TC_RUN_BYTES(bits) * vl;
        at.notes[t] = strip->notes + s->first_block + t * strip->apart;
    });
    for (const tc_input_note *end = at.notes[0] + s->blocks; at.notes[0] != end;) {
        UNROLL(t, tokens, at.steps[t] = inputs + at.notes[t]->place);
        if (bits == 4)
            NAMED(block_of_4)(&at, tokens, vl);
        else
            NAMED(block_in_pieces)(&at, bits, tokens, vl);
        at.line += heads;
        UNROLL(t, tokens, at.notes[t]++);
    }
}

RUN_SUMS(4, 1)
RUN_SUMS(5, 1)
RUN_SUMS(6, 1)
#if PARTS == 1
RUN_SUMS(4, 2)
RUN_SUMS(5, 2)
RUN_SUMS(6, 2)
RUN_SUMS(4, 3)
RUN_SUMS(5, 3)
RUN_SUMS(6, 3)
#endif
