/* The table of times that the image prints. */
#ifndef TESTS_BENCH_TIMING_H
#define TESTS_BENCH_TIMING_H

#include "bench.h"

/* False, with a message, if there is no clock. */
bool timing_begin(void);
/* Call it within a test case. The figure is that of one of the region's `steps`. */
void timing_print_row(const workload *timed, unsigned steps);
void timing_end(unsigned timed, unsigned failed);

#endif
