/* What tilecore needs of the system that it runs in. Our boot code and BOARD=linux supply it
 * before main(). Firmware that links a BOARD=none library supplies its own: docs/embedding.md. */
#ifndef TILECORE_PLATFORM_H
#define TILECORE_PLATFORM_H

#include <tilecore/context.h>

TC_BEGIN_DECLS

/* Only `local` and `local_bytes` are required. Initialise it by field names. */
typedef struct tc_platform {
    const char *name;
    /* A buffer of `local_bytes` for each worker, one after another. Both are multiples of 64, and
     * a buffer has from 8 KiB to 1 MiB. */
    void *local;
    size_t local_bytes;
    tc_caches caches;
    tc_types lacks; /* types that the library was built for, and the core cannot handle */
    bool emulated;

    /* Keeps other tasks out of the library. Its holder must be able to take it again. If `lock`
     * gives up and returns false, the call returns TC_ERROR_BUSY. With no lock, so does any call
     * that meets another. */
    bool (*lock)(void);
    void (*unlock)(void);

    /* Worker 0 is whichever task waits for a launch; 0 means that it is the only one. */
    unsigned workers;
    const uint8_t *harts; /* the hart of each, for messages; null numbers them from 0 */
    /* Has the hart or thread of another worker call tc_platform_serve. */
    void (*start)(unsigned worker);
    /* Which worker the caller is: 0 for all but those in tc_platform_serve. */
    unsigned (*self)(void);
    /* A binary semaphore for each worker: `park` waits for a `wake`, which is kept if it comes
     * first. It may also return early. With neither, workers spin. */
    void (*park)(unsigned worker);
    void (*wake)(unsigned worker);
    /* Flushes what this worker has printed. A started one calls it before a launch can end. */
    void (*settle)(void);

    tc_time (*clock)(void); /* for tc_clock */
    /* Ends the program or the task, where there is no status to return, as in TC_MUST. If it is
     * null or returns, the hart traps. */
    void (*fatal)(const char *message);
} tc_platform;

/* Call it once, with the vector unit on, before any other task uses the library. It copies
 * `platform`, and starts the workers. */
tc_status tc_platform_start(const tc_platform *platform);

/* Runs a worker's share of every launch. */
void tc_platform_serve(unsigned worker) __attribute__((noreturn));

/* For a trap report: the name of the operator at work on this worker, or null. `*block` is the
 * index of its block, or SIZE_MAX while it is planned. */
const char *tc_running_operator(size_t *block);

TC_END_DECLS
#endif
