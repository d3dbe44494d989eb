/* For a file whose inner loops have their statements in the order in which an in-order core should
 * issue them. GCC's passes would undo that; docs/architecture.md has what it costs. Include it
 * first. */
#ifndef KERNELS_VECTOR_IN_ORDER_H
#define KERNELS_VECTOR_IN_ORDER_H

#ifndef __clang__
#pragma GCC optimize("no-schedule-insns", "no-schedule-insns2", "no-ivopts", "no-tree-ter",        \
                     "no-tree-sink")
#pragma GCC optimize("no-move-loop-invariants", "no-tree-loop-im", "no-tree-scev-cprop",           \
                     "no-tree-forwprop")
#endif

#endif
