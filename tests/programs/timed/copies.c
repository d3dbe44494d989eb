/* Windows of every layout, and failures, on each kind of timed controller. */
#include <string.h>

#include "../../boards/timed/timed.h"
#include "../../selftest/runtime/probe.h"

enum { MOST_ROWS = 80, MOST_COLS = 300, SLOW = 2000 /* ticks for each KiB */ };

typedef struct layout {
    ptrdiff_t offset, row_step, col_step;
} layout;

/* Each block copies a window of bytes, in its own `span` of the input, to one in the output. */
static struct {
    size_t rows, cols, span;
    layout from, to;
    bool aborts;
} job;

static tc_global window(tc_global tensor, size_t block, layout l)
{
    return tc_global_strided(tensor, (ptrdiff_t)(block * job.span) + l.offset, job.rows, job.cols,
                             l.row_step, l.col_step);
}

static void copy_through(const tc_block *block)
{
    tc_tile tile = tc_scratch(TC_U8, job.rows, job.cols);
    tc_copy_in(tile, window(tc_input(0), block->index, job.from));
    if (job.aborts)
        tc_abort(TC_ERROR_KERNEL, "given up");
    tc_copy_wait();
    tc_copy_out(window(tc_output(0), block->index, job.to), tile);
}

static size_t place(layout l, size_t row, size_t col)
{
    return (size_t)(l.offset + (ptrdiff_t)row * l.row_step + (ptrdiff_t)col * l.col_step);
}

static tc_status run_job(size_t blocks)
{
    size_t bytes = blocks * job.span;
    tc_tensor x = test_tensor(TC_U8, TC_SHAPE(bytes)), z = test_tensor(TC_U8, x.shape);
    uint8_t *in = x.data, *expected = test_tensor(TC_U8, x.shape).data;
    for (size_t i = 0, first = test_random(); i < bytes; i++)
        in[i] = (uint8_t)((first + i) % 251);
    TC_TRY(probe_run(copy_through, blocks, &(tc_args){.in = {&x}, .out = {&z}}));
    for (size_t start = 0; start < bytes; start += job.span)
        for (size_t row = 0; row < job.rows; row++)
            for (size_t col = 0; col < job.cols; col++)
                expected[start + place(job.to, row, col)] = in[start + place(job.from, row, col)];
    CHECK(memcmp(expected, z.data, bytes) == 0);
    test_release();
    return TC_OK;
}

static layout random_layout(void)
{
    ptrdiff_t col_step = test_between(0, 9) ? 1 : 2, width = (ptrdiff_t)job.cols * col_step;
    const ptrdiff_t steps[] = {
        width,          width + (ptrdiff_t)test_between(1, 70), (width + 63) & -64, width + 8, 0,
        (width + 1) / 2};
    ptrdiff_t step = steps[test_between(0, col_step == 1 ? 5 : 3)];
    layout l = {(ptrdiff_t)test_between(0, 63), step, col_step};
    size_t end = place(l, job.rows - 1, job.cols);
    job.span = end > job.span ? end : job.span;
    if (test_between(0, 2) == 0)
        l = (layout){l.offset + (ptrdiff_t)(job.rows - 1) * step, -step, col_step};
    return l;
}

TEST(copies_of_any_layout_are_exact)
{
    for (unsigned i = 0; i < 60 * TIMED_KINDS; i++) {
        job.rows = test_between(1, i % 3 ? 12 : MOST_ROWS);
        job.cols = test_between(1, MOST_COLS);
        job.span = 0;
        job.from = random_layout();
        job.to = random_layout();
        test_note("kind %u, [%zu,%zu], row steps %td to %td", i % TIMED_KINDS, job.rows, job.cols,
                  job.from.row_step, job.to.row_step);
        timed_reset(i % TIMED_KINDS, 256);
        CHECK_OK(run_job(tc_device()->workers));
    }
}

/* The rows of the input go backwards. */
static void set_job(size_t rows, size_t cols)
{
    ptrdiff_t step = (ptrdiff_t)cols + 7;
    job.rows = rows;
    job.cols = cols;
    job.span = rows * (size_t)step;
    job.from = (layout){(ptrdiff_t)(rows - 1) * step, -step, 1};
    job.to = (layout){0, step, 1};
}

TEST(copies_of_short_rows_go_to_a_driver_that_takes_many)
{
    set_job(8, 16);
    for (timed_kind kind = 0; kind < TIMED_KINDS; kind++) {
        timed_reset(kind, SLOW);
        CHECK_OK(run_job(1));
        bool by_worker = kind == TIMED_ONE_RUN || tc_this_board.cache_line_bytes;
        CHECK_INT(kind, by_worker ? 0 : 2 * 8 * 16, timed_read().bytes);
    }
}

TEST(copies_that_fail_reach_the_stream_and_the_channel_recovers)
{
    set_job(20, 200);
    for (timed_kind kind = 0; kind < TIMED_KINDS; kind++) {
        for (unsigned transfer = 1; transfer <= 2; transfer++) {
            test_note("kind %d, transfer %u", (int)kind, transfer);
            timed_reset(kind, SLOW);
            timed_fail(transfer);
            CHECK_FAILS(run_job(1), TC_ERROR_COPY, "DMA channel 0 failed to copy");
            CHECK_INT(0, 0, timed_read().unreported);
            CHECK_OK(run_job(1));
        }
    }
}

TEST(copies_of_a_block_that_aborts_end_with_it_and_raise_no_error)
{
    set_job(20, 200);
    for (timed_kind kind = 0; kind < TIMED_KINDS; kind++) {
        for (unsigned failing = 0; failing <= 1; failing++) {
            test_note("kind %d, failing %u", (int)kind, failing);
            timed_reset(kind, 50 * SLOW);
            timed_fail(failing);
            job.aborts = true;
            tc_status status = run_job(1);
            job.aborts = false;
            CHECK_FAILS(status, TC_ERROR_KERNEL, "given up");
            CHECK_INT(0, 0, timed_read().unreported);
            timed_reset(kind, SLOW);
            CHECK_OK(run_job(1));
        }
    }
}

static void copy_row_by_row(const tc_block *block)
{
    (void)block;
    size_t rows = tc_input(0).cols / 128;
    tc_tile tile = tc_scratch(TC_U8, rows, 128);
    for (size_t row = 0; row < rows; row++)
        tc_copy_in(tc_tile_view(tile, row, 0, 1, 128),
                   tc_global_slice(tc_input(0), row * 128, 128));
    tc_copy_wait();
    tc_copy_out(tc_global_matrix(tc_output(0), 0, rows, 128, 128), tile);
}

TEST(copies_may_outnumber_the_room_for_them)
{
    for (timed_kind kind = 0; kind < TIMED_KINDS; kind++) {
        tc_tensor x = test_random_tensor(TC_U8, TC_SHAPE(150 * 128), 0, 255);
        tc_tensor z = test_tensor(TC_U8, x.shape);
        timed_reset(kind, 10 * SLOW);
        CHECK_OK(probe_run(copy_row_by_row, 1, &(tc_args){.in = {&x}, .out = {&z}}));
        CHECK(memcmp(x.data, z.data, tc_tensor_bytes(&x)) == 0);
    }
}
