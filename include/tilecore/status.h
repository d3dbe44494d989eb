/* Statuses, and the message that explains the last one. */
#ifndef TILECORE_STATUS_H
#define TILECORE_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define TC_BEGIN_DECLS extern "C" {
#define TC_END_DECLS   }
#else
#define TC_BEGIN_DECLS
#define TC_END_DECLS
#endif

TC_BEGIN_DECLS

typedef enum tc_status {
    TC_OK = 0,
    TC_ERROR_ARGUMENT,     /* a null, misaligned, overlapping or unknown pointer; a bad value */
    TC_ERROR_SHAPE,        /* shapes that do not match, or a size that overflows */
    TC_ERROR_TYPE,         /* an element type that the operator does not take */
    TC_ERROR_ATTRIBUTE,    /* an attribute that is missing, unknown, mistyped or out of range */
    TC_ERROR_WORKSPACE,    /* too small a workspace */
    TC_ERROR_MEMORY,       /* out of global memory */
    TC_ERROR_LOCAL_MEMORY, /* out of local memory */
    TC_ERROR_UNSUPPORTED,  /* valid, but not on this device */
    TC_ERROR_KERNEL,       /* a kernel misused a tile, a queue or the barrier */
    TC_ERROR_COPY,         /* the copy engine reported a fault */
    TC_ERROR_LEAK,         /* a context was closed with memory still allocated */
    TC_ERROR_BUSY,         /* another task is in the library, and this call could not wait */
} tc_status;

/* The enumerator's name, such as "TC_ERROR_SHAPE". */
const char *tc_status_name(tc_status status);

/* Explains the last status other than TC_OK that this hart or thread was given. With BOARD=none,
 * the tasks share one message. */
const char *tc_last_error(void);

/* Sets the message, led by the name of the operator at work if there is one. Returns `status`. */
tc_status tc_fail(tc_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

/* Returns from the calling function unless `call` gives TC_OK. */
#define TC_TRY(call)                                                                               \
    do {                                                                                           \
        tc_status tc_tried = (call);                                                               \
        if (tc_tried != TC_OK)                                                                     \
            return tc_tried;                                                                       \
    } while (0)

/* For main(): unless `call` gives TC_OK, prints the place and the message, and exits with 1.
 * With BOARD=none it hands them to the platform's `fatal`. */
#define TC_MUST(call) tc_exit_on_error((call), __FILE__, __LINE__)
void tc_exit_on_error(tc_status status, const char *file, int line);

TC_END_DECLS
#endif
