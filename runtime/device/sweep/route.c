/* Routes: for tiles of a given size, how each operand gets to the compute function. */
#include "runtime/device/sweep/validate.h"

_Static_assert(offsetof(tc_args, out) == TC_MAX_INPUTS * sizeof(void *), "for tc_operand_tensor");

/* Several axes, taken as the rows or the columns of a tile. */
typedef struct side {
    size_t count;
    ptrdiff_t stride; /* of the fastest axis */
    size_t even;      /* the elements that follow each other at that stride; perhaps all */
    bool whole;       /* it is the same in every step */
    bool padded;
    unsigned axes;
} side;

static size_t product_or_most(size_t a, size_t b)
{
    size_t product;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

static bool reaches_padding(const tc_sweep *sweep, const tc_halo *halo, const size_t *count)
{
    return halo->before || tc_halo_span(halo, sweep->length) > halo->size ||
           (halo->whole_strides && count[halo->taps] < sweep->length[halo->taps]);
}

static side measure(const tc_sweep *sweep, const tc_operand *operand, tc_axes list,
                    const size_t *count)
{
    side s = {.count = 1, .stride = 1, .even = 1, .whole = true};
    EACH_LISTED (axis, list, sweep) {
        const tc_halo *halo = tc_halo_on(sweep, operand, axis);
        size_t length = halo ? tc_halo_span(halo, count) : count[axis];
        s.axes |= 1U << axis | (halo ? 1U << halo->taps : 0);
        s.padded |= halo && reaches_padding(sweep, halo, count);
        if (length == 1)
            continue;
        if (s.count == 1)
            s.stride = operand->stride[axis];
        bool even =
            s.even == s.count && s.whole && tc_continues(operand->stride[axis], s.stride, s.count);
        s.count = product_or_most(s.count, length);
        s.even = even ? s.count : s.even;
        s.whole &= !(sweep->plan.moving >> axis & 1) &&
                   (!halo || count[halo->taps] == sweep->length[halo->taps]);
    }
    return s;
}

bool tc_has_window(const tc_sweep *sweep, const tc_operand *operand)
{
    size_t count[TC_SWEEP_AXES];
    for (unsigned axis = 0; axis < sweep->axes; axis++)
        count[axis] = MIN(sweep->tile[axis], sweep->length[axis]);
    const side cols = measure(sweep, operand, operand->cols, count);
    const side rows = measure(sweep, operand, operand->rows, count);
    return cols.even >= cols.count && rows.even >= rows.count;
}

static const tc_tensor *tensor_of(const tc_call *call, const tc_operand *operand)
{
    unsigned port = operand->port - 1U;
    if (port >= TC_MAX_INPUTS + TC_MAX_OUTPUTS)
        return NULL;
    uint32_t items = tc_is_input(operand) ? call->args.in_count[port]
                                          : call->args.out_count[port - TC_MAX_INPUTS];
    return operand->item < items ? tc_operand_tensor(call, operand) : NULL;
}

static bool is_also_an_output(const tc_call *call, const tc_tensor *input)
{
    for (unsigned port = 0; port < TC_MAX_OUTPUTS; port++)
        for (size_t item = 0; item < call->args.out_count[port]; item++)
            if (call->args.out[port][item].data == input->data)
                return true;
    return false;
}

/* Whether a view of it could be overwritten too early. If it is not, a later launch on other
 * tensors still might be, so the sweep notes the port. */
static bool is_overwritten(tc_sweep *sweep, const tc_operand *operand, const tc_tensor *tensor)
{
    uint32_t port = UINT32_C(1) << (operand->port - 1);
    if (!tc_is_input(operand) || operand->flags & TC_READ_FIRST ||
        !(sweep->call->op->in_place & port))
        return false;
    if (is_also_an_output(sweep->call, tensor))
        return true;
    sweep->plan.at_risk |= port;
    return false;
}

__attribute__((noinline)) size_t tc_row_gap(const tc_operand *operand)
{
    const struct tc_route *route = &operand->route;
    const bool spread = operand->flags & TC_PACKED && route->owner & TC_OWNER_PITCHED &&
                        (route->cols << route->shift) % (4 * TC_CACHE_LINE) == 0;
    return spread ? TC_CACHE_LINE >> route->shift : 0;
}

/* Returns the local memory that the operand needs. `empty` has the axes of length 0. */
static uint64_t route(tc_sweep *sweep, tc_operand *operand, const size_t *count, unsigned empty)
{
    const tc_tensor *tensor = tensor_of(sweep->call, operand);
    struct tc_route *r = &operand->route;
    *r = (struct tc_route){.kind = TC_ROUTE_NONE};
    if (!tensor)
        return 0;
    side cols = measure(sweep, operand, operand->cols, count);
    side rows = measure(sweep, operand, operand->rows, count);
    r->rows = rows.count;
    r->cols = cols.count;
    r->row_stride = rows.count == 1 ? (ptrdiff_t)cols.count : rows.stride;
    r->col_stride = cols.stride;
    r->dtype = (uint8_t)tensor->dtype;
    r->shift = (uint8_t)tc_dtype_shift(tensor->dtype);
    r->moves_with = (uint16_t)(cols.axes | rows.axes | operand->only_last);
    unsigned strides = 0;
    for (unsigned axis = 0; axis < sweep->axes; axis++)
        strides |= (unsigned)(operand->stride[axis] != 0) << axis;
    r->moves_with |= (uint16_t)strides;
    /* An empty axis that it does not list would leave it a tile, of elements that are not there. */
    if (strides & empty && rows.count && cols.count) {
        r->rows = 0;
        return 0;
    }
    /* More than this cannot fit, and less cannot overflow. */
    const size_t elements = MIN(product_or_most(rows.count, cols.count), INT32_MAX / 16);
    const uint64_t scratch =
        ((uint64_t)elements * operand->scratch + TC_LOCAL_ALIGN - 1) & -(uint64_t)TC_LOCAL_ALIGN;
    if (operand->flags & TC_UNMOVED)
        return scratch;

    bool matrix =
        cols.even >= cols.count && rows.even >= rows.count && !cols.padded && !rows.padded;
    bool gaps = rows.count > 1 && !(cols.whole && r->row_stride == (ptrdiff_t)cols.count);
    bool pitched = matrix && gaps && !(operand->flags & TC_DENSE);
    r->run =
        cols.stride != 1 ? 1 : (uint32_t)(matrix && !gaps ? elements : MIN(cols.even, elements));
    r->owner = (tc_is_input(operand) ? TC_OWNER_CONST : 0) | (pitched ? TC_OWNER_PITCHED : 0);
    r->kind = !matrix                     ? TC_ROUTE_BOX
              : pitched && !r->row_stride ? TC_ROUTE_ONE_ROW
                                          : TC_ROUTE_MATRIX;
    if (matrix && !gaps && cols.stride == 1)
        r->kind = TC_ROUTE_RUN;
    size_t staged = r->kind == TC_ROUTE_ONE_ROW ? MIN(cols.count, elements) : elements;
    staged += MIN(rows.count, elements) * tc_row_gap(operand);
    if (tc_engine.views && matrix && cols.stride == 1 && (!gaps || pitched) && r->row_stride >= 0 &&
        !(operand->flags & TC_PACKED) && !is_overwritten(sweep, operand, tensor))
        r->kind = TC_ROUTE_VIEW;
    if (r->kind == TC_ROUTE_VIEW && !sweep->repeatable)
        return scratch;
    r->bytes = (uint32_t)round_up(staged << r->shift, TC_LOCAL_ALIGN);
    r->buffers =
        r->moves_with & sweep->plan.moving && (!tc_engine.serial || sweep->repeatable) ? 2 : 1;
    return scratch + (uint64_t)r->bytes * r->buffers;
}

size_t tc_sweep_bytes(tc_sweep *sweep)
{
    tc_require_limits(sweep);
    size_t count[TC_SWEEP_AXES];
    unsigned moving = 0, empty = 0;
    for (unsigned axis = 0; axis < sweep->axes; axis++) {
        size_t length = sweep->length[axis], part = sweep->part[axis];
        count[axis] = MIN(MAX(sweep->tile[axis], 1), part ? part : length);
        count[axis] = MIN(count[axis], length);
        moving |= (unsigned)(count[axis] < length) << axis;
        empty |= (unsigned)(length == 0) << axis;
    }
    sweep->plan.moving = (uint16_t)moving;
    for (unsigned i = 0; i < sweep->halos; i++)
        sweep->plan.moving |= (uint16_t)(sweep->halo[i].skips_padding << sweep->halo[i].taps);
    uint64_t bytes = MIN(sweep->scratch, INT32_MAX);
    sweep->plan.at_risk = 0;
    for (unsigned i = 0; i < sweep->operands; i++)
        bytes += route(sweep, &sweep->operand[i], count, empty);
    return bytes < INT32_MAX / 16 ? (size_t)bytes : SIZE_MAX;
}
