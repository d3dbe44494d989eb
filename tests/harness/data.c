/* Random numbers, and tensors between guard bytes. */
#include <string.h>

#include "harness.h"

#ifdef TEST_FRUGAL /* For the smoke test, which has few instructions and little memory to spend.   \
                    */
enum { GUARD_BYTES = 32, MOST_TENSORS = 8 };
#else
enum { GUARD_BYTES = 1024, MOST_TENSORS = 256 }; /* A guard spans the widest store. */
#endif
enum { GUARD = 0xa7 };

static uint64_t state;
static tc_context *context;
static struct guarded {
    uint8_t *memory;
    size_t bytes;
} tensors[MOST_TENSORS];
static size_t tensor_count;

void test_seed(const char *name)
{
    for (state = 1; *name; name++)
        state = state * 131 + (uint8_t)*name;
}

uint32_t test_random(void)
{
    state = state * 6364136223846793005U + 1442695040888963407U; /* Knuth's MMIX constants */
    return (uint32_t)(state >> 32);
}

size_t test_between(size_t least, size_t most)
{
    return least + test_random() % (most - least + 1);
}

double test_uniform(double low, double high)
{
    return low + (high - low) * (test_random() * 0x1p-32);
}

tc_tensor test_tensor(tc_dtype dtype, tc_shape shape)
{
    CHECK(tensor_count < MOST_TENSORS);
    if (!context)
        CHECK_OK(tc_context_create(&context));
    tc_tensor tensor = tc_tensor_wrap(NULL, dtype, shape);
    size_t bytes = tc_tensor_bytes(&tensor);
    void *memory;
    const tc_status allocated = tc_malloc(context, &memory, GUARD_BYTES + bytes + GUARD_BYTES);
#ifdef TEST_SKIPS_WHAT_IT_CANNOT_HOLD /* For the benchmarks, which any board may run. */
    if (allocated == TC_ERROR_MEMORY)
        test_skip("the board has too little memory");
#endif
    CHECK_OK(allocated);
    tensors[tensor_count++] = (struct guarded){memory, bytes};
    tensor.data = (char *)memory + GUARD_BYTES;
    memset(memory, GUARD, GUARD_BYTES);
    memset(tensor.data, TEST_POISON, bytes);
    memset((char *)tensor.data + bytes, GUARD, GUARD_BYTES);
    return tensor;
}

tc_tensor test_random_tensor(tc_dtype dtype, tc_shape shape, double low, double high)
{
    tc_tensor tensor = test_tensor(dtype, shape);
    for (size_t i = 0, count = tc_tensor_count(&tensor); i < count; i++)
        tc_element_set(tensor.data, dtype, (ptrdiff_t)i, test_uniform(low, high));
    return tensor;
}

tc_tensor test_tensor_of(tc_dtype dtype, tc_shape shape, const double *values)
{
    tc_tensor tensor = test_tensor(dtype, shape);
    for (size_t i = 0, count = tc_tensor_count(&tensor); i < count; i++)
        tc_element_set(tensor.data, dtype, (ptrdiff_t)i, values[i]);
    return tensor;
}

static bool all_are(const uint8_t *bytes, size_t count, uint8_t value)
{
    return count == 0 || (bytes[0] == value && !memcmp(bytes, bytes + 1, count - 1));
}

bool test_untouched(const tc_tensor *tensor)
{
    return all_are(tensor->data, tc_tensor_bytes(tensor), TEST_POISON);
}

void test_release(void)
{
    while (tensor_count > 0) {
        struct guarded tensor = tensors[--tensor_count];
        bool before = all_are(tensor.memory, GUARD_BYTES, GUARD);
        bool after = all_are(tensor.memory + GUARD_BYTES + tensor.bytes, GUARD_BYTES, GUARD);
        CHECK_OK(tc_free(context, tensor.memory));
        if (!before || !after)
            FAIL("bytes %s tensor %zu were overwritten", before ? "after" : "before", tensor_count);
    }
}

static ptrdiff_t offset_of(const tc_tensor *tensor, size_t index)
{
    ptrdiff_t offset = 0;
    for (int axis = tensor->shape.rank; axis-- > 0; index /= tensor->shape.dim[axis])
        offset += (ptrdiff_t)(index % tensor->shape.dim[axis]) * tensor->stride[axis];
    return offset;
}

double test_get(const tc_tensor *tensor, size_t index)
{
    return tc_element_get(tensor->data, tensor->dtype, offset_of(tensor, index));
}

void test_set(const tc_tensor *tensor, size_t index, double value)
{
    tc_element_set(tensor->data, tensor->dtype, offset_of(tensor, index), value);
}
