/* Which lanes of the vector registers come from bytes that nothing wrote. None of this runs while
 * no lane does. The encodings are those of the V extension's manual. */
#include "check.h"

enum { IVV, FVV, MVV, IVI, IVX, FVF, MVX }; /* the kinds of operand */
enum { MOST_LANES = 1024, NO_OPERAND = 0, MASK_BITS = 1 };

typedef enum movement {
    EACH_LANE,
    MERGE,
    BOTH, /* mask logic, in which a known operand may decide the result */
    SLIDE_UP,
    SLIDE_DOWN,
    SHUFFLE, /* by values that are not looked at */
    WHOLE_REGISTERS,
    FIRST_LANE,
    REDUCTION,
    TO_SCALAR,
} movement;

/* The bits of an element of the result, of vs2 and of vs1. */
typedef struct shape {
    movement moves;
    unsigned result, second, first;
    bool reads_result;
} shape;

static cell *cells_at(const hart *h, unsigned reg, size_t bit)
{
    const size_t register_bits = image.register_bytes * 8;
    return &h->lanes[(reg * register_bits + bit) % (32 * register_bits)];
}

cell lane_cell(const hart *h, unsigned reg, size_t lane, unsigned bits)
{
    return h->tainted ? worst_of(cells_at(h, reg, lane * bits), bits) : DEFINED;
}

void set_lane_cell(hart *h, unsigned reg, size_t lane, unsigned bits, cell value)
{
    if (!h->tainted && value == DEFINED)
        return;
    cell *cells = cells_at(h, reg, lane * bits);
    for (unsigned i = 0; i < bits; i++)
        cells[i] = value;
    h->tainted |= (uint32_t)(value != DEFINED) << (cells - h->lanes) / (image.register_bytes * 8);
}

void finish_group(hart *h, unsigned reg, unsigned group_bits, size_t body_bits, bool keeps_tail)
{
    const size_t register_bits = image.register_bytes * 8;
    for (size_t start = 0; start < group_bits && reg < 32; start += register_bits, reg++) {
        if (!(h->tainted >> reg & 1))
            continue;
        cell *cells = cells_at(h, reg, 0);
        for (size_t bit = body_bits > start ? body_bits - start : 0;
             !keeps_tail && bit < register_bits; bit++)
            cells[bit] = DEFINED;
        if (worst_of(cells, register_bits) == DEFINED)
            h->tainted &= ~(1U << reg);
    }
}

static bool within(unsigned code, unsigned first, unsigned last)
{
    return code >= first && code <= last;
}

static shape integer_shape(unsigned code, unsigned kind, unsigned bits, unsigned first)
{
    if (code == 0x0c || (code == 0x0e && kind == IVV))
        return (shape){SHUFFLE, bits, bits, NO_OPERAND, false};
    if (code == 0x11 || code == 0x13 || within(code, 0x18, 0x1f))
        return (shape){EACH_LANE, MASK_BITS, bits, first, false};
    if (code == 0x27 && kind == IVI)
        return (shape){WHOLE_REGISTERS, 8, 8, NO_OPERAND, false};
    if (code == 0x30 || code == 0x31)
        return (shape){REDUCTION, 2 * bits, bits, 2 * bits, false};
    return (shape){EACH_LANE, code == 0x35 ? 2 * bits : bits,
                   within(code, 0x2c, 0x2f) ? 2 * bits : bits, first, false};
}

/* Where vs1 chooses the operation. */
static shape unary_shape(unsigned code, unsigned choice, bool floats, unsigned bits)
{
    enum { INDICES = 0x11 };
    if (code == 0x10)
        return (shape){TO_SCALAR, 0, choice ? MASK_BITS : bits, NO_OPERAND, false};
    if (code == 0x14)
        return (shape){SHUFFLE, choice < 0x10 ? MASK_BITS : bits,
                       choice == INDICES ? NO_OPERAND : MASK_BITS, NO_OPERAND, false};
    if (code == 0x12 && floats)
        return (shape){EACH_LANE, choice / 8 == 1 ? 2 * bits : bits,
                       choice / 8 == 2 ? 2 * bits : bits, NO_OPERAND, false};
    return (shape){EACH_LANE, bits, code == 0x12 && choice < 8 ? bits >> (4 - choice / 2) : bits,
                   NO_OPERAND, false};
}

static shape shape_of(uint32_t insn, unsigned bits)
{
    const unsigned kind = field(insn, 12, 3), code = field(insn, 26, 6);
    const unsigned first = kind <= MVV ? bits : NO_OPERAND;
    const bool floats = kind == FVV || kind == FVF,
               integers = !floats && kind != MVV && kind != MVX;
    if ((code == 0x0e || code == 0x0f) && kind != IVV)
        return (shape){code == 0x0e ? SLIDE_UP : SLIDE_DOWN, bits, bits, NO_OPERAND, false};
    if (code == 0x17)
        return (shape){kind == MVV ? SHUFFLE : MERGE, bits, bits, first, false};
    if (integers)
        return integer_shape(code, kind, bits, first);
    if (floats ? code < 8 && code % 2 : code < 8)
        return (shape){REDUCTION, bits, bits, bits, false};
    if (floats && (code == 0x31 || code == 0x33))
        return (shape){REDUCTION, 2 * bits, bits, 2 * bits, false};
    if (code == 0x10 && kind > MVV)
        return (shape){FIRST_LANE, bits, NO_OPERAND, NO_OPERAND, false};
    if (within(code, 0x10, 0x14))
        return unary_shape(code, field(insn, 15, 5), floats, bits);
    if (within(code, 0x18, 0x1f))
        return floats ? (shape){EACH_LANE, MASK_BITS, bits, first, false}
                      : (shape){BOTH, MASK_BITS, MASK_BITS, MASK_BITS, false};
    return (shape){EACH_LANE, code >= 0x30 ? 2 * bits : bits,
                   within(code, 0x34, 0x37) ? 2 * bits : bits, first,
                   within(code, 0x28, 0x2f) || code >= 0x3b + !floats};
}

typedef struct operation {
    shape shape;
    vector_state v;
    unsigned result, second, first; /* registers */
    bool masked, masks_by_value;
    uint64_t offset; /* of a slide */
} operation;

static cell operand_cell(const hart *h, unsigned reg, size_t lane, unsigned bits)
{
    return bits == NO_OPERAND ? DEFINED : lane_cell(h, reg, lane, bits);
}

static cell either(cell a, cell b)
{
    return a != DEFINED ? a : b;
}

/* Of the active lanes of vs2: the first that is undefined, if `any` is, or else if all are. */
static cell across_lanes(const hart *h, const operation *o, bool any)
{
    cell found = DEFINED;
    for (size_t lane = 0; lane < o->v.length; lane++) {
        const cell value = operand_cell(h, o->second, lane, o->shape.second);
        if (is_active(&o->v, lane) && value == DEFINED && !any)
            return DEFINED;
        found = is_active(&o->v, lane) ? either(found, value) : found;
    }
    return found;
}

static cell result_cell(const hart *h, const operation *o, size_t lane, cell shuffled)
{
    const shape *s = &o->shape;
    const cell old = lane_cell(h, o->result, lane, s->result);
    const cell second = operand_cell(h, o->second, lane, s->second);
    const cell first = operand_cell(h, o->first, lane, s->first);
    const cell mask = o->masked ? lane_cell(h, 0, lane, MASK_BITS) : DEFINED;
    if (s->moves == MERGE)
        return either(mask, is_active(&o->v, lane) ? first : second);
    if (!is_active(&o->v, lane) && !o->masks_by_value)
        return o->v.keeps_masked ? either(mask, old) : DEFINED;
    const uint64_t lanes = o->v.group_bits / o->v.element_bits;
    switch (s->moves) {
    case BOTH:
        return first != DEFINED ? second : DEFINED;
    case SLIDE_UP:
        return lane < o->offset ? old : lane_cell(h, o->second, lane - o->offset, s->second);
    case SLIDE_DOWN:
        return o->offset < lanes - lane ? lane_cell(h, o->second, lane + o->offset, s->second)
                                        : DEFINED;
    case SHUFFLE:
        return shuffled;
    default:
        return either(either(second, first), either(mask, s->reads_result ? old : DEFINED));
    }
}

/* A mask that only steers the library's code, as to a path for rare values, does no harm. */
static void check_leaving(hart *h, const operation *o)
{
    const shape *s = &o->shape;
    cell value = s->moves == TO_SCALAR && s->second != MASK_BITS
                     ? lane_cell(h, o->second, 0, s->second)
                     : either(across_lanes(h, o, true), operand_cell(h, o->first, 0, s->first));
    if (value != DEFINED && (h->source || s->second != MASK_BITS))
        report_undefined(h, value, (bounds){0},
                         s->moves == REDUCTION ? "reduces" : "makes a scalar of");
}

/* Bit for bit, as they may hold a mask. */
static void copy_registers(hart *h, unsigned to, unsigned from, unsigned count)
{
    for (unsigned i = 0; i < count && to + i < 32 && from + i < 32; i++) {
        const uint32_t tainted = h->tainted >> (from + i) & 1;
        memmove(cells_at(h, to + i, 0), cells_at(h, from + i, 0),
                image.register_bytes * 8 * sizeof(cell));
        h->tainted = (h->tainted & ~(1U << (to + i))) | tainted << (to + i);
    }
}

void follow_vector_arithmetic(hart *h, uint32_t insn)
{
    const unsigned kind = field(insn, 12, 3), code = field(insn, 26, 6);
    const bool masked = !field(insn, 25, 1), slides_by_one = kind == FVF || kind == MVX;
    operation o = {.v = read_vector_state(masked),
                   .result = field(insn, 7, 5),
                   .second = field(insn, 20, 5),
                   .first = field(insn, 15, 5),
                   .masked = masked,
                   /* Those with a carry take v0 as an operand. */
                   .masks_by_value =
                       within(code, 0x10, 0x13) && (kind == IVV || within(kind, IVI, IVX))};
    o.shape = shape_of(insn, o.v.element_bits);
    o.offset = slides_by_one ? 1 : kind == IVX ? integer_register(o.first) : o.first;
    const movement moves = o.shape.moves;
    const unsigned lanes = o.v.length,
                   group_bits = o.v.group_bits / o.v.element_bits * o.shape.result;
    if (moves == REDUCTION || moves == TO_SCALAR)
        check_leaving(h, &o);
    if (moves == WHOLE_REGISTERS) {
        copy_registers(h, o.result, o.second, o.first + 1);
        return;
    }
    if (moves == TO_SCALAR || lanes == 0)
        return;
    if (moves == REDUCTION || moves == FIRST_LANE) {
        set_lane_cell(h, o.result, 0, o.shape.result, DEFINED);
        finish_group(h, o.result, o.shape.result, o.shape.result, o.v.keeps_tail);
        return;
    }
    cell results[MOST_LANES];
    const cell shuffled = moves == SHUFFLE ? across_lanes(h, &o, false) : DEFINED;
    for (size_t lane = 0; lane < lanes; lane++)
        results[lane] = result_cell(h, &o, lane, shuffled);
    if (slides_by_one && (moves == SLIDE_UP || moves == SLIDE_DOWN))
        results[moves == SLIDE_UP ? 0 : lanes - 1] = DEFINED;
    for (size_t lane = 0; lane < lanes; lane++)
        set_lane_cell(h, o.result, lane, o.shape.result, results[lane]);
    finish_group(h, o.result, group_bits, (size_t)lanes * o.shape.result,
                 o.v.keeps_tail && o.shape.result != MASK_BITS);
}
