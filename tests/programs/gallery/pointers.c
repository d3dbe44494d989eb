/* Loads and stores through a kernel's own pointers. */
#include <riscv_vector.h>
#include <string.h>

#include "gallery.h"

static volatile int32_t sink;
static volatile ptrdiff_t one = 1;

static vint32m1_t load(const int32_t *from, size_t count)
{
    return __riscv_vle32_v_i32m1(from, count); /* plugin: tile-out-of-bounds | 32 to 35 */
}

KERNEL(vector_load_one_past, 1)
{
    const int32_t *row = tc_tile_data(loaded(8));
    sink = __riscv_vmv_x(load(row + 5, 4));
}

KERNEL(load_just_before_the_first_tile, 1)
{
    const int32_t *row = tc_tile_data(loaded(8));
    sink = row[-one]; /* plugin: tile-out-of-bounds | before the start | scratch (32 bytes | -4 to
                         -1 */
}

KERNEL(store_far_beyond_local_memory, 1)
{
    int32_t *row = tc_tile_mutable_data(loaded(8));
    row[500000 * one] = 0; /* plugin: tile-out-of-bounds | scratch (32 bytes | 2000000 to 2000003 */
}

KERNEL(store_into_another_live_tile, 1)
{
    const tc_tile first = loaded(8), second = loaded(16);
    int32_t *row = tc_tile_mutable_data(first);
    const volatile ptrdiff_t apart = (int32_t *)second.address - (int32_t *)first.address;
    row[apart] = 0; /* plugin: tile-out-of-bounds | past the end | scratch (32 bytes */
}

KERNEL(store_outside_its_view, 1)
{
    int32_t *part = tc_tile_mutable_data(tc_tile_view(loaded(16), 0, 4, 1, 4));
    part[4 * one] = 0; /* plugin: tile-out-of-bounds | [1,4] | 32 to 35 */
}

KERNEL(strided_load_in_a_gap, 1)
{
    const tc_tile left = tc_tile_view(tc_tile_reshape(loaded(32), 4, 8), 0, 0, 4, 5);
    const int32_t *top = tc_tile_data(left);
    vint32m1_t column = __riscv_vlse32_v_i32m1(top, 20, 4); /* plugin: tile-out-of-bounds | gap */
    sink = __riscv_vmv_x(column);
}

KERNEL(indexed_load_past_the_table, 1)
{
    const int32_t *table = tc_tile_data(loaded(8));
    vuint32m1_t offsets = __riscv_vmul(__riscv_vid_v_u32m1(4), 12, 4);
    sink = __riscv_vmv_x(__riscv_vluxei32(table, offsets, 4)); /* plugin: tile-out-of-bounds | 36 */
}

KERNEL(active_lane_past_the_tile, 1)
{
    int32_t *row = tc_tile_mutable_data(loaded(2));
    vint32m1_t lanes = __riscv_vreinterpret_i32m1(__riscv_vid_v_u32m1(4));
    vbool32_t mask = __riscv_vmsne(lanes, 2, 4);
    __riscv_vse32(mask, row, lanes, 4); /* plugin: tile-out-of-bounds | 12 to 15 */
}

KERNEL(segment_store_past_the_tile, 1)
{
    int32_t *row = tc_tile_mutable_data(loaded(7));
    vint32m1_t zeros = __riscv_vmv_v_x_i32m1(0, 4);
    vint32m1x2_t pairs = __riscv_vcreate_v_i32m1x2(zeros, zeros);
    __riscv_vsseg2e32(row, pairs, 4); /* plugin: tile-out-of-bounds | 28 to 31 */
}

KERNEL(memcpy_past_the_tile, 1)
{
    const void *from = tc_tile_data(loaded(16));
    void *to = tc_tile_mutable_data(loaded(8));
    memcpy(to, from, 64 * one); /* plugin: tile-out-of-bounds | writes | 32 to 63 */
}

static void sum_by_cols(tc_tile tile)
{
    const int32_t *top = tc_tile_data(tile);
    for (size_t row = 0; row < tile.rows; row++)
        sink += top[row * tile.cols]; /* plugin: tile-out-of-bounds | gap between the rows */
}

static tc_global left_half(tc_global whole)
{
    return tc_global_matrix(whole, 0, 10, 5, 10);
}

KERNEL(cols_for_pitch_in_a_queue, 1)
{
    tc_queue *queue = queue_of(TC_QUEUE_IN, 1);
    tc_tile tile = tc_queue_alloc(queue, TC_I32, 10, 5);
    tc_copy_in(tile, left_half(tc_input(0)));
    tc_enqueue(queue, tile);
    sum_by_cols(tc_dequeue(queue));
}

KERNEL(cols_for_pitch_in_an_output, 1)
{
    const tc_tile tile = tc_queue_alloc_for(queue_of(TC_QUEUE_OUT, 1), left_half(tc_output(0)));
    int32_t *top = tc_tile_mutable_data(tile);
    memset(top, 0, tile.rows * tile.cols * 4); /* plugin: tile-out-of-bounds | gap */
}

static void locate_left_half(void *state, size_t step, tc_global *in, tc_global *out)
{
    (void)state, (void)step, (void)out;
    in[0] = left_half(tc_input(0));
}

static void read_second_row(void *state, size_t step, const tc_tile *in, const tc_tile *out)
{
    (void)state, (void)step, (void)out;
    sink = ((const int32_t *)tc_tile_data(*in))[in->cols]; /* plugin: tile-out-of-bounds | gap */
}

KERNEL(cols_for_pitch_in_a_tile_loop, 1)
{
    tc_tile_loop(&(tc_loop){.steps = 1,
                            .inputs = 1,
                            .bytes = {BYTES},
                            .locate = locate_left_half,
                            .compute = read_second_row});
}

KERNEL(pointer_kept_from_an_earlier_tile, 1)
{
    tc_queue *queue = queue_of(TC_QUEUE_IN, 1);
    tc_queue_load(queue, x_part(0, 8));
    tc_tile tile = tc_dequeue(queue);
    const int32_t *first = tc_tile_data(tile);
    tc_queue_free(queue, tile);
    tc_queue_load(queue, x_part(8, 8));
    tc_dequeue(queue);
    sink = first[one]; /* plugin: use-after-free | was freed | taken at */
}

KERNEL(pointer_kept_past_a_release, 1)
{
    const tc_mark mark = tc_local_mark();
    int32_t *row = tc_tile_mutable_data(loaded(8));
    tc_local_release(mark);
    loaded(8);
    row[one] = 0; /* plugin: use-after-free | given back | 4 to 7 */
}

KERNEL(const_cast_away, 1)
{
    tc_queue *queue = queue_of(TC_QUEUE_IN, 1);
    tc_queue_load(queue, x_part(0, 8));
    int32_t *row = (int32_t *)tc_tile_data(tc_dequeue(queue));
    row[one] = 0; /* plugin: write-to-const-tile | 4 to 7 */
}

KERNEL(pointer_read_before_the_wait, 1)
{
    const tc_tile tile = tc_scratch(TC_I32, 1, 8);
    tc_copy_in(tile, x_part(0, 8));
    const int32_t *row = tc_tile_data(tile);
    sink = row[one]; /* plugin: copy-not-waited-for | started at | 4 to 7 */
}

KERNEL(misaligned_vector_load, 1)
{
    const int32_t *odd = (const int32_t *)((const char *)tc_tile_data(loaded(8)) + 2);
    sink =
        __riscv_vmv_x(__riscv_vle32_v_i32m1(odd, 4)); /* plugin: misaligned | scratch | 2 to 17 */
}

KERNEL(misaligned_scalar_load, 1)
{
    const char *bytes = tc_tile_data(loaded(8));
    sink = *(const int32_t *)(bytes + one); /* reported: misaligned | scratch | 1 to 4 */
}
