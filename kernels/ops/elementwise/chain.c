/* Chain: several elementwise functions in one pass. Each step is a span over the tile, but those
 * that suit in_registers.h share a loop. */
#include "kernels/ops/elementwise/chain.h"

#include <string.h>

#include "kernels/vector/cast/conversion.h"
#include "kernels/vector/dispatch.h"
#include "kernels/vector/elementwise/in_registers.h"

static tc_tile tile_at(const tc_elementwise_tiles *tiles, unsigned place, tc_dtype dtype)
{
    if (place < PLACE_SCRATCH)
        return place == PLACE_OUTPUT ? *tiles->out : tiles->in[place];
    tc_tile scratch = tiles->scratch[place - PLACE_SCRATCH]; /* It has room for any of the types. */
    scratch.dtype = dtype;
    return scratch;
}

static bool is_narrow(const tc_chain_plan *plan, unsigned place)
{
    return place < CHAIN_INPUTS && plan->driver.narrow >> place & 1;
}

static tc_scalar_room constant_at(const tc_chain_plan *plan, unsigned place, tc_dtype dtype)
{
    tc_scalar_room scalar;
    tc_scalar_convert(&scalar, "Chain", TC_MISFIT_SATURATES, dtype,
                      plan->constants[place - PLACE_CONSTANT]);
    return scalar;
}

static void choose(const tc_elementwise_tiles *tiles, const tc_chain_plan *plan,
                   const tc_chain_step *step, const tc_tile *z)
{
    const tc_tile condition = tile_at(tiles, step->from[0], TC_BOOL);
    const tc_tile x = tile_at(tiles, step->from[1], step->dtype);
    if (step->from[2] >= PLACE_CONSTANT) {
        const tc_scalar_room y = constant_at(plan, step->from[2], step->dtype);
        tc_run_ternary_span_with(tc_select_scalar_table[step->dtype], z, &condition, &x, &y);
    } else {
        const tc_tile y = tile_at(tiles, step->from[2], step->dtype);
        tc_run_ternary_span(tc_select_table[step->dtype], z, &condition, &x, &y);
    }
}

static void run_span(const tc_elementwise_tiles *tiles, const tc_chain_plan *plan,
                     const tc_chain_step *step)
{
    const tc_chain_function *f = &tc_chain_functions[step->function];
    const tc_tile z = tile_at(tiles, step->to, step->result_dtype);
    const tc_tile x = tile_at(tiles, step->from[0], step->dtype);
    if (f->kind == TC_SELECTS) {
        choose(tiles, plan, step, &z);
    } else if (f->kind == TC_CASTS) {
        const tc_conversion how = tc_default_conversion(z.dtype, x.dtype);
        tc_run_span_with(tc_conversion_span(how), &z, &x, &how);
    } else if (f->kind == TC_CLIPS) {
        tc_scalar_room ends[] = {constant_at(plan, step->from[1], x.dtype),
                                 constant_at(plan, step->from[2], x.dtype)};
        memmove((char *)ends + tc_dtype_size(x.dtype), &ends[1], tc_dtype_size(x.dtype));
        tc_run_span_with(f->with_scalar[x.dtype], &z, &x, ends);
    } else if (f->kind == TC_OF_ONE) {
        tc_run_span_with(f->of_tiles[x.dtype], &z, &x, &z);
    } else if (step->from[1] >= PLACE_CONSTANT) {
        const tc_scalar_room y = constant_at(plan, step->from[1], x.dtype);
        tc_run_span_with(f->with_scalar[x.dtype], &z, &x, &y);
    } else {
        const tc_tile y = tile_at(tiles, step->from[1], x.dtype);
        if (!is_narrow(plan, step->from[1]))
            tc_run_span(f->of_tiles[x.dtype], &z, &x, &y);
        else if (y.rows == 1)
            tc_run_span_with(f->with_scalar[x.dtype], &z, &x, tc_tile_data(y));
        else
            tc_run_span(f->with_scalar[x.dtype], &z, &x, &y);
    }
}

#if __riscv_v_elen_fp >= 32
typedef struct move_list {
    const tc_elementwise_tiles *tiles;
    tc_register_move *next;
    bool joined; /* The rows can be taken as one. */
} move_list;

static inline void add_move(move_list *list, tc_move_kind kind, unsigned place, bool narrow)
{
    const tc_tile tile = tile_at(list->tiles, place, TC_F32);
    const size_t pitch = tile.rows > 1 ? tile.pitch : 0;
    list->joined &= pitch == 0 ? narrow || tile.rows == 1 : !narrow && pitch == tile.cols;
    *list->next++ = (tc_register_move){
        kind, kind == TC_STORE ? tc_tile_mutable_data(tile) : (float *)tc_tile_data(tile), pitch};
}

/* Runs the steps that pass their results on in registers, and returns the one after them. */
static const tc_chain_step *run_in_registers(const tc_elementwise_tiles *tiles,
                                             const tc_chain_plan *plan, const tc_chain_step *step)
{
    tc_register_move moves[2 * MOST_STEPS + 1];
    float constants[2 * MOST_STEPS], *constant = constants;
    move_list list = {tiles, moves, true};
    add_move(&list, TC_LOAD, step->from[0], false);
    do {
        const tc_chain_function *f = &tc_chain_functions[step->function];
        const unsigned y = step->from[1];
        if (f->kind == TC_OF_ONE) {
            *list.next++ = (tc_register_move){.kind = f->move, .row = constant};
        } else if (step->takes_y) {
            add_move(&list, f->reversed_move, step->from[0], false);
        } else if (y >= PLACE_CONSTANT) {
            *constant = (float)plan->constants[y - PLACE_CONSTANT];
            *list.next++ = (tc_register_move){.kind = f->scalar_move, .row = constant++};
            if (f->kind == TC_CLIPS)
                *constant++ = (float)plan->constants[step->from[2] - PLACE_CONSTANT];
        } else {
            add_move(&list, is_narrow(plan, y) ? f->scalar_move : f->move, y, is_narrow(plan, y));
        }
        if (step->stored)
            add_move(&list, TC_STORE, step->to, false);
        step++;
    } while (step < plan->step + plan->steps && (step->takes_x || step->takes_y));
    const size_t rows = tiles->out->rows, cols = tiles->out->cols;
    tc_run_in_registers(moves, list.next - 1, list.joined ? 1 : rows,
                        list.joined ? rows * cols : cols);
    return step;
}
#endif

static void compute(const tc_elementwise_tiles *tiles)
{
    const tc_chain_plan *plan = (const tc_chain_plan *)tc_plan_of(tiles);
    for (const tc_chain_step *step = plan->step, *end = step + plan->steps; step < end;) {
#if __riscv_v_elen_fp >= 32
        if (step + 1 < end && (step[1].takes_x || step[1].takes_y)) {
            step = run_in_registers(tiles, plan, step);
            continue;
        }
#endif
        run_span(tiles, plan, step++);
    }
}

static tc_status infer(const tc_call *call)
{
    tc_chain_plan plan = {0};
    tc_read_chain(&plan, call);
    tc_shape shape = {0};
    for (unsigned port = 0; port < CHAIN_INPUTS; port++) {
        const tc_shape before = shape;
        if (call->args.in[port] && !tc_shape_broadcast(&shape, &call->args.in[port]->shape))
            return tc_fail(TC_ERROR_SHAPE, "x%u has shape %s, and those before it make %s", port,
                           tc_shape_format(&call->args.in[port]->shape).text,
                           tc_shape_format(&before).text);
    }
    return tc_set_output(call, 0, plan.step[plan.steps - 1].result_dtype, &shape);
}

static tc_status tile(const tc_call *call, tc_tiling *tiling)
{
    tc_chain_plan *plan = TC_TILING_DATA(tiling, tc_chain_plan);
    tc_read_chain(plan, call);
    plan->driver.spec.compute = compute;
    return tc_elementwise_tiling(call, tiling);
}

#define FURTHER_INPUT(port_name) {.name = (port_name), .types = TC_ANY_TYPE, .flags = TC_OPTIONAL}

TC_OPERATOR(tc_op_chain) = {
    .name = "Chain",
    .inputs = TC_PORTS({.name = "x0", .types = TC_ANY_TYPE}, FURTHER_INPUT("x1"),
                       FURTHER_INPUT("x2"), FURTHER_INPUT("x3")),
    .outputs = TC_PORTS({.name = "z", .types = TC_ANY_TYPE}),
    .attrs = TC_ATTRS(TC_REQUIRED_ATTR("functions", TC_ATTR_STRING_LIST),
                      TC_REQUIRED_ATTR("operands", TC_ATTR_INT64_LIST),
                      TC_LIST_ATTR("constants", TC_ATTR_DOUBLE_LIST, NULL, 0)),
    INFERRED_AND_TILED_BY(infer, tile),
};
