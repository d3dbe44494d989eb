/* Prints a hash of each of some inexact products, for comparing copy engines. */
#include <stdio.h>

#include "harness.h"

static void print_hash(tc_dtype dtype, const size_t size[3], bool trans_a, bool trans_b)
{
    size_t m = size[0], n = size[1], k = size[2];
    tc_tensor a = test_random_tensor(dtype, trans_a ? TC_SHAPE(k, m) : TC_SHAPE(m, k), -1, 1);
    tc_tensor b = test_random_tensor(dtype, trans_b ? TC_SHAPE(n, k) : TC_SHAPE(k, n), -1, 1);
    tc_tensor y = test_random_tensor(dtype, TC_SHAPE(m, n), -1, 1);
    const tc_attr *attrs = TC_ATTRS(TC_INT_ATTR("transA", trans_a), TC_INT_ATTR("transB", trans_b),
                                    TC_FLOAT_ATTR("alpha", 0.7), TC_FLOAT_ATTR("beta", 1.3));
    TC_MUST(tc_run(&tc_op_gemm, &(tc_args){.in = {&a, &b, &y}, .out = {&y}, .attrs = attrs}));
    unsigned hash = 0;
    for (size_t i = 0; i < tc_tensor_bytes(&y); i++)
        hash = hash * 31 + ((const uint8_t *)y.data)[i];
    printf("%s %zux%zux%zu %d%d: %08x\n", tc_dtype_name(dtype), m, n, k, trans_a, trans_b, hash);
    test_release();
}

int main(void)
{
    static const size_t sizes[][3] = {{33, 45, 150}, {70, 1, 60},  {40, 2, 700},
                                      {1, 90, 300},  {3, 2, 9000}, {13, 256, 170}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        for (int form = 0; form < 8; form++)
            print_hash(form / 4 ? TC_F16 : TC_F32, sizes[i], form & 1, form & 2);
    return 0;
}
