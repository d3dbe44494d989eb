/* What picolibc asks of a system: a heap and locks. system.c has what a program may replace. */
#include <errno.h>
#include <sys/lock.h>
#include <unistd.h>

#include "boot/boot.h"

extern char __heap_start[], __heap_end[];
static char *heap_top = __heap_start, *heap_end = __heap_end;

void tc_heap_set_end(uintptr_t end)
{
    heap_end = (char *)end;
}

tc_bounds tc_heap_bounds(void)
{
    return (tc_bounds){(uintptr_t)__heap_start, (uintptr_t)heap_end};
}

void *sbrk(ptrdiff_t bytes)
{
    if (bytes > heap_end - heap_top || bytes < __heap_start - heap_top) {
        errno = ENOMEM;
        return (void *)-1;
    }
    heap_top += bytes;
    return heap_top - bytes;
}

/* picolibc's other locks guard open files, which are rare enough to share this one. */
struct __lock {
    tc_lock lock;
} __lock___libc_recursive_mutex;

void __retarget_lock_init(_LOCK_T *lock)
{
    *lock = &__lock___libc_recursive_mutex;
}

void __retarget_lock_close(_LOCK_T lock)
{
    (void)lock;
}

void __retarget_lock_acquire(_LOCK_T lock)
{
    tc_lock_take(&lock->lock);
}

void __retarget_lock_release(_LOCK_T lock)
{
    tc_lock_release(&lock->lock);
}

#define SAME_AS(function) __attribute__((alias(#function)))
void __retarget_lock_init_recursive(_LOCK_T *lock) SAME_AS(__retarget_lock_init);
void __retarget_lock_close_recursive(_LOCK_T lock) SAME_AS(__retarget_lock_close);
void __retarget_lock_acquire_recursive(_LOCK_T lock) SAME_AS(__retarget_lock_acquire);
void __retarget_lock_release_recursive(_LOCK_T lock) SAME_AS(__retarget_lock_release);
