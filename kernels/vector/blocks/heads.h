/* The scales in the heads of blocks, for one width (width.h). */

INLINE head_t NAMED(head)(const uint8_t *line, size_t vl)
{
    return JOIN(__riscv_vle8_v_u8, BYTES, , )(line, vl);
}

/* From the bits of an f16. */
INLINE floats_t NAMED(scale)(bits_t bits, size_t vl)
{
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

/* The f16 whose bytes are in two lines of a head. */
INLINE bits_t NAMED(bits_at)(const uint8_t *low_line, const uint8_t *high_line, uint8_t most_byte,
                             size_t vl)
{
    const head_t low = NAMED(head)(low_line, vl), high = NAMED(head)(high_line, vl);
    return __riscv_vwmaccu(__riscv_vwaddu_vv(low, high, vl), most_byte, high, vl);
}

/* The product of a weight's scale and an input's is exact, and takes one step if both are f16. */
INLINE floats_t NAMED(both_scales)(bits_t bits, input_scale of_input, size_t vl)
{
#ifdef __riscv_zvfh
    if (of_input.is_half)
        return __riscv_vfwmul(JOIN(__riscv_vreinterpret_f16, SHORTS, , )(bits), of_input.half, vl);
#endif
    return __riscv_vfmul(NAMED(scale)(bits, vl), of_input.single, vl);
}
