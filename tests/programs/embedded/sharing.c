/* Two tasks use the library at once, and a timer preempts them. */
#include <cblas.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "harness.h"
#include "platform.h"
#include "tasks.h"
#include "witness.h"

enum { ROUNDS = 24, COUNT = 1500, TILE = 100 };
/* In ticks of the timer. Several harts run on the host's clock; one counts 3 instructions a tick.
 */
enum { SLICE = TC_WORKERS > 1 ? 400 : 150 };

/* A task cannot end its case, so it notes its first failure for the host. */
typedef struct user {
    int id, round, failed_line;
    unsigned busy;
    void (*work)(struct user *self);
    int32_t x[COUNT], y[COUNT];
    tc_tensor in, out;
} user;

#define EXPECT(condition)                                                                          \
    (self->failed_line = !(condition) && !self->failed_line ? __LINE__ : self->failed_line)

/* The status of a call, once it has not been refused as busy. */
#define PATIENTLY(call)                                                                            \
    ({                                                                                             \
        tc_status patient_status;                                                                  \
        for (; (patient_status = (call)) == TC_ERROR_BUSY; tasks_yield())                          \
            self->busy++;                                                                          \
        patient_status;                                                                            \
    })
#define EXPECT_OK(call) EXPECT(PATIENTLY(call) == TC_OK)

static int32_t value(const user *self, int index)
{
    return (index * 7 + self->round * 13) % 1000 + self->id * 5000;
}

static void do_rounds(void *argument)
{
    user *self = argument;
    self->in = tc_tensor_wrap(self->x, TC_I32, TC_SHAPE(COUNT));
    self->out = tc_tensor_wrap(self->y, TC_I32, TC_SHAPE(COUNT));
    for (; self->round < ROUNDS; self->round++) {
        for (int i = 0; i < COUNT; i++) {
            self->x[i] = value(self, i);
            self->y[i] = -1;
        }
        self->work(self);
    }
}

static tc_context *context;

/* Returns how many calls were refused as busy. */
static unsigned race(void (*work)(user *self))
{
    static user users[2];
    CHECK_OK(tc_context_create(&context));
    for (int id = 0; id < 2; id++)
        users[id] = (user){.id = id, .work = work};
    witness_kernel_preemptions = 0;
    const task tasks[] = {
        {do_rounds, &users[0]}, {do_rounds, &users[1]}, {witness_spoil_vectors, NULL}};
    tasks_run(tasks, COUNT_OF(tasks), SLICE, witness_switch);
    for (int id = 0; id < 2; id++)
        if (users[id].failed_line)
            FAIL("task %d failed at line %d", id, users[id].failed_line);
    CHECK_OK(tc_context_destroy(context)); /* So every allocation and release was counted. */
    CHECK(witness_kernel_preemptions > 0);
    return users[0].busy + users[1].busy;
}

static void race_for_statuses(void (*work)(user *self))
{
    const unsigned busy = race(work);
    CHECK(has_lock ? busy == 0 : busy > 0);
}

static void expect_multiple(user *self, int factor)
{
    for (int i = 0; i < COUNT; i++)
        EXPECT(self->y[i] == factor * value(self, i));
}

static void allocate_and_add(user *self)
{
    tc_tensor a, sum;
    EXPECT_OK(tc_tensor_alloc(context, &a, TC_I32, self->in.shape));
    EXPECT_OK(tc_tensor_alloc(context, &sum, TC_I32, self->in.shape));
    EXPECT_OK(tc_memcpy(context, a.data, self->x, sizeof self->x, TC_HOST_TO_DEVICE));
    EXPECT_OK(tc_run(&tc_op_add, &(tc_args){.in = {&a, &self->in}, .out = {&sum}}));
    EXPECT_OK(tc_free(context, a.data));
    EXPECT_OK(tc_memcpy(context, self->y, sum.data, sizeof self->y, TC_DEVICE_TO_HOST));
    EXPECT_OK(tc_free(context, sum.data));
    expect_multiple(self, 2);
}

TEST(tasks_allocate_and_run)
{
    race_for_statuses(allocate_and_add);
}

static tc_status use_every_worker(const tc_call *call, tc_tiling *tiling)
{
    (void)call;
    tiling->blocks = tc_device()->workers;
    return TC_OK;
}

/* y = 2x through a queue. If x[0] is negative, the last block then fails with that status. */
static void double_or_fail(const tc_block *block)
{
    tc_queue *queue = tc_queue_create(TC_QUEUE_IN, 2, TILE * sizeof(int32_t));
    const tc_range share = tc_block_share(block, COUNT);
    for (size_t first = share.first, end = first + share.count; first < end; first += TILE) {
        const size_t count = MIN(TILE, end - first);
        tc_queue_load(queue, tc_global_slice(tc_input(0), first, count));
        tc_tile x = tc_dequeue(queue), y = tc_scratch(TC_I32, 1, count);
        tc_add(y, x, x);
        tc_copy_out(tc_global_slice(tc_output(0), first, count), y);
        tc_queue_free(queue, x);
    }
    tc_barrier();
    if (block->index == block->count - 1) {
        const int32_t first = TC_GLOBAL_GET(int32_t, tc_output(0), 0) / 2;
        if (first != TC_GLOBAL_GET(int32_t, tc_input(0), 0))
            tc_abort(TC_ERROR_KERNEL, "the barrier let a block through early");
        if (first < 0)
            tc_abort((tc_status)-first, "asked for %d", (int)-first);
    }
}

TC_OPERATOR(doubling) = {
    .name = "Doubling",
    .inputs = TC_PORTS({.name = "x", .types = TC_TYPE(TC_I32)}),
    .outputs = TC_PORTS({.name = "y"}),
    .tiling = use_every_worker,
    .kernel = double_or_fail,
};

/* The tasks fail in different rounds, and with different statuses. */
static tc_status arrange_outcome(user *self)
{
    if (self->round % (2 + self->id))
        return TC_OK;
    const tc_status status = self->id ? TC_ERROR_SHAPE : TC_ERROR_COPY;
    self->x[0] = -(int32_t)status;
    return status;
}

static tc_plan shared_plan;

static void launch_the_shared_plan(user *self)
{
    const tc_status outcome = arrange_outcome(self);
    const tc_args args = {.in = {&self->in}, .out = {&self->out}};
    EXPECT(PATIENTLY(tc_launch_with(&shared_plan, &args, NULL, NULL, 0)) == outcome);
    if (outcome == TC_OK)
        expect_multiple(self, 2);
    EXPECT_OK(tc_synchronize(NULL));
}

TEST(a_failure_on_the_default_stream_goes_to_its_task)
{
    tc_tensor x = test_tensor(TC_I32, TC_SHAPE(COUNT)), y = test_tensor(TC_I32, x.shape);
    CHECK_OK(tc_plan_init(&shared_plan, &doubling, &(tc_args){.in = {&x}, .out = {&y}}, NULL));
    race_for_statuses(launch_the_shared_plan);
}

/* The second launch, on another stream, must follow the first. Either task may run them. */
static void launch_on_own_streams(user *self)
{
    const tc_status outcome = arrange_outcome(self);
    tc_stream *first, *second;
    tc_event *doubled;
    tc_plan plans[2];
    tc_tensor between;
    EXPECT_OK(tc_tensor_alloc(context, &between, TC_I32, self->in.shape));
    EXPECT_OK(tc_stream_create(context, &first));
    EXPECT_OK(tc_stream_create(context, &second));
    EXPECT_OK(tc_event_create(context, &doubled));
    const tc_args args[] = {{.in = {&self->in}, .out = {&between}},
                            {.in = {&between}, .out = {&self->out}}};
    EXPECT_OK(tc_plan_init(&plans[0], &doubling, &args[0], NULL));
    EXPECT_OK(tc_plan_init(&plans[1], &tc_op_neg, &args[1], NULL));
    EXPECT_OK(tc_launch(&plans[0], first, NULL, 0));
    EXPECT_OK(tc_event_record(doubled, first));
    EXPECT_OK(tc_stream_wait_event(second, doubled));
    EXPECT_OK(tc_launch(&plans[1], second, NULL, 0));
    while (self->round % 4 == 1 && !tc_event_done(doubled))
        tasks_yield();
    EXPECT_OK(tc_stream_destroy(second));
    EXPECT(PATIENTLY(tc_stream_destroy(first)) == outcome);
    if (outcome == TC_OK)
        expect_multiple(self, -2);
    EXPECT_OK(tc_event_destroy(doubled));
    EXPECT_OK(tc_free(context, between.data));
}

TEST(a_failure_on_a_stream_goes_to_its_task)
{
    race_for_statuses(launch_on_own_streams);
}

static void read_own_message(user *self)
{
    const tc_status outcome = arrange_outcome(self);
    char wanted[32];
    snprintf(wanted, sizeof wanted, "asked for %d", (int)outcome);
    tasks_lock();
    EXPECT(tc_run(&doubling, &(tc_args){.in = {&self->in}, .out = {&self->out}}) == outcome);
    tasks_yield();
    EXPECT(outcome == TC_OK || strstr(tc_last_error(), wanted));
    tasks_unlock();
    tc_fail(TC_ERROR_ARGUMENT, "the message of task %d", self->id);
}

TEST(the_holder_of_the_lock_keeps_its_message)
{
    if (!has_lock)
        test_skip("there is no lock");
    race_for_statuses(read_own_message);
}

TEST(a_lock_that_gives_up_refuses_the_call)
{
    if (!has_lock)
        test_skip("there is no lock");
    tc_tensor x = test_random_tensor(TC_I32, TC_SHAPE(COUNT), 0, 9),
              y = test_tensor(TC_I32, x.shape);
    const tc_args args = {.in = {&x}, .out = {&y}};
    tc_plan plan;
    CHECK_OK(tc_plan_init(&plan, &doubling, &args, NULL));
    lock_gives_up = true;
    const tc_status statuses[] = {tc_run(&doubling, &args), tc_launch(&plan, NULL, NULL, 0),
                                  tc_plan_init(&plan, &doubling, &args, NULL)};
    lock_gives_up = false;
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        CHECK_FAILS(statuses[i], TC_ERROR_BUSY, "lock");
    CHECK_FAILS(tc_launch(&plan, NULL, NULL, 0), TC_ERROR_ARGUMENT, "planning failed");
    CHECK(test_untouched(&y));
}

static tc_status infer_as_neg(const tc_call *call)
{
    tc_tensor result = {0};
    TC_TRY(tc_infer(&tc_op_neg, &(tc_args){.in = {call->args.in[0]}, .out = {&result}}));
    return tc_set_output(call, 0, result.dtype, &result.shape);
}

TEST(a_nested_call_needs_a_lock)
{
    tc_op nesting = doubling;
    nesting.infer = infer_as_neg;
    tc_tensor x = test_tensor(TC_I32, TC_SHAPE(COUNT)), y = {0};
    const tc_status status = tc_infer(&nesting, &(tc_args){.in = {&x}, .out = {&y}});
    CHECK_FAILS(status, has_lock ? TC_OK : TC_ERROR_BUSY, has_lock ? "" : "has no lock");
}

TEST(the_clock_is_the_platforms)
{
    const tc_time before = tc_clock();
    while (tc_clock().ticks == before.ticks)
        continue;
    CHECK_INT(0, 10000000, before.hz);
}

#ifdef __riscv_zve32f
/* The small product borrows the local buffer to transpose b, and the large one is a launch. All
 * sums are whole numbers that a float holds exactly. */
static void multiply(user *self)
{
    enum { SMALL = 24, LARGE = 104 };
    static float matrices[2][3][LARGE * LARGE];
    float *a = matrices[self->id][0], *b = matrices[self->id][1], *c = matrices[self->id][2];
    const int n = self->round % 4 ? SMALL : LARGE;
    for (int i = 0; i < n * n; i++) {
        a[i] = (float)(value(self, i) % 17 + self->id);
        b[i] = (float)(value(self, i) % 19 - self->id);
    }
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, n, 1, a, n, b, n, 0, c, n);
    for (int i = 0; i < n * n; i += n == SMALL ? 1 : 11) {
        const float *row = a + i / n * n, *col = b + i % n * n;
        int sum = 0;
        for (int k = 0; k < n; k++)
            sum += (int)row[k] * (int)col[k];
        EXPECT(c[i] == (float)sum && cblas_sdot(n, row, 1, col, 1) == (float)sum);
    }
}

TEST(cblas_works_from_both_tasks)
{
    race(multiply);
}
#endif
