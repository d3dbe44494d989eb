/* Turning pairs of elements, each by its own angle, alike in every row. Rows are short, so the
 * vectors are too. Products are rounded before they are added, as ONNX's reference has them. */
#ifndef KERNELS_VECTOR_ROWWISE_ROTATION_H
#define KERNELS_VECTOR_ROWWISE_ROTATION_H

#include "kernels/vector/rowwise/common.h"

#define turn_length vec_length_as(m2)
#define turn_load   vec_load_as(m2)

/* Each element is multiplied by its cosine, and its neighbour by a sine with the fitting sign. */
static void rotate_neighbours(const tc_rotation *r)
{
    const size_t length = 2 * r->pairs, most = JOIN(__riscv_vsetvlmax_e, SEW, m2, )();
    /* Rows with no gaps go several to a vector, if they divide it. */
    const bool joined = length < most && !(length & (length - 1)) && r->x[0].pitch == length &&
                        r->y[0].pitch == length;
    const size_t x_step = joined ? most : r->x[0].pitch, y_step = joined ? most : r->y[0].pitch;
    for (size_t at = 0; at < length; at += most) {
        const size_t width = MIN(length - at, most);
        size_t vl = joined ? most : width;
        const __auto_type lane = JOIN(JOIN(__riscv_vid_v_u, SEW, , ), m2, , )(vl);
        const __auto_type pair =
            __riscv_vsrl(__riscv_vand(lane, (joined ? length : most) - 1, vl), 1, vl);
        const __auto_type is_first = __riscv_vmseq(__riscv_vand(lane, 1, vl), 0, vl);
        const __auto_type cosines =
            __riscv_vrgather(turn_load((const elem_t *)r->cosines + at / 2, width / 2), pair, vl);
        __auto_type sines =
            __riscv_vrgather(turn_load((const elem_t *)r->sines + at / 2, width / 2), pair, vl);
        sines = __riscv_vfneg_mu(is_first, sines, sines, vl);
        const elem_t *x = (const elem_t *)r->x[0].first + at;
        elem_t *y = (elem_t *)r->y[0].first + at;
        for (size_t left = r->rows * width; left > 0; left -= vl, x += x_step, y += y_step) {
            vl = MIN(left, vl);
            const __auto_type own = turn_load(x, vl);
            const __auto_type other =
                __riscv_vslidedown_mu(is_first, __riscv_vfslide1up(own, 0, vl), own, 1, vl);
            vec_store(
                y,
                __riscv_vfadd(__riscv_vfmul(own, cosines, vl), __riscv_vfmul(other, sines, vl), vl),
                vl);
        }
    }
}

static void rotate_halves(const tc_rotation *r)
{
    for (size_t at = 0, vl; at < r->pairs; at += vl) {
        vl = turn_length(r->pairs - at);
        const __auto_type cosines = turn_load((const elem_t *)r->cosines + at, vl);
        const __auto_type sines = turn_load((const elem_t *)r->sines + at, vl);
        for (size_t row = 0; row < r->rows; row++) {
            const __auto_type a =
                turn_load((const elem_t *)r->x[0].first + row * r->x[0].pitch + at, vl);
            const __auto_type b =
                turn_load((const elem_t *)r->x[1].first + row * r->x[1].pitch + at, vl);
            const __auto_type first =
                __riscv_vfsub(__riscv_vfmul(a, cosines, vl), __riscv_vfmul(b, sines, vl), vl);
            const __auto_type second =
                __riscv_vfadd(__riscv_vfmul(b, cosines, vl), __riscv_vfmul(a, sines, vl), vl);
            vec_store((elem_t *)r->y[0].first + row * r->y[0].pitch + at, first, vl);
            vec_store((elem_t *)r->y[1].first + row * r->y[1].pitch + at, second, vl);
        }
    }
}

void TYPED(rotate_pairs)(const tc_rotation *rotation)
{
    (rotation->x[1].first ? rotate_halves : rotate_neighbours)(rotation);
}

#endif
