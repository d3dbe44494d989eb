/* Reporting bad arguments. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "kernels/blas/blas.h"

#define LEAD "Parameter %d to routine %s was incorrect: "

/* Netlib's library reports a row-major call's positions as those of the column-major call that it
 * turns into, and sets this so that a handler can swap them back. Ours are right as they are. */
__attribute__((weak)) int RowMajorStrg;

__attribute__((weak)) void cblas_xerbla(int position, const char *routine, const char *format, ...)
{
    va_list values;
    va_start(values, format);
#ifdef TC_WORKERS
    /* Other firmware may have no console, and each C library spells stderr its own way. */
    char rule[96];
    (void)vsnprintf(rule, sizeof rule, format, values);
    rule[strcspn(rule, "\n")] = '\0';
    tc_fail(TC_ERROR_ARGUMENT, LEAD "%s", position, routine, rule);
#else
    (void)fprintf(stderr, LEAD, position, routine);
    (void)vfprintf(stderr, format, values);
#endif
    va_end(values);
}

void tc_blas_refuse(const char *routine, int position, const char *name, int value,
                    const char *rule, int bound)
{
    RowMajorStrg = 0;
    cblas_xerbla(position, routine, "%s is %d, and must be %s %d\n", name, value, rule, bound);
}
