/* The tables of the inline primitives. */
#include <tilecore/vector/math.h>

#include "kernels/vector/dispatch.h"

TYPED_TABLE(tc_span, sqrt, EACH_FLOAT);
TYPED_TABLE(tc_span, rsqrt, EACH_FLOAT);
TYPED_TABLE(tc_span, reciprocal, EACH_FLOAT);
TYPED_TABLE(tc_span, exp, EACH_FLOAT);
TYPED_TABLE(tc_span, log, EACH_FLOAT);
TYPED_TABLE(tc_span, sin, EACH_FLOAT);
TYPED_TABLE(tc_span, cos, EACH_FLOAT);
TYPED_TABLE(tc_span, tanh, EACH_FLOAT);
TYPED_TABLE(tc_span, sigmoid, EACH_FLOAT);
TYPED_TABLE(tc_span, silu, EACH_FLOAT);
TYPED_TABLE(tc_span, erf, EACH_FLOAT);
TYPED_TABLE(tc_span, gelu, EACH_FLOAT);
TYPED_TABLE(tc_span, gelu_tanh, EACH_FLOAT);
TYPED_TABLE(tc_span, hard_swish, EACH_FLOAT);
