/* The big core of the Kendryte K230, in machine mode. The figures are those of Linux's k230.dtsi
 * and of the vendor's U-Boot. It has not run on silicon. */
#include <tilecore/board.h>

#define SET(csr, value) __asm__ volatile("csrw " #csr ", %0" : : "r"(value##UL) : "memory")

/* The core comes out of reset with its caches off, and atomics need them. */
static void start(unsigned hart)
{
    (void)hart;
    SET(0x7c2, 0x70013);    /* mcor: empty the L1 caches and the branch predictors */
    SET(0x7c3, 0xe0000009); /* mccr2: L2 on */
    SET(0x7f3, 1);          /* msmpr: take part in coherence */
    SET(0x7c1, 0x11ff);     /* mhcr: L1 and branch prediction on */
    SET(0x7c0, 0x638000);   /* mxstatus: among others, misaligned scalar access */
    SET(0x7c5, 0x6e30c);    /* mhint: prefetching */
}

/* Both cores call themselves hart 0, and only this one runs the image, so nothing needs waking.
 * There is no timer either: this CLINT lacks the time register. */
const tc_board tc_this_board = {
    .name = TC_BOARD_NAME,
    .start = start,
    .console = &tc_console_16550_32,
    .console_address = 0x91400000,
    .cache_line_bytes = 64,
    .cache_clean = tc_cache_clean_zicbom,
    .cache_invalidate = tc_cache_invalidate_zicbom,
    .caches = {.l1_bytes = 32 << 10, .l2_bytes = 256 << 10, .l1_ways = 4},
};
