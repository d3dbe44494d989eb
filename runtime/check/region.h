/* Sets of bytes: strided regions, and maps with a bit for each byte. */
#ifndef RUNTIME_CHECK_REGION_H
#define RUNTIME_CHECK_REGION_H

#include <tilecore/global.h>

#include "boot/machine.h"

/* Runs of adjacent bytes, repeated along two axes. The inner axis has the smaller step. */
typedef struct tc_region {
    tc_bounds extent; /* all of memory if it overflows */
    size_t run;       /* 0 if the region is empty */
    struct tc_region_axis {
        size_t count, step;
    } inner, outer;
} tc_region;

tc_region tc_region_of_window(const tc_global *window);
tc_region tc_region_of_tile(const tc_tile *tile);

static inline tc_region tc_region_of_run(uintptr_t start, size_t bytes)
{
    return (tc_region){{start, start + bytes}, bytes, {1, 0}, {1, 0}};
}

#define TC_EACH_RUN(region, at)                                                                    \
    for (uintptr_t outer_ = 0, line_ = (region)->extent.start; outer_ < (region)->outer.count;     \
         outer_++, line_ += (region)->outer.step)                                                  \
        for (uintptr_t inner_ = 0, at = line_; inner_ < (region)->inner.count;                     \
             inner_++, at += (region)->inner.step)

/* Whether they share a byte, and a run of those that they do. */
bool tc_regions_meet(const tc_region *a, const tc_region *b, tc_bounds *shared);

/* Makes `region` cover `next` too, if that continues its pattern. */
bool tc_region_extend(tc_region *region, const tc_region *next);

typedef struct tc_bitmap {
    uint8_t *bits;
    uintptr_t base; /* the address that bit 0 stands for */
} tc_bitmap;

void tc_bitmap_fill(tc_bitmap map, const tc_region *region, bool value);
/* Whether a byte of the region has that value, and the first run of those that do. */
bool tc_bitmap_find(tc_bitmap map, const tc_region *region, bool value, tc_bounds *found);

/* By the vector unit: memset; the same with all the whole words that fit; the length of a prefix of
 * `value`; and a checksum. */
void tc_bytes_fill(uint8_t *bytes, size_t count, uint8_t value);
void tc_words_fill(void *words, size_t bytes, uint32_t value);
size_t tc_bytes_span(const uint8_t *bytes, size_t count, uint8_t value);
uint32_t tc_region_checksum(const tc_region *region);

#endif
