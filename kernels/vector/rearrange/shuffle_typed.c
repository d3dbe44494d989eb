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

/* In bytes from the start of a row. */
INLINE vuint32m4_t load_offsets(const tc_picks *picks, size_t first, size_t vl)
{
    vuint32m4_t v = load_indices(picks, first, vl);
    /* A negative index is a huge one, until the limit is added. */
    v = __riscv_vminu(v, __riscv_vadd(v, (uint32_t)picks->limit, vl), vl);
    return __riscv_vsll(v, __builtin_ctz(sizeof(elem_t)), vl);
}

void TYPED(gather)(void *z, size_t z_pitch, const void *x, size_t x_pitch, size_t rows,
                   const tc_picks *picks)
{
    tc_picks p = *picks;
    for (size_t done = 0, vl; done < p.count; done += vl) {
        vl = __riscv_vsetvl_e32m4(p.count - done);
        vuint32m4_t offsets = load_offsets(&p, done, vl);
        for (size_t row = 0; row < rows; row++)
            vec_store((elem_t *)z + row * z_pitch + done,
                      __riscv_vluxei32((const elem_t *)x + row * x_pitch, offsets, vl), vl);
    }
}

/* The group that has as many elements as one of offsets. */
#define MATCHING_8  m1
#define MATCHING_16 m2
#define MATCHING_32 m4
#define MATCHING_64 m8

void TYPED(scatter)(void *z, size_t z_pitch, const void *x, size_t x_pitch, size_t rows,
                    const tc_picks *picks)
{
    tc_picks p = *picks;
    for (size_t done = 0, vl; done < p.count; done += vl) {
        vl = __riscv_vsetvl_e32m4(p.count - done);
        vuint32m4_t offsets = load_offsets(&p, done, vl);
        for (size_t row = 0; row < rows; row++) {
            const elem_t *from = (const elem_t *)x + row * x_pitch + done;
            __riscv_vsoxei32((elem_t *)z + row * z_pitch, offsets,
                             vec_load_as(JOIN(MATCHING_, SEW, , ))(from, vl), vl);
        }
    }
}
