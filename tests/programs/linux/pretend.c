/* Machines that qemu-user is not. The words in PRETEND say which. */
#include <errno.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <time.h>
#include <unistd.h>

static int pretends(const char *word)
{
    const char *words = getenv("PRETEND");
    return words && strstr(words, word);
}

uint64_t __real_tc_linux_cycles(void);
uint64_t __wrap_tc_linux_cycles(void)
{
    if (pretends("counter-traps"))
        __asm__ volatile("unimp");
    if (pretends("counter-stands"))
        return 1234;
    if (pretends("counters-differ"))
        return __real_tc_linux_cycles() % (1ULL << 48) + ((uint64_t)sched_getcpu() << 48);
    return __real_tc_linux_cycles();
}

long __real_syscall(long number, ...);
long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    enum { HWPROBE = 258 };
    if (number != HWPROBE || !pretends("no-hwprobe"))
        return __real_syscall(number, a, b, c, d, e, f);
    errno = ENOSYS;
    return -1;
}

unsigned long __real_getauxval(unsigned long type);
unsigned long __wrap_getauxval(unsigned long type)
{
    const unsigned long value = __real_getauxval(type), v = type == AT_HWCAP ? 1 << ('V' - 'A') : 0;
    return pretends("kernel-claims-v")  ? value | v
           : pretends("kernel-lacks-v") ? value & ~v
                                        : value;
}

long __real_sysconf(int name);
long __wrap_sysconf(int name)
{
    if (!pretends("caches"))
        return __real_sysconf(name);
    return name == _SC_LEVEL1_DCACHE_SIZE    ? 64 << 10
           : name == _SC_LEVEL1_DCACHE_ASSOC ? 8
           : name == _SC_LEVEL2_CACHE_SIZE   ? 2 << 20
                                             : __real_sysconf(name);
}
