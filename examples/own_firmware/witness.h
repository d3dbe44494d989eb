/* Evidence that the tasks are put to a real test. A product needs none of this. */
#ifndef WITNESS_H
#define WITNESS_H

#include <stdbool.h>

/* A task that spoils the vector unit on each of its turns, until it is the last. */
void witness_spoil_vectors(void *unused);

/* For tasks_run. It counts the times that the timer stopped a task inside a kernel. */
void witness_switch(unsigned index, bool preempted);
extern unsigned witness_kernel_preemptions;

#endif
