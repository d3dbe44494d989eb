/* Functions of float tiles of one shape and type. The result may be exactly the operand.
 * docs/numerics.md gives their accuracy. */
#ifndef TILECORE_VECTOR_MATH_H
#define TILECORE_VECTOR_MATH_H

#include <tilecore/tile.h>

TC_BEGIN_DECLS

TC_INLINE void tc_sqrt(tc_tile z, tc_tile x);
TC_INLINE void tc_rsqrt(tc_tile z, tc_tile x);
TC_INLINE void tc_reciprocal(tc_tile z, tc_tile x);

TC_INLINE void tc_exp(tc_tile z, tc_tile x);
TC_INLINE void tc_log(tc_tile z, tc_tile x);
TC_INLINE void tc_sin(tc_tile z, tc_tile x);
TC_INLINE void tc_cos(tc_tile z, tc_tile x);
TC_INLINE void tc_tanh(tc_tile z, tc_tile x);
TC_INLINE void tc_erf(tc_tile z, tc_tile x);

TC_INLINE void tc_sigmoid(tc_tile z, tc_tile x);    /* 1 / (1 + exp(-x)) */
TC_INLINE void tc_silu(tc_tile z, tc_tile x);       /* x sigmoid(x) */
TC_INLINE void tc_gelu(tc_tile z, tc_tile x);       /* x (1 + erf(x / sqrt(2))) / 2 */
TC_INLINE void tc_gelu_tanh(tc_tile z, tc_tile x);  /* GELU's usual approximation by tanh */
TC_INLINE void tc_hard_swish(tc_tile z, tc_tile x); /* x clip(x + 3, 0, 6) / 6 */

TC_END_DECLS

#include <tilecore/detail/math.h>
#endif
