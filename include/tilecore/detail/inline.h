/* The headers of this folder hold what inline calls need. They promise nothing: any name in them
 * may change, and a program must not use one. */
#ifndef TILECORE_DETAIL_INLINE_H
#define TILECORE_DETAIL_INLINE_H

/* Forced, since tiles and windows are too large to pass cheaply, and their checks fold away only in
 * the caller. Not where size, or the time to compile, matters more. */
#if defined __OPTIMIZE_SIZE__ || !defined __OPTIMIZE__ || defined TC_CHECK
#define TC_INLINE static inline
/* Whether a test of x, an argument, is worth making only to skip other tests. Unless inlining is
 * forced, GCC 14 may answer __builtin_constant_p twice, differently, and drop both branches. */
#define TC_WORTH_TESTING(x) 1
#define TC_IS_CONSTANT(x)   0 /* for the same reason */
#else
#define TC_INLINE           static inline __attribute__((always_inline))
#define TC_WORTH_TESTING(x) __builtin_constant_p(x)
#define TC_IS_CONSTANT(x)   __builtin_constant_p(x)
#endif

/* An inline call only notices a misuse. A function marked so explains it, and ends the block. */
#define TC_REFUSAL __attribute__((noreturn, cold))

/* Keeps a pointer in a register. GCC would otherwise work it out afresh for each field. */
#define TC_KEEP(pointer) __asm__("" : "+r"(pointer))

/* Nonzero if they differ. Tests joined by | share one branch, so an in-order core waits once for
 * all their loads. */
#define TC_DIFFER(a, b) ((uintptr_t)(a) ^ (uintptr_t)(b))

#define TC_LIKELY(condition)   __builtin_expect(!!(condition), 1)
#define TC_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#endif
