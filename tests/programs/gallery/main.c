#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gallery.h"

static const exhibit *exhibits[200], *chosen;
static size_t exhibit_count;

tc_context *context;
tc_tensor x, z;
long numbers[10];

void offer(const exhibit *candidate)
{
    exhibits[exhibit_count++] = candidate;
}

tc_global x_part(size_t first, size_t count)
{
    return tc_global_slice(tc_input(0), first, count);
}

tc_global z_part(size_t first, size_t count)
{
    return tc_global_slice(tc_output(0), first, count);
}

tc_tile padded(size_t count, size_t length)
{
    tc_tile tile = tc_scratch(TC_I32, 1, length);
    tc_copy_in(tc_tile_view(tile, 0, 0, 1, count), x_part(0, count));
    tc_copy_wait();
    return tile;
}

tc_tile loaded(size_t count)
{
    return padded(count, count);
}

tc_queue *queue_of(tc_queue_kind kind, unsigned buffers)
{
    return tc_queue_create(kind, buffers, BYTES);
}

void copy_all(const tc_block *block)
{
    tc_range share = tc_block_share(block, COUNT);
    tc_copy_out(z_part(share.first, share.count), loaded(share.count));
}

tc_tensor *new_tensor(void)
{
    tc_tensor *tensor = malloc(sizeof *tensor);
    TC_MUST(tc_tensor_alloc(context, tensor, TC_I32, TC_SHAPE(COUNT)));
    return tensor;
}

tc_stream *new_stream(void)
{
    tc_stream *stream;
    TC_MUST(tc_stream_create(context, &stream));
    return stream;
}

void *new_workspace(void)
{
    void *workspace;
    TC_MUST(tc_malloc(context, &workspace, BYTES));
    return workspace;
}

static tc_status tiling(const tc_call *call, tc_tiling *result)
{
    (void)call;
    result->blocks = chosen->blocks;
    result->kernel = chosen->kernel;
    result->workspace_bytes = BYTES;
    return TC_OK;
}

tc_op op = {
    .inputs = TC_PORTS({.name = "x", .types = TC_TYPE(TC_I32)}),
    .outputs = TC_PORTS({.name = "z"}),
    .attrs = TC_ATTRS(TC_LIST_ATTR("list", TC_ATTR_INT64_LIST, NULL, 0)),
    .strided = true,
    .in_place = 1,
    .tiling = tiling,
};

int main(int argc, char **argv)
{
    for (size_t i = 0; i < exhibit_count; i++)
        if (argc > 1 && strcmp(argv[1], exhibits[i]->name) == 0)
            chosen = exhibits[i];
    for (size_t i = 0; i < exhibit_count && !chosen; i++)
        puts(exhibits[i]->name);
    if (!chosen)
        return argc > 1;

    for (int i = 2; i < argc && i < 12; i++)
        numbers[i - 2] = strtol(argv[i], NULL, 10);
    op.name = chosen->name;
    TC_MUST(tc_context_create(&context));
    TC_MUST(tc_tensor_alloc(context, &x, TC_I32, TC_SHAPE(COUNT)));
    TC_MUST(tc_tensor_alloc(context, &z, TC_I32, TC_SHAPE(COUNT)));
    for (int i = 0; i < COUNT; i++)
        ((int32_t *)x.data)[i] = i;
    if (chosen->host)
        chosen->host();
    else
        TC_MUST(tc_run(&op, &(tc_args){.in = {&x}, .out = {&z}}));
    puts("no fault found");
    return 0;
}
