/* Weights with a zero point z. The sum of x (w - z) is that of x w, less z times the window's own
 * sum. So the sums are begun with the second part, and the usual loops resume them. */
#include "kernels/vector/int8/walk.h"

static int32_t sum_of_window(const walk *way, const int8_t *x)
{
    vint32m1_t total = __riscv_vmv_s_x_i32m1(0, 1);
    for (size_t down = 0; down < way->runs_down; down++) {
        for (size_t across = 0; across < way->runs_across; across++) {
            const int8_t *run = x + down * way->row_step + across * way->run_step;
            for (size_t done = 0, vl; done < way->run; done += vl) {
                vl = __riscv_vsetvl_e8m2(way->run - done);
                vint16m4_t wide = __riscv_vsext_vf2(__riscv_vle8_v_i8m2(run + done, vl), vl);
                total = __riscv_vwredsum(wide, total, vl);
            }
        }
    }
    return __riscv_vmv_x(total);
}

static void begin_mixed(const tc_int8_patch *p, const walk *way, const int8_t *x, int32_t *sums)
{
    const uint32_t excess = (uint32_t)p->layer->w_zero_point * (uint32_t)sum_of_window(way, x);
    const int32_t *start = p->resumes ? sums : p->bias;
    for (size_t done = 0, vl; done < p->size.outputs; done += vl) {
        vl = __riscv_vsetvl_e32m4(p->size.outputs - done);
        vint32m4_t begun = __riscv_vle32_v_i32m4(start + done, vl);
        __riscv_vse32(sums + done, __riscv_vsub(begun, (int32_t)excess, vl), vl);
    }
}

/* A pixel's sums hold the first output of every channel, then the second, and so on. */
static void begin_depthwise(const tc_int8_patch *p, const int8_t *x, int32_t *sums)
{
    const size_t depth = p->size.depth, multiplier = p->layer->multiplier;
    const size_t row_step = p->layer->down.dilation * p->x_row;
    const size_t tap_step = p->layer->across.dilation * p->x_pixel;
    const int16_t factor = (int16_t)-p->layer->w_zero_point;
    for (size_t channel = 0, vl; channel < depth; channel += vl) {
        vl = __riscv_vsetvl_e32m4(depth - channel);
        vint32m4_t lack = __riscv_vmv_v_x_i32m4(0, vl);
        for (size_t down = 0; down < p->size.taps_down; down++) {
            const int8_t *tap = x + down * row_step + channel;
            for (size_t across = 0; across < p->size.taps_across; across++, tap += tap_step)
                lack = __riscv_vwmacc(lack, factor,
                                      __riscv_vsext_vf2(__riscv_vle8_v_i8m1(tap, vl), vl), vl);
        }
        for (size_t copy = 0; copy < multiplier; copy++) {
            int32_t *to = sums + copy * depth + channel;
            const int32_t *bias = p->bias + channel * multiplier + copy;
            vint32m4_t begun =
                p->resumes || multiplier == 1
                    ? __riscv_vle32_v_i32m4(p->resumes ? to : bias, vl)
                    : __riscv_vlse32_v_i32m4(bias, (ptrdiff_t)(multiplier * sizeof *bias), vl);
            __riscv_vse32(to, __riscv_vadd(begun, lack, vl), vl);
        }
    }
}

void tc_int8_offset_weights(const tc_int8_patch *patch, tc_int8_compute *compute)
{
    tc_int8_patch p = *patch;
    const size_t pixels = p.size.rows * p.size.cols;
    if (!p.resumes && !p.suspends) {
        const size_t bytes = pixels * p.size.outputs * sizeof *p.sums;
        p.sums = p.scratch;
        p.scratch = (char *)p.scratch + bytes;
        p.scratch_bytes -= bytes;
    }
    const walk way = walk_of(&p);
    cursor at = {p.x, way.cols};
    for (size_t pixel = 0; pixel < pixels; pixel++) {
        if (p.layer->multiplier)
            begin_depthwise(&p, next_pixel(&at, &way), p.sums + pixel * p.size.outputs);
        else
            begin_mixed(&p, &way, next_pixel(&at, &way), p.sums + pixel * p.size.outputs);
    }
    p.resumes = true;
    compute(&p);
}
