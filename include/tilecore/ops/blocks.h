/* Matrices in the formats of GGUF files: "Q8_0", "Q4_0", "Q5_0", "Q4_K", "Q5_K", "Q6_K", "F16" and
 * "BF16". They are packed once, to a layout that is the same at every VLEN. Both operators take
 * that as `weights`, with the string attribute "format" and the count of its "rows". */
#ifndef TILECORE_OPS_BLOCKS_H
#define TILECORE_OPS_BLOCKS_H

#include <tilecore/operator.h>

TC_BEGIN_DECLS

/* Of the layout. Weights that are stored packed must be packed again if it changes. */
#define TC_BLOCK_PACK_VERSION 1

/* Gives `packed` its type and shape, and fills its data from `rows` of `depth` weights as a file
 * has them. If its data is null, nothing is read or written: allocate tc_tensor_bytes, and call
 * again. */
tc_status tc_blocks_pack(tc_tensor *packed, const char *format, const void *blocks, size_t rows,
                         size_t depth);

/* x of f32 [..., depth], weights -> y [..., rows], the product with each row. For the Q formats
 * x is first rounded to 8 bits, with a scale for every 32; for F16, to f16. Sums are f32. */
extern const tc_op tc_op_block_gemm;

/* weights, indices -> y of f32 [indices..., "depth"]: those rows. */
extern const tc_op tc_op_block_gather;

TC_END_DECLS
#endif
