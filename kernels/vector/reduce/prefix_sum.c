/* Running sums. A line's terms are added in order, so the bits are those of a scalar loop at any
 * VLEN, and no sum overflows unless a result does. The lanes therefore hold different lines. */
#include <tilecore/detail/grid.h>
#include <tilecore/vector/reduce.h>

#include "kernels/vector/dispatch.h"
#include "kernels/vector/intrinsics.h"
#include "runtime/device/worker.h"

/* With fewer, an addition's latency costs no more than the strided accesses would. */
enum { LEAST_LINES_IN_LANES = 4 };

/* The lines are the columns of the grids, and `length` is not 0. */
typedef void scan(tc_grid z, tc_grid x, size_t length, size_t lines);

#define AS_IS(vector, vl) (vector)

#define SCAN(suffix, type, sum_t, bits, group, widen, add, narrow)                                 \
    INLINE __typeof__(__riscv_vle##bits##_v_##suffix##group(NULL, 0)) load_##suffix(               \
        const char *from, ptrdiff_t step, size_t vl)                                               \
    {                                                                                              \
        return step == sizeof(type)                                                                \
                   ? __riscv_vle##bits##_v_##suffix##group((const type *)from, vl)                 \
                   : __riscv_vlse##bits##_v_##suffix##group((const type *)from, step, vl);         \
    }                                                                                              \
    static void scan_##suffix(tc_grid z, tc_grid x, size_t length, size_t lines)                   \
    {                                                                                              \
        for (size_t line = 0, vl; line < lines; line += vl) {                                      \
            char *to = tc_grid_from(z, 0, line).start;                                             \
            const char *from = tc_grid_from(x, 0, line).start;                                     \
            vl = lines < LEAST_LINES_IN_LANES ? 1 : __riscv_vsetvl_e##bits##group(lines - line);   \
            if (vl == 1) {                                                                         \
                sum_t sum = *(type *)to = *(const type *)from;                                     \
                for (size_t i = 1; i < length; i++)                                                \
                    *(type *)(to += z.row_step) = sum += *(const type *)(from += x.row_step);      \
                continue;                                                                          \
            }                                                                                      \
            __auto_type sums = widen(load_##suffix(from, x.col_step, vl), vl);                     \
            for (size_t left = length;; to += z.row_step) {                                        \
                if (z.col_step == sizeof(type))                                                    \
                    __riscv_vse##bits((type *)to, narrow(sums, vl), vl);                           \
                else                                                                               \
                    __riscv_vsse##bits((type *)to, z.col_step, narrow(sums, vl), vl);              \
                if (--left == 0)                                                                   \
                    break;                                                                         \
                sums = add(sums, load_##suffix(from += x.row_step, x.col_step, vl), vl);           \
            }                                                                                      \
        }                                                                                          \
    }

SCAN(u8, uint8_t, uint8_t, 8, m4, AS_IS, __riscv_vadd, AS_IS)
SCAN(u16, uint16_t, uint16_t, 16, m4, AS_IS, __riscv_vadd, AS_IS)
SCAN(u32, uint32_t, uint32_t, 32, m4, AS_IS, __riscv_vadd, AS_IS)
IF_I64(SCAN(u64, uint64_t, uint64_t, 64, m4, AS_IS, __riscv_vadd, AS_IS))
IF_F16(SCAN(f16, _Float16, float, 16, m2, __riscv_vfwcvt_f, __riscv_vfwadd_wv, __riscv_vfncvt_f))
IF_F32(SCAN(f32, float, float, 32, m4, AS_IS, __riscv_vfadd, AS_IS))
IF_F64(SCAN(f64, double, double, 64, m4, AS_IS, __riscv_vfadd, AS_IS))

/* clang-format off */
static scan *const scans[TC_DTYPE_COUNT] = {
    [TC_I8] = scan_u8, [TC_U8] = scan_u8, [TC_I16] = scan_u16, [TC_U16] = scan_u16,
    [TC_I32] = scan_u32, [TC_U32] = scan_u32, IF_I64([TC_I64] = scan_u64, [TC_U64] = scan_u64,)
    IF_F16([TC_F16] = scan_f16,) IF_F32([TC_F32] = scan_f32,) IF_F64([TC_F64] = scan_f64,)
};
/* clang-format on */

static void prefix_sum(const char *caller, const tc_tile *z, const tc_tile *x, bool down)
{
    tc_require_alike(caller, z, x);
    scan *run = DISPATCH(caller, scans, x->dtype);
    const tc_grid from = tc_grid_at(tc_reads(*x), x), to = tc_grid_at(tc_writes(*z), z);
    if (x->rows == 0 || x->cols == 0)
        return;
    if (down)
        run(to, from, x->rows, x->cols);
    else
        run(tc_grid_transposed(to), tc_grid_transposed(from), x->cols, x->rows);
}

void tc_row_prefix_sum(tc_tile z, tc_tile x)
{
    prefix_sum(__func__, &z, &x, false);
}

void tc_col_prefix_sum(tc_tile z, tc_tile x)
{
    prefix_sum(__func__, &z, &x, true);
}
