/* The inline calls of vector/arithmetic.h, which includes this. */
#ifndef TILECORE_DETAIL_ARITHMETIC_H
#define TILECORE_DETAIL_ARITHMETIC_H

#include <tilecore/detail/span.h>

TC_BEGIN_DECLS

TC_DEFINE_BINARY(tc_add)
TC_DEFINE_BINARY(tc_sub)
TC_DEFINE_BINARY(tc_mul)
TC_DEFINE_BINARY(tc_div)
TC_DEFINE_BINARY(tc_min)
TC_DEFINE_BINARY(tc_max)
TC_DEFINE_BINARY(tc_pow)
TC_DEFINE_SCALAR(tc_add_scalar)
TC_DEFINE_SCALAR(tc_sub_scalar)
TC_DEFINE_SCALAR(tc_mul_scalar)
TC_DEFINE_SCALAR(tc_div_scalar)
TC_DEFINE_SCALAR(tc_min_scalar)
TC_DEFINE_SCALAR(tc_max_scalar)
TC_DEFINE_SCALAR(tc_pow_scalar)
TC_DEFINE_SCALAR(tc_leaky_relu)
TC_DEFINE_UNARY(tc_abs)
TC_DEFINE_UNARY(tc_neg)
TC_DEFINE_UNARY(tc_relu)
TC_DEFINE_UNARY(tc_floor)
TC_DEFINE_UNARY(tc_ceil)
TC_DEFINE_UNARY(tc_round)

TC_END_DECLS
#endif
