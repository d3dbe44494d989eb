/* Rearrangements of unsigned elements, which stand for every type of their size. */
#ifndef KERNELS_VECTOR_REARRANGE_SHUFFLE_H
#define KERNELS_VECTOR_REARRANGE_SHUFFLE_H

#include <tilecore/tile.h>

static inline tc_dtype tc_bits_type(tc_dtype dtype)
{
    size_t size = tc_dtype_size(dtype);
    return size == 4 ? TC_U32 : size == 2 ? TC_U16 : size == 1 ? TC_U8 : TC_U64;
}

typedef struct tc_picks {
    const void *indices;
    size_t count;
    size_t limit; /* an index lies in [-limit, limit) */
    bool wide;    /* i64, not i32 */
} tc_picks;

static inline int64_t tc_pick(const tc_picks *picks, size_t i)
{
    return picks->wide ? ((const int64_t *)picks->indices)[i]
                       : ((const int32_t *)picks->indices)[i];
}

/* The position of the first index that is out of range, or the count. The rest need good ones. */
size_t tc_first_bad_pick(const tc_picks *picks);

static inline ptrdiff_t tc_pick_from_zero(const tc_picks *picks, size_t i)
{
    ptrdiff_t index = (ptrdiff_t)tc_pick(picks, i);
    return index < 0 ? index + (ptrdiff_t)picks->limit : index;
}

/* Takes the same picks from each of `rows` rows of less than 2 GiB. */
typedef void tc_gatherer(void *z, size_t z_pitch, const void *x, size_t x_pitch, size_t rows,
                         const tc_picks *picks);

/* The other way, with the same arguments: the picks are places in z. */
typedef tc_gatherer tc_scatterer;

/* Picks whole rows of `bytes` each. The steps are in bytes too. */
void tc_gather_rows(void *z, size_t z_step, const void *x, ptrdiff_t x_step, size_t bytes,
                    const tc_picks *picks);

extern tc_gatherer *const tc_gather_table[];

#endif
