/* The checker's passes over memory. They are most of its cost, so they are vector code. */
#include <riscv_vector.h>

#include "runtime/check/region.h"

inline void tc_bytes_fill(uint8_t *bytes, size_t count, uint8_t value)
{
    for (size_t vl; count > 0; count -= vl, bytes += vl) {
        vl = __riscv_vsetvl_e8m8(count);
        __riscv_vse8(bytes, __riscv_vmv_v_x_u8m8(value, vl), vl);
    }
}

void tc_words_fill(void *words, size_t bytes, uint32_t value)
{
    uint32_t *next = words;
    for (size_t count = bytes / sizeof value, vl; count > 0; count -= vl, next += vl) {
        vl = __riscv_vsetvl_e32m8(count);
        __riscv_vse32(next, __riscv_vmv_v_x_u32m8(value, vl), vl);
    }
}

inline size_t tc_bytes_span(const uint8_t *bytes, size_t count, uint8_t value)
{
    for (size_t done = 0, vl; done < count; done += vl) {
        vl = __riscv_vsetvl_e8m8(count - done);
        long other =
            __riscv_vfirst(__riscv_vmsne(__riscv_vle8_v_u8m8(bytes + done, vl), value, vl), vl);
        if (other >= 0)
            return done + (size_t)other;
    }
    return count;
}

uint32_t tc_region_checksum(const tc_region *region)
{
    uint32_t sum = 0;
    TC_EACH_RUN (region, at)
        for (size_t done = 0, vl; done < region->run; done += vl) {
            vl = __riscv_vsetvl_e8m4(region->run - done);
            vuint8m4_t bytes = __riscv_vle8_v_u8m4((const uint8_t *)at + done, vl);
            vuint8m4_t weights = __riscv_vor(__riscv_vid_v_u8m4(vl), 1, vl);
            vuint16m1_t part = __riscv_vredsum(__riscv_vwmulu(bytes, weights, vl),
                                               __riscv_vmv_s_x_u16m1(0, 1), vl);
            sum = sum * 65599 + __riscv_vmv_x(part);
        }
    return sum;
}

static inline void fill_bits(uint8_t *bits, size_t first, size_t last, uint8_t all)
{
    uint8_t *head = bits + first / 8, *tail = bits + last / 8;
    unsigned from_first = 0xffU << first % 8, up_to_last = 0xffU >> (7 - last % 8);
    if (head == tail) {
        from_first &= up_to_last;
    } else {
        tc_bytes_fill(head + 1, (size_t)(tail - head - 1), all);
        *tail ^= (*tail ^ all) & up_to_last;
    }
    *head ^= (*head ^ all) & from_first;
}

void tc_bitmap_fill(tc_bitmap map, const tc_region *region, bool value)
{
    const tc_region r = *region;
    if (r.run)
        TC_EACH_RUN (&r, at)
            fill_bits(map.bits, at - map.base, at - map.base + r.run - 1, value ? 0xff : 0);
}

/* The first bit from `first` that differs from those of `all`; beyond `last` if none does. */
static inline size_t find_bit(const uint8_t *bits, size_t first, size_t last, uint8_t all)
{
    size_t index = first / 8;
    unsigned others = (bits[index] ^ all) & 0xffU << first % 8;
    if (!others) {
        index += 1 + tc_bytes_span(bits + index + 1, last / 8 - index, all);
        if (index > last / 8)
            return last + 1;
        others = bits[index] ^ all;
    }
    return index * 8 + (size_t)__builtin_ctz(others);
}

bool tc_bitmap_find(tc_bitmap map, const tc_region *region, bool value, tc_bounds *found)
{
    const tc_region r = *region;
    uint8_t unwanted = value ? 0 : 0xff;
    if (!r.run)
        return false;
    TC_EACH_RUN (&r, at) {
        size_t last = at - map.base + r.run - 1;
        size_t first = find_bit(map.bits, at - map.base, last, unwanted);
        if (first <= last) {
            size_t end = find_bit(map.bits, first, last, (uint8_t)~unwanted);
            *found = (tc_bounds){map.base + first, map.base + (end <= last ? end : last + 1)};
            return true;
        }
    }
    return false;
}
