/* The scalar arithmetic of sums of 128 bits, for which RV32 has no type. */
#include "kernels/vector/reduce/fold.h"

void tc_fold_exact_sums(const tc_totals *totals, const tc_lines *x)
{
    tc_exact_sum *sums = totals->values;
    const tc_exact_sum *parts = x->first;
    for (size_t i = 0; i < x->count; i++) {
        sums[i] = (tc_exact_sum){0};
        for (size_t part = 0; part < x->length; part++)
            tc_exact_add(&sums[i], parts[part * x->pitch + i]);
    }
}

uint64_t tc_exact_divide(tc_exact_sum sum, size_t divisor, bool *inexact)
{
    if (sum.high == 0) {
        *inexact = sum.low % divisor;
        return sum.low / divisor;
    }
    /* Long division: the quotient's bits enter `low` as the dividend's leave it. */
    for (int bit = 0; bit < 64; bit++) {
        sum = (tc_exact_sum){sum.low << 1, sum.high << 1 | sum.low >> 63};
        if (sum.high >= divisor) {
            sum.high -= divisor;
            sum.low |= 1;
        }
    }
    *inexact = sum.high;
    return sum.low;
}
