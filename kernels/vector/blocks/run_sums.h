/* The first pass over a stretch. passes.c includes this for each width, with BYTES the registers of
 * a line, SHORTS those of its 16-bit sums, and PARTS the groups of WORDS that its 32-bit ones take.
 * `bits` and `tokens` are constants. Each line is loaded while the one before is multiplied. */

#define bytes_t  JOIN(vint8, BYTES, _t, )
#define shorts_t JOIN(vint16, SHORTS, _t, )
#define words_t  JOIN(vint32, WORDS, _t, )

INLINE bytes_t NAMED(next_line)(cursor *at, size_t vl)
{
    const bytes_t line = JOIN(__riscv_vle8_v_i8, BYTES, , )(at->line, vl);
    at->line += at->pitch;
    return line;
}

INLINE shorts_t NAMED(start_of)(const cursor *at, int token, int run, size_t vl)
{
    return JOIN(__riscv_vmv_v_x_i16, SHORTS, , )(at->notes[token]->offsets[run], vl);
}

INLINE bytes_t NAMED(line_ahead)(const cursor *at, int index, size_t vl)
{
    return JOIN(__riscv_vle8_v_i8, BYTES, , )(at->ahead[index], vl);
}

/* A byte is 16 times one row's weight, plus another's. Its product with an input holds both rows'
 * terms, so only the high half need be taken out: the other's sum is what is left. */
INLINE void NAMED(block_of_4)(cursor *at, int tokens, size_t vl)
{
    shorts_t w0, w1, w2, w3, *const wholes[] = {&w0, &w1, &w2, &w3};
    shorts_t h0, h1, h2, h3, *const highs[] = {&h0, &h1, &h2, &h3};
    int8_t x[TC_MOST_TOKENS];
    bytes_t both = NAMED(next_line)(at, vl), next = NAMED(next_line)(at, vl);
    UNROLL(t, tokens, x[t] = INPUT(t, 0));
    UNROLL(t, tokens, *wholes[t] = NAMED(start_of)(at, t, 0, vl));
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

/* A run is only two terms, so a block's runs are added up here, in 32 bits. Where the registers
 * allow, two runs are made together, so that neither waits: of two tokens, or of four lines. */
INLINE void NAMED(block_of_8)(cursor *at, int tokens, size_t vl)
{
    words_t s0, s1, *const sums[] = {&s0, &s1}; /* for each part, or for each token */
    shorts_t p0, p1, *const pairs[] = {&p0, &p1};
    bytes_t l0, l1, l2, l3, *const lines[] = {&l0, &l1, &l2, &l3};
    const int runs = PARTS > 1 ? 1 : 2, group = 2 * runs / tokens;
    const size_t lanes[] = {PARTS > 1 ? vl / 2 : vl, vl / 2};
    const int16_t one =
        (uint8_t)at->top; /* A widening multiplication is faster than such an addition. */
    const uint8_t *const heads = (const uint8_t *)at->line - 2 * at->pitch;
    /* Lines load behind the long multiplications, where those have as many lanes as a line. */
    const int early = PARTS > 1 ? group : group / 2;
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
            const size_t n = lanes[i % PARTS];
            *sum = j || i >= tokens * PARTS
                       ? __riscv_vwmacc(*sum, one, PART_OF(*pairs[i / PARTS], i), n)
                       : __riscv_vwmul(PART_OF(*pairs[i / PARTS], i), one, n);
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
        const size_t lane = i % PARTS * lanes[0];
        places[i].low_line = heads + lane, places[i].high_line = heads + at->pitch + lane;
        places[i].totals = at->totals[i / PARTS] + lane;
    });
    if (__builtin_expect(at->by_halves, 1)) {
        UNROLL(i, tokens * PARTS, places[i].of_input = scale_of(at->notes[i / PARTS], true));
        UNROLL(i, tokens * PARTS, ADD_SCALED(&places[i], *sums[i], at->most_byte, lanes[i % PARTS]));
    } else {
        UNROLL(i, tokens * PARTS, places[i].of_input = scale_of(at->notes[i / PARTS], false));
        UNROLL(i, tokens * PARTS, ADD_SCALED(&places[i], *sums[i], at->most_byte, lanes[i % PARTS]));
    }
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
        at.totals[t] = s->totals + t * strip->lanes;
    });
    at.by_halves = strip->by_halves;
    at.most_byte = bits == 8 ? (uint8_t)OPAQUE(UINT8_MAX) : 0;
    if (bits == 8 && !s->begun)
        UNROLL(i, tokens * PARTS, __riscv_vse32(at.totals[i / PARTS] + i % PARTS * vl / 2, JOIN(__riscv_vfmv_v_f_f32, WORDS, , )(0, vl / PARTS), vl / PARTS));
    for (const tc_input_note *end = at.notes[0] + s->blocks; at.notes[0] != end;) {
        UNROLL(t, tokens, at.steps[t] = inputs + at.notes[t]->place);
        if (bits == 4)
            NAMED(block_of_4)(&at, tokens, vl);
        else if (bits == 8)
            NAMED(block_of_8)(&at, tokens, vl);
        else
            NAMED(block_in_pieces)(&at, bits, tokens, vl);
        at.line += heads;
        UNROLL(t, tokens, at.notes[t]++);
    }
}

RUN_SUMS(4, 1)
RUN_SUMS(5, 1)
RUN_SUMS(6, 1)
RUN_SUMS(8, 1)
#if PARTS == 1
RUN_SUMS(4, 2)
RUN_SUMS(5, 2)
RUN_SUMS(6, 2)
RUN_SUMS(8, 2)
RUN_SUMS(4, 3)
RUN_SUMS(5, 3)
RUN_SUMS(6, 3)
#endif

#undef bytes_t
#undef shorts_t
#undef words_t
