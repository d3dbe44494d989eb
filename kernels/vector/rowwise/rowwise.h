/* Functions of whole lines: softmax and the normalizations. Each finds the centre of every line,
 * then its spread about that centre, and then maps the elements with the two. */
#ifndef KERNELS_VECTOR_ROWWISE_ROWWISE_H
#define KERNELS_VECTOR_ROWWISE_ROWWISE_H

#include "kernels/vector/reduce/fold.h"

/* Laid out like x, or if `shared` like one line of x. */
typedef struct tc_weights {
    const void *first; /* null if there are none */
    size_t pitch;
    bool shared;
} tc_weights;

typedef struct tc_rowwise_job {
    tc_lines x; /* the lines, or a piece of each */
    void *y;    /* may be x */
    size_t y_pitch;
    tc_weights scale, bias;
    /* Arrays in the type of tc_total_type, with an element for each line. */
    void *centres;  /* maxima, or means */
    void *spreads;  /* sums of exponentials or squares, which settle into a factor or a term */
    void *residues; /* of layer normalization: what each mean lost when it was rounded */
    /* For softmax of short rows: so many whole rows in that type. Null for other lines. */
    void *kept;
    size_t kept_rows;
    size_t whole_length;
    double epsilon;
} tc_rowwise_job;

/* A call does its stages in this order. */
enum {
    TC_FIND_CENTRES = 1,
    TC_SETTLE_CENTRES = 2,
    TC_FIND_SPREADS = 4,
    TC_SETTLE_SPREADS = 8,
    TC_APPLY = 16,
    /* What is found joins what earlier pieces gave. */
    TC_BEGUN = 32,
    /* y lasts from TC_FIND_SPREADS to TC_APPLY, so it may save work. The results are the same. */
    TC_Y_LASTS = 64,
    /* Alone, for layer normalization, after TC_FIND_CENTRES. Each row of x holds one part's
     * centres, spreads and residues, as far apart as the job's own, and the job gets the whole's.
     */
    TC_JOIN_CENTRES = 128,
    /* With any others: the lines are cut, but each is one piece, and gets TC_AT_ONCE's results. */
    TC_ONE_PIECE = 256,
    TC_AT_ONCE = TC_FIND_CENTRES | TC_SETTLE_CENTRES | TC_FIND_SPREADS | TC_SETTLE_SPREADS |
                 TC_APPLY | TC_Y_LASTS,
};

/* What layer normalization keeps in a tc_cut, if a group of four registers has `lanes`: the lanes
 * of two sums of distances and of a plain sum, and then a plain mean and its spread. */
static inline size_t tc_centred_carry(size_t lanes)
{
    return (2 + TC_SUM_GROUPS) * lanes + 2;
}

/* Softmax of f16 and f32 sums weights that are this many times the exponentials. */
#define TC_SOFTMAX_UNIT (753.5F * 0x1p32F)

typedef void tc_rowwise(const tc_rowwise_job *job, unsigned stages);

/* The pairs' first elements and their second; or, if the latter are null, both by turns. y may be
 * x. */
typedef struct tc_rotation {
    struct {
        const void *first;
        size_t pitch;
    } x[2];
    struct {
        void *first;
        size_t pitch;
    } y[2];
    const void *cosines, *sines;
    size_t rows, pairs;
} tc_rotation;

typedef void tc_rotator(const tc_rotation *rotation);

#endif
