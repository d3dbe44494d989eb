#include "witness.h"

#include <tilecore/platform.h>

#include "tasks.h"

void witness_spoil_vectors(void *unused)
{
    (void)unused;
    while (tasks_unfinished() > 1) {
        __asm__ volatile("vsetvli t0, zero, e8, m8, ta, ma\n"
                         ".irp n, 0, 8, 16, 24; vmv.v.i v\\n, -3; .endr\n"
                         "vsetivli zero, 1, e16, m1, ta, ma\n"
                         "csrwi vxrm, 3"
                         :
                         :
                         : "t0", "vl", "vtype");
#ifdef __riscv_flen
        __asm__ volatile("fsrmi 2");
#endif
        tasks_yield();
    }
}

unsigned witness_kernel_preemptions;

void witness_switch(unsigned index, bool preempted)
{
    /* All tasks see the one kernel that is under way. It is that of the first to stop in it. */
    static unsigned in_kernel = MOST_TASKS;
    size_t block;
    if (!tc_running_operator(&block) || block == SIZE_MAX)
        in_kernel = MOST_TASKS;
    else if (in_kernel == MOST_TASKS)
        in_kernel = index;
    witness_kernel_preemptions += preempted && in_kernel == index;
}
