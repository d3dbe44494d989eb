/* A patch lists the halfwords in which one plan differs from another. Most are small numbers at the
 * start of a word, and take a short entry: the word's index, above TC_PATCH_VALUE_BITS of value. */
#ifndef RUNTIME_HOST_PATCH_H
#define RUNTIME_HOST_PATCH_H

#include <stddef.h>
#include <stdint.h>

enum { TC_PATCH_VALUE_BITS = 7, TC_PATCH_WORDS = 1 << (16 - TC_PATCH_VALUE_BITS) };

typedef struct __attribute__((may_alias)) tc_patch {
    uint16_t shorts;
    uint16_t longs : 15, clears : 1; /* All that it does not list then becomes zero. */
    /* The short ones; then the long ones' offsets in bytes; then their values. */
    uint16_t entries[];
} tc_patch;

/* Gives the end of the patch. The device layer defines it, as it uses the vector unit. */
const tc_patch *tc_apply_patch(void *plan, size_t bytes, const tc_patch *patch);

#endif
