/* Compiled for: u8 u16 u32 u64 */
#define LMUL m4
#include "kernels/vector/rearrange/shuffle.h"
#include "kernels/vector/typed.h"

INLINE vuint32m4_t load_indices(const tc_picks *picks, size_t first, size_t vl)
{
#if __riscv_v_elen >= 64
    if (picks->wide)
        return __riscv_vncvt_x(__riscv_vle64_v_u64m8((const uint64_t *)picks->indices + first, vl),
                               vl);
#endif
    return __riscv_vle32_v_u32m4((const uint32_t *)picks->indices + first, vl);
}

void TYPED(gather)(void *z, size_t z_pitch, const void *x, size_t x_pitch, size_t rows,
                   const tc_picks *picks)
{
    tc_picks p = *picks;
    for (size_t done = 0, vl; done < p.count; done += vl) {
        vl = __riscv_vsetvl_e32m4(p.count - done);
        vuint32m4_t v = load_indices(&p, done, vl);
        /* A negative index is a huge one, until the limit is added. */
        v = __riscv_vminu(v, __riscv_vadd(v, (uint32_t)p.limit, vl), vl);
        v = __riscv_vsll(v, __builtin_ctz(sizeof(elem_t)), vl);
        for (size_t row = 0; row < rows; row++)
            vec_store((elem_t *)z + row * z_pitch + done,
                      __riscv_vluxei32((const elem_t *)x + row * x_pitch, v, vl), vl);
    }
}
