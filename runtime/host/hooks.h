/* What the runtime needs of the checker, which is linked above it. Without CHECK=1 none of these
 * calls is compiled. tilecore/detail/check.h has those that inline code makes. */
#ifndef RUNTIME_HOST_HOOKS_H
#define RUNTIME_HOST_HOOKS_H

#include <stdarg.h>
#include <tilecore/block.h>
#include <tilecore/debug.h>
#include <tilecore/global.h>

#ifndef TC_CHECK

#define TC_REACHES_GLOBAL_MEMORY()         ((void)0)
#define TC_MISUSE(kind, tile, status, ...) tc_abort(status, __VA_ARGS__)

#else

/* Lifts the kernel's memory protection until the enclosing scope ends. */
#define TC_REACHES_GLOBAL_MEMORY()                                                                 \
    __attribute__((cleanup(tc_guard_restore), unused)) unsigned long guard = tc_guard_lift()

/* A kernel's bug that every build notices: an error status normally, and a report here. `kind` is
 * the report's name for it. */
#define TC_MISUSE(kind, tile, status, ...) tc_check_misuse(kind, tile, __VA_ARGS__)
void tc_check_misuse(const char *kind, const tc_tile *tile, const char *format, ...)
    __attribute__((format(printf, 3, 4), noreturn));
void tc_check_excuse_races(void);
void tc_check_bug(const tc_bug *bug, const char *format, va_list values) __attribute__((noreturn));

/* mstatus.MPRV on a hart that is running a kernel under PMP, and otherwise zero. */
extern _Thread_local unsigned long tc_guard_bit;

static inline unsigned long tc_guard_lift(void)
{
    unsigned long before = 0;
    if (tc_guard_bit)
        __asm__ volatile("csrrc %0, mstatus, %1" : "=r"(before) : "r"(tc_guard_bit) : "memory");
    return before & tc_guard_bit;
}

static inline void tc_guard_restore(const unsigned long *bit)
{
    if (*bit)
        __asm__ volatile("csrs mstatus, %0" : : "r"(*bit) : "memory");
}

/* Addresses inside calling instructions, innermost first: their low 32 bits, then zeros. */
enum { TC_TRACE_DEPTH = 12 };
typedef struct tc_trace {
    uint32_t pc[TC_TRACE_DEPTH];
} tc_trace;
/* The calls that led to the caller. */
void tc_trace_here(tc_trace *trace);

struct tc_object;

/* On the host. */
void tc_check_launch(struct tc_job *job, uint64_t number);
void tc_check_retire(struct tc_job *job);
/* Adds to the launches that a stream or an event follows. */
void tc_check_follow(uint64_t *later, const uint64_t *earlier);
void tc_check_new_object(struct tc_object *object);
void tc_check_leaks(const void *context);
/* Returns whether the checker keeps the memory a while, to notice launches that still use it. */
bool tc_check_keep_freed(const struct tc_object *object);
/* Returns whether it had any to give back. */
bool tc_check_release_freed(void);
/* Adds the kernel's file and line to a message. */
void tc_check_append_source(char *message, size_t capacity);

/* A block's life. It leaves whether or not it finishes. */
void tc_check_block_enter(void);
void tc_check_block_finish(void);
void tc_check_block_leave(void);
void tc_check_barrier_enter(void);
void tc_check_barrier_leave(void);

/* Where an address would be without the checker's gaps; SIZE_MAX if it is not local. */
size_t tc_check_local_offset(const void *address);

/* Global memory. */
typedef enum tc_use { TC_USE_READ, TC_USE_WRITE, TC_USE_ADD, TC_USES } tc_use;
enum { TC_EVERY_LANE = -1 };
void tc_check_copy(const tc_tile *tile, const tc_global *window, tc_use use);
void tc_check_wait(int lane);
void tc_check_element(const tc_global *window, ptrdiff_t offset, tc_use use);
void tc_check_writable(const tc_global *window);

#endif
#endif
