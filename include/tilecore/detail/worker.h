/* The state of the block that a worker is running. */
#ifndef TILECORE_DETAIL_WORKER_H
#define TILECORE_DETAIL_WORKER_H

#include <tilecore/context.h>
#include <tilecore/detail/check.h>
#include <tilecore/detail/inline.h>
#include <tilecore/detail/per_worker.h>
#include <tilecore/operator.h>

TC_BEGIN_DECLS

extern tc_device_info tc_this_device;

struct tc_sweep;
typedef struct tc_engine_traits {
    bool immediate; /* a copy is done on return */
    bool views;     /* tiles may be views of global memory */
    bool serial;    /* no copy can overlap the compute, so a second buffer would be no use */
    void (*suit_caches)(struct tc_sweep *sweep, unsigned free_axes); /* null if it has no views */
    tc_status (*check)(void); /* whether it can work on this board; may be null */
} tc_engine_traits;
extern const tc_engine_traits tc_engine;

/* What the block has taken. Saving this and putting it back frees all that was taken between. */
typedef struct tc_holdings {
    uint32_t local_bytes; /* a multiple of TC_LOCAL_ALIGN */
    uint16_t queues, buffers;
} __attribute__((aligned(8))) tc_holdings;

typedef struct tc_worker {
    const tc_call *call; /* null outside a kernel */
    char *local;
    tc_holdings held;
    uint32_t local_bytes; /* 0 outside a kernel */
    uint32_t peak_bytes;  /* the most that was held before any was given back, for the profiler */
    /* Bit i is input i, and bit TC_MAX_INPUTS + i is output i. */
    uint32_t aliased;  /* the ports that share memory with another */
    uint32_t viewable; /* the others, if the engine has views */
    bool copies_in_flight;
    struct tc_job *job;
    /* Its tc_buffers, once it has a queue. So a program that makes none does not link them. */
    struct tc_buffer *buffers;
} TC_KEPT_APART tc_worker;
extern TC_PER_WORKER tc_worker tc_workers[TC_COPIES];
#define tc_this_worker tc_workers[TC_OWN]

TC_INLINE void tc_give_back(tc_holdings before)
{
    if (tc_this_worker.held.local_bytes > tc_this_worker.peak_bytes)
        tc_this_worker.peak_bytes = tc_this_worker.held.local_bytes;
    tc_this_worker.held = before;
    TC_CHECKED(tc_check_give_back());
}

/* The logarithm of tc_dtype_size: two bits for each type, the first on the right. */
TC_INLINE unsigned tc_dtype_shift(tc_dtype dtype)
{
    return UINT32_C(0x3e94394) >> ((unsigned)dtype * 2 % 32) & 3;
}

TC_END_DECLS
#endif
