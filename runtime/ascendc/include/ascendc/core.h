/* What an Ascend core keeps while it runs a block: its identity, its modes and its buffers. */
#ifndef ASCENDC_CORE_H
#define ASCENDC_CORE_H

#include "types.h"

namespace tc_ascend
{

/* One buffer of a TQue or a TBuf. */
struct Buffer {
    char *address;
    uint32_t bytes;
    enum State : uint32_t { FREE, HELD, ENQUEUED } state;
    Buffer *neighbour; /* a queue's buffers form a ring */
    Buffer *next;      /* of those that are enqueued */
    int32_t tag;
    /* Where it was last allocated, in a checked build. */
    unsigned line;
    const char *file;
};

constexpr unsigned MOST_BUFFERS = 64, EVENT_KINDS = 36, EVENT_IDS = 8;

using CopyOut = void(tc_global to, tc_tile from);

struct Core {
    uint32_t block, blocks;
    uint32_t ratio; /* vector cores to each of the blocks that the host asked for */
    uint64_t tiling_key;
    uint8_t *workspace;

    CopyOut *atomic; /* null for plain copies */
    tc_dtype atomic_type;
    bool counts;      /* the mask is a number of elements */
    uint64_t mask[2]; /* for calls that do not set their own */
    uint8_t comparison[BLOCK];
    uint64_t pad_value;
    float dequantization;
    uint32_t merged[4];
    uint8_t events[EVENT_KINDS][EVENT_IDS]; /* set and not yet waited for, in a checked build */

    tc_mark empty;         /* before the block took any local memory */
    Buffer *static_buffer; /* all of that, once a kernel has named an address itself */
    unsigned buffer_count;
    Buffer buffers[MOST_BUFFERS];
};
extern __thread Core core __attribute__((tls_model("local-exec")));

/* The bugs that this layer notices. */
extern const tc_bug DROPPED_TAIL, MISALIGNED, OUTSIDE_LOCAL, OUTSIDE_GLOBAL, NO_FREE_BUFFER,
    EMPTY_QUEUE, NOT_HELD, STILL_HELD, UNSET_FLAG, BAD_PARAMETER;

struct Launch {
    uint32_t ratio;
    uint64_t tiling_key;
    uint8_t *workspace;
};
/* Around the call of a kernel. */
void begin_block(const tc_block *block, const Launch &launch);
void end_block();

} // namespace tc_ascend

#endif
