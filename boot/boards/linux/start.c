/* Starts the platform before the program's constructors, which may use vectors or the library. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "linux.h"

/* The linker gives LOCAL_KIB and STACK_KIB as addresses, so that all sizes share their objects. */
extern const char __local_bytes[], __stack_kib[] __attribute__((weak));

void tc_linux_refuse(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    (void)fputs("tilecore: ", stderr);
    (void)vfprintf(stderr, format, values);
    (void)fputc('\n', stderr);
    va_end(values);
    _exit(1);
}

static void fatal(const char *message)
{
    (void)fprintf(stderr, "%s\n", message);
    exit(1);
}

static void start(void)
{
    /* As on a board's console: a pipe would hold the lines back, and lose them in a hang. */
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    tc_platform platform = {
        .name = "linux",
        .local_bytes = (size_t)__local_bytes,
        .caches = tc_linux_caches(),
        .lacks = tc_linux_check_core(),
        .emulated = tc_linux_is_emulated(),
        .clock = tc_linux_clock,
        .fatal = fatal,
    };
    tc_linux_choose_clock();
    tc_linux_report_crashes();
    tc_linux_use_threads(&platform, (size_t)__stack_kib << 10);
    platform.local = mmap(NULL, platform.workers * platform.local_bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (platform.local == MAP_FAILED)
        tc_linux_refuse("no memory for %u local buffers", platform.workers);
    if (tc_platform_start(&platform) != TC_OK)
        tc_linux_refuse("%s", tc_last_error());
}
static void (*const start_entry)(void) __attribute__((section(".preinit_array"), used)) = start;
