/* The inline call of tile_loop.h, which includes this: the pipeline, on windows that the kernel
 * chooses. */
#ifndef TILECORE_DETAIL_TILE_LOOP_H
#define TILECORE_DETAIL_TILE_LOOP_H

#include <tilecore/detail/pipeline.h>

TC_BEGIN_DECLS

/* A loop of so few operands is unrolled into its kernel. */
#define TC_INLINE_OPERANDS 4
#ifndef TC_EACH_OPERAND
#define TC_EACH_OPERAND _Pragma("GCC unroll 4") for
#endif

/* Each array has an element for each operand. A window with no type was left alone. */
typedef struct tc_loop_run {
    const tc_loop *loop;
    size_t located; /* steps */
    tc_feed *feeds;
    tc_global *windows, *next_windows;
    tc_tile *tiles, *next_tiles;
} tc_loop_run;

TC_REFUSAL void tc_refuse_loop_window(tc_global window, size_t bytes);
void tc_any_tile_loop(tc_loop loop);

TC_INLINE bool tc_loop_locate(void *state)
{
    tc_loop_run *run = (tc_loop_run *)state;
    const tc_loop *loop = run->loop;
    if (run->located++ == loop->steps)
        return false;
    TC_EACH_OPERAND (unsigned i = 0; i < loop->inputs + loop->outputs; i++)
        run->next_windows[i].dtype = TC_NO_TYPE;
    loop->locate(loop->state, run->located - 1, run->next_windows,
                 run->next_windows + loop->inputs);
    return true;
}

TC_INLINE tc_tile tc_loop_tile(const tc_loop_run *run, unsigned i, tc_global window, bool input)
{
    tc_tile tile = {NULL, 0, 0, 0, TC_NO_TYPE, 0};
    if (!window.dtype)
        return tile;
    if (TC_UNLIKELY(!tc_holds(run->loop->bytes[i], window.dtype, window.rows, window.cols)))
        tc_refuse_loop_window(tc_window_again(window), run->loop->bytes[i]);
    if (!input)
        tc_require_writable(window);
    uint32_t flags = tc_gaps_of(window) | (input ? TC_OWNER_CONST : 0);
    if (input ? tc_can_view_as_input(window) : tc_can_view(window))
        return tc_view_of(window, flags);
    tile = tc_feed_tile(&run->feeds[i], window.dtype, window.rows, window.cols);
    TC_CHECKED(if (tc_gaps_of(window)) tc_check_spread(&tile));
    if (input)
        tc_start_copy(tile, window, true);
    tile.owner |= flags;
    return tile;
}

TC_INLINE void tc_loop_fetch(void *state, bool ahead)
{
    const tc_loop_run *run = (tc_loop_run *)state;
    TC_EACH_OPERAND (unsigned i = 0; i < run->loop->inputs; i++)
        (ahead ? run->next_tiles : run->tiles)[i] = tc_tile_again(
            tc_loop_tile(run, i, (ahead ? run->next_windows : run->windows)[i], true));
}

TC_INLINE void tc_loop_compute(void *state)
{
    const tc_loop_run *run = (tc_loop_run *)state;
    const tc_loop *loop = run->loop;
    const unsigned inputs = loop->inputs, operands = inputs + loop->outputs;
    if (TC_UNLIKELY(tc_this_worker.copies_in_flight)) {
        TC_EACH_OPERAND (unsigned i = 0; i < inputs; i++)
            tc_wait_for(run->tiles[i].owner);
    }
    TC_EACH_OPERAND (unsigned i = inputs; i < operands; i++)
        run->tiles[i] = tc_tile_again(tc_loop_tile(run, i, run->windows[i], false));
    loop->compute(loop->state, run->located - 2, run->tiles, run->tiles + inputs);
    TC_EACH_OPERAND (unsigned i = inputs; i < operands; i++)
        if (run->windows[i].dtype)
            tc_send(run->windows[i], run->tiles[i]);
}

TC_INLINE void tc_loop_advance(void *state)
{
    tc_loop_run *run = (tc_loop_run *)state;
    tc_global *windows = run->windows;
    tc_tile *tiles = run->tiles;
    run->windows = run->next_windows;
    run->tiles = run->next_tiles;
    run->next_windows = windows;
    run->next_tiles = tiles;
}

/* Two buffers are taken on every engine, so that a loop which fits on one fits on all. */
TC_INLINE void tc_run_loop(tc_loop_run run)
{
    tc_holdings before = tc_this_worker.held;
    TC_EACH_OPERAND (unsigned i = 0; i < run.loop->inputs + run.loop->outputs; i++)
        run.feeds[i] = tc_feed_open(i, run.loop->bytes[i], true);
    tc_pipeline(&run, tc_loop_locate, tc_loop_fetch, tc_loop_compute, tc_loop_advance);
    tc_give_back(before);
}

TC_INLINE void tc_tile_loop(const tc_loop *loop)
{
    const tc_loop known = *loop; /* The callbacks cannot change a copy. */
    if (!TC_IS_CONSTANT(known.inputs + known.outputs) || known.inputs > TC_INLINE_OPERANDS ||
        known.outputs > TC_INLINE_OPERANDS - known.inputs) {
        tc_any_tile_loop(known);
        return;
    }
    tc_feed feeds[TC_INLINE_OPERANDS];
    tc_global windows[TC_INLINE_OPERANDS], next_windows[TC_INLINE_OPERANDS];
    tc_tile tiles[TC_INLINE_OPERANDS], next_tiles[TC_INLINE_OPERANDS];
    tc_loop_run run = {&known, 0, feeds, windows, next_windows, tiles, next_tiles};
    tc_run_loop(run);
}

TC_END_DECLS
#endif
