/* What the C library expects of an operating system, and the standard functions that picolibc may
 * lack. linker/sections.ld gives tc_default_NAME the name NAME only if nothing else has it, so a
 * program's own, or those of libsemihost, come first. */
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/times.h>
#include <tilecore/board.h>
#include <time.h>
#include <unistd.h>

#include "boot/mode.h"

enum { MOST_QUICK_EXITS = 32 }; /* The least that C11 allows. */

static int fail(int reason)
{
    errno = reason;
    return -1;
}

/* For every call about files, processes or the date. Its -1 is wide enough for any of them. */
int64_t tc_default_unsupported(void)
{
    return fail(ENOSYS);
}

ssize_t tc_default_write(int file, const void *bytes, size_t count)
{
    if (file != STDOUT_FILENO && file != STDERR_FILENO)
        return fail(EBADF);
    count = fwrite(bytes, 1, count, stdout);
    fflush(stdout);
    return (ssize_t)count;
}

/* One byte at a time, as the console cannot tell whether another is coming. */
ssize_t tc_default_read(int file, void *bytes, size_t count)
{
    return file == STDIN_FILENO ? (ssize_t)fread(bytes, 1, count > 0, stdin) : fail(EBADF);
}

/* For clock(), which so reads the board's timer. */
clock_t tc_default_times(struct tms *spent)
{
    const uint64_t hz = tc_this_board.timer_hz;
    if (!hz)
        return (clock_t)fail(ENOSYS);
    uint64_t ticks = tc_mode_time();
    uint64_t clocks = ticks / hz * CLOCKS_PER_SEC + ticks % hz * CLOCKS_PER_SEC / hz;
    *spent = (struct tms){.tms_utime = (clock_t)clocks};
    return spent->tms_utime;
}

int tc_default_timespec_get(struct timespec *now, int base)
{
    *now = (struct timespec){.tv_sec = time(NULL)};
    return base == TIME_UTC && now->tv_sec != -1 ? base : 0;
}

static void (*quick_exits[MOST_QUICK_EXITS])(void);
static unsigned quick_exit_count;

int tc_default_at_quick_exit(void (*function)(void))
{
    if (quick_exit_count == MOST_QUICK_EXITS)
        return -1;
    quick_exits[quick_exit_count++] = function;
    return 0;
}

void tc_default_quick_exit(int status)
{
    while (quick_exit_count > 0)
        quick_exits[--quick_exit_count]();
    _exit(status);
}
