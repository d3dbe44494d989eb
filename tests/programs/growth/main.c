/* Jobs whose cost must follow their size. Prints the instructions of each at two sizes, which are
 * exact on one hart under QEMU's -icount. */
#include <stdio.h>
#include <tilecore/ops/int8.h>
#include <tilecore/ops/window.h>
#include <tilecore/tilecore.h>

enum { FEW = 500, MANY = 10 * FEW, NARROW = 60, WIDE = 5 * NARROW, IMAGE = 4 };

static tc_context *context;
static void *held[MANY];

static unsigned long retired(void)
{
    unsigned long count;
    __asm__ volatile("csrr %0, minstret" : "=r"(count)::"memory");
    return count;
}

static void allocate_and_free(size_t count, bool oldest_first)
{
    for (size_t i = 0; i < count; i++)
        TC_MUST(tc_malloc(context, &held[i], 100));
    for (size_t i = 0; i < count; i++)
        TC_MUST(tc_free(context, held[oldest_first ? i : count - 1 - i]));
}

/* Every window that touches the image. */
static void pool(size_t taps, bool quantized)
{
    static int8_t pixels[IMAGE * IMAGE], results[(WIDE + IMAGE) * (WIDE + IMAGE)];
    const int64_t pad = (int64_t)taps - 1, pads[] = {pad, pad, pad, pad};
    const int64_t window[] = {pad + 1, pad + 1};
    tc_shape shape = quantized ? TC_SHAPE(1, IMAGE, IMAGE, 1) : TC_SHAPE(1, 1, IMAGE, IMAGE);
    tc_tensor x = tc_tensor_wrap(pixels, TC_I8, shape), y = {.data = results};
    const tc_op *op = quantized ? &tc_op_q_max_pool : &tc_op_max_pool;
    tc_args args = {.in = {&x},
                    .out = {&y},
                    .attrs = TC_ATTRS(TC_LIST_ATTR("kernel_shape", TC_ATTR_INT64_LIST, window, 2),
                                      TC_LIST_ATTR("pads", TC_ATTR_INT64_LIST, pads, 4))};
    TC_MUST(tc_infer(op, &args));
    TC_MUST(tc_run(op, &args));
}

static void measure(const char *name, void job(size_t size, bool kind), bool kind, size_t small,
                    size_t large)
{
    unsigned long start = retired();
    job(small, kind);
    unsigned long middle = retired();
    job(large, kind);
    printf("%s: %lu %lu\n", name, middle - start, retired() - middle);
}

int main(void)
{
    TC_MUST(tc_context_create(&context));
    measure("oldest first", allocate_and_free, true, FEW, MANY);
    measure("newest first", allocate_and_free, false, FEW, MANY);
    measure("QMaxPool", pool, true, NARROW, WIDE);
    measure("MaxPool", pool, false, NARROW, WIDE);
    return tc_context_destroy(context);
}
