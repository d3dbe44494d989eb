/* The copy-out that adds. Neither vector units nor DMA controllers have atomic adds, so on every
 * engine the worker adds, a stripe of memory at a time, under that stripe's lock. */
#include <riscv_vector.h>

#include "runtime/device/accumulate.h"
#include "runtime/device/worker.h"

enum { STRIPE_BYTES = 2048, LOCKS = TC_MOST_WORKERS > 1 ? 64 : 1 };

static tc_spin locks[LOCKS];

#define ADDER(type, bits, suffix, add)                                                             \
    static void add_##suffix(tc_terms s)                                                           \
    {                                                                                              \
        for (size_t vl; s.n > 0; s.n -= vl) {                                                      \
            vl = __riscv_vsetvl_e##bits##m4(s.n);                                                  \
            type *to = (type *)s.to;                                                               \
            __auto_type terms = __riscv_vle##bits##_v_##suffix##m4((const type *)s.from, vl);      \
            if (s.step == sizeof(type))                                                            \
                __riscv_vse##bits(to, add(__riscv_vle##bits##_v_##suffix##m4(to, vl), terms, vl),  \
                                  vl);                                                             \
            else                                                                                   \
                __riscv_vsse##bits(                                                                \
                    to, s.step,                                                                    \
                    add(__riscv_vlse##bits##_v_##suffix##m4(to, s.step, vl), terms, vl), vl);      \
            s.to += (ptrdiff_t)vl * s.step;                                                        \
            s.from += vl * sizeof(type);                                                           \
        }                                                                                          \
    }

ADDER(uint8_t, 8, u8, __riscv_vadd)
ADDER(uint16_t, 16, u16, __riscv_vadd)
ADDER(uint32_t, 32, u32, __riscv_vadd)
#if __riscv_v_elen >= 64
ADDER(uint64_t, 64, u64, __riscv_vadd)
#endif
#ifdef __riscv_zvfh
ADDER(_Float16, 16, f16, __riscv_vfadd)
#endif
#if __riscv_v_elen_fp >= 32
ADDER(float, 32, f32, __riscv_vfadd)

/* A float has over twice the digits of a bf16, so rounding twice does no harm. */
static void add_bf16(tc_terms s)
{
    for (; s.n > 0; s.n--, s.to += s.step, s.from += sizeof(tc_bf16))
        *(tc_bf16 *)s.to = tc_bf16_from_double(tc_bf16_to_float(*(tc_bf16 *)s.to) +
                                               tc_bf16_to_float(*(const tc_bf16 *)s.from));
}
#endif
#if __riscv_v_elen_fp >= 64
ADDER(double, 64, f64, __riscv_vfadd)
#endif

static tc_combiner *const adders[TC_DTYPE_COUNT] = {
    [TC_I8] = add_u8,   [TC_U8] = add_u8,     [TC_I16] = add_u16,
    [TC_U16] = add_u16, [TC_I32] = add_u32,   [TC_U32] = add_u32,
#if __riscv_v_elen >= 64
    [TC_I64] = add_u64, [TC_U64] = add_u64,
#endif
#ifdef __riscv_zvfh
    [TC_F16] = add_f16,
#endif
#if __riscv_v_elen_fp >= 32
    [TC_F32] = add_f32, [TC_BF16] = add_bf16,
#endif
#if __riscv_v_elen_fp >= 64
    [TC_F64] = add_f64,
#endif
};

/* How many of the terms lie in the stripe of its first. */
static size_t in_first_stripe(const tc_terms *s)
{
    size_t offset = (uintptr_t)s->to % STRIPE_BYTES;
    if (s->step == 0)
        return 1; /* Lanes that share an address would lose all but one of their terms. */
    size_t more =
        s->step > 0 ? (STRIPE_BYTES - 1 - offset) / (size_t)s->step : offset / -(size_t)s->step;
    return more < s->n ? more + 1 : s->n;
}

static void combine_row(tc_combiner *combine, tc_terms rest)
{
    while (rest.n > 0) {
        tc_terms some = rest;
        some.n = in_first_stripe(&rest);
        tc_spin *lock = &locks[(uintptr_t)rest.to / STRIPE_BYTES % LOCKS];
        tc_spin_take(lock);
        combine(some);
        tc_spin_release(lock);
        rest.to += (ptrdiff_t)some.n * rest.step;
        rest.from += some.n * tc_dtype_size(rest.dtype);
        rest.n -= some.n;
    }
}

static void require_staged(const char *caller, const tc_tile *tile)
{
    const tc_buffer *buffer = tc_buffer_of(*tile);
    if (buffer->window_is == TC_DESTINATION && buffer->queue->kind == TC_QUEUE_OUT)
        tc_abort(
            TC_ERROR_KERNEL,
            "%s: the tile may be a view of its destination; make its queue TC_QUEUE_ACCUMULATE",
            caller);
}

void tc_accumulate(const char *caller, tc_global to, tc_tile from, tc_combiner *combine)
{
    tc_require_match(caller, from, to);
    tc_require_writable(to);
    require_staged(caller, &from);
    TC_REACHES_GLOBAL_MEMORY();
    TC_CHECKED(tc_check_copy(&from, &to, TC_USE_ADD), tc_this_worker.copies_in_flight = true);
    tc_grid out = tc_grid_of_window(&to), in = tc_grid_at(from.address, &from);
    for (ptrdiff_t row = 0; row < (ptrdiff_t)to.rows; row++)
        combine_row(combine, (tc_terms){out.start + row * out.row_step, out.col_step,
                                        in.start + row * in.row_step, to.cols, to.dtype});
}

void tc_copy_out_add(tc_global to, tc_tile from)
{
    if (!tc_device_has(to.dtype) || !adders[to.dtype])
        tc_abort(TC_ERROR_TYPE, "%s cannot add %s", __func__, tc_dtype_name(to.dtype));
    tc_accumulate(__func__, to, from, adders[to.dtype]);
}
