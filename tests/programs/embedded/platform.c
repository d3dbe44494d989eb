/* Starts a platform before the harness's main(), with a worker on each of TC_WORKERS harts.
 * -DNO_LOCK and -DNO_PARKING leave those hooks out. */
#include "platform.h"

#include <stdio.h>
#include <string.h>
#include <tilecore/board.h>
#include <tilecore/tilecore.h>
#include <unistd.h>

#include "tasks.h"

#define MSIP  ((volatile uint32_t *)0x2000000)
#define MTIME ((volatile uint32_t *)0x200bff8)
enum { LOCAL_BYTES = 64 << 10, TIMER_HZ = 10000000, SOFTWARE_INTERRUPT = 8, INTERRUPTS_ON = 8 };

#ifdef NO_LOCK
const bool has_lock = false;
#else
const bool has_lock = true;
#endif
#ifdef NO_PARKING
enum { PARKS = false };
#else
enum { PARKS = true };
#endif

bool lock_gives_up;

static bool lock(void)
{
    return !lock_gives_up && tasks_lock();
}

static unsigned self(void)
{
    uintptr_t hart;
    __asm__("csrr %0, mhartid" : "=r"(hart));
    return (unsigned)hart;
}

static void wake(unsigned worker)
{
    __asm__ volatile("fence iorw, iorw" ::: "memory");
    MSIP[worker] = 1;
}

/* The interrupt ends the wait, and is never taken. The timer's ends it early. */
static void park(unsigned worker)
{
    uintptr_t status;
    __asm__ volatile("csrrci %0, mstatus, %1; csrsi mie, %2; wfi; csrci mie, %2"
                     : "=r"(status)
                     : "i"(INTERRUPTS_ON), "i"(SOFTWARE_INTERRUPT)
                     : "memory");
    MSIP[worker] = 0;
    __asm__ volatile("fence iorw, iorw; csrs mstatus, %0"
                     :
                     : "r"(status & INTERRUPTS_ON)
                     : "memory");
}

/* Each other hart has 128 KiB of stack. Above that lies the C library's errno, in the first bytes
 * of the next hart's. Until it is started it touches no memory, which hart 0 is still clearing. */
_Alignas(16) char worker_stacks[TC_WORKERS][1 << 17];
__asm__(".pushsection .text\n"
        ".globl other_hart\n"
        "other_hart:\n"
        "    csrsi mie, 8\n"
        "1:  wfi\n"
        "    csrr t0, mip\n"
        "    andi t0, t0, 8\n"
        "    beqz t0, 1b\n"
        "    fence iorw, iorw\n"
        "    la sp, worker_stacks\n"
        "    slli t0, a0, 17\n"
        "    add sp, sp, t0\n"
        "    mv tp, sp\n"
        "    tail tc_platform_serve\n"
        ".popsection");

/* For COPY=dma: a controller that copies when it is first asked how far it is. */
static struct transfer {
    void *to;
    const void *from;
    size_t bytes, count;
} transfers[TC_WORKERS];

static void start_transfer(uintptr_t address, unsigned channel, void *to, const void *from,
                           size_t bytes)
{
    (void)address;
    transfers[channel] = (struct transfer){to, from, bytes, transfers[channel].count + 1};
}

static tc_dma_state poll_transfer(uintptr_t address, unsigned channel)
{
    (void)address;
    memcpy(transfers[channel].to, transfers[channel].from, transfers[channel].bytes);
    return TC_DMA_DONE;
}

static const tc_dma_driver controller = {.start = start_transfer, .poll = poll_transfer};
const tc_board tc_this_board = {.name = "own", .dma = &controller, .dma_channels = TC_WORKERS};

static tc_time read_timer(void)
{
    return (tc_time){MTIME[0], TIMER_HZ};
}

static void fatal(const char *message)
{
    puts(message);
    _exit(1);
}

int __real_main(int argc, char **argv);
int __wrap_main(int argc, char **argv)
{
    static _Alignas(64) char local[TC_WORKERS][LOCAL_BYTES];
    TC_MUST(tc_platform_start(&(tc_platform){
        .name = "own",
        .local = local,
        .local_bytes = LOCAL_BYTES,
        .lock = has_lock ? lock : NULL,
        .unlock = has_lock ? tasks_unlock : NULL,
        .workers = TC_WORKERS,
        .start = wake,
        .self = self,
        .park = PARKS ? park : NULL,
        .wake = PARKS ? wake : NULL,
        .clock = read_timer,
        .fatal = fatal,
    }));
    const int status = __real_main(argc, argv);
    printf("%zu transfers by the last worker's DMA\n", transfers[TC_WORKERS - 1].count);
    return status;
}
