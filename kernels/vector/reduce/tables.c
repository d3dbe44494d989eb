#include "kernels/vector/dispatch.h"
#include "kernels/vector/reduce/fold.h"

/* clang-format off */
#define EACH_UNSIGNED_AS_SIGNED(X, type, name)                                                     \
    X(type, name, i8, TC_U8) X(type, name, i16, TC_U16) X(type, name, i32, TC_U32)                 \
    IF_I64(X(type, name, i64, TC_U64))

/* The functions for signed integers serve the unsigned ones too. */
#define TABLE(type, table, name, ...)                                                              \
    EACH_FLOAT(TYPED_DECLARATION, type, name) EACH_SIGNED(TYPED_DECLARATION, type, name)           \
    type *const table[TC_DTYPE_COUNT] = {                                                          \
        EACH_FLOAT(TYPED_ENTRY, type, name) EACH_SIGNED(TYPED_ENTRY, type, name)                   \
        EACH_UNSIGNED_AS_SIGNED(TYPED_ENTRY, type, name) __VA_ARGS__}
/* clang-format on */

TABLE(tc_fold, tc_sum_folds, fold_sum);
TABLE(tc_fold, tc_max_folds, fold_max, [TC_BOOL] = tc_fold_max_i8);
TABLE(tc_fold, tc_min_folds, fold_min, [TC_BOOL] = tc_fold_min_i8);
TABLE(tc_fold, tc_first_max_folds, fold_first_max);
TABLE(tc_fold, tc_last_max_folds, fold_last_max);
TABLE(tc_stack_fold, tc_sum_stacks, stack_sum);
TABLE(tc_stack_fold, tc_max_stacks, stack_max, [TC_BOOL] = tc_stack_max_i8);
TABLE(tc_stack_fold, tc_min_stacks, stack_min, [TC_BOOL] = tc_stack_min_i8);
TABLE(tc_quotients, tc_quotients_table, quotients);

EACH_SIGNED(TYPED_DECLARATION, tc_fold, fold_exact_sum)
tc_fold *const tc_exact_sum_folds[TC_DTYPE_COUNT] = {
    EACH_SIGNLESS(TYPED_ENTRY, tc_fold, fold_exact_sum)};
