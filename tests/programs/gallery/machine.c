/* Faults that the hardware, the timer or the compiler's instrumentation finds. */
#include <string.h>

#include "gallery.h"

static volatile int32_t sink, one = 1;

KERNEL(raw_read, 1)
{
    sink = ((const int32_t *)x.data)[3]; /* reported: raw-global-access | input x | 12 to 12 */
}

KERNEL(raw_write_by_libc, 1)
{
    memset(z.data, 0, BYTES * one); /* reported: raw-global-access | output z | writes */
}

KERNEL(other_harts_tile, 2)
{
    static const volatile int32_t *volatile shared = &one;
    if (block->index == 0)
        shared = tc_tile_data(loaded(8));
    tc_barrier();
    sink = *shared; /* reported: foreign-local-access | block 1 | 0 to 0 */
}

KERNEL(endless_loop, 3)
{
    while (block->index == 1 && one) {} /* reported: watchdog | block 1 | at the barrier */
    tc_barrier();
}

static __attribute__((noinline)) int descend(int depth)
{ /* reported: stack-overflow */
    return one ? descend(depth + 1) * one : depth;
}

KERNEL(endless_recursion, 1)
{
    sink = descend(0);
}

static __attribute__((noinline)) void stage_on_the_stack(void)
{ /* reported: stack-overflow */
    volatile char staging[300000];
    staging[one] = 1;
    sink = staging[one];
}

KERNEL(huge_array, 1)
{
    stage_on_the_stack();
}

KERNEL(huge_variable_length_array, 2)
{
    volatile int32_t staging[50000 * one]; /* plugin: stack-overflow | needs 20 */
    staging[0] = 1;
    (void)staging[0];
}

KERNEL(rounding_mode_changed_before_a_primitive, 1)
{
    const tc_tile tile = loaded(8);
    __asm__ volatile("fsrmi 3"); /* plugin: rounding-mode */
    tc_add(tile, tile, tile);    /* board: rounding-mode */
}

KERNEL(rounding_mode_left_changed, 1)
{ /* board: rounding-mode */
    copy_all(block);
    __asm__ volatile("fsrmi 1"); /* plugin: rounding-mode */
}

KERNEL(signed_overflow, 1)
{
    sink = INT32_MAX + one; /* reported: undefined-behaviour | add_overflow | 2147483647 */
}

KERNEL(index_past_an_array, 1)
{
    int32_t pair[2] = {one, one};
    sink = pair[one + 1]; /* reported: undefined-behaviour | out_of_bounds */
}
