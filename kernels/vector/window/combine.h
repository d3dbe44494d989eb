/* How a window combines its taps, for the kernels of planes.h. The includer defines COMBINES as one
 * of the kinds there, and TOTAL_LMUL as the registers that hold a vector of totals. */
#ifndef KERNELS_VECTOR_WINDOW_COMBINE_H
#define KERNELS_VECTOR_WINDOW_COMBINE_H

/* Loads stand ahead of their uses, as an in-order core needs, and few registers are to spare. */
#ifndef __clang__
#pragma GCC optimize("no-schedule-insns", "no-schedule-insns2", "no-tree-ter", "no-tree-sink")
#pragma GCC optimize("no-thread-jumps", "no-tree-dominator-opts")
#pragma GCC optimize("no-ivopts", "no-tree-forwprop", "no-tree-scev-cprop")
#endif

#include <float.h>
#include <math.h>
#include <sys/param.h>

#include "kernels/vector/window/planes.h"

#define WIDENS     (SEW == 16 && COMBINES != TC_MAXIMUM)
#define HALF_OF_m1 mf2
#define HALF_OF_m2 m1
#define HALF_OF_m4 m2
#if WIDENS
#define LMUL JOIN(HALF_OF_, TOTAL_LMUL, , )
#else
#define LMUL TOTAL_LMUL
#endif
#include "kernels/vector/typed.h"

#if WIDENS
typedef float total_t;
#define totals_load       JOIN(__riscv_vle32_v_f32, TOTAL_LMUL, , )
#define totals_splat      JOIN(__riscv_vfmv_v_f_f32, TOTAL_LMUL, , )
#define totals_store      __riscv_vse32
#define WIDEN(vector, vl) __riscv_vfwcvt_f(vector, vl)
#define NARROW(sums, vl)  __riscv_vfncvt_f(sums, vl)
#define ADD               __riscv_vfwadd_wv
#define MULTIPLY_ADD      __riscv_vfwmacc
#else
typedef elem_t total_t;
#define totals_load       vec_load
#define totals_splat      vec_splat
#define totals_store      vec_store
#define WIDEN(vector, vl) (vector)
#define NARROW(sums, vl)  (sums)
#define ADD               __riscv_vfadd
#define MULTIPLY_ADD      __riscv_vfmacc
#endif
typedef __typeof__(totals_load(NULL, 0)) totals_t;

#define SLIDE_DOWN BY_KIND(__riscv_vfslide1down, __riscv_vslide1down, __riscv_vslide1down)

/* Two lanes seen as one unsigned integer, if vectors can hold that. */
#define HAS_PAIRS         (2 * SEW <= __riscv_v_elen)
#define TWICE_8           16
#define TWICE_16          32
#define TWICE_32          64
#define AS_UNSIGNED(bits) JOIN(__riscv_vreinterpret_u, bits, LMUL, )
#define AS_PAIRS(x)                                                                                \
    AS_UNSIGNED(JOIN(TWICE_, SEW, , ))(BY_KIND(AS_UNSIGNED(SEW), AS_UNSIGNED(SEW), )(x))

/* A pool adds an input to its totals by POOL, and other totals by MERGE. */
#if COMBINES == TC_MAXIMUM
#define POOL    BY_KIND(__riscv_vfmax, __riscv_vmax, __riscv_vmaxu)
#define MERGE   POOL
#define NOTHING BY_KIND((elem_t) - INFINITY, INT8_MIN, 0)
#else
#define POOL    ADD
#define MERGE   __riscv_vfadd
#define NOTHING 0
#endif

/* vfmax drops NaN. So inputs also go into a sum of products, the probe, and if that ends as NaN,
 * mend_maxima looks for any. An infinity may raise a false alarm, which costs only time. */
#define PROBES (COMBINES == TC_MAXIMUM && IS_FLOAT)

#if IS_FLOAT
tc_planes_kernel TYPED(mend_maxima), TYPED(mend_padding);

INLINE bool has_nan(totals_t x, size_t vl)
{
    return __riscv_vfirst(__riscv_vmfne(x, x, vl), vl) >= 0;
}
#endif

/* sums / count, for a scalar or a vector of counts. Dividing takes several times as long as
 * multiplying by the reciprocal and correcting that by its remainder. An infinite sum has a
 * remainder of NaN, which vfmax drops. */
#define QUOTIENTS(sums, count, reciprocal, vl)                                                     \
    ({                                                                                             \
        const totals_t rough = __riscv_vfmul(sums, reciprocal, vl);                                \
        const totals_t remainder = __riscv_vfnmsac(sums, count, rough, vl);                        \
        const total_t lowest = SEW == 64 ? (total_t) - DBL_MAX : (total_t) - FLT_MAX;              \
        __riscv_vfmacc(rough, reciprocal, __riscv_vfmax(remainder, lowest, vl), vl);               \
    })

/* Of the taps from position `start`, those that lie before position `limit`. */
INLINE size_t taps_before(const tc_plane_axis *axis, ptrdiff_t start, ptrdiff_t limit)
{
    const size_t room = (size_t)MAX(limit - start, 0);
    return MIN(axis->dilation == 1 ? room : howmany(room, axis->dilation), axis->taps);
}

INLINE size_t taps_counted(const tc_plane_axis *axis, ptrdiff_t start)
{
    if (start >= axis->counted_from &&
        start + (ptrdiff_t)((axis->taps - 1) * axis->dilation) < axis->counted_to)
        return axis->taps;
    return taps_before(axis, start, axis->counted_to) -
           taps_before(axis, start, axis->counted_from);
}

/* Ends a kernel, with the cases that its loops leave out. */
INLINE void mend(const tc_planes *p, bool suspects_nan)
{
    (void)p, (void)suspects_nan;
#if PROBES
    if (suspects_nan)
        TYPED(mend_maxima)(p);
#elif COMBINES == TC_WEIGHTED
    TYPED(mend_padding)(p);
#endif
}

#endif
