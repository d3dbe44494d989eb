/* For accelerators: the board's DMA controller moves tiles while the worker computes.
 *
 * A worker's copies wait in a ring. There are no interrupts: each call of the engine sends the
 * driver as many more rows as it takes, and polls only to wait or to make room.
 */
#include <stdlib.h>
#include <sys/param.h>
#include <tilecore/block.h>
#include <tilecore/board.h>

#include "runtime/device/engine.h"
#include "runtime/host/thread.h"

enum { RING = 64 /* a step's tiles, one of them a padded window in dozens of parts */ };
/* The worker moves fewer bytes sooner than it sets up a transfer, or a descriptor for a row. */
enum { LEAST_TRANSFER_BYTES = 64, LEAST_ROW_BYTES = 16 };

typedef struct copy {
    tc_dma_rows all;
    size_t sent_rows, arrived_rows;
    unsigned transfers; /* how many the driver has yet to report */
    unsigned lane;
} copy;

static const tc_board *const board = &tc_this_board;
static TC_PER_WORKER struct channel {
    copy ring[RING];
    unsigned added, sent, finished; /* counts of whole copies */
} channels[TC_COPIES];
#define own channels[TC_OWN]

static tc_status require_controller(void)
{
    return board->dma
               ? TC_OK
               : tc_fail(TC_ERROR_UNSUPPORTED,
                         "COPY=dma needs a DMA controller, and board %s has none", board->name);
}

const char tc_engine_name[] = "dma";
const tc_engine_traits tc_engine = {.check = require_controller};

/* Orders memory, cache and device operations alike. */
static void fence(void)
{
    __asm__ volatile("fence iorw, iorw" ::: "memory");
}

static tc_dma_rows after(tc_dma_rows all, size_t rows)
{
    all.to = (char *)all.to + (ptrdiff_t)rows * all.to_step;
    all.from = (const char *)all.from + (ptrdiff_t)rows * all.from_step;
    all.rows -= rows;
    return all;
}

static void prepare(tc_dma_rows next)
{
    for (size_t line = board->cache_line_bytes; line && next.rows; next = after(next, 1)) {
        uintptr_t first = (uintptr_t)next.from & -line;
        board->cache_clean(first, next.bytes + (first == (uintptr_t)next.from ? 0 : line));
        /* A dirty line, evicted later, would overwrite what the controller brings. */
        board->cache_invalidate((uintptr_t)next.to, next.bytes);
    }
    fence(); /* The controller must see our stores, and not overtake our loads. */
}

/* Offers the driver the rows that it has not had, and says whether it took any. */
static bool send(copy *next)
{
    if (!board->dma->append && own.ring[own.finished % RING].transfers)
        return false;
    tc_dma_rows rest = after(next->all, next->sent_rows);
    if (board->dma->append) {
        rest.rows = board->dma->append(board->dma_address, tc_this_thread.worker, &rest);
    } else {
        rest.rows = 1;
        prepare(rest);
        board->dma->start(board->dma_address, tc_this_thread.worker, rest.to, rest.from,
                          rest.bytes);
    }
    next->sent_rows += rest.rows;
    next->transfers += rest.rows > 0;
    own.sent += next->sent_rows == next->all.rows;
    return rest.rows > 0;
}

static tc_dma_state poll(copy *oldest)
{
    tc_dma_state state = board->dma->poll(board->dma_address, tc_this_thread.worker);
    if (state == TC_DMA_BUSY || --oldest->transfers)
        return state;
    fence();                       /* No load of the data may come before the load of the state. */
    if (board->cache_line_bytes) { /* The core may have fetched old lines meanwhile. */
        for (size_t row = oldest->arrived_rows; row < oldest->sent_rows; row++)
            board->cache_invalidate((uintptr_t)after(oldest->all, row).to, oldest->all.bytes);
        fence();
    }
    oldest->arrived_rows = oldest->sent_rows;
    return state;
}

/* Waits until `count` copies have finished, and sends all that the driver has room for. */
static void advance(unsigned count)
{
    for (;;) {
        while (own.sent != own.added && send(&own.ring[own.sent % RING])) {}
        bool waiting = (int)(count - own.finished) > 0;
        if (!waiting && own.sent == own.added)
            return;
        copy *oldest = &own.ring[own.finished % RING];
        const tc_dma_rows *all = &oldest->all;
        tc_dma_state state = poll(oldest);
        if (state == TC_DMA_FAILED)
            tc_abort(TC_ERROR_COPY, "DMA channel %u failed to copy %zu bytes from %p to %p",
                     tc_this_thread.worker, all->rows * all->bytes, all->from, all->to);
        if (state == TC_DMA_BUSY && !waiting)
            return;
        own.finished += oldest->arrived_rows == all->rows;
    }
}

/* Takes rows that all start at the same place in a cache line. The worker copies the ends that
 * share a line with other data, which would be lost when the line is invalidated. */
static void add(tc_grid to, tc_grid from, size_t rows, size_t bytes, unsigned lane)
{
    size_t line = MAX(board->cache_line_bytes, 1), head = -(uintptr_t)to.start & (line - 1);
    size_t middle = (bytes - head) & -line, tail = bytes - head - middle;
    if (head)
        tc_move(&(tc_transfer){to, from, rows, head, 1});
    to.start += head;
    from.start += head;
    tc_dma_rows all = {to.start, from.start, middle, rows, to.row_step, from.row_step};
    to.start += middle;
    from.start += middle;
    if (tail)
        tc_move(&(tc_transfer){to, from, rows, tail, 1});
    if (!middle)
        return;
    if (board->dma->append) /* Once for all rows, however many offers it takes to send them. */
        prepare(all);
    if (own.added - own.finished == RING)
        advance(own.finished + 1);
    own.ring[own.added++ % RING] = (copy){.all = all, .lane = lane};
}

/* Rows `first`, `first + period` and so on, as bytes. */
static tc_grid every(size_t period, size_t first, tc_grid of)
{
    return (tc_grid){of.start + (ptrdiff_t)first * of.row_step, (ptrdiff_t)period * of.row_step, 1};
}

void tc_engine_start(const tc_transfer *transfer, unsigned lane, bool inward)
{
    (void)inward;
    tc_grid to = transfer->to, from = transfer->from;
    ptrdiff_t size = (ptrdiff_t)transfer->element_bytes, width = (ptrdiff_t)transfer->cols * size;
    bool adjacent = transfer->cols == 1 || (to.col_step == size && from.col_step == size);
    size_t rows = to.row_step == width && from.row_step == width ? 1 : transfer->rows;
    size_t bytes = transfer->rows / rows * (size_t)width, line = MAX(board->cache_line_bytes, 1);
    bool overlapping = rows > 1 && labs(to.row_step) < width;
    bool too_short = bytes < MAX(LEAST_ROW_BYTES, line) ||
                     bytes * (board->dma->append ? rows : 1) < LEAST_TRANSFER_BYTES;
    if (!adjacent || overlapping || too_short || tc_this_thread.worker >= board->dma_channels) {
        tc_move(transfer);
    } else {
        size_t period = 1; /* Rows this far apart start at the same place in a cache line. */
        while (period < rows && (period * (size_t)to.row_step & (line - 1)))
            period *= 2;
        for (size_t row = 0; row < MIN(period, rows); row++)
            add(every(period, row, to), every(period, row, from), howmany(rows - row, period),
                bytes, lane);
    }
    advance(own.finished);
}

void tc_engine_wait(unsigned lane)
{
    unsigned count = own.added;
    while (count != own.finished && own.ring[(count - 1) % RING].lane != lane)
        count--;
    advance(count);
}

void tc_engine_wait_all(void)
{
    advance(own.added);
}

void tc_engine_abandon(void)
{
    for (; own.finished != own.added; own.finished++)
        while (own.ring[own.finished % RING].transfers)
            poll(&own.ring[own.finished % RING]);
    own.sent = own.added;
}
