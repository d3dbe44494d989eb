/* Reading what nothing wrote. */
#include <riscv_vector.h>
#include <string.h>

#include "gallery.h"

static volatile int32_t sink;
static volatile size_t one = 1;

KERNEL(scalar_sum_into_a_fresh_tile, 1)
{
    int32_t *row = tc_tile_mutable_data(tc_scratch(TC_I32, 1, 8));
    row[one] += 1; /* plugin: tile-never-written | 4 to 7 */
}

KERNEL(vector_sum_into_a_fresh_tile, 1)
{
    const tc_tile tile = tc_scratch(TC_I32, 1, 4);
    int32_t *row = tc_tile_mutable_data(tile);
    vint32m1_t sums = __riscv_vle32_v_i32m1(row, 4); /* plugin: tile-never-written | copies out */
    __riscv_vse32(row, __riscv_vadd(sums, 1, 4), 4);
    tc_copy_out(z_part(0, 4), tile);
}

KERNEL(primitive_reads_fresh_tile, 1)
{
    tc_tile sum = tc_scratch(TC_I32, 1, 8);
    tc_add(sum, sum, loaded(8));    /* plugin: tile-never-written | 0 to 31 | copies out */
    tc_copy_out(z_part(0, 8), sum); /* board: tile-never-written | 0 to 31 | read at */
}

KERNEL(padding_is_copied_out, 1)
{
    const tc_tile result = tc_scratch(TC_I32, 1, 8);
    tc_neg(result, padded(5, 8));
    tc_copy_out(z_part(0, 8), result); /* reported: tile-never-written | 20 to 31 | read at */
}

KERNEL(padding_is_reduced, 1)
{
    const tc_tile narrow = tc_scratch(TC_I16, 1, 8), total = tc_scratch(TC_I16, 1, 1);
    tc_cast(narrow, padded(5, 8));
    tc_reduce_sum(total, narrow); /* reported: tile-never-written | 10 to 15 */
}

KERNEL(transposed_padding_becomes_a_scalar, 1)
{
    const tc_tile turned = tc_scratch(TC_I32, 4, 2);
    tc_transpose(turned, tc_tile_reshape(padded(7, 8), 2, 4));
    sink = (int32_t)tc_tile_get_int(turned, 3, 0);
    sink = (int32_t)tc_tile_get_int(turned, 3, 1); /* reported: tile-never-written | 28 to 31 */
}

KERNEL(padding_is_selected, 1)
{
    const tc_tile all = tc_scratch(TC_BOOL, 1, 8), result = tc_scratch(TC_I32, 1, 8);
    tc_fill(all, 1);
    tc_select(result, all, padded(5, 8), loaded(8));
    tc_copy_out(z_part(0, 8), result); /* plugin: tile-never-written | 20 to 31 */
}

KERNEL(padding_is_reduced_in_registers, 1)
{
    vint32m1_t row = __riscv_vle32_v_i32m1(tc_tile_data(padded(3, 4)), 4);
    vint16m1_t half = __riscv_vnsra(__riscv_vlmul_ext_i32m2(row), 1, 4);
    vint32m1_t sum = __riscv_vmv_v_x_i32m1(0, 1);
    sum = __riscv_vwredsum(half, sum, 4); /* plugin: tile-never-written | reduces | 12 to 15 */
    sink = __riscv_vmv_x(sum);
}

KERNEL(padding_passes_through_memcpy, 1)
{
    const tc_tile copy = tc_scratch(TC_I32, 1, 8);
    memcpy(tc_tile_mutable_data(copy), tc_tile_data(padded(5, 8)), 32 * one);
    tc_copy_out(z_part(0, 8), copy); /* plugin: tile-never-written | 20 to 31 */
}

KERNEL(pointer_loop_skips_an_element, 1)
{
    const tc_tile tile = tc_scratch(TC_I32, 1, 8);
    int32_t *row = tc_tile_mutable_data(tile);
    for (size_t i = one; i < 8; i++)
        row[i] = 0;
    tc_copy_out(z_part(0, 8), tile); /* plugin: tile-never-written | 0 to 3 */
}

KERNEL(output_loop_stops_short, 1)
{
    tc_queue *queue = queue_of(TC_QUEUE_OUT, 1);
    const tc_tile tile = tc_queue_alloc_for(queue, tc_output(0));
    memset(tc_tile_mutable_data(tile), 0, BYTES / 64 * 64 * one);
    tc_queue_store(queue, tile); /* reported: tile-never-written | 384 to 399 */
}

KERNEL(workspace_taken_to_be_zero, 1)
{
    const tc_tile tile = tc_scratch(TC_I32, 1, COUNT);
    tc_copy_in(tile, tc_workspace(TC_I32)); /* plugin: memory-never-written | the workspace */
    tc_copy_wait();
    tc_copy_out(tc_output(0), tile);
}

KERNEL(sum_into_a_fresh_output, 2)
{
    tc_copy_out_add(tc_output(0), loaded(COUNT)); /* plugin: memory-never-written | output z */
}
