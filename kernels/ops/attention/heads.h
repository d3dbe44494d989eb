/* Tensors that hold a vector for each head at each place of a sequence. */
#ifndef KERNELS_OPS_ATTENTION_HEADS_H
#define KERNELS_OPS_ATTENTION_HEADS_H

#include "kernels/ops/axes.h"

#define HALF_OR_SINGLE (TC_TYPE(TC_F16) | TC_TYPE(TC_F32))

/* Whichever form it has: [batch, heads, sequence, size] or [batch, sequence, heads * size]. */
typedef struct tc_heads {
    size_t batch, heads, sequence, size;
    ptrdiff_t batch_stride, head_stride, sequence_stride, stride;
} tc_heads;

/* `heads` is only for the second form. */
tc_heads tc_heads_of(const tc_tensor *tensor, size_t heads);
/* For inference: that of an input, with the attribute that counts its heads. */
tc_heads tc_checked_heads(const tc_call *call, unsigned port, const char *attribute);
void tc_require_input_shape(const tc_call *call, unsigned port, const tc_shape *needed);

#endif
