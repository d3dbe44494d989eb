/* Printing a tile. The checker is not told, so that a tile which it would refuse can be seen. */
#include <stdio.h>
#include <tilecore/debug.h>

#include "runtime/device/worker.h"

enum { PER_LINE = 8 };

static void print_place(const tc_tile *tile)
{
    size_t offset = (uintptr_t)tile->address - (uintptr_t)tc_this_worker.local;
    TC_CHECKED(offset = tc_check_local_offset(tile->address));
    char buffer[32];
    tc_describe_buffer(buffer, sizeof buffer, tc_lane(tile));
    if (offset < tc_this_device.local_bytes)
        printf("%s, at local offset %zu\n", buffer, offset);
    else
        printf("a view of global memory at %p\n", tile->address);
}

/* Floats get the digits that tell any two values of their type apart. */
static void print_element(const tc_tile *tile, ptrdiff_t index)
{
    static const uint8_t digits[TC_DTYPE_COUNT] = {
        [TC_F16] = 5, [TC_BF16] = 4, [TC_F32] = 9, [TC_F64] = 17};
    if (digits[tile->dtype])
        printf(" %.*g", digits[tile->dtype], tc_element_get(tile->address, tile->dtype, index));
    else
        printf(tile->dtype == TC_U64 ? " %llu" : " %lld",
               (long long)tc_element_get_int(tile->address, tile->dtype, index));
}

void tc_tile_print(const char *label, tc_tile tile)
{
    static tc_spin printing;
    tc_require_kernel();
    const unsigned worker = tc_this_thread.worker;
    if (tc_this_platform.settle) /* Or this hart could hold the console while it waits. */
        tc_this_platform.settle();
    tc_spin_take(&printing);
    printf("%s: %s block %zu, hart %u: %s[%zu,%zu], pitch %zu, ", label ? label : "tile",
           tc_this_thread.running, *tc_this_thread.block,
           tc_this_platform.harts ? tc_this_platform.harts[worker] : worker,
           tc_dtype_name(tile.dtype), tile.rows, tile.cols, tile.pitch);
    print_place(&tile);
    for (size_t row = 0; row < tile.rows; row++) {
        for (size_t col = 0; col < tile.cols; col++) {
            if (col % PER_LINE == 0)
                printf("  [%zu,%zu]", row, col);
            print_element(&tile, (ptrdiff_t)(row * tile.pitch + col));
            if (col % PER_LINE == PER_LINE - 1 || col == tile.cols - 1)
                printf("\n");
        }
    }
    tc_spin_release(&printing);
}
