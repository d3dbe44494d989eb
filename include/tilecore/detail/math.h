/* The inline calls of vector/math.h, which includes this. */
#ifndef TILECORE_DETAIL_MATH_H
#define TILECORE_DETAIL_MATH_H

#include <tilecore/detail/span.h>

TC_BEGIN_DECLS

TC_DEFINE_UNARY(tc_sqrt)
TC_DEFINE_UNARY(tc_rsqrt)
TC_DEFINE_UNARY(tc_reciprocal)
TC_DEFINE_UNARY(tc_exp)
TC_DEFINE_UNARY(tc_log)
TC_DEFINE_UNARY(tc_sin)
TC_DEFINE_UNARY(tc_cos)
TC_DEFINE_UNARY(tc_tanh)
TC_DEFINE_UNARY(tc_erf)
TC_DEFINE_UNARY(tc_sigmoid)
TC_DEFINE_UNARY(tc_silu)
TC_DEFINE_UNARY(tc_gelu)
TC_DEFINE_UNARY(tc_gelu_tanh)
TC_DEFINE_UNARY(tc_hard_swish)

TC_END_DECLS
#endif
