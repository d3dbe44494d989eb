/* What local.c, which lays out local memory, shares with contents.c, which knows what it holds. */
#ifndef RUNTIME_CHECK_LOCAL_H
#define RUNTIME_CHECK_LOCAL_H

#include "runtime/check/check.h"

/* A queue buffer, a sweep's buffer, or a scratch tile. */
typedef struct tc_piece {
    uintptr_t start;
    size_t bytes;    /* of the tile that it now holds */
    size_t offset;   /* where it would be in a normal build */
    unsigned lane;   /* 0 for scratch */
    uint32_t uses;   /* the count in its tile's owner */
    bool tracked;    /* a tile was made of it, so the map knows its bytes */
    bool shared;     /* holds all that was taken once the pieces ran out */
    bool exposed;    /* the kernel has had a pointer for writing */
    tc_trace since;  /* where it was exposed, or else allocated */
    tc_source cause; /* the call that first read what nothing wrote, if its result is here */
} tc_piece;

/* A bit for each byte of every worker's local memory. */
extern tc_bitmap tc_local_written;

/* The piece that a tile lies in, once the kernel is seen to have a right to it. Null for a tile
 * that is empty, is a view, or is made by hand on a stack or static array. */
tc_piece *tc_local_admit(const tc_tile *tile, const tc_region *bytes, tc_use use);

tc_location tc_piece_place(const tc_piece *piece, tc_bounds bytes);

/* Admits the tile, and checks it against the copies in flight. A write is recorded. */
tc_piece *tc_contents_use(const tc_tile *tile, const tc_region *bytes, tc_use use);
/* Reports any of the bytes that nothing wrote. The piece may be null. */
void tc_contents_require(const tc_piece *piece, const tc_region *bytes);

#endif
