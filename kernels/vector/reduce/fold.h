/* Folds: reductions of the rows or the columns of a matrix, which may come in pieces. */
#ifndef KERNELS_VECTOR_REDUCE_FOLD_H
#define KERNELS_VECTOR_REDUCE_FOLD_H

#include <tilecore/tile.h>

/* A piece of a line is summed in lanes, which are then added to its total. If it takes several
 * calls, the lanes wait in memory between them, so the sum has the same bits as from one call. All
 * but the last take whole rounds of the lanes, and rows come one at a time. */
typedef struct tc_cut {
    void *lanes;
    size_t length;        /* of the whole piece */
    bool resumes, pauses; /* an earlier call began it; a later one ends it */
} tc_cut;

/* A row is summed in at most this many groups of four registers. */
enum { TC_SUM_GROUPS = 2 };

/* `count` lines of `length` elements. The order of additions follows from the shape, `down` and
 * `among`, never from the pitch, so a view of global memory gives the same sums as a staged tile.
 */
typedef struct tc_lines {
    const void *first;
    size_t count, length; /* only the length may be 0 */
    size_t pitch;
    tc_dtype dtype;
    bool down; /* the lines are the columns */
    /* If not 0, it stands for `count` in that order, so lines may come in groups of any size. */
    uint16_t among;
    const tc_cut *cut; /* null if these are whole pieces. Only sums of floats heed it */
} tc_lines;

/* Short rows of floats are taken several together. Up to these limits that is the faster way; the
 * second also lets the least local buffer hold what softmax keeps of them. */
enum { TC_ROWS_TOGETHER = 4, TC_SHORT_ROW_REGISTERS = 32, TC_SHORT_ROW_BYTES = 1024 };

static inline bool tc_is_short_row(size_t length, size_t total_size, size_t register_bytes)
{
    return length <= TC_SHORT_ROW_BYTES / total_size &&
           length * total_size <= TC_SHORT_ROW_REGISTERS * register_bytes;
}

/* What is known of each line so far. */
typedef struct tc_totals {
    void *values;
    uint32_t *positions; /* of an argmax */
    size_t next;         /* the position in its line of a piece's first element */
    bool begun;          /* otherwise the arrays hold nothing yet */
} tc_totals;

typedef void tc_fold(const tc_totals *totals, const tc_lines *x);
extern tc_fold *const tc_sum_folds[], *const tc_max_folds[], *const tc_min_folds[];
extern tc_fold *const tc_first_max_folds[], *const tc_last_max_folds[];

/* Folds the columns of x, which has elements and no gaps, and of the like matrices that follow it.
 * Their totals follow each other too. False if there may be a NaN among extremes: each matrix must
 * then go through its tc_fold as well. */
typedef bool tc_stack_fold(const tc_totals *totals, const tc_lines *x, size_t matrices);
extern tc_stack_fold *const tc_sum_stacks[], *const tc_max_stacks[], *const tc_min_stacks[];

/* The type of a sum's totals. Those of the other folds have the elements' type. */
static inline tc_dtype tc_total_type(tc_dtype dtype)
{
    return dtype == TC_F16 ? TC_F32 : dtype;
}

/* The total for a mean of integers, which cannot wrap. Signed elements enter it with a bias. */
typedef struct tc_exact_sum {
    uint64_t low, high;
} tc_exact_sum;
extern tc_fold *const tc_exact_sum_folds[];
tc_fold tc_fold_exact_sums; /* of columns of such totals, in one piece */

static inline void tc_exact_add(tc_exact_sum *sum, tc_exact_sum term)
{
    sum->low += term.low;
    sum->high += term.high + (sum->low < term.low);
}

/* Rounds down. The quotient must fit 64 bits, and the divisor 63. */
uint64_t tc_exact_divide(tc_exact_sum sum, size_t divisor, bool *inexact);

/* z[i] = sums[i] / divisor, in the type that was summed. The sums of integers are exact ones, and
 * their divisor is not 0. */
typedef void tc_quotients(void *z, const void *sums, size_t count, size_t divisor, tc_dtype dtype);
extern tc_quotients *const tc_quotients_table[];

#endif
