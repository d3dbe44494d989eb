#include "runtime/device/sweep/validate.h"

#include "runtime/host/validate.h"

#define REFUSE(subject, format, ...)                                                               \
    tc_fail(TC_ERROR_ARGUMENT, subject " %u of the sweep " format, __VA_ARGS__)

tc_status tc_validate_halos(const tc_sweep *sweep)
{
    unsigned taken = 0;
    for (unsigned i = 0; i < sweep->halos; i++) {
        const tc_halo *halo = &sweep->halo[i];
        if (halo->taps >= halo->axis || halo->axis >= sweep->axes)
            return REFUSE("halo",
                          "has taps on axis %u and windows on axis %u; they must be in that order, "
                          "among its %u axes",
                          i, halo->taps, halo->axis, sweep->axes);
        if (halo->stride == 0 || halo->dilation == 0)
            return REFUSE("halo", "has a stride of %zu and a dilation of %zu; neither may be 0", i,
                          halo->stride, halo->dilation);
        if (tc_parts_of(sweep, halo->taps) > 1)
            return REFUSE("halo", "has taps on axis %u, which must have one part", i, halo->taps);
        const unsigned axes = 1U << halo->axis | 1U << halo->taps;
        if (taken & axes)
            return REFUSE("halo", "shares an axis with another", i);
        taken |= axes;
    }
    return TC_OK;
}

/* An operand may lack its tensor, but not a port that it names. */
static tc_status validate_port(const tc_op *op, const tc_operand *operand, unsigned number)
{
    const bool input = tc_is_input(operand);
    const unsigned port = operand->port - (input ? TC_INPUT(0U) : TC_OUTPUT(0U));
    if (operand->port && port >= tc_port_count(input ? op->inputs : op->outputs))
        return REFUSE("operand", "is %s %u, which the operator lacks", number,
                      input ? "input" : "output", port);
    return TC_OK;
}

/* Adds the axes of a list to the mask `*listed`. */
static inline tc_status validate_list(tc_axes list, unsigned number, unsigned *listed)
{
    if (list >> 6 * 4)
        return REFUSE("operand", "lists more than six axes as its rows or its columns", number);
    for (; list; list >>= 4) {
        const unsigned axis = (list & 15) - 1;
        if (!(list & 15))
            continue;
        if (axis >= TC_SWEEP_AXES)
            return REFUSE("operand", "lists axis %u; a sweep has at most %d axes", number, axis,
                          TC_SWEEP_AXES);
        if (*listed >> axis & 1)
            return REFUSE("operand", "lists axis %u twice", number, axis);
        *listed |= 1U << axis;
    }
    return TC_OK;
}

/* Its tiles must leave out no elements, and an output must not leave before its sums are done. */
static tc_status validate_tiles(const tc_sweep *sweep, unsigned number, unsigned listed)
{
    const tc_operand *operand = &sweep->operand[number];
    const unsigned moves = sweep->plan.moving & operand->route.moves_with;
    for (unsigned axis = 0, bit = 1; axis < sweep->axes; axis++, bit <<= 1) {
        if (operand->stride[axis]) {
            if (!(listed & bit) && (sweep->tile[axis] > 1 || tc_halo_on(sweep, operand, axis)))
                return REFUSE("operand", "needs axis %u among its rows or columns", number, axis);
        } else if (!tc_is_input(operand) && sweep->length[axis] > 1) {
            if (listed & bit)
                return REFUSE("operand", "is summed over axis %u, so it cannot list it", number,
                              axis);
            const bool leaves_early = moves & (bit - 1) && !(operand->only_last & bit);
            if (sweep->tile[axis] < sweep->length[axis] &&
                (leaves_early || tc_parts_of(sweep, axis) > 1))
                return REFUSE("operand",
                              "is summed over axis %u, which must have one part and come before "
                              "the axes that it moves along",
                              number, axis);
        }
    }
    return TC_OK;
}

static tc_status validate_operand(const tc_sweep *sweep, unsigned number)
{
    const tc_operand *operand = &sweep->operand[number];
    if (operand->route.dtype == TC_NO_TYPE)
        return validate_port(sweep->call->op, operand, number);
    unsigned listed = 0;
    TC_TRY(validate_list(operand->cols, number, &listed));
    TC_TRY(validate_list(operand->rows, number, &listed));
    if (operand->only_last >> TC_SWEEP_AXES)
        return REFUSE("operand", "has only_last %#x; a sweep has at most %d axes", number,
                      operand->only_last, TC_SWEEP_AXES);
    if (operand->flags & TC_HALO && !tc_is_input(operand))
        return REFUSE("operand", "is an output, and cannot be TC_HALO", number);
    if (operand->route.kind != TC_ROUTE_NONE)
        return validate_tiles(sweep, number, listed);
    const bool several_axes = (operand->cols | operand->rows) >> 4;
    if (operand->flags & TC_UNMOVED && several_axes && !tc_has_window(sweep, operand))
        return tc_fail(TC_ERROR_ARGUMENT, TC_UNEVEN_WINDOW, number);
    return TC_OK;
}

tc_status tc_validate_operands(const tc_sweep *sweep)
{
    for (unsigned i = 0; i < sweep->operands; i++)
        TC_TRY(validate_operand(sweep, i));
    return TC_OK;
}
