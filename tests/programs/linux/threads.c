/* The program's own threads and children, using the library at once. */
#include <cblas.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <tilecore/ops/elementwise.h>
#include <tilecore/ops/matmul.h>

#include "cases.h"

enum { THREADS = 6, ROUNDS = 40, LENGTH = 20011, SIDE = 40 };

static pthread_t spawn(void *body(void *), intptr_t number)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, body, (void *)number) == 0);
    return thread;
}

/* Each block writes its mark, and then needs that of its neighbour. */
static void mark_and_meet(const tc_block *block)
{
    task *t = task_of(block);
    t->marks[block->index] = t->number;
    tc_barrier();
    if (t->marks[(block->index + 1) % block->count] != t->number)
        tc_abort(TC_ERROR_COPY, "passed the barrier too soon");
}

static bool is_marked(const task *t)
{
    bool all = true;
    for (unsigned i = 0; i < tc_device()->workers; i++)
        all &= t->marks[i] == t->number;
    return all;
}

static void fail_in_one_block(const tc_block *block)
{
    const int number = task_of(block)->number;
    if (block->index == (size_t)number % block->count)
        tc_abort(TC_ERROR_KERNEL, "failure %d.", number);
}

static bool last_error_has(const char *format, int number)
{
    char text[64];
    (void)snprintf(text, sizeof text, format, number);
    return strstr(tc_last_error(), text);
}

/* z = x + x, then x = z * x, the second on another stream after an event. */
static void use_streams(int seed)
{
    tc_context *context;
    tc_stream *stream;
    tc_event *event;
    tc_tensor x, z;
    TC_MUST(tc_context_create(&context));
    TC_MUST(tc_stream_create(context, &stream));
    TC_MUST(tc_event_create(context, &event));
    TC_MUST(tc_tensor_alloc(context, &x, TC_I32, TC_SHAPE(LENGTH)));
    TC_MUST(tc_tensor_alloc(context, &z, TC_I32, TC_SHAPE(LENGTH)));
    int32_t *values = x.data;
    for (int i = 0; i < LENGTH; i++)
        values[i] = seed + i;
    tc_plan add, multiply;
    TC_MUST(tc_plan_init(&add, &tc_op_add, &(tc_args){.in = {&x, &x}, .out = {&z}}, NULL));
    const tc_args product = {.in = {&z, &x}, .out = {&x}};
    TC_MUST(tc_plan_init(&multiply, &tc_op_mul, &product, NULL));
    TC_MUST(tc_launch(&add, NULL, NULL, 0));
    TC_MUST(tc_event_record(event, NULL));
    TC_MUST(tc_stream_wait_event(stream, event));
    TC_MUST(tc_launch_with(&multiply, &product, stream, NULL, 0));
    TC_MUST(tc_event_record(event, stream));
    while (!tc_event_done(event))
        sched_yield();
    for (int i = 0; i < LENGTH; i++)
        REQUIRE(values[i] == 2 * (seed + i) * (seed + i));
    REQUIRE(tc_context_usage(context).bytes == 2 * sizeof *values * LENGTH);
    TC_MUST(tc_free(context, x.data));
    TC_MUST(tc_free(context, z.data));
    TC_MUST(tc_event_destroy(event));
    TC_MUST(tc_stream_destroy(stream));
    TC_MUST(tc_context_destroy(context));
}

/* Small whole numbers, so that any order of the sums is exact. */
static void multiply_matrices(int seed, bool by_cblas)
{
    float a[SIDE][SIDE], b[SIDE][SIDE], c[SIDE][SIDE];
    for (int i = 0; i < SIDE; i++) {
        for (int j = 0; j < SIDE; j++) {
            a[i][j] = (float)((seed + 3 * i + j) % 17);
            b[i][j] = (float)((seed * i + 5 * j) % 13);
        }
    }
    tc_tensor left = tc_tensor_wrap(a, TC_F32, TC_SHAPE(SIDE, SIDE)), right = left, result = left;
    right.data = b;
    result.data = c;
    if (by_cblas)
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, SIDE, SIDE, SIDE, 1, *a, SIDE, *b,
                    SIDE, 0, *c, SIDE);
    else
        TC_MUST(tc_run(&tc_op_mat_mul, &(tc_args){.in = {&left, &right}, .out = {&result}}));
    for (int i = 0; i < SIDE; i++) {
        for (int j = 0; j < SIDE; j++) {
            float sum = 0;
            for (int k = 0; k < SIDE; k++)
                sum += a[i][k] * b[k][j];
            REQUIRE(c[i][j] == sum);
        }
    }
}

static void fail_to_plan(int seed)
{
    float data = 0;
    tc_tensor x = tc_tensor_wrap(&data, TC_F32, TC_SHAPE(1000 + (size_t)seed)),
              y = tc_tensor_wrap(&data, TC_F32, TC_SHAPE(2));
    REQUIRE(tc_run(&tc_op_add, &(tc_args){.in = {&x, &y}, .out = {&x}}) == TC_ERROR_SHAPE);
}

static void *rival(void *number)
{
    for (int round = 1; round <= ROUNDS; round++) {
        const int seed = (int)(intptr_t)number * ROUNDS + round;
        task sound, failing, skipped;
        task_plan(&sound, mark_and_meet, seed);
        task_plan(&failing, fail_in_one_block, seed);
        task_plan(&skipped, mark_and_meet, seed);
        TC_MUST(tc_launch(&sound.plan, NULL, NULL, 0));
        TC_MUST(tc_launch(&failing.plan, NULL, NULL, 0));
        TC_MUST(tc_launch(&skipped.plan, NULL, NULL, 0));
        sched_yield();
        REQUIRE(tc_synchronize(NULL) == TC_ERROR_KERNEL);
        REQUIRE(is_marked(&sound) && skipped.marks[0] == 0);
        use_streams(seed);
        REQUIRE(last_error_has("failure %d.", seed));
        fail_to_plan(seed);
        multiply_matrices(seed, round % 2);
        REQUIRE(last_error_has("%d", 1000 + seed));
    }
    return NULL;
}

void rivals(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        threads[i] = spawn(rival, i);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void *wait_for_all(void *unused)
{
    fail_to_plan(7);
    tc_context *context;
    TC_MUST(tc_context_create(&context));
    TC_MUST(tc_context_destroy(context));
    REQUIRE(last_error_has("%d", 1007));
    return unused;
}

/* Another thread runs this one's block 0, which fails. */
void kept_message(void)
{
    task t;
    task_plan(&t, fail_in_one_block, 0);
    TC_MUST(tc_launch(&t.plan, NULL, NULL, 0));
    pthread_join(spawn(wait_for_all, 0), NULL);
    REQUIRE(tc_synchronize(NULL) == TC_ERROR_KERNEL && last_error_has("failure %d.", 0));
}

static void *launch_and_leave(void *t)
{
    TC_MUST(tc_launch(&((task *)t)->plan, NULL, NULL, 0));
    return NULL;
}

/* glibc gives each thread the memory of the last, and with it the place of its default stream. */
void thread_exit(void)
{
    for (int round = 1; round <= 20; round++) {
        task t;
        task_plan(&t, round == 10 ? fail_in_one_block : mark_and_meet, round);
        pthread_join(spawn(launch_and_leave, (intptr_t)&t), NULL);
        REQUIRE(round == 10 || is_marked(&t));
    }
    REQUIRE(tc_synchronize(NULL) == TC_OK);
}

static bool stop;

static void *keep_busy(void *unused)
{
    while (!__atomic_load_n(&stop, __ATOMIC_RELAXED)) {
        use_streams(1);
        usleep(100);
    }
    return unused;
}

/* Each fork meets a launch of this thread's, and most meet another thread's too. */
static void fork_and_compute(int seed, int generations) // NOLINT(misc-no-recursion)
{
    task t;
    task_plan(&t, mark_and_meet, seed);
    TC_MUST(tc_launch(&t.plan, NULL, NULL, 0));
    const pid_t child = fork();
    REQUIRE(child >= 0 && tc_synchronize(NULL) == TC_OK && is_marked(&t));
    use_streams(seed);
    task_plan(&t, mark_and_meet, -seed);
    REQUIRE(tc_launch(&t.plan, NULL, NULL, 0) == TC_OK && tc_synchronize(NULL) == TC_OK);
    REQUIRE(is_marked(&t));
    if (child == 0) {
        if (generations > 1)
            fork_and_compute(seed + 100, generations - 1);
        _exit(0);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

void forks(void)
{
    const pthread_t busy = spawn(keep_busy, 0);
    for (int seed = 1; seed <= 10; seed++)
        fork_and_compute(seed, 2);
    __atomic_store_n(&stop, true, __ATOMIC_RELAXED);
    pthread_join(busy, NULL);
}

/* If a worker took the signal, it would end the program. */
void signals(void)
{
    task t;
    task_plan(&t, mark_and_meet, 1);
    REQUIRE(tc_launch(&t.plan, NULL, NULL, 0) == TC_OK && tc_synchronize(NULL) == TC_OK);
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGUSR1);
    usleep(50000);
    int taken;
    REQUIRE(sigwait(&set, &taken) == 0 && taken == SIGUSR1);
}
