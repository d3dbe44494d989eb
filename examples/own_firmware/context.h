/* All that a task may have in the core when it is interrupted, for C and for switch.S. */
#ifndef CONTEXT_H
#define CONTEXT_H

#define WORD       (__riscv_xlen / 8)
#define AT_FLOATS  0
#define AT_X(n)    (32 * 8 + (n) * WORD)
#define AT_PC      AT_X(0)
#define AT_FCSR    AT_X(32)
#define AT_VSTART  AT_X(33)
#define AT_VCSR    AT_X(34)
#define AT_VL      AT_X(35)
#define AT_VTYPE   AT_X(36)
#define AT_VECTORS AT_X(37)
#define MOST_VLEN  1024

#ifndef __ASSEMBLER__
#include <stddef.h>
#include <stdint.h>

enum { PC = 0 /* in the place of x0 */, SP = 2, GP = 3, TP = 4, A0 = 10 };

typedef struct context {
    uint64_t floats[32];
    uintptr_t x[32], fcsr, vstart, vcsr, vl, vtype;
    uint8_t vectors[32 * MOST_VLEN / 8];
} context;
_Static_assert(offsetof(context, x) == AT_PC && offsetof(context, vectors) == AT_VECTORS, "");

/* Called by switch.S, on the interrupted task's stack. Returns the context to go on with. */
context *on_trap(context *interrupted);
#endif

#endif
