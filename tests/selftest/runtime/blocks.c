/* Blocks over the harts, and the barrier. */
#include <errno.h>
#include <sys/param.h>

#include "probe.h"

/* Goes through the vector unit, which must be on for every hart. */
static void report_worker(const tc_block *block)
{
    tc_tile tile = tc_scratch(TC_I32, 1, 1), copy = tc_scratch(TC_I32, 1, 1);
    tc_tile_set_int(tile, 0, 0, block->worker);
    tc_tile_copy(copy, tile);
    tc_copy_out(tc_global_slice(tc_output(0), block->index, 1), copy);
}

TEST(block_b_runs_on_worker_b_mod_w)
{
    unsigned workers = tc_device()->workers;
    tc_tensor z = test_tensor(TC_I32, TC_SHAPE(3 * workers + 1));
    CHECK_OK(probe_run(report_worker, 3 * workers + 1, &(tc_args){.out = {&z}}));
    for (size_t block = 0; block < 3 * workers + 1; block++)
        CHECK_INT(block, block % workers, test_get(&z, block));
}

TEST(a_plan_keeps_the_workers_that_it_was_made_for)
{
    const unsigned all = tc_device()->workers, fewer = (all + 1) / 2, blocks = 2 * all + 1;
    tc_tensor early = test_tensor(TC_I32, TC_SHAPE(blocks));
    tc_tensor late = test_tensor(TC_I32, TC_SHAPE(blocks));
    CHECK_FAILS(tc_use_workers(0), TC_ERROR_ARGUMENT, "0 are asked for");
    CHECK_FAILS(tc_use_workers(all + 1), TC_ERROR_ARGUMENT, "are asked for, and there are");
    probe planned = {0};
    CHECK_OK(probe_plan(&planned, report_worker, blocks, &(tc_args){.out = {&early}}));
    CHECK_OK(tc_use_workers(fewer));
    const tc_status launched = tc_launch(&planned.plan, NULL, NULL, 0);
    const tc_status ran = probe_run(report_worker, blocks, &(tc_args){.out = {&late}});
    CHECK_OK(tc_use_workers(all));
    CHECK_OK(launched);
    CHECK_OK(ran);
    for (size_t block = 0; block < blocks; block++) {
        CHECK_INT(block, block % all, test_get(&early, block));
        CHECK_INT(block, block % fewer, test_get(&late, block));
    }
}

enum { ROUNDS = 20 };

/* Values go round the blocks through the workspace, one place for each pair of barriers. */
static void pass_round(const tc_block *block)
{
    tc_global slots = tc_workspace(TC_I32);
    tc_tile value = tc_scratch(TC_I32, 1, 1);
    tc_tile_set_int(value, 0, 0, 100 + (int64_t)block->index);
    for (int round = 0; round < ROUNDS; round++) {
        tc_copy_out(tc_global_slice(slots, block->index, 1), value);
        tc_barrier();
        tc_copy_in(value, tc_global_slice(slots, (block->index + 1) % block->count, 1));
        tc_barrier();
    }
    tc_copy_out(tc_global_slice(tc_output(0), block->index, 1), value);
}

TEST(a_barrier_counts_blocks_not_harts)
{
    size_t workers = tc_device()->workers;
    for (size_t blocks = MAX(workers - 1, 1); blocks <= workers; blocks++) {
        tc_tensor z = test_tensor(TC_I32, TC_SHAPE(blocks)), slots = test_tensor(TC_I32, z.shape);
        probe p = {.workspace_bytes = tc_tensor_bytes(&slots)};
        CHECK_OK(probe_plan(&p, pass_round, blocks, &(tc_args){.out = {&z}}));
        CHECK_OK(tc_launch(&p.plan, NULL, slots.data, p.workspace_bytes));
        CHECK_OK(tc_synchronize(NULL));
        for (size_t i = 0; i < blocks; i++)
            CHECK_INT(i, 100 + (i + ROUNDS) % blocks, test_get(&z, i));
    }
}

static void keep_errno(const tc_block *block)
{
    errno = 1000 + (int)block->index;
    tc_barrier();
    int kept = errno;
    tc_global_set_int(tc_output(0), (ptrdiff_t)block->index, kept);
}

TEST(each_hart_has_its_own_errno)
{
    tc_tensor z = test_tensor(TC_I32, TC_SHAPE(tc_device()->workers));
    CHECK_OK(probe_run(keep_errno, tc_device()->workers, &(tc_args){.out = {&z}}));
    for (size_t i = 0; i < tc_device()->workers; i++)
        CHECK_INT(i, 1000 + i, test_get(&z, i));
}

/* Fills the whole local buffer with the block's number, and checks it after all have done so. */
static void fill_local(const tc_block *block)
{
    tc_tile all = tc_scratch(TC_U8, 1, tc_device()->local_bytes);
    tc_copy_in_padded(all, tc_global_slice(tc_input(0), 0, 0), 0, 0, (double)block->index);
    tc_barrier();
    const uint8_t *bytes = tc_tile_data(all);
    size_t same = 0;
    for (size_t i = 0; i < all.cols; i++)
        same += bytes[i] == block->index;
    tc_global_set_int(tc_output(0), (ptrdiff_t)block->index,
                      (int64_t)(same + tc_local_available()));
}

TEST(a_kernel_has_all_of_its_own_local_buffer)
{
    tc_tensor none = test_tensor(TC_U8, TC_SHAPE(0)),
              z = test_tensor(TC_I32, TC_SHAPE(tc_device()->workers));
    CHECK_OK(probe_run(fill_local, tc_device()->workers, &(tc_args){.in = {&none}, .out = {&z}}));
    for (size_t i = 0; i < tc_device()->workers; i++)
        CHECK_INT(i, tc_device()->local_bytes, test_get(&z, i));
}
