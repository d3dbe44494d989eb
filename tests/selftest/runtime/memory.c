/* Contexts and global memory. */
#include <string.h>

#include "harness.h"

TEST(memory_is_copied_each_way_and_accounted_for)
{
    tc_context *context;
    void *a, *b;
    char back[8] = "";
    CHECK_OK(tc_context_create(&context));
    CHECK_OK(tc_malloc(context, &a, 100));
    CHECK_OK(tc_malloc(context, &b, 7));
    CHECK(((uintptr_t)a | (uintptr_t)b) % 64 == 0);
    CHECK_OK(tc_memcpy(context, (char *)a + 93, "tilers", 7, TC_HOST_TO_DEVICE));
    CHECK_OK(tc_memcpy(context, b, (char *)a + 93, 7, TC_DEVICE_TO_DEVICE));
    CHECK_OK(tc_memcpy(context, back, b, 7, TC_DEVICE_TO_HOST));
    CHECK(!strcmp(back, "tilers"));

    CHECK_OK(tc_free(context, a));
    tc_memory_usage usage = tc_context_usage(context);
    CHECK(usage.allocations == 1 && usage.bytes == 7 && usage.peak_bytes == 107);
    CHECK_OK(tc_free(context, b));
    CHECK_OK(tc_free(context, NULL));
    CHECK_OK(tc_context_destroy(context));
}

TEST(memory_misuse_is_refused)
{
    tc_context *context, *other;
    void *a, *unchanged = &unchanged;
    char host[16] = "intact";
    tc_tensor tensor;
    CHECK_OK(tc_context_create(&context));
    CHECK_OK(tc_context_create(&other));
    CHECK_OK(tc_malloc(context, &a, 8));
    CHECK_FAILS(tc_malloc(context, &unchanged, PTRDIFF_MAX / 2), TC_ERROR_MEMORY, "out of global");
    CHECK_FAILS(tc_malloc(context, &unchanged, SIZE_MAX - 8), TC_ERROR_MEMORY, "out of global");
    CHECK_FAILS(tc_malloc(NULL, &unchanged, 1), TC_ERROR_ARGUMENT, "context is null");
    CHECK(unchanged == &unchanged);
    CHECK_FAILS(tc_tensor_alloc(context, &tensor, TC_F32, TC_SHAPE(SIZE_MAX / 2, 3)),
                TC_ERROR_SHAPE, "overflows");
    CHECK_FAILS(tc_memcpy(context, host, a, 9, TC_DEVICE_TO_HOST), TC_ERROR_ARGUMENT,
                "has 8 bytes, not 9");
    CHECK_FAILS(tc_memcpy(context, host, a, 8, TC_HOST_TO_DEVICE), TC_ERROR_ARGUMENT,
                "not device memory");
    CHECK_FAILS(tc_memcpy(context, a, NULL, 8, TC_HOST_TO_DEVICE), TC_ERROR_ARGUMENT,
                "source is null");
    CHECK(!strcmp(host, "intact"));

    CHECK_FAILS(tc_free(other, a), TC_ERROR_ARGUMENT, "another context");
    CHECK_FAILS(tc_free(context, (char *)a + 1), TC_ERROR_ARGUMENT, "no live allocation");
    CHECK_OK(tc_free(context, a));
    CHECK_FAILS(tc_free(context, a), TC_ERROR_ARGUMENT, "freed already");
    CHECK_OK(tc_context_destroy(other));
    CHECK_FAILS(tc_context_destroy(other), TC_ERROR_ARGUMENT, "no live context");
    CHECK_OK(tc_context_destroy(context));
}

TEST(allocations_are_found_in_whatever_order_they_come_and_go)
{
    enum { SLOTS = 40, BYTES = 3 };
    tc_context *contexts[2];
    void *held[SLOTS] = {0};
    CHECK_OK(tc_context_create(&contexts[0]));
    CHECK_OK(tc_context_create(&contexts[1]));
    for (int turn = 0; turn < 10 * SLOTS; turn++) {
        size_t i = test_between(0, SLOTS - 1);
        if (held[i]) {
            CHECK_OK(tc_memcpy(contexts[i % 2], (char *)held[i] + 2, "", 1, TC_HOST_TO_DEVICE));
            CHECK_OK(tc_free(contexts[i % 2], held[i]));
            held[i] = NULL;
        } else {
            CHECK_OK(tc_malloc(contexts[i % 2], &held[i], BYTES));
        }
    }
    for (size_t owner = 0; owner < 2; owner++) {
        for (size_t i = owner; i < SLOTS; i += 2)
            CHECK_OK(tc_free(contexts[owner], held[i]));
        CHECK_OK(tc_context_destroy(contexts[owner]));
    }
}
