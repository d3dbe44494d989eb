/* The row-wise driver. Its operators map each line of the first input to the first output. They may
 * also take a scale and a bias, and give each line's mean and inverse deviation. */
#ifndef KERNELS_OPS_ROWWISE_DRIVER_H
#define KERNELS_OPS_ROWWISE_DRIVER_H

#include <tilecore/operator.h>

#include "kernels/vector/rowwise/rowwise.h"

typedef enum tc_centre { TC_NO_CENTRE, TC_CENTRE_ON_MAXIMUM, TC_CENTRE_ON_MEAN } tc_centre;

/* `reduced` has a bit for each axis that a line spans, and `functions` is indexed by type. */
tc_status tc_rowwise_tiling(const tc_call *call, tc_tiling *tiling, unsigned reduced,
                            tc_rowwise *const *functions, tc_centre centre, double epsilon);

#endif
