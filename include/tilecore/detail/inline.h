/* The headers of this folder hold what inline calls need. They promise nothing: any name in them
 * may change, and a program must not use one. */
#ifndef TILECORE_DETAIL_INLINE_H
#define TILECORE_DETAIL_INLINE_H

/* Forced, since tiles and windows are too large to pass cheaply, and their checks fold away only in
 * the caller. Not where size, or the time to compile, matters more. */
#if defined __OPTIMIZE_SIZE__ || !defined __OPTIMIZE__ || defined TC_CHECK
#define TC_INLINE static inline
#else
#define TC_INLINE static inline __attribute__((always_inline))
#endif

/* An inline call only notices a misuse. A function marked so explains it, and ends the block. */
#define TC_REFUSAL __attribute__((noreturn, cold))

#define TC_LIKELY(condition)   __builtin_expect(!!(condition), 1)
#define TC_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#endif
