/* What the blocks of a launch do together. */
#ifndef TILECORE_BLOCK_H
#define TILECORE_BLOCK_H

#include <tilecore/operator.h>

TC_BEGIN_DECLS

typedef struct tc_range {
    size_t first, count;
} tc_range;

/* This block's part of `total` items. Parts differ in size by one at most. */
static inline tc_range tc_block_share(const tc_block *block, size_t total)
{
    tc_range range = {0, total};
    if (block->count == 1) /* Small cores divide slowly. */
        return range;
    size_t each = total / block->count, rest = total % block->count;
    bool longer = block->index < rest;
    range.first = block->index * each + (longer ? block->index : rest);
    range.count = each + longer;
    return range;
}

/* Waits for this block's copies and for every block to get here; after it, each sees what the
 * others wrote. The launch must have no more blocks than there are workers. */
void tc_barrier(void);

/* Ends the block and fails its launch. In inference or tiling, fails the call. */
void tc_abort(tc_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3), noreturn, cold));

TC_END_DECLS
#endif
