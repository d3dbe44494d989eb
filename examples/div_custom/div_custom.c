/* An operator with explicit queues, laid out as it would be in Ascend C. */
#include "div_custom.h"

#include <sys/param.h>

enum { BLOCKS = 8, BUFFERS = 2, QUEUES = 3, LONGEST_TILE = 2048 };

typedef struct div_tiling {
    size_t count;
    size_t tile_length;
} div_tiling;

typedef struct div_kernel {
    tc_global x, y, z;
    tc_queue *x_queue, *y_queue, *z_queue;
} div_kernel;

static tc_status infer(const tc_call *call)
{
    const tc_tensor *x = call->args.in[0];
    TC_TRY(tc_require_same_shape(call, 1, 0));
    return tc_set_output(call, 0, x->dtype, &x->shape);
}

static tc_status tiling(const tc_call *call, tc_tiling *result)
{
    div_tiling *t = TC_TILING_DATA(result, div_tiling);
    size_t buffer_bytes =
        tc_device()->local_bytes / QUEUES / BUFFERS / TC_LOCAL_ALIGN * TC_LOCAL_ALIGN;
    t->count = tc_tensor_count(call->args.in[0]);
    t->tile_length = MIN(LONGEST_TILE, buffer_bytes / sizeof(tc_f16));
    result->blocks = BLOCKS;
    return TC_OK;
}

static void copy_in(const div_kernel *k, size_t offset, size_t length)
{
    tc_tile x = tc_queue_alloc(k->x_queue, TC_F16, 1, length);
    tc_tile y = tc_queue_alloc(k->y_queue, TC_F16, 1, length);
    tc_copy_in(x, tc_global_slice(k->x, offset, length));
    tc_copy_in(y, tc_global_slice(k->y, offset, length));
    tc_enqueue(k->x_queue, x);
    tc_enqueue(k->y_queue, y);
}

static void compute(const div_kernel *k, size_t offset, size_t length)
{
    tc_tile x = tc_dequeue(k->x_queue);
    tc_tile y = tc_dequeue(k->y_queue);
    tc_tile z = tc_queue_alloc_for(k->z_queue, tc_global_slice(k->z, offset, length));
    tc_div(z, x, y);
    tc_enqueue(k->z_queue, z);
    tc_queue_free(k->x_queue, x);
    tc_queue_free(k->y_queue, y);
}

static void copy_out(const div_kernel *k, size_t offset, size_t length)
{
    tc_tile z = tc_dequeue(k->z_queue);
    tc_copy_out(tc_global_slice(k->z, offset, length), z);
    tc_queue_free(k->z_queue, z);
}

static void kernel(const tc_block *block)
{
    const div_tiling *t = block->tiling;
    tc_range share = tc_block_share(block, t->count);
    size_t bytes = t->tile_length * sizeof(tc_f16);
    div_kernel k = {
        .x = tc_global_slice(tc_input(0), share.first, share.count),
        .y = tc_global_slice(tc_input(1), share.first, share.count),
        .z = tc_global_slice(tc_output(0), share.first, share.count),
        .x_queue = tc_queue_create(TC_QUEUE_IN, BUFFERS, bytes),
        .y_queue = tc_queue_create(TC_QUEUE_IN, BUFFERS, bytes),
        .z_queue = tc_queue_create(TC_QUEUE_OUT, BUFFERS, bytes),
    };
    if (share.count > 0)
        copy_in(&k, 0, MIN(t->tile_length, share.count));
    for (size_t offset = 0; offset < share.count; offset += t->tile_length) {
        size_t length = MIN(t->tile_length, share.count - offset), next = offset + length;
        if (next < share.count) /* The next tile arrives while this one is computed. */
            copy_in(&k, next, MIN(t->tile_length, share.count - next));
        compute(&k, offset, length);
        copy_out(&k, offset, length);
    }
}

TC_OPERATOR(div_custom) = {
    .name = "DivCustomTemplate",
    .inputs = TC_PORTS({.name = "x", .types = TC_TYPE(TC_F16)}, {.name = "y"}),
    .outputs = TC_PORTS({.name = "z"}),
    .in_place = UINT32_MAX,
    .infer = infer,
    .tiling = tiling,
    .kernel = kernel,
};
