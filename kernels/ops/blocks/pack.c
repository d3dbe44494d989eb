/* From a GGUF file's blocks to the packed layout. */
#include <string.h>
#include <strings.h>
#include <tilecore/ops/blocks.h>

#include "kernels/ops/blocks/product.h"

tc_status tc_describe_packed(tc_packed_matrix *matrix, const char *format, size_t rows,
                             size_t depth)
{
    const tc_block_format *f = tc_block_formats;
    while (f < tc_block_formats + TC_BLOCK_KINDS && (!format || strcasecmp(format, f->name) != 0))
        f++;
    if (f == tc_block_formats + TC_BLOCK_KINDS)
        return tc_fail(TC_ERROR_ATTRIBUTE,
                       "the format is \"%s\", not Q8_0, Q4_0, Q5_0, Q4_K, Q5_K, Q6_K, F16 or BF16",
                       format ? format : "");
    if (rows == 0 || depth == 0 || depth % f->unit || rows > PTRDIFF_MAX / 4 / depth)
        return tc_fail(TC_ERROR_SHAPE,
                       "%s cannot hold %zu rows of %zu: it takes whole blocks of %d", f->name, rows,
                       depth, f->unit);
    const size_t lanes = howmany(rows, f->rows_in_lane);
    *matrix = (tc_packed_matrix){f, rows, depth / f->unit, lanes / f->panel_lanes,
                                 lanes % f->panel_lanes};
    return TC_OK;
}

size_t tc_packed_elements(const tc_packed_matrix *m)
{
    return (m->panels * m->format->panel_lanes + m->last_lanes) * m->units *
           tc_unit_lines(m->format);
}

tc_packed_matrix tc_packed_input(const tc_call *call, unsigned port, size_t depth)
{
    const int64_t rows = tc_attr_int(call, "rows");
    const tc_tensor *weights = call->args.in[port];
    tc_packed_matrix m;
    const tc_status status =
        tc_describe_packed(&m, tc_attr_string(call, "format"),
                           rows > 0 && rows <= PTRDIFF_MAX ? (size_t)rows : 0, depth);
    if (status != TC_OK)
        tc_abort(status, "%s", tc_last_error());
    if (weights->dtype != m.format->dtype || tc_tensor_count(weights) != tc_packed_elements(&m))
        tc_abort(TC_ERROR_SHAPE,
                 "weights has %zu of %s, and %zu rows of %zu in %s pack to %zu of %s",
                 tc_tensor_count(weights), tc_dtype_name(weights->dtype), m.rows, depth,
                 m.format->name, tc_packed_elements(&m), tc_dtype_name(m.format->dtype));
    return m;
}

tc_row_place tc_place_of_row(const tc_packed_matrix *m, size_t row)
{
    const tc_block_format *f = m->format;
    const size_t in_panel = (size_t)f->panel_lanes * f->rows_in_lane, panel = row / in_panel;
    const size_t width = panel < m->panels ? f->panel_lanes : m->last_lanes;
    return (tc_row_place){panel * m->units * tc_unit_lines(f) * f->panel_lanes +
                              row % in_panel % width,
                          width, row % in_panel / width};
}

/* Weight k of a file's block, unsigned unless it has 8 bits. */
static unsigned stored_weight(unsigned kind, const uint8_t *block, unsigned k)
{
    const unsigned in_pair = k / 64 * 32 + k % 32, nibble = k / 32 % 2 * 4;
    switch (kind) {
    case TC_Q4_0:
        return block[2 + k % 16] >> k / 16 * 4 & 15;
    case TC_Q5_0:
        return (block[6 + k % 16] >> k / 16 * 4 & 15) | (block[2 + k / 8] >> k % 8 & 1) << 4;
    case TC_Q4_K:
        return block[16 + in_pair] >> nibble & 15;
    case TC_Q5_K:
        return (block[48 + in_pair] >> nibble & 15) | (block[16 + k % 32] >> k / 32 & 1) << 4;
    case TC_Q6_K:
        return (block[k / 128 * 64 + k % 64] >> k / 64 % 2 * 4 & 15) |
               (block[128 + k / 128 * 32 + k % 32] >> k / 32 % 4 * 2 & 3) << 4;
    default:
        return block[2 + k];
    }
}

static unsigned stored_head(unsigned kind, const uint8_t *block, unsigned line)
{
    if (kind == TC_Q6_K) /* Its factors and then its scale come last. */
        return block[line < TC_SIGNED_FACTORS ? 208 + line : 192 + line - TC_SIGNED_FACTORS];
    if (line < TC_FACTORS)
        return block[line];
    /* Twelve bytes hold sixteen numbers of six bits. Those of the last four blocks are split. */
    const unsigned is_minimum = line >= TC_MINIMA, b = line - (is_minimum ? TC_MINIMA : TC_FACTORS);
    const unsigned byte = block[4 + 4 * is_minimum + b % 4];
    return b < 4 ? byte & 63 : (block[8 + b] >> 4 * is_minimum & 15) | byte >> 6 << 4;
}

/* `lane` starts as zeros. */
static void pack_unit(const tc_block_format *f, const uint8_t *block, uint8_t *lane, size_t pitch,
                      size_t half)
{
    for (unsigned line = 0; line < f->head_lines; line++)
        lane[(line * f->rows_in_lane + half) * pitch] = (uint8_t)stored_head(f->kind, block, line);
    lane += (size_t)f->rows_in_lane * f->head_lines * pitch;
    const unsigned bits = f->bits, bytes = TC_GROUP_BYTES(bits), group = TC_GROUP(bits);
    for (unsigned k = 0; k < f->unit; k++) {
        const unsigned weight = stored_weight(f->kind, block, k);
        if (bits == 4 || bits == 8) {
            lane[k * pitch] |= (uint8_t)(half ? (weight - 8) << 4 : weight);
            continue;
        }
        uint8_t *first = lane + k / group * bytes * pitch;
        if (k % group < bytes)
            first[k % group * pitch] |= (uint8_t)(weight << (8 - bits));
        unsigned lacking = weight;
        for (unsigned i = 0; i < TC_PIECES(bits); i++) {
            const tc_piece_of_weight p = tc_piece_at(bits, i);
            lacking -= p.weight == k % group ? first[p.byte * pitch] * p.factor : 0;
        }
        for (unsigned i = 0; i < TC_PIECES(bits); i++) {
            const tc_piece_of_weight p = tc_piece_at(bits, i);
            first[p.byte * pitch] |=
                (uint8_t)(p.weight == k % group ? lacking / p.factor & p.mask : 0);
        }
    }
}

tc_status tc_blocks_pack(tc_tensor *packed, const char *format, const void *blocks, size_t rows,
                         size_t depth)
{
    tc_packed_matrix m;
    TC_TRY(tc_describe_packed(&m, format, rows, depth));
    if (!packed || (packed->data && !blocks))
        return tc_fail(TC_ERROR_ARGUMENT, "the tensor, or the blocks, are null");
    const tc_block_format *f = m.format;
    *packed = tc_tensor_wrap(packed->data, (tc_dtype)f->dtype, TC_SHAPE(tc_packed_elements(&m)));
    if (!packed->data)
        return TC_OK;
    memset(packed->data, 0, tc_tensor_bytes(packed));
    const uint8_t *block = blocks;
    const size_t size = tc_dtype_size(packed->dtype);
    for (size_t row = 0; row < rows; row++) {
        const tc_row_place place = tc_place_of_row(&m, row);
        uint8_t *lane = (uint8_t *)packed->data + place.first * size;
        for (size_t unit = 0; unit < m.units;
             unit++, block += f->stored_bytes, lane += tc_unit_lines(f) * place.pitch * size) {
            if (f->unit == 1)
                memcpy(lane + place.half * f->stored_bytes, block, f->stored_bytes);
            else
                pack_unit(f, block, lane, place.pitch, place.half);
        }
    }
    return TC_OK;
}
