/* Compiled for: u8 u16 u32 u64 */
#define LMUL m4
#include <sys/param.h>

#include "kernels/vector/rearrange/shuffle.h"
#include "kernels/vector/typed.h"

#define load_strided(lmul) JOIN(JOIN(__riscv_vlse, SEW, , ), _v_, DTYPE, lmul)
#define store_strided      JOIN(__riscv_vsse, SEW, , )

/* Vectors run along the longer side, so one of the two accesses is strided. They are one register
 * long if `narrow`, a constant, and otherwise four. */
INLINE void transpose(elem_t *z, size_t z_pitch, const elem_t *x, size_t x_pitch, size_t rows,
                      size_t cols, bool narrow)
{
    const size_t length = MAX(rows, cols), x_step = x_pitch * sizeof *x,
                 z_step = z_pitch * sizeof *z;
    for (size_t done = 0, vl; done < length; done += vl) {
        vl = narrow ? vec_length_as(m1)(length - done) : vec_length_as(m4)(length - done);
        if (rows >= cols) {
            const elem_t *from = x + done * x_pitch, *end = from + cols;
            for (elem_t *to = z + done; from != end; from++, to += z_pitch)
                if (narrow)
                    vec_store(to, load_strided(m1)(from, x_step, vl), vl);
                else
                    vec_store(to, load_strided(m4)(from, x_step, vl), vl);
        } else {
            elem_t *to = z + done * z_pitch, *end = to + rows;
            for (const elem_t *from = x + done; to != end; to++, from += x_pitch)
                if (narrow)
                    store_strided(to, z_step, vec_load_as(m1)(from, vl), vl);
                else
                    store_strided(to, z_step, vec_load_as(m4)(from, vl), vl);
        }
    }
}

void TYPED(transpose)(void *z, size_t z_pitch, const void *x, size_t x_pitch, size_t rows,
                      size_t cols)
{
    /* An access costs by its register group, so four are used only if none would be empty. */
    if (MAX(rows, cols) <= 3 * (__riscv_vlenb() / sizeof(elem_t)))
        transpose(z, z_pitch, x, x_pitch, rows, cols, true);
    else
        transpose(z, z_pitch, x, x_pitch, rows, cols, false);
}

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
