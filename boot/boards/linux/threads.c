/* Workers as threads, and the lock that keeps the program's own threads apart. */
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <tilecore/launch.h>
#include <unistd.h>

#include "linux.h"

enum {
    USUAL_STACK_BYTES = 8 << 20, /* as a main thread has; only what is touched takes memory */
    LIBC_STACK_BYTES = 64 << 10, /* beyond STACK_KIB: glibc's functions may take this much */
    GUARD_BYTES = 1 << 20,       /* so that a large frame does not step over it */
    /* Looks for a wake-up before a worker sleeps. They take some tens of microseconds, which is
     * about what sleeping and waking would, so a run of short launches needs no system call. */
    SPINS = 20000,
};

static struct {
    unsigned count;
    size_t stack_bytes;
    cpu_set_t cpus;
    bool crowded; /* more of them than CPUs, so that one which spins keeps another waiting */
    bool lost;    /* in a fork */
} workers;

static struct bell {
    enum { SILENT, RUNG, SLEPT_ON } state;
} __attribute__((aligned(64))) bells[TC_LINUX_MOST_WORKERS];

static pthread_mutex_t device = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_key_t on_thread_exit;
static _Thread_local unsigned own_worker;
static _Thread_local bool is_enrolled;

static void park(unsigned worker)
{
    struct bell *bell = &bells[worker];
    for (int spin = 0; spin < (workers.crowded ? 0 : SPINS); spin++)
        if (__atomic_load_n(&bell->state, __ATOMIC_RELAXED) == RUNG)
            break;
    const int before = errno;
    if (__atomic_exchange_n(&bell->state, SLEPT_ON, __ATOMIC_ACQUIRE) != RUNG) {
        if (tc_linux_counts_cycles() && !workers.crowded)
            sched_yield(); /* An idle CPU may stop its counter. */
        else
            syscall(SYS_futex, &bell->state, FUTEX_WAIT_PRIVATE, SLEPT_ON, NULL);
    }
    errno = before;
    /* An exchange, so that the caller sees all that came before any wake-up that this swallows. */
    __atomic_exchange_n(&bell->state, SILENT, __ATOMIC_ACQUIRE);
}

static void wake(unsigned worker)
{
    struct bell *bell = &bells[worker];
    if (__atomic_exchange_n(&bell->state, RUNG, __ATOMIC_RELEASE) == SLEPT_ON)
        syscall(SYS_futex, &bell->state, FUTEX_WAKE_PRIVATE, 1);
}

static unsigned self(void)
{
    return own_worker;
}

static void *serve(void *number)
{
    own_worker = (unsigned)(uintptr_t)number;
    tc_linux_watch_stack(own_worker);
    tc_platform_serve(own_worker);
}

static void start(unsigned worker)
{
    /* The program's signals are for its own threads. A new one takes the mask of its maker. */
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGILL);
    sigdelset(&blocked, SIGTRAP);
    sigdelset(&blocked, SIGPIPE);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, workers.stack_bytes);
    pthread_attr_setguardsize(&attributes, GUARD_BYTES);
    pthread_t thread;
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    const int error = pthread_create(&thread, &attributes, serve, (void *)(uintptr_t)worker);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (error)
        tc_linux_refuse("cannot start worker %u, with a stack of %zu KiB: %s", worker,
                        workers.stack_bytes >> 10, strerror(error));
    if (workers.lost) /* The clock may have tied its maker to one CPU. */
        pthread_setaffinity_np(thread, sizeof workers.cpus, &workers.cpus);
}

static bool lock(void)
{
    if (!is_enrolled) {
        if (pthread_setspecific(on_thread_exit, &is_enrolled) != 0)
            return false;
        is_enrolled = true;
        tc_linux_watch_stack(0);
    }
    if (pthread_mutex_lock(&device) != 0)
        return false;
    if (workers.lost) { /* Only now, since most children just call exec. */
        for (unsigned worker = 1; worker < workers.count; worker++)
            start(worker);
        workers.lost = false;
    }
    return true;
}

static void unlock(void)
{
    pthread_mutex_unlock(&device);
}

/* A thread's default stream is a thread-local, so no launch on it may outlive the thread. */
static void end_thread(void *unused)
{
    (void)unused;
    if (tc_synchronize(NULL) != TC_OK)
        (void)fprintf(stderr,
                      "tilecore: a thread ended without waiting for a launch that failed: %s\n",
                      tc_last_error());
    tc_linux_unwatch_stack();
    is_enrolled = false; /* A later destructor may launch again. */
}

/* The child of a fork inside an operator may only call exec or _exit. */
static bool is_in_operator(void)
{
    size_t block;
    return tc_running_operator(&block);
}

/* The child has no other thread, so none may be in the library, and no launch under way. */
static void before_fork(void)
{
    if (is_in_operator())
        return;
    pthread_mutex_lock(&device);
    tc_context *context;
    if (!workers.lost) {
        TC_MUST(tc_context_create(&context));
        TC_MUST(tc_context_destroy(context)); /* It waits for all launches. */
    }
}

static void after_fork_in_parent(void)
{
    if (!is_in_operator())
        unlock();
}

static void after_fork_in_child(void)
{
    /* The thread has a new ID, and so cannot unlock it. */
    memcpy(&device, &(pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP, sizeof device);
    workers.lost = true;
}

static unsigned count_workers(unsigned cpus)
{
    const char *text = getenv("TILECORE_WORKERS");
    if (!text || !*text)
        return cpus < TC_LINUX_MOST_WORKERS ? cpus : TC_LINUX_MOST_WORKERS;
    char *end;
    const long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > TC_LINUX_MOST_WORKERS)
        tc_linux_refuse("TILECORE_WORKERS is '%s', and must be from 1 to %d", text,
                        TC_LINUX_MOST_WORKERS);
    return (unsigned)count;
}

/* The main thread runs worker 0's blocks. Its stack grows on demand, as far as this limit. */
static void let_main_stack_grow(size_t bytes)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= bytes)
        return;
    limit.rlim_cur = bytes;
    if (setrlimit(RLIMIT_STACK, &limit) != 0)
        tc_linux_refuse(
            "STACK_KIB needs a stack of %zu KiB, which is more than `ulimit -Hs` allows",
            bytes >> 10);
}

void tc_linux_use_threads(tc_platform *platform, size_t stack_bytes)
{
    const bool known = sched_getaffinity(0, sizeof workers.cpus, &workers.cpus) == 0;
    const unsigned cpus = (unsigned)(known ? CPU_COUNT(&workers.cpus) : 1);
    workers.count = count_workers(cpus);
    workers.crowded = workers.count > cpus;
    workers.stack_bytes = stack_bytes ? stack_bytes + LIBC_STACK_BYTES : USUAL_STACK_BYTES;
    if (stack_bytes)
        let_main_stack_grow(workers.stack_bytes);
    if (pthread_key_create(&on_thread_exit, end_thread) != 0 ||
        pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) != 0)
        tc_linux_refuse("no memory to keep track of threads");
    platform->workers = workers.count;
    platform->lock = lock;
    platform->unlock = unlock;
    platform->start = start;
    platform->self = self;
    platform->park = park;
    platform->wake = wake;
}
