#include "transformer.h"

#include <math.h>
#include <string.h>

enum { LAUNCHES_PER_LAYER = 10, LAUNCHES_TO_KEY = 3, FINAL_LAUNCHES = 3 };

/* Both are [1, heads, positions, size]. Attention is fastest with adjacent keys, and with adjacent
 * elements of a value, so their strides differ. */
typedef struct cache {
    tc_tensor keys, values;
} cache;

struct transformer {
    const checkpoint *model;
    /* The residual goes back and forth between two tensors, since `direct` stages work in place. */
    tc_tensor x, attended, normed, projected, mixed, gate_up, activated, gated, logits;
    tc_tensor cosines, sines;
    tc_tensor query, query_and_key, mixed_heads, gate, up; /* views of those */
    tc_tensor position, length, choice;
    int32_t position_value, length_value;
    int64_t choice_value;
    cache *caches;
    tc_plan *plans;
    size_t plan_count, workspace_bytes;
    void *workspace;
    float *memory; /* of all the float tensors */
    size_t floats;
};

/* Describes a tensor in the shared memory. The first pass, with none yet, only adds up the sizes.
 */
static tc_tensor carve(transformer *net, tc_shape shape)
{
    tc_tensor tensor =
        tc_tensor_wrap(net->memory ? net->memory + net->floats : NULL, TC_F32, shape);
    net->floats += tc_tensor_count(&tensor);
    return tensor;
}

static void lay_out(transformer *net, size_t longest)
{
    const checkpoint *m = net->model;
    net->floats = 0;
    net->x = carve(net, TC_SHAPE(1, m->width));
    net->attended = carve(net, TC_SHAPE(1, m->width));
    net->normed = carve(net, TC_SHAPE(1, m->width));
    net->projected = carve(net, TC_SHAPE(1, m->width + 2 * m->kv_width));
    net->mixed = carve(net, TC_SHAPE(1, m->width));
    net->gate_up = carve(net, TC_SHAPE(1, 2 * m->hidden));
    net->activated = carve(net, TC_SHAPE(1, m->hidden));
    net->gated = carve(net, TC_SHAPE(1, m->hidden));
    net->logits = carve(net, TC_SHAPE(1, m->vocabulary));
    net->cosines = carve(net, TC_SHAPE(longest, m->head_size / 2));
    net->sines = carve(net, TC_SHAPE(longest, m->head_size / 2));
    for (cache *c = net->caches; c < net->caches + m->layer_count; c++) {
        c->keys = carve(net, TC_SHAPE(1, m->kv_heads, longest, m->head_size));
        c->keys.stride[2] = 1;
        c->keys.stride[3] = (ptrdiff_t)longest;
        c->values = carve(net, c->keys.shape);
        c->values.stride[1] = (ptrdiff_t)m->head_size;
        c->values.stride[2] = (ptrdiff_t)m->kv_width;
    }
}

static void make_views(transformer *net)
{
    const checkpoint *m = net->model;
    float *gate = net->gate_up.data;
    net->query =
        tc_tensor_wrap(net->projected.data, TC_F32, TC_SHAPE(1, m->heads, 1, m->head_size));
    net->query_and_key = tc_tensor_wrap(net->projected.data, TC_F32,
                                        TC_SHAPE(1, m->heads + m->kv_heads, 1, m->head_size));
    net->mixed_heads = tc_tensor_wrap(net->mixed.data, TC_F32, net->query.shape);
    net->gate = tc_tensor_wrap(gate, TC_F32, net->gated.shape);
    net->up = tc_tensor_wrap(gate + m->hidden, TC_F32, net->gated.shape);
    net->position = tc_tensor_wrap(&net->position_value, TC_I32, TC_SHAPE(1, 1));
    net->length = tc_tensor_wrap(&net->length_value, TC_I32, TC_SHAPE(1));
    net->choice = tc_tensor_wrap(&net->choice_value, TC_I64, TC_SHAPE(1, 1));
}

static void fill_turns(const transformer *net)
{
    float *cosines = net->cosines.data, *sines = net->sines.data;
    size_t pairs = net->cosines.shape.dim[1];
    for (size_t j = 0; j < pairs; j++) {
        double rate = pow(10000, -(double)j / (double)pairs);
        for (size_t position = 0; position < net->cosines.shape.dim[0]; position++) {
            cosines[position * pairs + j] = (float)cos((double)position * rate);
            sines[position * pairs + j] = (float)sin((double)position * rate);
        }
    }
}

static tc_status then(transformer *net, const tc_op *op, tc_args args)
{
    size_t bytes = 0;
    TC_TRY(tc_plan_init(&net->plans[net->plan_count++], op, &args, &bytes));
    if (bytes > net->workspace_bytes)
        net->workspace_bytes = bytes;
    return TC_OK;
}

/* ONNX's default epsilon, 1e-5, is the Llama's. */
static tc_status normalise(transformer *net, const tc_tensor *x, const tc_tensor *gain)
{
    return then(net, &tc_op_rms_normalization, (tc_args){.in = {x, gain}, .out = {&net->normed}});
}

/* y = x weights + residual */
static tc_status project(transformer *net, tc_tensor *y, const tc_tensor *x,
                         const tc_tensor *weights, const tc_tensor *residual)
{
    return then(net, &tc_op_gemm, (tc_args){.in = {x, weights, residual}, .out = {y}});
}

static tc_status plan_layer(transformer *net, const layer_weights *w, cache *c)
{
    static const tc_attr interleaved[] = {TC_INT_ATTR("interleaved", 1), TC_END_ATTRS};
    TC_TRY(normalise(net, &net->x, &w->attention_gain));
    TC_TRY(project(net, &net->projected, &net->normed, &w->query_key_value, NULL));
    TC_TRY(then(net, &tc_op_rotary_embedding,
                (tc_args){.in = {&net->query_and_key, &net->cosines, &net->sines, &net->position},
                          .out = {&net->query_and_key},
                          .attrs = interleaved}));
    /* The last input is the length, so one plan serves every step. */
    TC_TRY(then(net, &tc_op_attention,
                (tc_args){.in = {&net->query, &c->keys, &c->values, NULL, NULL, NULL, &net->length},
                          .out = {&net->mixed_heads}}));
    TC_TRY(project(net, &net->attended, &net->mixed, &w->attention_output, &net->x));

    TC_TRY(normalise(net, &net->attended, &w->feed_forward_gain));
    TC_TRY(project(net, &net->gate_up, &net->normed, &w->gate_up, NULL));
    TC_TRY(then(net, &tc_op_silu, (tc_args){.in = {&net->gate}, .out = {&net->activated}}));
    TC_TRY(
        then(net, &tc_op_mul, (tc_args){.in = {&net->activated, &net->up}, .out = {&net->gated}}));
    return project(net, &net->x, &net->gated, &w->down, &net->attended);
}

static tc_status build(transformer *net, size_t longest)
{
    static const tc_attr along_row[] = {TC_INT_ATTR("axis", 1), TC_END_ATTRS};
    const checkpoint *m = net->model;
    size_t launches = m->layer_count * LAUNCHES_PER_LAYER + FINAL_LAUNCHES;
    TC_TRY(tc_malloc(m->context, (void **)&net->caches, m->layer_count * sizeof *net->caches));
    TC_TRY(tc_malloc(m->context, (void **)&net->plans, launches * sizeof *net->plans));
    lay_out(net, longest);
    TC_TRY(tc_malloc(m->context, (void **)&net->memory, net->floats * sizeof(float)));
    lay_out(net, longest);
    make_views(net);
    fill_turns(net);

    for (size_t layer = 0; layer < m->layer_count; layer++)
        TC_TRY(plan_layer(net, &m->layers[layer], &net->caches[layer]));
    TC_TRY(normalise(net, &net->x, &m->final_gain));
    TC_TRY(project(net, &net->logits, &net->normed, &m->classifier, NULL));
    TC_TRY(then(net, &tc_op_arg_max,
                (tc_args){.in = {&net->logits}, .out = {&net->choice}, .attrs = along_row}));
    return tc_malloc(m->context, &net->workspace, net->workspace_bytes);
}

tc_status transformer_create(transformer **result, const checkpoint *model, size_t longest)
{
    TC_TRY(tc_malloc(model->context, (void **)result, sizeof **result));
    **result = (transformer){.model = model};
    tc_status status = build(*result, longest);
    if (status != TC_OK)
        transformer_destroy(*result);
    return status;
}

void transformer_destroy(transformer *net)
{
    tc_context *context = net->model->context;
    void *parts[] = {net->caches, net->plans, net->memory, net->workspace, net};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        tc_free(context, parts[i]);
}

/* Each launch needs the one before, so queueing them up would gain nothing. */
static tc_status run(const transformer *net, size_t first, size_t end)
{
    for (const tc_plan *plan = net->plans + first; plan < net->plans + end; plan++) {
        TC_TRY(tc_launch(plan, NULL, net->workspace, net->workspace_bytes));
        TC_TRY(tc_synchronize(NULL));
    }
    return TC_OK;
}

static void remember(const transformer *net, const cache *c)
{
    const size_t width = net->model->kv_width, position = (size_t)net->position_value,
                 longest = c->keys.shape.dim[2];
    const float *key = (const float *)net->projected.data + net->model->width;
    float *keys = (float *)c->keys.data + position;
    for (size_t i = 0; i < width; i += 2) /* A head is whole pairs. */
        keys[i * longest] = key[i], keys[(i + 1) * longest] = key[i + 1];
    memcpy((float *)c->values.data + position * width, key + width, width * sizeof *key);
}

tc_status transformer_step(transformer *net, size_t token, size_t *next)
{
    size_t width = net->model->width, done = 0;
    memcpy(net->x.data, (const float *)net->model->embeddings.data + token * width,
           width * sizeof(float));
    net->length_value = net->position_value + 1;
    for (size_t layer = 0; layer < net->model->layer_count; layer++) {
        const size_t keyed = layer * LAUNCHES_PER_LAYER + LAUNCHES_TO_KEY;
        TC_TRY(run(net, done, keyed)); /* RotaryEmbedding refuses a position beyond the cache. */
        remember(net, &net->caches[layer]);
        done = keyed;
    }
    TC_TRY(run(net, done, net->plan_count));
    net->position_value++;
    *next = (size_t)net->choice_value;
    return TC_OK;
}
