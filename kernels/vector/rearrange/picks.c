/* The work on indices that is the same for every type of element. */
#include <sys/param.h>

#include "kernels/vector/intrinsics.h"
#include "kernels/vector/rearrange/shuffle.h"

/* Adding the limit puts exactly the good indices below twice the limit, as unsigned numbers. */
#define ALL_IN_RANGE(bits)                                                                         \
    static bool all_in_range_##bits(const uint##bits##_t *x, size_t n, uint##bits##_t limit)       \
    {                                                                                              \
        size_t group = __riscv_vsetvlmax_e##bits##m8();                                            \
        __auto_type most = __riscv_vmv_v_x_u##bits##m8(0, group);                                  \
        for (size_t vl; n > 0; n -= vl, x += vl) {                                                 \
            vl = MIN(n, group);                                                                    \
            __auto_type v = __riscv_vadd(__riscv_vle##bits##_v_u##bits##m8(x, vl), limit, vl);     \
            most = __riscv_vmaxu_tu(most, most, v, vl);                                            \
        }                                                                                          \
        return __riscv_vfirst(__riscv_vmsgeu(most, 2 * limit, group), group) < 0;                  \
    }

ALL_IN_RANGE(32)
#if __riscv_v_elen >= 64
ALL_IN_RANGE(64)
#else
#define all_in_range_64(...) false
#endif

size_t tc_first_bad_pick(const tc_picks *picks)
{
    if (picks->wide ? all_in_range_64(picks->indices, picks->count, picks->limit)
                    : all_in_range_32(picks->indices, picks->count, (uint32_t)picks->limit))
        return picks->count;
    size_t i = 0;
    while (i < picks->count && tc_pick(picks, i) >= -(int64_t)picks->limit &&
           tc_pick(picks, i) < (int64_t)picks->limit)
        i++;
    return i;
}

/* `registers` is a constant: 1, 4 or 8. */
INLINE void move_rows(uint8_t *z, size_t z_step, const uint8_t *x, ptrdiff_t x_step, size_t bytes,
                      tc_picks picks, size_t registers)
{
    for (size_t done = 0, vl; done < bytes; done += vl) {
        vl = MIN(bytes - done, registers * __riscv_vlenb());
        for (size_t i = 0; i < picks.count; i++) {
            const uint8_t *from = x + tc_pick_from_zero(&picks, i) * x_step + done;
            if (registers == 1)
                __riscv_vse8(z + i * z_step + done, __riscv_vle8_v_u8m1(from, vl), vl);
            else if (registers == 4)
                __riscv_vse8(z + i * z_step + done, __riscv_vle8_v_u8m4(from, vl), vl);
            else
                __riscv_vse8(z + i * z_step + done, __riscv_vle8_v_u8m8(from, vl), vl);
        }
    }
}

/* An access costs by its register group, not its length, so rows get the smallest that fits. */
void tc_gather_rows(void *z, size_t z_step, const void *x, ptrdiff_t x_step, size_t bytes,
                    const tc_picks *picks)
{
    if (bytes <= __riscv_vlenb())
        move_rows(z, z_step, x, x_step, bytes, *picks, 1);
    else if (bytes <= 4 * __riscv_vlenb())
        move_rows(z, z_step, x, x_step, bytes, *picks, 4);
    else
        move_rows(z, z_step, x, x_step, bytes, *picks, 8);
}
