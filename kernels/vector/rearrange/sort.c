/* Sorting rows, with no scratch but the stack.
 *
 * Each value has a key: an unsigned number of its width that is less if the value comes sooner. In
 * a short row, a value's place is the count of the keys before its own. A long one passes through a
 * heap of the best so far, which most values are seen in bulk to miss. */
#include <sys/param.h>
#include <tilecore/vector/rearrange.h>

#include "kernels/vector/dispatch.h"
#include "kernels/vector/elementwise/span.h"
#include "kernels/vector/intrinsics.h"

/* Counting takes about 0.85 modelled cycles for each pair on the X60, and the heap about 280 for
 * each value that enters it. */
enum { PAIRS_PER_ENTRY = 320, MOST_COUNTED = PAIRS_PER_ENTRY };

typedef struct keying {
    uint64_t sign, all; /* the top bit of the width, and all of its bits */
    uint64_t infinity;  /* 0 for integers */
    uint64_t flip;
} keying;

static keying keying_for(tc_dtype dtype, tc_order order)
{
    const uint64_t sign = UINT64_C(1) << (8 * tc_dtype_size(dtype) - 1), all = 2 * sign - 1;
    const uint64_t infinity = dtype == TC_F16   ? 0x7c00
                              : dtype == TC_F32 ? 0x7f800000
                              : dtype == TC_F64 ? UINT64_C(0x7ff) << 52
                                                : 0;
    const uint64_t flip = TC_TYPE(dtype) & TC_SIGNED ? sign : 0;
    return (keying){sign, all, infinity, order == TC_DESCENDING ? flip ^ all : flip};
}

/* The two zeros have one key, and so have all NaNs. */
INLINE uint64_t key_of(const keying *k, uint64_t bits)
{
    const uint64_t size = bits & (k->sign - 1);
    if (k->infinity)
        bits = size > k->infinity ? k->all : bits & k->sign ? k->sign - size : k->sign + size;
    return bits ^ k->flip;
}

/* The same for elements of 4 bytes or fewer. `size` is a constant from here on. */
INLINE vuint32m4_t load_keys(const keying *k, const void *x, size_t size, size_t first, size_t vl)
{
    const uint32_t sign = (uint32_t)k->sign;
    vuint32m4_t bits =
        size == 4   ? __riscv_vle32_v_u32m4((const uint32_t *)x + first, vl)
        : size == 2 ? __riscv_vzext_vf2(__riscv_vle16_v_u16m2((const uint16_t *)x + first, vl), vl)
                    : __riscv_vzext_vf4(__riscv_vle8_v_u8m1((const uint8_t *)x + first, vl), vl);
    if (k->infinity) {
        const vuint32m4_t sizes = __riscv_vand(bits, sign - 1, vl);
        const vbool8_t negative = __riscv_vmsgeu(bits, sign, vl);
        bits = __riscv_vrsub_mu(negative, __riscv_vadd(sizes, sign, vl), sizes, sign, vl);
        bits = __riscv_vmerge(bits, (uint32_t)k->all,
                              __riscv_vmsgtu(sizes, (uint32_t)k->infinity, vl), vl);
    }
    return __riscv_vxor(bits, (uint32_t)k->flip, vl);
}

INLINE uint64_t get(const void *array, size_t size, size_t i)
{
    return size == 1   ? ((const uint8_t *)array)[i]
           : size == 2 ? ((const uint16_t *)array)[i]
           : size == 4 ? ((const uint32_t *)array)[i]
                       : ((const uint64_t *)array)[i];
}

INLINE void set(void *array, size_t size, size_t i, uint64_t value)
{
    if (size == 1)
        ((uint8_t *)array)[i] = (uint8_t)value;
    else if (size == 2)
        ((uint16_t *)array)[i] = (uint16_t)value;
    else if (size == 4)
        ((uint32_t *)array)[i] = (uint32_t)value;
    else
        ((uint64_t *)array)[i] = value;
}

typedef struct row {
    void *z; /* It holds the heap's keys until the positions are settled. */
    uint32_t *positions;
    const void *x;
    size_t kept, length;
    keying keys;
} row;

static void place_by_counting(const row *r, const uint32_t *keys)
{
    for (size_t first = 0, vl; first < r->length; first += vl) {
        vl = __riscv_vsetvl_e32m4(r->length - first);
        const vuint32m4_t own = __riscv_vle32_v_u32m4(keys + first, vl);
        const vuint32m4_t columns = __riscv_vadd(__riscv_vid_v_u32m4(vl), (uint32_t)first, vl);
        vuint32m4_t places = __riscv_vmv_v_x_u32m4(0, vl);
        /* An equal key comes sooner only if it lies further left. */
        for (size_t i = 0; i < first; i++)
            places = __riscv_vadc(places, 0, __riscv_vmsgeu(own, keys[i], vl), vl);
        for (size_t i = first; i < first + vl; i++) {
            const vbool8_t tie = __riscv_vmand(__riscv_vmseq(own, keys[i], vl),
                                               __riscv_vmsgtu(columns, (uint32_t)i, vl), vl);
            places = __riscv_vadc(places, 0,
                                  __riscv_vmor(__riscv_vmsgtu(own, keys[i], vl), tie, vl), vl);
        }
        for (size_t i = first + vl; i < r->length; i++)
            places = __riscv_vadc(places, 0, __riscv_vmsgtu(own, keys[i], vl), vl);
        __riscv_vsuxei32(__riscv_vmsltu(places, (uint32_t)r->kept, vl), r->positions,
                         __riscv_vsll(places, 2, vl), columns, vl);
    }
}

typedef struct entry {
    uint64_t key;
    uint32_t position;
} entry;

INLINE entry entry_at(const row *r, size_t size, size_t i)
{
    return (entry){get(r->z, size, i), r->positions[i]};
}

INLINE void put_entry(const row *r, size_t size, size_t i, entry e)
{
    set(r->z, size, i, e.key);
    r->positions[i] = e.position;
}

INLINE bool is_later(entry a, entry b)
{
    return a.key > b.key || (a.key == b.key && a.position > b.position);
}

/* Fills the hole at `i` in a heap of `count` entries, whose root is the latest. */
INLINE void sift(const row *r, size_t size, size_t i, size_t count, entry e)
{
    for (size_t child; (child = 2 * i + 1) < count; i = child) {
        child +=
            child + 1 < count && is_later(entry_at(r, size, child + 1), entry_at(r, size, child));
        if (!is_later(entry_at(r, size, child), e))
            break;
        put_entry(r, size, i, entry_at(r, size, child));
    }
    put_entry(r, size, i, e);
}

/* The first column from `i` on whose key is less than `bar`, or the row's length. */
INLINE size_t next_below(const row *r, size_t size, size_t i, uint64_t bar)
{
    if (size == 8) {
        while (i < r->length && key_of(&r->keys, get(r->x, size, i)) >= bar)
            i++;
        return i;
    }
    for (size_t vl; i < r->length; i += vl) {
        vl = __riscv_vsetvl_e32m4(r->length - i);
        const vuint32m4_t keys = load_keys(&r->keys, r->x, size, i, vl);
        const long found = __riscv_vfirst(__riscv_vmsltu(keys, (uint32_t)bar, vl), vl);
        if (found >= 0)
            return i + (size_t)found;
    }
    return i;
}

INLINE void place_by_heap(const row *r, size_t size)
{
    for (size_t i = r->kept; i-- > 0;)
        sift(r, size, i, r->kept, (entry){key_of(&r->keys, get(r->x, size, i)), (uint32_t)i});
    for (size_t i = r->kept; (i = next_below(r, size, i, get(r->z, size, 0))) < r->length; i++)
        sift(r, size, 0, r->kept, (entry){key_of(&r->keys, get(r->x, size, i)), (uint32_t)i});
    for (size_t last = r->kept - 1; last > 0; last--) {
        const entry moved = entry_at(r, size, last);
        r->positions[last] = r->positions[0];
        sift(r, size, 0, last, moved);
    }
}

INLINE void sort_row(row r, size_t size)
{
    /* About twice `kept` values enter the heap, of a row in random order. */
    if (size <= 4 && r.length <= MOST_COUNTED &&
        r.length * r.length <= PAIRS_PER_ENTRY * MIN(r.length, 2 * r.kept)) {
        uint32_t keys[MOST_COUNTED];
        for (size_t i = 0, vl; i < r.length; i += vl) {
            vl = __riscv_vsetvl_e32m4(r.length - i);
            __riscv_vse32(keys + i, load_keys(&r.keys, r.x, size, i, vl), vl);
        }
        place_by_counting(&r, keys);
    } else {
        place_by_heap(&r, size);
    }
    for (size_t i = 0; i < r.kept; i++)
        set(r.z, size, i, get(r.x, size, r.positions[i]));
}

void tc_row_sort(tc_tile z, tc_tile positions, tc_tile x, tc_order order)
{
    if (!(TC_TYPE(x.dtype) & TC_NUMBERS))
        tc_abort_no_such_type(__func__, x.dtype);
    if ((unsigned)order > TC_DESCENDING)
        tc_abort(TC_ERROR_ARGUMENT, "%s: %d is no order", __func__, (int)order);
    tc_require_shaped_like(__func__, &z, x.dtype,
                           &(tc_tile){.rows = x.rows, .cols = MIN(z.cols, x.cols)});
    tc_require_shaped_like(__func__, &positions, TC_I32, &z);
    if (z.rows == 0 || z.cols == 0)
        return;
    if (z.address == x.address)
        tc_abort(TC_ERROR_KERNEL, "%s: the result cannot be the operand", __func__);
    const size_t size = tc_dtype_size(x.dtype);
    row r = {
        .x = tc_reads(x), .kept = z.cols, .length = x.cols, .keys = keying_for(x.dtype, order)};
    r.z = tc_writes(z);
    r.positions = tc_writes(positions);
    for (size_t left = x.rows; left > 0; left--) {
        if (size == 4)
            sort_row(r, 4);
        else if (size == 2)
            sort_row(r, 2);
        else if (size == 1)
            sort_row(r, 1);
        else
            sort_row(r, 8);
        r.z = (char *)r.z + z.pitch * size;
        r.positions += positions.pitch;
        r.x = (const char *)r.x + x.pitch * size;
    }
}
