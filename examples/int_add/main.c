/* An integer operator for the smallest cores: on BOARD=virt-rv32-int this needs under 32 KiB of
 * code and 32 KiB of RAM. */
#include <stdio.h>
#include <sys/param.h>
#include <tilecore/tilecore.h>

enum { COUNT = 100, TILE = 64 };

static tc_status infer(const tc_call *call)
{
    TC_TRY(tc_require_same_shape(call, 1, 0));
    return tc_set_output(call, 0, TC_I32, &call->args.in[0]->shape);
}

static tc_status tiling(const tc_call *call, tc_tiling *result)
{
    (void)call;
    result->blocks = tc_device()->workers;
    return TC_OK;
}

static void copy_in(tc_queue *in, size_t first, size_t end)
{
    for (unsigned port = 0; port < 2 && first < end; port++)
        tc_queue_load(in, tc_global_slice(tc_input(port), first, MIN(TILE, end - first)));
}

static void kernel(const tc_block *block)
{
    tc_queue *in = tc_queue_create(TC_QUEUE_IN, 4, TILE * sizeof(int32_t));
    tc_queue *out = tc_queue_create(TC_QUEUE_OUT, 2, TILE * sizeof(int32_t));
    tc_range share = tc_block_share(block, tc_input(0).cols);
    size_t end = share.first + share.count;
    copy_in(in, share.first, end);
    for (size_t first = share.first; first < end; first += TILE) {
        copy_in(in, first + TILE, end); /* The next tiles arrive while these are added. */
        tc_global sums = tc_global_slice(tc_output(0), first, MIN(TILE, end - first));
        tc_tile x = tc_dequeue(in);
        tc_tile y = tc_dequeue(in);
        tc_tile z = tc_queue_alloc_for(out, sums);
        tc_add(z, x, y);
        tc_copy_out(sums, z);
        tc_queue_free(in, x);
        tc_queue_free(in, y);
        tc_queue_free(out, z);
    }
}

TC_OPERATOR(int_add) = {
    .name = "IntAdd",
    .inputs = TC_PORTS({.name = "x", .types = TC_TYPE(TC_I32)}, {.name = "y"}),
    .outputs = TC_PORTS({.name = "z"}),
    .infer = infer,
    .tiling = tiling,
    .kernel = kernel,
};

int main(void)
{
    static int32_t squares[COUNT], odd[COUNT], sums[COUNT];
    for (int i = 0; i < COUNT; i++) {
        squares[i] = i * i;
        odd[i] = 2 * i + 1;
    }
    tc_tensor x = tc_tensor_wrap(squares, TC_I32, TC_SHAPE(COUNT));
    tc_tensor y = tc_tensor_wrap(odd, TC_I32, TC_SHAPE(COUNT));
    tc_tensor z = tc_tensor_wrap(sums, TC_I32, TC_SHAPE(COUNT));
    TC_MUST(tc_run(&int_add, &(tc_args){.in = {&x, &y}, .out = {&z}}));

    int right = 0;
    for (int i = 0; i < COUNT; i++)
        right += sums[i] == (i + 1) * (i + 1);
    printf("%d of %d sums are the next square\n", right, COUNT);
    return right != COUNT;
}
