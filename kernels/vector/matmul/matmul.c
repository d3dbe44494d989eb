/* The matrix product of tiles. */
#include <tilecore/vector/matmul.h>

#include "kernels/vector/dispatch.h"
#include "kernels/vector/matmul/product.h"
#include "runtime/device/worker.h"

enum {
    KNOWN_FLAGS =
        TC_MATMUL_ACCUMULATE | TC_MATMUL_TRANSPOSE_A | TC_MATMUL_TRANSPOSE_B | TC_MATMUL_F16_SUMS
};

static const tc_product_kernels *kernels_for(const tc_tile *c, const tc_tile *a, const tc_tile *b,
                                             unsigned flags)
{
    bool widens = a->dtype == TC_F16 && c->dtype == TC_F32;
    if (a->dtype == TC_I8 && b->dtype == TC_I8 && c->dtype == TC_I32)
        return &tc_widening_product_i8;
    if (a->dtype != b->dtype || (c->dtype != a->dtype && !widens) || a->dtype == TC_I8)
        tc_abort(TC_ERROR_TYPE, "tc_matmul: %s times %s cannot give %s", tc_dtype_name(a->dtype),
                 tc_dtype_name(b->dtype), tc_dtype_name(c->dtype));
    const tc_product_kernels *kernels =
        tc_product_kernels_for(a->dtype, flags & TC_MATMUL_F16_SUMS && !widens);
    if (!kernels || (a->dtype == TC_F16 && !(tc_this_device.types & TC_TYPE(TC_F16))))
        tc_abort_no_such_type("tc_matmul", a->dtype);
    return kernels;
}

void tc_matmul(tc_tile c, tc_tile a, tc_tile b, unsigned flags)
{
    if (flags & ~KNOWN_FLAGS)
        tc_abort(TC_ERROR_ARGUMENT, "%s: %#x has unknown flags", __func__, flags);
    bool turn_a = flags & TC_MATMUL_TRANSPOSE_A, turn_b = flags & TC_MATMUL_TRANSPOSE_B;
    size_t rows = turn_a ? a.cols : a.rows, depth = turn_a ? a.rows : a.cols;
    size_t b_rows = turn_b ? b.cols : b.rows, cols = turn_b ? b.rows : b.cols;
    if (depth != b_rows || rows != c.rows || cols != c.cols)
        tc_abort(TC_ERROR_KERNEL, "%s: [%zu,%zu] times [%zu,%zu] cannot give [%zu,%zu]", __func__,
                 rows, depth, b_rows, cols, c.rows, c.cols);
    const tc_product_kernels *kernels = kernels_for(&c, &a, &b, flags);
    if (rows == 0 || cols == 0)
        return;
    if (depth > 0 && (c.address == a.address || c.address == b.address))
        tc_abort(TC_ERROR_KERNEL, "%s: the result cannot be one of the operands", __func__);

    tc_product p; /* Set field by field: clearing it would take as long as a small product. */
    p.a = tc_grid_at(tc_reads(a), &a);
    p.b = tc_grid_at(tc_reads(b), &b);
    p.a = turn_a ? tc_grid_transposed(p.a) : p.a;
    p.b = turn_b ? tc_grid_transposed(p.b) : p.b;
    p.c = p.begun = (tc_grid){0};
    p.rows = rows;
    p.cols = cols;
    p.depth = depth;
    p.alpha = p.beta = tc_factor_for(kernels, 1);
    p.scaled = p.by_dots = false;
    p.wide_y = tc_dtype_size(c.dtype) == (size_t)1 << kernels->sum_shift;
    if (flags & TC_MATMUL_ACCUMULATE)
        *(p.wide_y ? &p.begun : &p.c) = tc_grid_at(tc_reads(c), &c);
    p.y = tc_grid_at(tc_writes(c), &c);
    /* The pitch of a tile that mirrors a window depends on the engine, and the form must not. */
    bool a_is_ambiguous = turn_a && rows == 1 && a.owner & TC_OWNER_PITCHED;
    bool b_is_ambiguous = !turn_b && cols == 1 && b.owner & TC_OWNER_PITCHED;
    if (kernels->dots && !a_is_ambiguous && !b_is_ambiguous)
        tc_choose_form(kernels, &p);
    tc_pack_and_multiply(kernels, &p);
}
