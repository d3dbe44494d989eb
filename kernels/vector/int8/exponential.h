/* The constants of TFLite's fixed-point exponential, with 31 fraction bits. */
#ifndef KERNELS_VECTOR_INT8_EXPONENTIAL_H
#define KERNELS_VECTOR_INT8_EXPONENTIAL_H

#include <stdint.h>

/* exp(-1/4), exp(-1/2), exp(-1) and so on to exp(-16). */
static const int32_t exp_of_bit[] = {1672461947, 1302514674, 790015084, 290630308,
                                     39332535,   720401,     242};
enum { EXP_MINUS_ONE_EIGHTH = 1895147668, ONE_THIRD = 715827883, ONE_EIGHTH = 1 << 28 };

#endif
