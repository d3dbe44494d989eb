/* An access costs by its register group and not by its length, so each loop here takes the smallest
 * group that its rows fill. */
#include "runtime/device/move.h"

#include <riscv_vector.h>
#include <sys/param.h>

/* A strided access takes about a cycle for each element, where an adjacent one moves four. */
enum { STRIDED_COST = 4 };
/* So strips of several registers gain little, and a build for size does without their loops. */
#ifdef __OPTIMIZE_SIZE__
enum { LONG_STRIPS = false };
#else
enum { LONG_STRIPS = true };
#endif

void tc_move_bytes(void *to, const void *from, size_t bytes)
{
    uint8_t *out = to;
    const uint8_t *in = from;
    do {
        size_t vl = __riscv_vsetvl_e8m8(bytes);
        __riscv_vse8(out, __riscv_vle8_v_u8m8(in, vl), vl);
        bytes -= vl;
        in += vl;
        out += vl;
    } while (bytes);
}

#define EACH_ROW(t, to_row, from_row)                                                              \
    for (uintptr_t to_row = (uintptr_t)(t).to.start, from_row = (uintptr_t)(t).from.start,         \
                   rows_left = (t).rows;                                                           \
         rows_left > 0; rows_left--, to_row += (t).to.row_step, from_row += (t).from.row_step)

/* For rows whose elements are adjacent on both sides. */
static inline void move_rows(tc_transfer t)
{
    size_t bytes = t.cols * t.element_bytes, one_register = __riscv_vlenb();
    if (bytes <= one_register)
        EACH_ROW (t, to, from)
            __riscv_vse8((uint8_t *)to, __riscv_vle8_v_u8m1((uint8_t *)from, bytes), bytes);
    else if (bytes <= 2 * one_register)
        EACH_ROW (t, to, from)
            __riscv_vse8((uint8_t *)to, __riscv_vle8_v_u8m2((uint8_t *)from, bytes), bytes);
    else if (bytes <= 4 * one_register)
        EACH_ROW (t, to, from)
            __riscv_vse8((uint8_t *)to, __riscv_vle8_v_u8m4((uint8_t *)from, bytes), bytes);
    else
        EACH_ROW (t, to, from)
            tc_move_bytes((void *)to, (void *)from, bytes);
}

/* Moves the first `vl` elements of each row of `t`. A source that does not move along a row is
 * splatted; `volatile` keeps GCC from making that a strided load. */
#define MOVE_STRIP(t, vl, bits, type, group)                                                       \
    if ((t).to.col_step != sizeof(type) && (t).from.col_step == sizeof(type)) {                    \
        EACH_ROW (t, to, from)                                                                     \
            __riscv_vsse##bits((type *)to, (t).to.col_step,                                        \
                               __riscv_vle##bits##_v_u##bits##group((type *)from, vl), vl);        \
    } else if ((t).to.col_step != sizeof(type)) {                                                  \
        EACH_ROW (t, to, from)                                                                     \
            __riscv_vsse##bits(                                                                    \
                (type *)to, (t).to.col_step,                                                       \
                __riscv_vlse##bits##_v_u##bits##group((type *)from, (t).from.col_step, vl), vl);   \
    } else if ((t).from.col_step) {                                                                \
        EACH_ROW (t, to, from)                                                                     \
            __riscv_vse##bits(                                                                     \
                (type *)to,                                                                        \
                __riscv_vlse##bits##_v_u##bits##group((type *)from, (t).from.col_step, vl), vl);   \
    } else {                                                                                       \
        EACH_ROW (t, to, from)                                                                     \
            __riscv_vse##bits((type *)to,                                                          \
                              __riscv_vmv_v_x_u##bits##group(*(volatile type *)from, vl), vl);     \
    }

/* Defines move_8 and so on, which take any steps. They go down one strip of columns at a time. */
#define ELEMENT_MOVER(bits)                                                                        \
    static void move_##bits(tc_transfer t)                                                         \
    {                                                                                              \
        for (size_t vl; t.cols > 0; t.cols -= vl) {                                                \
            if (LONG_STRIPS && t.cols > 3 * __riscv_vsetvlmax_e##bits##m1()) {                     \
                vl = __riscv_vsetvl_e##bits##m4(t.cols);                                           \
                MOVE_STRIP(t, vl, bits, uint##bits##_t, m4)                                        \
            } else {                                                                               \
                vl = __riscv_vsetvl_e##bits##m1(t.cols);                                           \
                MOVE_STRIP(t, vl, bits, uint##bits##_t, m1)                                        \
            }                                                                                      \
            t.to.start += (ptrdiff_t)vl * t.to.col_step;                                           \
            t.from.start += (ptrdiff_t)vl * t.from.col_step;                                       \
        }                                                                                          \
    }

ELEMENT_MOVER(8)
ELEMENT_MOVER(16)
ELEMENT_MOVER(32)
#if __riscv_v_elen >= 64
ELEMENT_MOVER(64)
#else
static void move_64(tc_transfer t)
{
    move_32(t);
    t.to.start += 4;
    t.from.start += 4;
    move_32(t);
}
#endif

inline tc_mover *tc_element_mover(size_t size)
{
    return size == 4 ? move_32 : size == 1 ? move_8 : size == 2 ? move_16 : move_64;
}

/* Repeats the first `period` bytes over all of `bytes`. They are doubled until they fill a group of
 * registers, or nearly, and that is then stored again and again. */
static void repeat_start(uint8_t *start, size_t period, size_t bytes)
{
    const size_t group = __riscv_vsetvlmax_e8m8();
    for (; period < bytes && (2 * period <= group || period > group); period *= 2)
        tc_move_bytes(start + period, start, MIN(period, bytes - period));
    if (period >= bytes)
        return;
    vuint8m8_t pattern = __riscv_vle8_v_u8m8(start, period);
    for (size_t done = period; done < bytes; done += period)
        __riscv_vse8(start + done, pattern, MIN(period, bytes - done));
}

static tc_transfer transposed(tc_transfer t)
{
    return (tc_transfer){tc_grid_transposed(t.to), tc_grid_transposed(t.from), t.cols, t.rows,
                         t.element_bytes};
}

/* Of moving it row by row, in no particular unit. Each row costs about one more register. */
static uint64_t cost_by_rows(tc_transfer t)
{
    const ptrdiff_t size = (ptrdiff_t)t.element_bytes;
    size_t row = (t.cols * t.element_bytes + 2 * __riscv_vlenb() - 1) & -__riscv_vlenb();
    unsigned each = (t.to.col_step == size ? 1 : STRIDED_COST) +
                    (t.from.col_step == size || !t.from.col_step ? 1 : STRIDED_COST);
    each <<= (t.to.col_step | t.from.col_step) >= TC_FAR_BYTES;
    return (uint64_t)row * t.rows * each;
}

static __attribute__((noinline)) void move_any(const tc_transfer *transfer)
{
    tc_transfer t = *transfer;
    const ptrdiff_t size = (ptrdiff_t)t.element_bytes, cols = (ptrdiff_t)t.cols;
    const size_t bytes = t.rows * t.cols * t.element_bytes;
    bool repeats = t.from.row_step == 0 && t.to.col_step == size &&
                   (t.rows == 1 || t.to.row_step == cols * size);
    if (t.to.row_step == cols * t.to.col_step && t.from.row_step == cols * t.from.col_step) {
        t.cols *= t.rows;
        t.rows = 1;
    }
    if (repeats) { /* Move one row, or one element's worth of a register group, and repeat that. */
        t.rows = 1;
        t.cols = t.from.col_step ? t.cols : MIN(t.cols, 8 * __riscv_vlenb() / t.element_bytes);
    }
    bool adjacent = t.to.col_step == size && t.from.col_step == size;
    if (t.rows > 1 && (!adjacent || t.cols == 1) && cost_by_rows(transposed(t)) < cost_by_rows(t))
        t = transposed(t);

    if (t.to.col_step == size && t.from.col_step == size)
        move_rows(t);
    else
        tc_element_mover(t.element_bytes)(t);
    if (repeats)
        repeat_start((uint8_t *)t.to.start, t.cols * t.element_bytes, bytes);
}

void tc_move(const tc_transfer *t)
{
    /* The commonest kind is told at once: rows of adjacent elements, with gaps on some side. */
    const ptrdiff_t size = (ptrdiff_t)t->element_bytes, row = (ptrdiff_t)t->cols * size;
    if (!((t->to.col_step ^ size) | (t->from.col_step ^ size)) && t->cols > 1 && t->from.row_step &&
        (t->to.row_step ^ row) | (t->from.row_step ^ row))
        move_rows(*t);
    else
        move_any(t);
}
