/* Calls before tc_platform_start, what it refuses, and `fatal`. The cases run in this order. */
#include <cblas.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include "harness.h"

static _Alignas(64) char local[8 << 10];
#define WITH_BUFFER(...) (&(tc_platform){.local = local, .local_bytes = sizeof local, __VA_ARGS__})

static int32_t numbers[] = {-1, 2, -3};

static tc_status negate(tc_status (*call)(const tc_op *op, const tc_args *args))
{
    tc_tensor x = tc_tensor_wrap(numbers, TC_I32, TC_SHAPE(3));
    return call(&tc_op_neg, &(tc_args){.in = {&x}, .out = {&x}});
}

static tc_status plan_only(const tc_op *op, const tc_args *args)
{
    tc_plan plan;
    return tc_plan_init(&plan, op, args, NULL);
}

TEST(there_is_no_device_before_the_start)
{
    const char *const cause = "before tc_platform_start";
    CHECK_FAILS(negate(tc_run), TC_ERROR_UNSUPPORTED, cause);
    CHECK_FAILS(negate(tc_infer), TC_ERROR_UNSUPPORTED, cause);
    CHECK_FAILS(negate(plan_only), TC_ERROR_UNSUPPORTED, cause);
    CHECK_FAILS(tc_launch(&(tc_plan){0}, NULL, NULL, 0), TC_ERROR_ARGUMENT, "planning failed");
    CHECK(!tc_op_find("Neg") && strstr(tc_last_error(), cause));
    CHECK(numbers[0] == -1 && tc_device()->workers == 0 && tc_clock().ticks == 0);
}

static bool lock(void)
{
    return true;
}

static void unlock(void) {}

static void ignore(unsigned worker)
{
    (void)worker;
}

static unsigned self(void)
{
    return 0;
}

TEST(a_bad_platform_is_refused)
{
    CHECK_FAILS(tc_platform_start(NULL), TC_ERROR_ARGUMENT, "null");
    CHECK_FAILS(tc_platform_start(&(tc_platform){.local_bytes = sizeof local}), TC_ERROR_ARGUMENT,
                "null");
    const tc_platform buffers[] = {
        {.local = local + 16, .local_bytes = sizeof local},
        {.local = local, .local_bytes = sizeof local + 16},
        {.local = local, .local_bytes = sizeof local - 64},
        {.local = local, .local_bytes = (1 << 20) + 64},
    };
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        CHECK_FAILS(tc_platform_start(&buffers[i]), TC_ERROR_ARGUMENT, "the local buffer has");
    CHECK_FAILS(tc_platform_start(WITH_BUFFER(.lock = lock)), TC_ERROR_ARGUMENT, "lock and unlock");
    CHECK_FAILS(tc_platform_start(WITH_BUFFER(.unlock = unlock)), TC_ERROR_ARGUMENT,
                "lock and unlock");
    CHECK_FAILS(tc_platform_start(WITH_BUFFER(.park = ignore)), TC_ERROR_ARGUMENT, "park and wake");
    CHECK_FAILS(
        tc_platform_start(WITH_BUFFER(.workers = TC_WORKERS + 1, .start = ignore, .self = self)),
        TC_ERROR_UNSUPPORTED, "built with HARTS=");
    if (TC_WORKERS > 1)
        CHECK_FAILS(tc_platform_start(WITH_BUFFER(.workers = 2, .start = ignore)),
                    TC_ERROR_ARGUMENT, "needs start and self");
    CHECK(tc_device()->workers == 0);
}

static jmp_buf after_fatal;
static char last_words[256];

static void fatal(const char *message)
{
    snprintf(last_words, sizeof last_words, "%s", message);
    longjmp(after_fatal, 1);
}

TEST(a_buffer_is_enough_and_starts_once)
{
    CHECK_OK(tc_platform_start(WITH_BUFFER(.lacks = TC_TYPE(TC_U16), .fatal = fatal)));
    CHECK_FAILS(tc_platform_start(WITH_BUFFER()), TC_ERROR_ARGUMENT, "started already");
    CHECK(tc_device()->workers == 1 && tc_device()->local_bytes == sizeof local);
    CHECK(tc_device_has(TC_I16) && !tc_device_has(TC_U16) && tc_clock().ticks == 0);
    CHECK_OK(negate(tc_run));
    CHECK(numbers[0] == 1 && numbers[1] == -2 && numbers[2] == 3);
}

#define CHECK_FATAL(statement, text)                                                               \
    do {                                                                                           \
        *last_words = '\0';                                                                        \
        if (!setjmp(after_fatal))                                                                  \
            statement;                                                                             \
        CHECK(strstr(last_words, text));                                                           \
    } while (0)

TEST(what_has_no_status_goes_to_fatal)
{
    CHECK_FATAL(TC_MUST(tc_fail(TC_ERROR_SHAPE, "odd")), "TC_ERROR_SHAPE: odd");
    CHECK_FATAL(tc_abort(TC_ERROR_COPY, "lost"), "TC_ERROR_COPY outside an operator: lost");
    CHECK_FATAL(tc_platform_serve(1), "the platform has 1 workers");
    CHECK_OK(negate(tc_run));
}

#ifdef __riscv_zve32f
TEST(cblas_explains_a_bad_argument_in_the_message)
{
    float c = 5;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 1, 1, 3, 1, &c, 2, &c, 1, 0, &c, 1);
    CHECK(c == 5 && !strcmp(tc_last_error(), "Parameter 9 to routine cblas_sgemm was incorrect: "
                                             "lda is 2, and must be at least 3"));
}
#endif
