#include <stdio.h>
#include <string.h>
#include <tilecore/tensor.h>

/* A bad rank is reported by whichever call checks the tensor; until then it must do no harm. */
static int safe_rank(const tc_shape *shape)
{
    return shape->rank < 0 ? 0 : shape->rank > TC_MAX_RANK ? TC_MAX_RANK : shape->rank;
}

static size_t saturating_product(size_t a, size_t b)
{
    size_t product;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

tc_tensor tc_tensor_wrap(const void *data, tc_dtype dtype, tc_shape shape)
{
    tc_tensor tensor = {.data = (void *)data, .dtype = dtype, .shape = shape};
    size_t stride = 1;
    for (int axis = safe_rank(&shape); axis-- > 0; stride *= shape.dim[axis])
        tensor.stride[axis] = (ptrdiff_t)stride;
    return tensor;
}

size_t tc_tensor_count(const tc_tensor *tensor)
{
    size_t count = 1;
    for (int axis = safe_rank(&tensor->shape); axis-- > 0;)
        count = saturating_product(count, tensor->shape.dim[axis]);
    return count;
}

size_t tc_tensor_bytes(const tc_tensor *tensor)
{
    return saturating_product(tc_tensor_count(tensor), tc_dtype_size(tensor->dtype));
}

bool tc_tensor_is_dense(const tc_tensor *tensor)
{
    size_t stride = 1;
    bool dense = true;
    for (int axis = safe_rank(&tensor->shape); axis-- > 0; stride *= tensor->shape.dim[axis]) {
        if (tensor->shape.dim[axis] == 0)
            return true;
        dense &= tensor->shape.dim[axis] == 1 || tensor->stride[axis] == (ptrdiff_t)stride;
    }
    return dense;
}

bool tc_shape_equal(const tc_shape *a, const tc_shape *b)
{
    return a->rank == b->rank && !memcmp(a->dim, b->dim, (size_t)safe_rank(a) * sizeof *a->dim);
}

bool tc_shape_broadcast(tc_shape *shape, const tc_shape *other)
{
    int rank = safe_rank(shape), other_rank = safe_rank(other);
    tc_shape wide = {.rank = rank > other_rank ? rank : other_rank};
    for (int back = 1; back <= wide.rank; back++) {
        size_t a = back <= rank ? shape->dim[rank - back] : 1;
        size_t b = back <= other_rank ? other->dim[other_rank - back] : 1;
        if (a != b && a != 1 && b != 1)
            return false;
        wide.dim[wide.rank - back] = a == 1 ? b : a;
    }
    *shape = wide;
    return true;
}

tc_shape_text tc_shape_format(const tc_shape *shape)
{
    tc_shape_text result;
    const size_t most = sizeof result.text - sizeof "]";
    size_t used = 1;
    result.text[0] = '[';
    for (int axis = 0; axis < safe_rank(shape) && used < most; axis++)
        used += (size_t)snprintf(result.text + used, most + 1 - used, "%s%zu", axis ? "," : "",
                                 shape->dim[axis]);
    memcpy(result.text + (used < most ? used : most), "]", sizeof "]");
    return result;
}
