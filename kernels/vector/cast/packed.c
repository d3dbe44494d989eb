/* Values that are narrower than a byte. */
#include <sys/param.h>
#include <tilecore/vector/cast.h>

#include "kernels/vector/dispatch.h"
#include "kernels/vector/elementwise/span.h"
#include "kernels/vector/intrinsics.h"

/* `count` is of the unpacked values. */
typedef void row_function(uint8_t *z, const uint8_t *x, size_t count);

INLINE void unpack_nibbles(uint8_t *z, const uint8_t *x, size_t count, bool has_sign)
{
    /* A value v with a sign is (v ^ 8) - 8. */
    const uint8_t bias = has_sign ? 8 : 0;
    for (size_t pairs = count / 2, vl; pairs > 0; pairs -= vl, x += vl, z += 2 * vl) {
        vl = __riscv_vsetvl_e8m4(pairs);
        const vuint8m4_t both = __riscv_vle8_v_u8m4(x, vl);
        vuint8m4_t low = __riscv_vand(both, 15, vl), high = __riscv_vsrl(both, 4, vl);
        if (has_sign) {
            const vint8m4_t value = __riscv_vreinterpret_i8m4(both);
            low = __riscv_vreinterpret_u8m4(__riscv_vsra(__riscv_vsll(value, 4, vl), 4, vl));
            high = __riscv_vreinterpret_u8m4(__riscv_vsra(value, 4, vl));
        }
        if ((uintptr_t)z % 2) {
            __riscv_vsse8(z, 2, low, vl);
            __riscv_vsse8(z + 1, 2, high, vl);
        } else { /* low + 256 high, which is much faster than stores with a stride. */
            __riscv_vse16((uint16_t *)z,
                          __riscv_vwmaccu(__riscv_vwaddu_vv(low, high, vl), 255, high, vl), vl);
        }
    }
    if (count % 2)
        *z = (uint8_t)(((*x & 15) ^ bias) - bias);
}

static void unpack_signed(uint8_t *z, const uint8_t *x, size_t count)
{
    unpack_nibbles(z, x, count, true);
}

static void unpack_unsigned(uint8_t *z, const uint8_t *x, size_t count)
{
    unpack_nibbles(z, x, count, false);
}

/* Every vector but the last is a whole one, and so ends at the end of a byte. */
static void unpack_bits(uint8_t *z, const uint8_t *x, size_t count)
{
    for (size_t vl; count > 0; count -= vl, x += vl / 8, z += vl) {
        vl = MIN(count, __riscv_vsetvlmax_e8m8());
        const vbool1_t bits = __riscv_vlm_v_b1(x, vl);
        __riscv_vse8(z, __riscv_vmerge(__riscv_vmv_v_x_u8m8(0, vl), 1, bits, vl), vl);
    }
}

static void pack_bits(uint8_t *z, const uint8_t *x, size_t count)
{
    for (size_t left = count, vl; left > 0; left -= vl, x += vl, z += vl / 8) {
        vl = MIN(left, __riscv_vsetvlmax_e8m8());
        __riscv_vsm(z, __riscv_vmsne(__riscv_vle8_v_u8m8(x, vl), 0, vl), vl);
    }
    if (count % 8) /* The rest of that byte is the mask's tail, which may hold anything. */
        *z &= (1U << count % 8) - 1;
}

static void require_packed(const char *caller, const tc_tile *packed, const tc_tile *whole,
                           size_t per_byte)
{
    tc_require_shaped_like(caller, packed, packed->dtype == TC_I8 ? TC_I8 : TC_U8,
                           &(tc_tile){.rows = whole->rows, .cols = howmany(whole->cols, per_byte)});
}

/* Padding may be packed and unpacked, and the checker does not follow it through. */
static void each_row(row_function *function, tc_tile z, tc_tile x, size_t count)
{
    TC_CHECKED(tc_check_settled(&x, false));
    uint8_t *to = tc_writes(z);
    for (size_t row = 0; row < z.rows; row++)
        function(to + row * z.pitch, (const uint8_t *)x.address + row * x.pitch, count);
}

void tc_unpack_int4(tc_tile z, tc_tile packed)
{
    if (z.dtype != TC_I8 && z.dtype != TC_U8)
        tc_abort_no_such_type(__func__, z.dtype);
    require_packed(__func__, &packed, &z, 2);
    each_row(z.dtype == TC_I8 ? unpack_signed : unpack_unsigned, z, packed, z.cols);
}

void tc_unpack_bits(tc_tile z, tc_tile packed)
{
    tc_require_shaped_like(__func__, &z, TC_BOOL, &z);
    require_packed(__func__, &packed, &z, 8);
    each_row(unpack_bits, z, packed, z.cols);
}

void tc_pack_bits(tc_tile packed, tc_tile x)
{
    tc_require_shaped_like(__func__, &x, TC_BOOL, &x);
    require_packed(__func__, &packed, &x, 8);
    each_row(pack_bits, packed, x, x.cols);
}
