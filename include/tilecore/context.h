/* The device, and the contexts that own its global memory. */
#ifndef TILECORE_CONTEXT_H
#define TILECORE_CONTEXT_H

#include <tilecore/tensor.h>

TC_BEGIN_DECLS

/* A hart's data caches, for which COPY=direct blocks and packs its tiles. Set all or none. */
typedef struct tc_caches {
    size_t l1_bytes, l2_bytes;
    unsigned l1_ways;
} tc_caches;

typedef struct tc_device_info {
    const char *board;
    const char *copy_engine; /* "vector", "direct", "dma" or "lazy" */
    unsigned workers;        /* harts with a vector unit, the host included */
    size_t vlen;             /* bits in a vector register */
    size_t local_bytes;      /* in each worker's local buffer, all of them free to a kernel */
    tc_types types;          /* what both the core and this build can handle */
    tc_caches caches;
    bool emulated; /* known to be QEMU or Spike, whose times mean nothing */
} tc_device_info;

/* There is one device, which the platform has set up. */
const tc_device_info *tc_device(void);
bool tc_device_has(tc_dtype dtype);

/* Waits for all launches, and has later plans use only the first `count` of the platform's workers.
 * Earlier plans keep theirs. */
tc_status tc_use_workers(unsigned count);

typedef struct tc_time {
    uint64_t ticks;
    uint64_t hz; /* ticks in a second, or 0 if they are the core's cycles */
} tc_time;
/* Reads this hart's cycle counter if it can, and otherwise a timer. With neither, `ticks` stays 0.
 */
tc_time tc_clock(void);

/* A context owns allocations, streams and events, and accounts for them. */
typedef struct tc_context tc_context;
tc_status tc_context_create(tc_context **context);

/* Waits for all launches and frees all that the context owns. Returns TC_ERROR_LEAK if that
 * included anything but the context itself. */
tc_status tc_context_destroy(tc_context *context);

typedef struct tc_memory_usage {
    size_t allocations; /* not yet freed */
    size_t bytes;       /* in those */
    size_t peak_bytes;
} tc_memory_usage;
tc_memory_usage tc_context_usage(const tc_context *context);

/* Global memory, aligned to 64 bytes. Zero bytes give a null pointer, which may be freed. */
tc_status tc_malloc(tc_context *context, void **pointer, size_t bytes);
tc_status tc_free(tc_context *context, void *pointer);

/* Allocates a dense tensor. Free it with tc_free(context, tensor.data). */
tc_status tc_tensor_alloc(tc_context *context, tc_tensor *tensor, tc_dtype dtype, tc_shape shape);

typedef enum tc_direction {
    TC_HOST_TO_DEVICE,
    TC_DEVICE_TO_HOST,
    TC_DEVICE_TO_DEVICE,
} tc_direction;

/* Waits for all launches, then copies. A device side must lie inside one allocation. */
tc_status tc_memcpy(tc_context *context, void *to, const void *from, size_t bytes,
                    tc_direction direction);

/* Extra arguments: scalars given once as doubles, and handed to kernels in any type. */
typedef struct tc_extra_args tc_extra_args;
tc_status tc_extra_args_create(tc_context *context, tc_extra_args **extra, const double *values,
                               size_t count);
/* A device array that stays valid until the list is destroyed; null for an empty list. */
tc_status tc_extra_args_as(tc_extra_args *extra, tc_dtype dtype, void **array);
tc_status tc_extra_args_destroy(tc_extra_args *extra);

TC_END_DECLS
#endif
