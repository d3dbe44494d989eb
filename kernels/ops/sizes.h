/* The arithmetic of tiling. */
#ifndef KERNELS_OPS_SIZES_H
#define KERNELS_OPS_SIZES_H

#include <sys/param.h> /* MIN, MAX and howmany, which divides and rounds up */
#include <tilecore/context.h>

static inline size_t round_up(size_t value, size_t multiple)
{
    return howmany(value, multiple) * multiple;
}

static inline size_t round_down(size_t value, size_t multiple)
{
    return value - value % multiple;
}

static inline size_t tc_register_bytes(void)
{
    return tc_device()->vlen / 8;
}

/* The 32-bit elements in a group of four registers, which is what most loops take at a time. */
static inline size_t tc_group_lanes(void)
{
    return tc_register_bytes();
}

/* Takes the last digit, in a base of at least 1, off a number. Small cores divide slowly. */
static inline size_t tc_next_digit(size_t *number, size_t base)
{
    const size_t whole = *number;
    *number = base <= 1 ? whole : whole < base ? 0 : whole / base;
    return whole - *number * base;
}

#endif
