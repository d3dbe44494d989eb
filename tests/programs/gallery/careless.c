/* What a checked run does to code that leans on what nothing promises. */
#include <stdio.h>

#include "gallery.h"

/* The last lane of zeros, after an addition that is free to spoil it: as its tail, or masked off.
 */
static int32_t spoilt_lane(bool masked)
{
    int32_t lanes[4] = {0};
    __asm__ volatile("vsetivli zero, 4, e32, m1, ta, ma\n vmv.v.i v8, 0\n vmv.v.i v0, 7\n"
                     "vsetvli zero, %1, e32, m1, ta, ma\n vadd.vi v8, v8, 1, v0.t\n"
                     "vsetivli zero, 4, e32, m1, ta, ma\n vse32.v v8, (%0)"
                     :
                     : "r"(lanes), "r"(masked ? 4L : 3L)
                     : "v0", "v8", "vl", "vtype", "memory");
    return lanes[3];
}

KERNEL(careless_results, 1)
{
    tc_queue *queue = queue_of(TC_QUEUE_IN, 1);
    tc_queue_load(queue, tc_global_matrix(tc_input(0), 0, 10, 5, 10));
    const tc_tile tile = tc_dequeue(queue);
    tc_queue_free(queue, tile);
    printf("tail %d, masked %d, pitch %zu, workspace %g, allocation %g\n", (int)spoilt_lane(false),
           (int)spoilt_lane(true), tile.pitch, tc_global_get(tc_workspace(TC_F32), 7),
           tc_global_get(tc_global_reinterpret(tc_output(0), TC_F32), 7));
    copy_all(block);
}
