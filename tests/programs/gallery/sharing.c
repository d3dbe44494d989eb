/* Blocks and launches that share what they should not. */
#include <string.h>

#include "gallery.h"

int32_t staging[COUNT];
static volatile size_t one = 1;

KERNEL(static_array_as_scratch, 2)
{
    memcpy(staging, tc_tile_data(loaded(8)), 32 * one); /* plugin: write-race | static staging */
    copy_all(block);
}

KERNEL(static_total, 3)
{
    static volatile size_t total __attribute__((unused));
    total = block->index; /* plugin: write-race | static total | 0 to */
    copy_all(block);
}

static void hand_over(bool gives)
{
    static volatile int32_t word;
    gives ? (void)(word = 1) : (void)word; /* plugin: read-race | static word | 0 to 3 */
}

KERNEL(static_passed_with_no_barrier, 2)
{
    hand_over(block->index == 0);
    copy_all(block);
}

/* Launches from x to z. Returns the plan of a second launch. */
static const tc_plan *launch_first(void *workspace, tc_tensor *in, tc_tensor *out)
{
    static tc_plan first, second;
    TC_MUST(tc_plan_init(&first, &op, &(tc_args){.in = {&x}, .out = {&z}}, NULL));
    TC_MUST(tc_plan_init(&second, &op, &(tc_args){.in = {in}, .out = {out}}, NULL));
    TC_MUST(tc_launch(&first, NULL, workspace, BYTES));
    return &second;
}

HOST(stream_reads_anothers_output, copy_all)
{
    const tc_plan *plan = launch_first(new_workspace(), &z, new_tensor());
    tc_launch(plan, new_stream(), new_workspace(), BYTES); /* reported: stream-race | input x */
}

HOST(streams_share_a_workspace, copy_all)
{
    void *workspace = new_workspace();
    const tc_plan *plan = launch_first(workspace, &x, new_tensor());
    tc_launch(plan, new_stream(), workspace, BYTES); /* reported: stream-race | the workspace */
}

HOST(streams_both_work_in_place, copy_all)
{
    z = x;
    const tc_plan *plan = launch_first(new_workspace(), &x, &x);
    tc_launch(plan, new_stream(), new_workspace(), BYTES); /* reported: stream-race | 0 to 399 */
    tc_synchronize(NULL);
}

static void count_launches(const tc_block *block)
{
    static volatile int launches;
    launches++; /* plugin: stream-race | static launches | another stream */
    copy_all(block);
}

HOST(streams_share_a_static, count_launches)
{
    tc_stream *stream = new_stream();
    tc_launch(launch_first(new_workspace(), &x, new_tensor()), stream, new_workspace(), BYTES);
    tc_synchronize(stream);
}
