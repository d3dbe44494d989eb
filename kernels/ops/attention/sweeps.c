/* Describing and planning the sweeps over Attention's keys and values. */
#include <math.h>
#include <string.h>

#include "kernels/ops/attention/attention.h"

/* Starts a sweep over the first `keys` of K, V or a past. A tile takes all of a task's heads if
 * each continues the one before, and they need at most `room` bytes. */
static void sweep_over_keys(tc_sweep *sweep, const tc_call *call, const tc_attention *plan,
                            unsigned port, size_t keys, size_t room)
{
    const tc_heads x = tc_heads_of(call->args.in[port], plan->kv_heads);
    memset(sweep, 0, offsetof(tc_sweep, operand[SCORE_OPERANDS])); /* The rest is never read. */
    sweep->call = call;
    sweep->axes = ATTENTION_AXES;
    sweep->operands = sweep->blocks = 1;
    const size_t lengths[] = {1, keys, 1, 1, x.size, x.heads, x.batch};
    for (unsigned axis = 0; axis < ATTENTION_AXES; axis++) {
        sweep->length[axis] = lengths[axis];
        sweep->part[axis] = sweep->tile[axis] = axis == SIZE ? TC_WHOLE : 1;
    }
    sweep->part[KEYS] = plan->chunk;
    sweep->tile[KEYS] = 0;
    sweep->part[HEAD] = plan->head_tile;
    const size_t bytes = plan->head_tile * x.size * MIN(keys, plan->chunk) *
                         tc_dtype_size(call->args.in[port]->dtype);
    if (x.head_stride == (ptrdiff_t)x.size * x.stride && bytes <= room)
        sweep->tile[HEAD] = plan->head_tile;
    const bool across = x.sequence_stride == 1 && x.stride != 1 &&
                        (port == IN_K || port == IN_PAST_KEY || plan->down);
    sweep->operand[KEY] = (tc_operand){.port = (uint8_t)TC_INPUT(port),
                                       .cols = across ? TC_AXES(KEYS) : TC_AXES(SIZE, HEAD),
                                       .rows = across ? TC_AXES(SIZE, HEAD) : TC_AXES(KEYS),
                                       .stride = {[KEYS] = x.sequence_stride,
                                                  [SIZE] = x.stride,
                                                  [HEAD] = x.head_stride,
                                                  [BATCH] = x.batch_stride}};
}

/* Its tiles lie as the scores do, unless it is a mask that all of a task's rows share. */
static void describe_like_scores(tc_sweep *sweep, const tc_attention *plan, unsigned index,
                                 unsigned port, const tc_tensor *tensor)
{
    tc_operand *operand = &sweep->operand[index];
    operand->port = (uint8_t)port;
    operand->stride[KEYS] = tensor->stride[tensor->shape.rank - 1];
    operand->stride[QUERIES] = tc_broadcast_stride(tensor, 2);
    operand->stride[GROUP] = sweep->length[GROUP] > 1 ? tc_broadcast_stride(tensor, 3) : 0;
    operand->stride[HEAD] = tc_broadcast_stride(tensor, 3) * (ptrdiff_t)sweep->length[GROUP];
    operand->stride[BATCH] = tc_broadcast_stride(tensor, 4);
    const bool shared = index == MASK && !operand->stride[QUERIES] && !operand->stride[GROUP];
    const tc_axes by_query = shared ? TC_AXES(-1) : TC_AXES(QUERIES, GROUP);
    operand->cols = plan->down && !shared ? by_query : TC_AXES(KEYS);
    operand->rows = plan->down && !shared ? TC_AXES(KEYS) : by_query;
    sweep->operands = index + 1;
}

static void describe_scores(tc_sweep *sweep, const tc_call *call, const tc_attention *plan,
                            unsigned port, size_t keys, size_t room)
{
    const tc_tensor *mask = call->args.in[IN_MASK];
    sweep_over_keys(sweep, call, plan, port, keys, mask ? 0 : room);
    const size_t base = port == IN_K ? plan->past : 0;
    sweep->length[QUERIES] = tc_heads_of(call->args.in[IN_Q], plan->q_heads).sequence;
    sweep->length[GROUP] = plan->group;
    sweep->part[QUERIES] = sweep->tile[QUERIES] = plan->query_tile;
    sweep->part[GROUP] = sweep->tile[GROUP] = plan->group_tile;
    if (mask) {
        const size_t length = MAX(mask->shape.dim[mask->shape.rank - 1], base) - base;
        describe_like_scores(sweep, plan, MASK, TC_INPUT(IN_MASK), mask);
        sweep->operand[MASK].scratch = mask->dtype == TC_F32 ? 0 : sizeof(float);
        sweep->scratch = TC_LOCAL_ALIGN;
        sweep->operand[MASK].flags = length < keys ? TC_HALO : 0;
        sweep->halo[0] =
            (tc_halo){.stride = 1, .dilation = 1, .size = length, .axis = KEYS, .taps = TAP};
        sweep->halos = length < keys;
        sweep->fill = mask->dtype == TC_BOOL ? 0 : -INFINITY;
    }
    if (plan->shown != SHOW_NOTHING)
        describe_like_scores(sweep, plan, SHOWN, TC_OUTPUT(OUT_SCORES), call->args.out[OUT_SCORES]);
    for (unsigned i = MASK; i < sweep->operands; i++)
        sweep->operand[i].offset = (ptrdiff_t)base * sweep->operand[i].stride[KEYS];
}

/* `taken` is the local memory that the kernel has yet to take. */
static bool plan_both(tc_attention_sweeps *s, const tc_call *call, const tc_attention *plan,
                      bool past, size_t keys, size_t room, size_t taken)
{
    describe_scores(&s->of_keys, call, plan, past ? IN_PAST_KEY : IN_K, keys, room);
    sweep_over_keys(&s->of_values, call, plan, past ? IN_PAST_VALUE : IN_V, keys, room);
    s->of_keys.scratch += taken, s->of_values.scratch += taken;
    return tc_sweep_plan(&s->of_keys, NULL) == TC_OK && tc_sweep_plan(&s->of_values, NULL) == TC_OK;
}

/* The sweeps have a third of local memory, for two buffers. */
static size_t room_for_a_copy(void)
{
    return tc_device()->local_bytes / 7;
}

void tc_plan_attention_sweeps(tc_attention_sweeps *sweeps, const tc_call *call,
                              const tc_attention *plan, bool past, size_t keys)
{
    if (!plan_both(sweeps, call, plan, past, keys, room_for_a_copy(), 0))
        tc_abort(TC_ERROR_LOCAL_MEMORY, "%s", tc_last_error());
}

size_t tc_unmasked_keys(const tc_call *call, const tc_attention *plan)
{
    const tc_tensor *mask = call->args.in[IN_MASK];
    return mask && plan->shown == SHOW_NOTHING ? mask->shape.dim[mask->shape.rank - 1]
                                               : plan->total;
}

static bool has_only_views(tc_sweep *sweep)
{
    return sweep->operands == 1 && tc_sweep_bytes(sweep) == 0;
}

/* With lengths, only views serve, since copies would fetch keys beyond those too. */
void tc_keep_attention_sweeps(const tc_call *call, tc_tiling *tiling)
{
    tc_attention *plan = tiling->data;
    const size_t keys = tc_unmasked_keys(call, plan);
    if (plan->past || !keys)
        return;
    tc_attention_sweeps s;
    describe_scores(&s.of_keys, call, plan, IN_K, keys, SIZE_MAX);
    sweep_over_keys(&s.of_values, call, plan, IN_V, keys, SIZE_MAX);
    s.of_keys.tile[KEYS] = s.of_values.tile[KEYS] = plan->chunk;
    const bool views = has_only_views(&s.of_keys) && has_only_views(&s.of_values);
    if ((views || !call->args.in[IN_LENGTHS]) &&
        plan_both(&s, call, plan, false, keys, views ? SIZE_MAX : room_for_a_copy(),
                  tc_attention_bytes(call, plan)) &&
        tc_sweep_keep(&s.of_keys, tiling) && tc_sweep_keep(&s.of_values, tiling))
        plan->kept_chunks = howmany(keys, plan->chunk);
}
