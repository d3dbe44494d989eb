#include "runtime/host/patch.h"

#include <riscv_vector.h>

/* A scatter costs by its register group, full or not, and most patches are short. */
const tc_patch *tc_apply_patch(void *plan, size_t bytes, const tc_patch *patch)
{
    const size_t shorts = patch->shorts, longs = patch->longs;
    if (patch->clears) {
        const vuint8m8_t zeros = __riscv_vmv_v_x_u8m8(0, __riscv_vsetvlmax_e8m8());
        for (size_t done = 0, vl; done < bytes; done += vl) {
            vl = __riscv_vsetvl_e8m8(bytes - done);
            __riscv_vse8((uint8_t *)plan + done, zeros, vl);
        }
    }
    const uint16_t *entry = patch->entries;
    for (size_t left = shorts, vl; left > 0; left -= vl, entry += vl) {
        vl = __riscv_vsetvl_e16m1(left);
        const vuint16m1_t both = __riscv_vle16_v_u16m1(entry, vl);
        const vuint16m1_t word = __riscv_vsrl(both, TC_PATCH_VALUE_BITS, vl);
        __riscv_vsuxei16((uint16_t *)plan, __riscv_vsll(word, 2, vl),
                         __riscv_vand(both, (1 << TC_PATCH_VALUE_BITS) - 1, vl), vl);
    }
    for (size_t left = longs, vl; left > 0; left -= vl, entry += vl) {
        vl = __riscv_vsetvl_e16m1(left);
        __riscv_vsuxei16((uint16_t *)plan, __riscv_vle16_v_u16m1(entry, vl),
                         __riscv_vle16_v_u16m1(entry + longs, vl), vl);
    }
    return (const tc_patch *)(entry + longs);
}
