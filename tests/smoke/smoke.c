#include "smoke.h"

tc_tensor whole_numbers(tc_dtype dtype, tc_shape shape, int limit)
{
    tc_tensor tensor = test_tensor(dtype, shape);
    for (size_t i = 0, count = tc_tensor_count(&tensor); i < count; i++)
        tc_element_set_int(tensor.data, dtype, (ptrdiff_t)i,
                           (int)test_between(0, 2 * (size_t)limit) - limit);
    return tensor;
}

int32_t integer_at(const tc_tensor *dense, size_t index)
{
    return (int32_t)tc_element_get_int(dense->data, dense->dtype, (ptrdiff_t)index);
}
