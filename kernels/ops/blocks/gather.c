/* BlockGather: rows of packed weights as floats, so that embeddings need not be stored twice. A row
 * is a lane, so its elements are far apart, and it is decoded by scalar code. */
#include <tilecore/ops/blocks.h>

#include "kernels/ops/axes.h"
#include "kernels/ops/blocks/product.h"

enum { WEIGHTS, INDICES };
enum { IN_UNIT, UNIT, ROW };
enum { LEAST_RUN = 16 }; /* of weights that share their factor */

static tc_packed_matrix matrix_of(const tc_call *call)
{
    const int64_t depth = tc_attr_int(call, "depth");
    return tc_packed_input(call, WEIGHTS, depth > 0 && depth <= PTRDIFF_MAX ? (size_t)depth : 0);
}

static tc_status infer(const tc_call *call)
{
    const tc_packed_matrix m = matrix_of(call);
    tc_shape shape = call->args.in[INDICES]->shape;
    if (shape.rank == TC_MAX_RANK)
        return tc_fail(TC_ERROR_SHAPE, "indices has rank %d, which leaves no room for the rows",
                       TC_MAX_RANK);
    shape.dim[shape.rank++] = m.units * m.format->unit;
    return tc_set_output(call, 0, TC_F32, &shape);
}

static tc_status tile(const tc_call *call, tc_tiling *tiling)
{
    tc_packed_matrix *m = TC_TILING_DATA(tiling, tc_packed_matrix);
    *m = matrix_of(call);
    const size_t unit = m->format->unit;
    tc_sweep sweep = {.call = call,
                      .axes = ROW + 1,
                      .operands = 1,
                      .length = {unit, m->units, tc_tensor_count(call->args.in[INDICES])},
                      .part = {TC_WHOLE},
                      .tile = {TC_WHOLE, 0, 1},
                      .scratch = TC_LOCAL_ALIGN,
                      .operand = {{.port = TC_OUTPUT(0),
                                   .cols = TC_AXES(IN_UNIT, UNIT),
                                   .scratch = sizeof(uint32_t),
                                   .stride = {1, (ptrdiff_t)unit, (ptrdiff_t)(unit * m->units)}}}};
    return tc_sweep_plan(&sweep, tiling);
}

static float half_at(const uint8_t *bytes, tc_dtype dtype)
{
    const uint16_t bits = (uint16_t)(bytes[0] | bytes[1] << 8);
    return (float)tc_element_get(&bits, dtype, 0);
}

/* Unsigned, unless it has 8 bits. */
static int weight_at(unsigned bits, const uint8_t *quants, unsigned k, size_t half)
{
    if (bits == 4 || bits == 8)
        return bits == 8 ? (int8_t)quants[k] : half ? (quants[k] >> 4) ^ 8 : quants[k] & 15;
    const unsigned place = k % TC_GROUP(bits);
    const uint8_t *group = quants + k / TC_GROUP(bits) * TC_GROUP_BYTES(bits);
    int weight = place < TC_GROUP_BYTES(bits) ? group[place] >> (8 - bits) : 0;
    for (unsigned i = 0; i < TC_PIECES(bits); i++) {
        const tc_piece_of_weight p = tc_piece_at(bits, i);
        weight += p.weight == place ? group[p.byte] * p.factor : 0;
    }
    return weight & ((1 << bits) - 1);
}

static void decode_unit(const tc_block_format *f, float *y, const uint8_t *unit, size_t half)
{
    const uint8_t *quants = unit + (size_t)f->rows_in_lane * f->head_lines;
    uint8_t head[TC_MOST_HEAD_LINES] = {0};
    for (size_t line = 0; line < f->head_lines; line++)
        head[line] = unit[line * f->rows_in_lane + half];
    const bool has_minima = f->kind == TC_Q4_K || f->kind == TC_Q5_K;
    const float scale = half_at(head, TC_F16),
                of_minima = has_minima ? half_at(head + TC_MINIMA_SCALE, TC_F16) : 0;
    const int zero = has_minima || f->bits == 8 ? 0 : 1 << (f->bits - 1);
    for (unsigned first = 0; first < f->unit; first += LEAST_RUN) {
        const int factor = has_minima ? head[TC_FACTORS + first / TC_BLOCK]
                           : f->kind == TC_Q6_K
                               ? (int8_t)head[TC_SIGNED_FACTORS + first / LEAST_RUN]
                               : 1;
        const int minimum = has_minima ? head[TC_MINIMA + first / TC_BLOCK] : 0;
        int16_t steps[LEAST_RUN];
        for (unsigned k = 0; k < LEAST_RUN; k++)
            steps[k] = (int16_t)(weight_at(f->bits, quants, first + k, half) - zero);
        _Pragma("GCC unroll 16") for (unsigned k = 0; k < LEAST_RUN; k++) y[first + k] =
            scale * (float)factor * (float)steps[k] - of_minima * (float)minimum;
    }
}

static size_t row_at(const tc_packed_matrix *m, size_t place)
{
    const int64_t index = tc_global_get_int(tc_input(INDICES), (ptrdiff_t)place);
    if (index < 0 || (uint64_t)index >= m->rows)
        tc_abort(TC_ERROR_ARGUMENT, "indices holds %lld, but the weights have %zu rows",
                 (long long)index, m->rows);
    return (size_t)index;
}

static void compute(void *state, const tc_step *step)
{
    const tc_packed_matrix *m = state;
    const tc_block_format *f = m->format;
    if (step->count[ROW] == 0)
        return;
    const tc_row_place place = tc_place_of_row(m, row_at(m, step->index[ROW]));
    const size_t lines = tc_unit_lines(f),
                 first = place.first + step->index[UNIT] * lines * place.pitch;
    const tc_tile lane = tc_scratch((tc_dtype)f->dtype, 1, step->count[UNIT] * lines);
    tc_copy_in(lane, tc_global_strided(tc_input(WEIGHTS), (ptrdiff_t)first, 1, lane.cols, 0,
                                       (ptrdiff_t)place.pitch));
    tc_copy_wait();
    const uint8_t *unit = tc_tile_data(lane);
    float *y = tc_tile_mutable_data(step->tile[0]);
    for (size_t i = 0; i < step->count[UNIT];
         i++, y += f->unit, unit += lines * tc_dtype_size(lane.dtype)) {
        if (f->unit == 1)
            *y = half_at(unit + place.half * f->stored_bytes,
                         f->kind == TC_HALVES ? TC_F16 : TC_BF16);
        else
            decode_unit(f, y, unit, place.half);
    }
}

static void kernel(const tc_block *block)
{
    for (size_t i = 0; i < block->sweep->length[ROW]; i++) /* before anything is written */
        row_at(block->tiling, i);
    tc_sweep_run(block->sweep, block, compute, (void *)block->tiling);
}

TC_OPERATOR(tc_op_block_gather) = {
    .name = "BlockGather",
    .inputs = TC_PORTS(TC_PACKED_PORT, {.name = "indices", .types = TC_INDEX_TYPES}),
    .outputs = TC_PORTS({.name = "y", .types = TC_TYPE(TC_F32)}),
    .attrs = TC_ATTRS(TC_PACKED_ATTRS, TC_REQUIRED_ATTR("depth", TC_ATTR_INT)),
    .infer = infer,
    .tiling = tile,
    .kernel = kernel,
};
