/* BlockGemm's checks and tiles. */
#include "kernels/ops/blocks/product.h"

#include <tilecore/ops/blocks.h>

enum {
    ENOUGH_TOKENS = 16, /* With these many, fetching the weights again costs little. */
    FEW_TOKENS = 6,     /* Two sets that go together; with fewer, a narrower strip costs less. */
    LEAST_LANES = 8,
    MOST_SHARED_RESULTS =
        1 << 14, /* More would make for a large workspace, and are tasks enough. */
};
#define COST_WEIGHT CYCLES(0.19)
#define COST_INPUT  CYCLES(2.5)

static size_t depth_of(const tc_call *call)
{
    const tc_shape *x = &call->args.in[IN_X]->shape;
    if (x->rank == 0)
        tc_abort(TC_ERROR_SHAPE, "x is a scalar");
    return x->dim[x->rank - 1];
}

static tc_status infer(const tc_call *call)
{
    const tc_packed_matrix matrix = tc_packed_input(call, IN_WEIGHTS, depth_of(call));
    tc_shape shape = call->args.in[IN_X]->shape;
    shape.dim[shape.rank - 1] = matrix.rows;
#ifdef __riscv_zvfh /* Then scales are converted by it too. */
    const bool uses_f16 = matrix.format->kind != TC_BRAINS;
#else
    const bool uses_f16 = matrix.format->kind == TC_HALVES;
#endif
    if (uses_f16 && !tc_device_has(TC_F16))
        return tc_fail(TC_ERROR_UNSUPPORTED, "%s needs f16, which this device lacks",
                       matrix.format->name);
    return tc_set_output(call, 0, TC_F32, &shape);
}

/* Of the full panels, or else of the last. A tile of whole lines has a row for each panel. */
static tc_sweep sweep_of(const tc_call *call, const tc_block_plan *plan, bool last)
{
    const tc_packed_matrix *m = &plan->matrix;
    const size_t lines = tc_unit_lines(m->format),
                 lanes = last ? m->last_lanes : m->format->panel_lanes;
    const size_t in_panel = m->units * lines * m->format->panel_lanes;
    const size_t totals =
        plan->token_tile * m->format->rows_in_lane * plan->strip_lanes * sizeof(float);
    const bool whole = plan->strip_lanes >= lanes;
    return (tc_sweep){
        .call = call,
        .axes = BLOCK_AXES,
        .operands = 1,
        .blocks = 1,
        .length = {lanes, lines, m->units, last ? 1 : m->panels},
        .part = {plan->strip_lanes, lines, plan->share_units, 1},
        .tile = {plan->strip_lanes, lines, plan->unit_tile, 1},
        .scratch = plan->input_bytes + plan->scratch_bytes + totals + 3 * TC_LOCAL_ALIGN,
        .operand = {
            {.port = TC_INPUT(IN_WEIGHTS),
             .cols = whole ? TC_AXES(LANES, LINES, UNITS) : TC_AXES(LANES),
             .rows = whole ? TC_AXES(PANELS) : TC_AXES(LINES, UNITS),
             .offset = last ? (ptrdiff_t)(m->panels * in_panel) : 0,
             .stride = {1, (ptrdiff_t)lanes, (ptrdiff_t)(lines * lanes), (ptrdiff_t)in_panel}}}};
}

static size_t input_bytes(const tc_block_format *f, size_t tokens, size_t units)
{
    const size_t blocks = tokens * units * f->unit / TC_BLOCK;
    if (f->unit > 1)
        return howmany(blocks, TC_GROUP_BLOCKS) * sizeof(tc_input_group) +
               blocks * sizeof(tc_input_note);
    return tokens * (sizeof(float) + units * (f->kind == TC_HALVES ? 2 : 4));
}

/* The cost for the busiest block, if the depth is shared so and the panels are cut so. */
static float busiest(const tc_block_plan *plan, size_t blocks, size_t shares, size_t lanes)
{
    const tc_packed_matrix *m = &plan->matrix;
    const size_t units = howmany(m->units, shares),
                 strips = howmany(m->panels * m->format->panel_lanes + m->last_lanes, lanes);
    const size_t each = howmany(
        howmany(plan->tokens, plan->token_tile) * howmany(m->units, units) * strips, blocks);
    const float inputs = (float)(units * m->format->unit) * (float)plan->token_tile;
    /* Short vectors wait on each other, which costs about as much as another register's lanes. */
    const size_t paid_lanes =
        (MAX(lanes, tc_register_bytes()) + tc_register_bytes()) * m->format->rows_in_lane;
    return (float)each * (inputs * (float)paid_lanes * COST_WEIGHT + COST_STEP) +
           (float)howmany(each, strips) * inputs * COST_INPUT + (shares > 1 ? COST_BLOCK : 0);
}

/* It does not depend on the engine, as the sums of shares are rounded. */
static void share_out(tc_block_plan *plan, size_t blocks)
{
    const tc_packed_matrix *m = &plan->matrix;
    const size_t most_shares =
        plan->tokens * m->rows <= MOST_SHARED_RESULTS ? MIN(blocks, m->units) : 1;
    plan->shares = 1;
    plan->strip_lanes = m->format->panel_lanes;
    for (size_t lanes = plan->strip_lanes;
         blocks > 1 && lanes >= MIN(tc_register_bytes(), m->format->panel_lanes); lanes /= 2)
        for (size_t shares = 1; shares <= most_shares; shares++)
            if (busiest(plan, blocks, shares, lanes) <
                busiest(plan, blocks, plan->shares, plan->strip_lanes))
                plan->shares = shares, plan->strip_lanes = lanes;
}

/* A piece's inputs may take a third of local memory. Fewer tokens come before shorter pieces. */
static void choose_pieces(tc_block_plan *plan)
{
    const tc_packed_matrix *m = &plan->matrix;
    const size_t room = tc_device()->local_bytes / 3;
    plan->piece_units = plan->share_units = howmany(m->units, plan->shares);
    plan->shares = howmany(m->units, plan->share_units);
    while (input_bytes(m->format, 1, plan->piece_units) > room)
        plan->piece_units = howmany(plan->piece_units, 2);
    while (input_bytes(m->format, plan->token_tile, plan->piece_units) > room)
        plan->token_tile--;
}

static bool fits(const tc_call *call, tc_block_plan *plan)
{
    const tc_block_format *f = plan->matrix.format;
    const size_t local = tc_device()->local_bytes;
    const size_t raw_bytes = MIN(local / 8, 2 * TC_GROUP_BLOCKS * TC_BLOCK * sizeof(float));
    plan->input_bytes = input_bytes(f, plan->token_tile, plan->piece_units);
    plan->scratch_bytes = MAX(
        raw_bytes,
        f->unit > 1 ? tc_run_bytes(f, plan->strip_lanes, plan->unit_tile, plan->token_tile) : 0);
    tc_sweep sweep = sweep_of(call, plan, plan->matrix.panels == 0);
    return tc_sweep_bytes(&sweep) <= local;
}

/* Shortens whichever costs least: the tile, down to a few blocks; the tokens; the strip; the rest.
 */
static bool shrink(tc_block_plan *plan)
{
    size_t *part = plan->unit_tile > MAX(4 * TC_BLOCK / plan->matrix.format->unit, 1)
                       ? &plan->unit_tile
                   : plan->token_tile > FEW_TOKENS               ? &plan->token_tile
                   : plan->strip_lanes > 2 * tc_register_bytes() ? &plan->strip_lanes
                   : plan->unit_tile > 1                         ? &plan->unit_tile
                   : plan->token_tile > 1                        ? &plan->token_tile
                                                                 : &plan->strip_lanes;
    const bool can = part != &plan->strip_lanes || *part > LEAST_LANES / 2;
    *part = howmany(*part, 2);
    return can;
}

/* As many as leave the blocks even, since each task costs a start of the sweep. */
static size_t panels_together(const tc_block_plan *plan, size_t blocks)
{
    const size_t lots = howmany(plan->tokens, plan->token_tile) * plan->shares;
    if (lots % blocks == 0)
        return TC_WHOLE;
    const bool alike =
        !plan->matrix.last_lanes && plan->strip_lanes == plan->matrix.format->panel_lanes;
    return alike && blocks % lots == 0 ? howmany(plan->matrix.panels, blocks / lots) : 1;
}

static tc_status plan_sweep(const tc_call *call, tc_tiling *tiling, unsigned which)
{
    tc_block_plan *plan = tiling->data;
    tc_sweep sweep = sweep_of(call, plan, which || plan->matrix.panels == 0);
    sweep.part[PANELS] = panels_together(plan, tiling->blocks);
    /* A step may take them all if it finishes each, as only one panel's totals have room. */
    if (sweep.operand[0].rows == TC_AXES(PANELS) && plan->unit_tile == plan->share_units) {
        sweep.tile[PANELS] = sweep.part[PANELS];
        if (tc_sweep_bytes(&sweep) > tc_device()->local_bytes)
            sweep.tile[PANELS] = 1;
    }
    TC_TRY(tc_sweep_plan(&sweep, NULL));
    plan->tasks[which] = (uint32_t)(sweep.plan.tasks / plan->shares);
    plan->strips[which] = (uint32_t)howmany(sweep.length[LANES], plan->strip_lanes);
    plan->all_tasks += howmany(plan->tokens, plan->token_tile) * sweep.plan.tasks;
    return tc_sweep_keep(&sweep, tiling)
               ? TC_OK
               : tc_fail(TC_ERROR_UNSUPPORTED, "the plan has no room for its sweeps");
}

static tc_status tile(const tc_call *call, tc_tiling *tiling)
{
    tc_block_plan *plan = TC_TILING_DATA(tiling, tc_block_plan);
    const tc_packed_matrix *m = &plan->matrix;
    *plan = (tc_block_plan){.matrix = tc_packed_input(call, IN_WEIGHTS, depth_of(call))};
    plan->tokens = tc_tensor_count(call->args.out[0]) / m->rows;
    if (plan->tokens == 0)
        return TC_OK;
    plan->token_tile = howmany(plan->tokens, howmany(plan->tokens, ENOUGH_TOKENS));
    tiling->blocks =
        tc_blocks_for((float)plan->tokens * (float)m->rows * (float)depth_of(call) * COST_WEIGHT);
    share_out(plan, tiling->blocks);
    choose_pieces(plan);
    plan->unit_tile = plan->piece_units;
    while (!fits(call, plan))
        if (!shrink(plan))
            return tc_fail(TC_ERROR_LOCAL_MEMORY, "a unit of %s does not fit", m->format->name);
    TC_TRY(plan_sweep(call, tiling, 0));
    if (m->panels && m->last_lanes)
        TC_TRY(plan_sweep(call, tiling, 1));
    tiling->workspace_bytes =
        plan->shares > 1 ? plan->shares * plan->tokens * m->rows * sizeof(float) : 0;
    return TC_OK;
}

TC_OPERATOR(tc_op_block_gemm) = {
    .name = "BlockGemm",
    .inputs = TC_PORTS({.name = "x", .types = TC_TYPE(TC_F32)}, TC_PACKED_PORT),
    .outputs = TC_PORTS({.name = "y"}),
    .attrs = TC_ATTRS(TC_PACKED_ATTRS),
    .infer = infer,
    .tiling = tile,
    .kernel = tc_block_product_kernel,
};
