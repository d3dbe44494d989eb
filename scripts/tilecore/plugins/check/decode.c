/* What an instruction does to pointers, by the encodings of the RISC-V unprivileged manual. */
#include "check.h"

enum {
    LOAD = 0x03,
    LOAD_FLOAT = 0x07,
    FENCE = 0x0f,
    IMMEDIATE = 0x13,
    ADD_TO_PC = 0x17,
    IMMEDIATE_WORD = 0x1b,
    STORE = 0x23,
    STORE_FLOAT = 0x27,
    ATOMIC = 0x2f,
    REGISTERS = 0x33,
    UPPER = 0x37,
    REGISTERS_WORD = 0x3b,
    FLOAT = 0x53,
    VECTOR = 0x57,
    JUMP_REGISTER = 0x67,
    JUMP = 0x6f,
    SYSTEM = 0x73,
};
enum { FRM = 2, FCSR = 3 };

static op make(op_kind kind, unsigned result, unsigned first, unsigned second)
{
    return (op){.kind = (uint8_t)kind,
                .result = (uint8_t)(result ? result : NOWHERE),
                .first = (uint8_t)first,
                .second = (uint8_t)second};
}

static op constant(unsigned result)
{
    return make(result ? OP_ADD : OP_NONE, result, ZERO, ZERO);
}

static op sum(op_kind kind, unsigned result, unsigned first, unsigned second, int number)
{
    /* Frames of a constant size are left to the firmware, which tests at each function's entry. */
    if (result == first && second == ZERO)
        return make(OP_NONE, 0, 0, 0);
    op made = make(result == STACK_POINTER ? OP_MOVE_STACK : kind, result, first, second);
    made.subtracts = kind == OP_SUBTRACT;
    made.constant = (int16_t)number;
    return made;
}

static op transfer(bool stores, unsigned data, unsigned pointer, unsigned bytes)
{
    op made = stores ? make(OP_STORE, 0, pointer, data) : make(OP_LOAD, data, pointer, ZERO);
    made.bytes = (uint8_t)bytes;
    return made;
}

static op jump(unsigned link, unsigned target)
{
    if (link == RETURN_ADDRESS)
        return make(OP_CALL, link, ZERO, ZERO);
    return link == ZERO && target == RETURN_ADDRESS ? make(OP_RETURN, 0, 0, 0) : constant(link);
}

/* Quadrants 0 and 2 code a load's or a store's type alike. */
static op short_transfer(unsigned function, unsigned data, unsigned pointer)
{
    const unsigned type = function & 3;
    const bool is_float = type == 1 || (type == 3 && word_bytes == 4);
    return transfer(function & 4, data + (is_float ? FLOATS : 0), pointer,
                    type == 1   ? 8
                    : type == 2 ? 4
                                : word_bytes);
}

static op short_arithmetic(uint32_t insn)
{
    const unsigned both = 8 + field(insn, 7, 3), other = 8 + field(insn, 2, 3);
    const unsigned operation = field(insn, 5, 2);
    const bool on_words = field(insn, 12, 1);
    if (field(insn, 10, 2) != 3 || (on_words && operation == 3))
        return make(OP_MIX, both, both, ZERO);
    return make(operation == 0               ? OP_SUBTRACT
                : on_words && operation == 1 ? OP_ADD
                                             : OP_MIX,
                both, both, other);
}

static op decode_short(uint32_t insn)
{
    const unsigned quadrant = field(insn, 0, 2), function = field(insn, 13, 3);
    const unsigned rd = field(insn, 7, 5), rs2 = field(insn, 2, 5);
    const unsigned low_data = 8 + rs2 % 8, low_pointer = 8 + rd % 8;
    const bool bit_12 = field(insn, 12, 1);
    if (quadrant == 0) {
        if (function == 0) /* c.addi4spn */
            return constant(low_data);
        if (function == 4) /* Zcb's bytes and halves */
            return transfer(field(insn, 11, 1), low_data, low_pointer, 1 + field(insn, 10, 1));
        return short_transfer(function, low_data, low_pointer);
    }
    if (quadrant == 1) {
        if (function == 1 && word_bytes == 4)
            return jump(RETURN_ADDRESS, ZERO);
        if (function == 4)
            return short_arithmetic(insn);
        return constant(function == 2 || (function == 3 && rd != STACK_POINTER) ? rd : ZERO);
    }
    if (function == 0)
        return make(OP_MIX, rd, rd, ZERO);
    if (function != 4)
        return short_transfer(function, function & 4 ? rs2 : rd, STACK_POINTER);
    if (rs2 == ZERO)
        return jump(bit_12 ? RETURN_ADDRESS : ZERO, rd);
    return sum(OP_ADD, rd, bit_12 ? rd : rs2, bit_12 ? rs2 : ZERO, 0);
}

static op decode_registers(unsigned function, unsigned variant, unsigned rd, unsigned rs1,
                           unsigned rs2)
{
    enum { SUBTRACTS = 0x20, ADD_UNSIGNED_WORD = 0x04, SHIFT_AND_ADD = 0x10 };
    if (function == 0 && (variant == 0 || variant == SUBTRACTS))
        return sum(variant ? OP_SUBTRACT : OP_ADD, rd, rs1, rs2, 0);
    if (variant == 0 && (function == 2 || function == 3)) /* comparisons */
        return constant(rd);
    const bool scaled = variant == SHIFT_AND_ADD || (variant == ADD_UNSIGNED_WORD && function == 0);
    return make(scaled ? OP_SCALED_ADD : OP_MIX, rd, rs1, rs2);
}

/* Compilers move and spill pointers through float registers. */
static op decode_float(unsigned function, unsigned operation, unsigned rd, unsigned rs1)
{
    enum { COMPARE = 0x14, TO_INTEGER = 0x18, BITS_OUT = 0x1c, BITS_IN = 0x1e };
    if (operation == BITS_IN)
        return make(OP_ADD, FLOATS + rd, rs1, ZERO);
    if (operation == BITS_OUT)
        return make(OP_ADD, rd, function == 0 ? FLOATS + rs1 : ZERO, ZERO);
    return constant(operation == COMPARE || operation == TO_INTEGER ? rd : FLOATS + rd);
}

static op decode_vector(uint32_t insn, unsigned function, unsigned rd)
{
    enum { FLOAT_VECTORS = 1, MASK_VECTORS = 2, CONFIGURE = 7, TO_SCALAR = 0x10 };
    if (function == CONFIGURE)
        return constant(rd);
    const bool to_scalar =
        field(insn, 26, 6) == TO_SCALAR && (function == FLOAT_VECTORS || function == MASK_VECTORS);
    const unsigned result = function == FLOAT_VECTORS ? FLOATS + rd : rd;
    return make(OP_VECTOR_ARITHMETIC, to_scalar ? result : 0, ZERO, ZERO);
}

static op decode_long(uint32_t insn)
{
    const unsigned opcode = field(insn, 0, 7), function = field(insn, 12, 3);
    const unsigned rd = field(insn, 7, 5), rs1 = field(insn, 15, 5), rs2 = field(insn, 20, 5);
    const unsigned number = field(insn, 20, 12), bytes = 1U << function % 4;
    const bool stores = opcode == STORE || opcode == STORE_FLOAT;
    switch (opcode) {
    case LOAD:
    case STORE:
        return transfer(stores, stores ? rs2 : rd, rs1, bytes);
    case LOAD_FLOAT:
    case STORE_FLOAT:
        if (function == 0 || function > 4)
            return make(OP_VECTOR_ACCESS, 0, rs1, ZERO);
        return transfer(stores, FLOATS + (stores ? rs2 : rd), rs1, 1U << function);
    case ATOMIC:
        return (op){OP_ATOMIC, (uint8_t)(rd ? rd : NOWHERE), (uint8_t)rs1, .bytes = (uint8_t)bytes};
    case FENCE:
        return make(function == 0 ? OP_FENCE : OP_NONE, 0, 0, 0);
    case IMMEDIATE:
    case IMMEDIATE_WORD:
        if (opcode == IMMEDIATE && function == 2 && rd == ZERO && number >= TC_NOTE_IMAGE &&
            number < TC_NOTES_END)
            return make(OP_NOTE, 0, rs1, ZERO);
        if (function == 0)
            return sum(OP_ADD, rd, rs1, ZERO, (int32_t)insn >> 20);
        return function == 2 || function == 3 ? constant(rd) : make(OP_MIX, rd, rs1, ZERO);
    case REGISTERS:
    case REGISTERS_WORD:
        return decode_registers(function, field(insn, 25, 7), rd, rs1, rs2);
    case ADD_TO_PC:
    case UPPER:
        return constant(rd);
    case JUMP:
    case JUMP_REGISTER:
        return jump(rd, opcode == JUMP ? ZERO : rs1);
    case FLOAT:
        return decode_float(function, field(insn, 27, 5), rd, rs1);
    case VECTOR:
        return decode_vector(insn, function, rd);
    case SYSTEM:
        if (function && (number == FRM || number == FCSR) && (function % 4 == 1 || rs1))
            return make(OP_SET_ROUNDING, rd, ZERO, ZERO);
        return constant(rd);
    default:
        return constant((opcode & 0x73) == 0x43 ? FLOATS + rd : ZERO); /* multiply-adds; branches */
    }
}

op decode(uint32_t insn)
{
    op made = field(insn, 0, 2) == 3 ? decode_long(insn) : decode_short(insn);
    made.insn = insn;
    return made;
}
