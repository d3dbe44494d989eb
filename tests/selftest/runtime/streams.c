/* Launching: order, errors, events, workspaces and other addresses. */
#include "probe.h"

/* z = 3a + 1, an element for each block. A chain of these shows any change of order. */
static void step_kernel(const tc_block *block)
{
    ptrdiff_t i = (ptrdiff_t)block->index;
    tc_global_set_int(tc_output(0), i, 3 * tc_global_get_int(tc_input(0), i) + 1);
}

static void failing_kernel(const tc_block *block)
{
    if (block->index == block->count - 1)
        tc_abort(TC_ERROR_UNSUPPORTED, "gave up at %d", 7);
}

enum { WIDTH = 11 };

static tc_tensor counters(void)
{
    tc_tensor tensor = test_tensor(TC_U32, TC_SHAPE(WIDTH));
    for (size_t i = 0; i < WIDTH; i++)
        test_set(&tensor, i, (double)i);
    return tensor;
}

static void check_steps(const tc_tensor *tensor, int steps)
{
    for (uint32_t i = 0; i < WIDTH; i++) {
        uint32_t expected = i;
        for (int step = 0; step < steps; step++)
            expected = 3 * expected + 1;
        CHECK_INT(i, expected, ((const uint32_t *)tensor->data)[i]);
    }
}

TEST(a_stream_runs_in_order_on_rebound_tensors)
{
    enum { LAUNCHES = 21 };
    tc_tensor even = counters(), odd = test_tensor(TC_U32, even.shape);
    probe p = {0};
    CHECK_OK(probe_plan(&p, step_kernel, WIDTH, &(tc_args){.in = {&even}, .out = {&odd}}));
    for (int i = 0; i < LAUNCHES; i++)
        CHECK_OK(
            i % 2 ? tc_launch_with(&p.plan, &(tc_args){.in = {&odd}, .out = {&even}}, NULL, NULL, 0)
                  : tc_launch(&p.plan, NULL, NULL, 0));
    CHECK_OK(tc_synchronize(NULL));
    check_steps(&odd, LAUNCHES);

    tc_tensor shorter = test_tensor(TC_U32, TC_SHAPE(3)), signs = test_tensor(TC_I32, even.shape);
    CHECK_FAILS(tc_launch_with(&p.plan, &(tc_args){.in = {&odd}, .out = {&shorter}}, NULL, NULL, 0),
                TC_ERROR_SHAPE, "z ([3]) differs from its plan ([11])");
    CHECK_FAILS(tc_launch_with(&p.plan, &(tc_args){.in = {&odd}, .out = {&signs}}, NULL, NULL, 0),
                TC_ERROR_TYPE, "z has type i32, and was planned with u32");
    CHECK_OK(tc_synchronize(NULL));
    CHECK(test_untouched(&shorter) && test_untouched(&signs));
}

/* One block, on the host, so only the event keeps the other workers from running early. */
static void whole_step_kernel(const tc_block *block)
{
    for (tc_block each = *block; each.index < WIDTH; each.index++)
        step_kernel(&each);
}

TEST(an_event_orders_two_streams)
{
    tc_context *context;
    tc_stream *producer, *consumer;
    tc_event *produced, *consumed;
    tc_tensor a = counters(), b = test_tensor(TC_U32, a.shape), c = test_tensor(TC_U32, a.shape);
    probe first = {0}, second = {0};
    CHECK_OK(tc_context_create(&context));
    CHECK_OK(tc_stream_create(context, &producer));
    CHECK_OK(tc_stream_create(context, &consumer));
    CHECK_OK(tc_event_create(context, &produced));
    CHECK_OK(tc_event_create(context, &consumed));
    CHECK_OK(probe_plan(&first, whole_step_kernel, 1, &(tc_args){.in = {&a}, .out = {&b}}));
    CHECK_OK(probe_plan(&second, step_kernel, WIDTH, &(tc_args){.in = {&b}, .out = {&c}}));

    CHECK_OK(tc_launch(&first.plan, producer, NULL, 0));
    CHECK_OK(tc_event_record(produced, producer));
    CHECK_OK(tc_stream_wait_event(consumer, produced));
    CHECK_OK(tc_launch(&second.plan, consumer, NULL, 0));
    CHECK_OK(tc_event_record(consumed, consumer));
    for (volatile int pause = 0; pause < 1000000; pause++) {}
    CHECK(test_untouched(&c));
    CHECK_OK(tc_event_synchronize(produced));
    check_steps(&b, 1);
    while (!tc_event_done(consumed)) {}
    check_steps(&c, 2);

    CHECK_OK(tc_event_destroy(produced));
    CHECK_OK(tc_event_destroy(consumed));
    CHECK_OK(tc_stream_destroy(producer));
    CHECK_OK(tc_stream_destroy(consumer));
    CHECK_FAILS(tc_launch(&first.plan, producer, NULL, 0), TC_ERROR_ARGUMENT, "no live stream");
    CHECK_OK(tc_context_destroy(context));
}

TEST(an_error_stops_its_own_stream_until_it_is_reported)
{
    tc_context *context;
    tc_stream *other, *stopped = NULL;
    tc_tensor skipped = counters(), unaffected = counters();
    probe failing = {0}, step = {0};
    CHECK_OK(tc_context_create(&context));
    CHECK_OK(tc_stream_create(context, &other));
#ifdef TC_WORKERS /* In other firmware, nothing stays queued on the default stream. */
    CHECK_OK(tc_stream_create(context, &stopped));
#endif
    CHECK_OK(probe_plan(&failing, failing_kernel, 3, NO_ARGS));
    CHECK_OK(
        probe_plan(&step, step_kernel, WIDTH, &(tc_args){.in = {&skipped}, .out = {&skipped}}));

    CHECK_OK(tc_launch(&failing.plan, stopped, NULL, 0));
    CHECK_OK(tc_launch(&step.plan, stopped, NULL, 0));
    CHECK_OK(tc_launch_with(&step.plan, &(tc_args){.in = {&unaffected}, .out = {&unaffected}},
                            other, NULL, 0));
    CHECK_OK(tc_stream_destroy(other));
    CHECK_FAILS(tc_synchronize(stopped), TC_ERROR_UNSUPPORTED, "probe: block 2: gave up at 7");
    check_steps(&skipped, 0);
    check_steps(&unaffected, 1);

    CHECK_OK(tc_launch(&step.plan, stopped, NULL, 0));
    CHECK_OK(tc_synchronize(stopped));
    check_steps(&skipped, 1);
    if (stopped)
        CHECK_OK(tc_stream_destroy(stopped));
    CHECK_OK(tc_context_destroy(context));
}

TEST(a_launch_needs_a_ready_plan_and_enough_workspace)
{
    tc_tensor z = test_tensor(TC_U32, TC_SHAPE(WIDTH)), a = counters();
    char *workspace = test_tensor(TC_U8, TC_SHAPE(80)).data;
    probe p = {.workspace_bytes = 64};
    CHECK_OK(probe_plan(&p, step_kernel, WIDTH, &(tc_args){.in = {&a}, .out = {&z}}));
    CHECK_FAILS(tc_launch(&p.plan, NULL, workspace, 63), TC_ERROR_WORKSPACE,
                "needs a workspace of 64 bytes, and has 63");
    CHECK_FAILS(tc_launch(&p.plan, NULL, NULL, 64), TC_ERROR_WORKSPACE, "and has 0");
    CHECK_FAILS(tc_launch(&p.plan, NULL, workspace + 4, 64), TC_ERROR_WORKSPACE, "not aligned");
    CHECK_FAILS(probe_plan(&p, NULL, 1, NO_ARGS), TC_ERROR_ARGUMENT, "has no kernel");
    CHECK_FAILS(tc_launch(&p.plan, NULL, workspace, 64), TC_ERROR_ARGUMENT, "its planning failed");
    CHECK_FAILS(tc_launch(NULL, NULL, NULL, 0), TC_ERROR_ARGUMENT, "plan is null");
    CHECK_OK(tc_synchronize(NULL));
    CHECK(test_untouched(&z));
}
