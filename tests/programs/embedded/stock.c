/* For a C library's own start-up code and linker script, as C and as C++. -DREGISTRY looks
 * operators up by name. With the argument "fail", it gives up with no `fatal`. */
#include <stdio.h>
#include <string.h>
#include <tilecore/tilecore.h>

#ifdef WITH_MODEL
#include "first.h"
#include "first_samples.h"
#endif

static void triple(const tc_elementwise_tiles *tiles)
{
    tc_mul_scalar(tiles->out[0], tiles->in[0], 3);
}

/* The first has the name of one of the library's. */
TC_OPERATOR(own_abs) = {
    .name = "Abs",
    .inputs = TC_PORTS({.name = "x", .types = TC_TYPE(TC_I32)}),
    .outputs = TC_PORTS({.name = "y"}),
    TC_ELEMENTWISE(.compute = triple),
};
TC_OPERATOR(own_triple) = {
    .name = "Triple",
    .inputs = TC_PORTS({.name = "x", .types = TC_TYPE(TC_I32)}),
    .outputs = TC_PORTS({.name = "y"}),
    TC_ELEMENTWISE(.compute = triple),
};

static void show(const tc_op *op)
{
    int32_t data[] = {-1, 2};
    tc_tensor x = tc_tensor_wrap(data, TC_I32, TC_SHAPE(2));
    const tc_args args = {.in = {&x}, .out = {&x}};
    TC_MUST(tc_run(op, &args));
    printf("%s: %d %d\n", op->name, (int)data[0], (int)data[1]);
}

int main(int argc, char **argv)
{
#ifndef __linux__
    __asm__ volatile("csrs mstatus, %0" : : "r"(0x2200)); /* The vector unit and the FPU. */
#endif
    static char local[8 << 10] __attribute__((aligned(64)));
    const tc_platform platform = {.local = local, .local_bytes = sizeof local};
    TC_MUST(tc_platform_start(&platform));
    if (argc > 0 && !strcmp(argv[argc - 1], "fail"))
        TC_MUST(TC_ERROR_SHAPE);
#ifdef REGISTRY
    show(tc_op_find("abs"));
    show(tc_op_find("triple"));
    show(tc_op_find("neg"));
    for (size_t i = 0; i < tc_op_count(); i++)
        printf("has %s\n", tc_op_at(i)->name);
#else
    show(&own_abs);
    show(&own_triple);
    show(&tc_op_neg);
#endif
#ifdef WITH_MODEL
    TC_MUST(first_init(NULL));
    memcpy(first_inputs[0].data, first_samples, tc_tensor_bytes(&first_inputs[0]));
    TC_MUST(first_run(NULL, 0));
    printf("first gives ");
    for (size_t i = 0; i < tc_tensor_bytes(&first_outputs[0]); i++)
        printf("%02x", ((const unsigned char *)first_outputs[0].data)[i]);
    printf("\n");
#endif
    return 0;
}
