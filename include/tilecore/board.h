/* The board interface. A port defines `tc_this_board`; docs/boards.md has the rest. */
#ifndef TILECORE_BOARD_H
#define TILECORE_BOARD_H

#include <tilecore/context.h>

TC_BEGIN_DECLS

/* A console passes all 256 byte values unchanged. `address` is the board's console_address. */
typedef struct tc_console_driver {
    void (*put)(uintptr_t address, uint8_t byte);
    uint8_t (*get)(uintptr_t address); /* waits for a byte */
} tc_console_driver;

typedef enum tc_dma_state { TC_DMA_DONE, TC_DMA_BUSY, TC_DMA_FAILED } tc_dma_state;

/* `rows` runs of `bytes` each: at least 1 of both, at any alignment. A step is the bytes from one
 * row's start to the next, and may be negative or zero. Only the source's rows may overlap. */
typedef struct tc_dma_rows {
    void *to;
    const void *from;
    size_t bytes, rows;
    ptrdiff_t to_step, from_step;
} tc_dma_rows;

/* A channel has one user, who polls each transfer to its end, and does the fences and the cache
 * work for the data. `address` is the board's dma_address. */
typedef struct tc_dma_driver {
    /* At least 1 byte, at any alignment. The last transfer has been polled to its end. */
    void (*start)(uintptr_t address, unsigned channel, void *to, const void *from, size_t bytes);
    /* The state of the oldest transfer whose end it has not reported. One that is TC_DMA_FAILED has
     * stopped. The user then polls the rest to their ends, and the channel is ready for more. */
    tc_dma_state (*poll)(uintptr_t address, unsigned channel);
    /* Optional, and used instead of `start`. Makes one transfer of as many of the first rows as it
     * can, and returns how many: 0 only if earlier transfers leave no room. Transfers proceed with
     * no further call, in any order. `*rows` lasts only for the call. */
    size_t (*append)(uintptr_t address, unsigned channel, const tc_dma_rows *rows);
} tc_dma_driver;

/* What may differ from one start to the next. A field left zero keeps its default. */
typedef struct tc_board_facts {
    uint32_t harts;           /* bit i: hart i exists. Default: the board's `harts` */
    uintptr_t memory_end;     /* how far the heap may grow. Default: the end of region DATA */
    const char *command_line; /* for argv; it is copied. Default: no arguments */
} tc_board_facts;

/* Only `name` and `console` are required. Initialise it by field names. */
typedef struct tc_board {
    const char *name;
    uint32_t harts; /* bit i: hart i exists. The hart that starts first always counts */

    /* Runs on each hart before all else, with a stack but no variables: for clocks and caches. */
    void (*start)(unsigned hart);
    /* Runs once, before the other harts start. `loader_data` is what the loader left in a1. */
    void (*probe)(tc_board_facts *facts, const void *loader_data);
    /* Stops the machine, with a status from 0 to 255. */
    void (*exit)(int status);

    const tc_console_driver *console;
    uintptr_t console_address;

    /* In machine mode, the CLINT that wakes harts and has their timers. */
    uintptr_t clint;
    uint32_t timer_hz; /* zero: there is no timer */

    /* For COPY=dma. Worker i has channel i; a worker with none copies for itself. */
    const tc_dma_driver *dma;
    uintptr_t dma_address;
    unsigned dma_channels;

    /* For DMA that is not coherent with the caches; set all three or none. Both hooks get whole
     * lines. `clean` writes them to memory, and `invalidate` drops them. */
    size_t cache_line_bytes; /* a power of two */
    void (*cache_clean)(uintptr_t start, size_t bytes);
    void (*cache_invalidate)(uintptr_t start, size_t bytes);

    tc_caches caches;
    bool emulated; /* it exists only in an emulator, so its times mean nothing */

    /* For tc_plic_attach. Its sources are numbered from 1. `plic_context` gives a hart's context in
     * the board's mode; without it each hart has two, for machine and then supervisor mode. */
    uintptr_t plic;
    unsigned plic_sources;
    unsigned (*plic_context)(unsigned hart);
} tc_board;

extern const tc_board tc_this_board;

/* Shared drivers. An image holds only those that its board names. */

/* The UARTs must be enabled, and their baud rate set, by the loader or by the board's `start`. */
extern const tc_console_driver tc_console_16550;    /* byte registers, side by side */
extern const tc_console_driver tc_console_16550_32; /* 32-bit registers, 4 bytes apart */
extern const tc_console_driver tc_console_sifive;
extern const tc_console_driver tc_console_htif;
/* OpenSBI adds a carriage return before each line feed, so this alone is for text only. */
extern const tc_console_driver tc_console_sbi;

extern const tc_dma_driver tc_dma_sifive; /* the PDMA of the FU540 and FU740 */

/* Takes all three facts from a flattened device tree, if `loader_data` is one. A damaged tree gives
 * none, and bootargs that were written for Linux give no command line. */
void tc_probe_device_tree(tc_board_facts *facts, const void *loader_data);

void tc_exit_htif(int status);
void tc_exit_sbi(int status);
void tc_exit_qemu_virt(int status);

/* The cache hooks of a core with Zicbom. */
void tc_cache_clean_zicbom(uintptr_t start, size_t bytes);
void tc_cache_invalidate_zicbom(uintptr_t start, size_t bytes);

TC_END_DECLS
#endif
