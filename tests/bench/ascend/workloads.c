/* The Ascend C layer: the example's Div, and GetValue with SetValue. They are an image of their
 * own, which has Ascend's local buffer. */
#include "aclrtlaunch_copy_elements.h"
#include "bench.h"

extern const tc_op div_custom_template_op;

enum { ELEMENTS = 256 };

static void run_elements(const void *parameters)
{
    (void)parameters;
    tc_tensor x = bench_tensor(TC_F32, TC_SHAPE(ELEMENTS)), z = test_tensor(TC_F32, x.shape);
    CHECK(aclrtlaunch_copy_elements(1, NULL, x.data, z.data, ELEMENTS) == ACL_SUCCESS);
    for (size_t i = 0; i < ELEMENTS; i++)
        CHECK_EXACT(i, test_get(&x, i), test_get(&z, i));
}

WORKLOADS(ascend)
{
    bench_register((workload){"div_f16_16384_by_ascend_c", 1, bench_div, &div_custom_template_op});
    bench_register_mean((workload){"call_ascend_get_and_set", 1, run_elements, NULL}, ELEMENTS);
}
