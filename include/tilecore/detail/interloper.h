/* How the boot code catches an interrupt handler that calls the library. To the runtime a handler
 * is another task, and so meets the platform's lock at each call. */
#ifndef TILECORE_DETAIL_INTERLOPER_H
#define TILECORE_DETAIL_INTERLOPER_H

#include <tilecore/attribute.h>

TC_BEGIN_DECLS

/* Gives a lock to a platform that started with none. A call that is under way may only unlock. */
void tc_interlopers_expect(bool (*lock)(void), void (*unlock)(void));

typedef struct tc_displaced {
    unsigned worker;
    const tc_call *call;
    uint32_t local_bytes;
} tc_displaced;

/* Only worker 0 takes the lock, so the hart passes for that until the end. It also passes for being
 * in no kernel, so that a call for a tile or a barrier fails, which takes the lock too. */
tc_displaced tc_interloper_begin(void);
void tc_interloper_end(tc_displaced displaced);

TC_END_DECLS
#endif
