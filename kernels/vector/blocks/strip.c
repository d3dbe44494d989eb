/* Products of quantised weights. */
#include <sys/param.h>

#include "kernels/vector/blocks/passes.h"
#include "kernels/vector/intrinsics.h"

static size_t run_bytes_of_block(const tc_block_format *f)
{
    return f->bits == 6 ? 8 : 4; /* for a lane: four runs, two runs, two rows, or one word */
}

size_t tc_run_bytes(const tc_block_format *format, size_t lanes, size_t units, size_t tokens)
{
    const size_t widest =
        (tokens > 1 ? 2 * MIN(tokens, tc_tokens_together(format)) : 4) * __riscv_vlenb();
    const size_t blocks = MIN(units * format->unit / TC_BLOCK, TC_STRETCH_BLOCKS);
    return blocks * run_bytes_of_block(format) * MIN(lanes * MIN(tokens, TC_MOST_TOKENS), widest);
}

#if __riscv_v_elen_fp >= 32

static inline void multiply_stretch(const tc_strip *strip, const tc_stretch *s, size_t tokens,
                                    float *totals)
{
    const tc_block_format *f = strip->format;
    const size_t one = __riscv_vlenb(), rows = f->rows_in_lane, run_bytes = f->bits == 8 ? 4 : 2;
    tc_first_passes[f->bits][tokens - 1][(s->lanes > one) + (s->lanes > 2 * one)](s);
    tc_scaling part = {.pitch = s->pitch,
                       .lanes = MIN(s->lanes, 2 * one),
                       .blocks = s->blocks,
                       .block_lines = tc_unit_lines(f),
                       .run_pitch = rows * s->lanes,
                       .notes = s->notes + s->first_block};
    for (size_t t = 0; t < tokens; t++, part.notes += s->blocks_apart) {
        for (size_t row = 0; row < rows; row++, totals += strip->lanes) {
            for (size_t lane = 0; lane < s->lanes; lane += part.lanes) {
                part.heads = (const uint8_t *)s->lines + row * f->head_lines * s->pitch + lane;
                part.runs = s->runs + t * s->run_bytes + (row * s->lanes + lane) * run_bytes;
                part.totals = totals + lane;
                tc_second_passes[f->kind][part.lanes > one](&part);
            }
        }
    }
}

void tc_multiply_quantized_strip(const tc_strip *strip)
{
    const tc_block_format *f = strip->format;
    const size_t one = __riscv_vlenb(), blocks = strip->units * f->unit / TC_BLOCK;
    const size_t stretch_lines = tc_unit_lines(f) * (f->unit == TC_BLOCK ? TC_STRETCH_BLOCKS : 1);
    tc_stretch s = {.pitch = strip->pitch,
                    .head_lines = (size_t)f->rows_in_lane * f->head_lines,
                    .has_block_heads = f->unit == TC_BLOCK,
                    .top = (int8_t)(1 << f->bits % 8),
                    .inputs = strip->inputs,
                    .notes = strip->notes,
                    .blocks_apart = strip->apart,
                    .runs = strip->runs};
    const int8_t *lines = strip->weights;
    for (size_t block = 0; block < blocks;
         block += TC_STRETCH_BLOCKS, lines += stretch_lines * s.pitch) {
        s.blocks = MIN(blocks - block, TC_STRETCH_BLOCKS);
        for (size_t lane = 0; lane < strip->lanes; lane += s.lanes) {
            const size_t left = strip->lanes - lane;
            s.lanes = strip->tokens == 1 && left >= 4 * one ? 4 * one : MIN(left, 2 * one);
            s.lines = lines + lane;
            s.run_bytes = s.blocks * run_bytes_of_block(f) * s.lanes;
            for (size_t token = 0, tokens; token < strip->tokens; token += tokens) {
                tokens = tc_next_tokens(f, strip->tokens - token);
                s.first_block = strip->first + token * strip->apart + block;
                multiply_stretch(strip, &s, tokens,
                                 strip->totals + token * f->rows_in_lane * strip->lanes + lane);
            }
        }
    }
}

#endif
