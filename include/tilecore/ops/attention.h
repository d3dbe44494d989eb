/* The operators of a transformer's attention, in f16 and f32. They have ONNX's ports, attributes
 * and defaults, take any strides, and need no workspace. */
#ifndef TILECORE_OPS_ATTENTION_H
#define TILECORE_OPS_ATTENTION_H

#include <tilecore/operator.h>

TC_BEGIN_DECLS

/* Q, K, V, optional attn_mask, past_key, past_value and nonpad_kv_seqlen -> Y, optional
 * present_key, present_value and qk_matmul_output. K and V need not have Q's type, so a cache may
 * be f16.
 *
 * nonpad_kv_seqlen is read when the call runs, and keys beyond it cost nothing: one plan serves a
 * cache as it fills. K is fastest with adjacent keys, and V with adjacent elements of a head. */
extern const tc_op tc_op_attention;

/* X, cos_cache, sin_cache and optional position_ids -> Y, which may be X */
extern const tc_op tc_op_rotary_embedding;

TC_END_DECLS
#endif
