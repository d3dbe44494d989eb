/* Which bytes something wrote. What nothing did may be moved and computed on, as padding is. It is
 * reported where it leaves local memory, or reaches a reduction or a scalar. */
#include <pthread.h>

#include "check.h"

/* Where FRESH bytes were first read. */
typedef struct origin {
    tc_source_id source;
    bool is_global;
    bool whole; /* nothing of that read was written, so it was no padding */
    location place;
} origin;

enum { ORIGINS = 1 << 16 };

static cell *all_cells;
static origin *origins; /* by cell */
static pthread_mutex_t origins_lock = PTHREAD_MUTEX_INITIALIZER;

void defined_start(void)
{
    all_cells = sparse_zeros((image.data.end - image.data.start) * sizeof *all_cells);
    origins = sparse_zeros(ORIGINS * sizeof *origins);
}

cell *cells_of(uint64_t address, uint64_t bytes)
{
    return holds(image.data, address) && bytes <= image.data.end - address
               ? all_cells + (address - image.data.start)
               : NULL;
}

cell worst_of(const cell *cells, size_t count)
{
    cell any = DEFINED;
    for (size_t i = 0; cells && i < count; i++) /* With no early exit, so that it is vectorised. */
        any |= cells[i];
    while (any && *cells == DEFINED)
        cells++;
    return any ? *cells : DEFINED;
}

void set_cells(uint64_t address, uint64_t bytes, cell value)
{
    cell *cells = cells_of(address, bytes);
    /* Most of the map is never written, and takes no memory. */
    if (!cells || (value == DEFINED && worst_of(cells, bytes) == DEFINED))
        return;
    for (size_t i = 0; i < bytes; i++)
        cells[i] = value;
}

/* An allocation starts as TC_FRESH_WORD. The host may fill it in ways that no plugin sees, such as
 * by semihosting, so what counts is whether that is still there. */
void mark_fresh_words(bounds extent)
{
    uint32_t words[4096];
    for (uint64_t at = extent.start & -sizeof *words; at < extent.end;) {
        const uint64_t left = (extent.end - at + sizeof *words - 1) / sizeof *words;
        const size_t count =
            left < sizeof words / sizeof *words ? left : sizeof words / sizeof *words;
        read_guest(words, at, count * sizeof *words);
        cell *cells = cells_of(at, count * sizeof *words);
        for (size_t i = 0; i < count; i++, at += sizeof *words)
            for (size_t byte = 0; cells && words[i] == TC_FRESH_WORD && byte < sizeof *words;
                 byte++)
                if (holds(extent, at + byte))
                    cells[i * sizeof *words + byte] = FRESH;
    }
}

/* The first run of the bytes that is not DEFINED. */
static bounds first_undefined(bounds bytes)
{
    const cell *cells = cells_of(bytes.start, bytes.end - bytes.start);
    for (; cells && bytes.start < bytes.end && *cells == DEFINED; cells++)
        bytes.start++;
    uint64_t end = bytes.start;
    for (; cells && end < bytes.end && *cells != DEFINED; cells++)
        end++;
    return (bounds){bytes.start, end};
}

/* A line has one origin of each sort, which describes its latest such read. */
cell origin_of(const hart *h, bounds read, bool rest_is_written)
{
    static unsigned count = FRESH + 1;
    const bounds missing = first_undefined(read);
    const origin made = {nearest_source(h), !holds(image.local, read.start),
                         !rest_is_written && missing.start == read.start && missing.end == read.end,
                         locate(h, missing)};
    pthread_mutex_lock(&origins_lock);
    unsigned number = FRESH + 1;
    while (number < count &&
           (origins[number].source != made.source || origins[number].is_global != made.is_global ||
            origins[number].whole != made.whole))
        number++;
    if (number < ORIGINS) {
        count += number == count;
        origins[number] = made;
    }
    pthread_mutex_unlock(&origins_lock);
    return number < ORIGINS ? (cell)number : FRESH;
}

void report_undefined(const hart *h, cell value, bounds bytes, const char *use)
{
    const origin *from = &origins[value];
    const bool is_global = value == FRESH ? !holds(image.local, bytes.start) : from->is_global;
    finding found = {is_global ? TC_FAULT_GLOBAL_NEVER_WRITTEN : TC_FAULT_NEVER_WRITTEN,
                     from->place, .may_be_race = is_global && h->block.count > 1};
    if (value != FRESH && (from->whole || is_global)) {
        found.at = from->source;
        report(h, &found, "reads bytes that nothing wrote, and %s %s what comes of them",
               describe(nearest_source(h)).text, use);
        return;
    }
    if (bytes.start < bytes.end)
        found.place = locate(h, first_undefined(bytes));
    if (value == FRESH)
        report(h, &found, "%s bytes that nothing wrote", use);
    else
        report(h, &found, "%s what comes of bytes that nothing wrote, first read at %s", use,
               describe(from->source).text);
}

/* Steps through a matrix, whose rows are runs if their elements are adjacent; otherwise each
 * element is one. `done` counts elements, and starts at 0. */
static inline bool next_run(const tc_noted_matrix *matrix, uint64_t *done, bounds *run)
{
    const tc_noted_grid *grid = &matrix->grid;
    if (*done >= matrix->rows * matrix->cols)
        return false;
    const uint64_t elements = grid->col_step == (int64_t)grid->element_bytes ? matrix->cols : 1;
    run->start =
        tc_noted_at(grid, (int64_t)(*done / matrix->cols), (int64_t)(*done % matrix->cols));
    run->end = run->start + elements * grid->element_bytes;
    *done += elements;
    return true;
}

/* The first cell that is not DEFINED, if any is, and the run that holds it. */
static cell find_undefined(const tc_noted_matrix *matrix, bounds *found)
{
    bounds run;
    for (uint64_t done = 0; next_run(matrix, &done, &run);) {
        const size_t bytes = run.end - run.start;
        const cell worst = worst_of(cells_of(run.start, bytes), bytes);
        if (worst != DEFINED) {
            *found = run;
            return worst;
        }
    }
    return DEFINED;
}

static bool has_defined(const tc_noted_matrix *matrix)
{
    bounds run;
    for (uint64_t done = 0; next_run(matrix, &done, &run);) {
        const bounds missing = first_undefined(run);
        if (missing.start != run.start || missing.end != run.end)
            return true;
    }
    return false;
}

void require_defined(const hart *h, const tc_noted_matrix *matrix, const char *use)
{
    bounds run;
    const cell worst = find_undefined(matrix, &run);
    if (worst != DEFINED)
        report_undefined(h, worst, run, use);
}

void store_cell(hart *h, uint64_t address, uint64_t bytes, cell value)
{
    const bool on_stack = in_own_stack(h, address);
    h->stack_is_tainted |= on_stack && value != DEFINED;
    if (value != DEFINED && !on_stack && !holds(image.local, address)) {
        report_undefined(h, value, (bounds){0}, "stores to global memory");
        value = DEFINED;
    }
    set_cells(address, bytes, value);
}

static bool is_set(const tc_noted_grid *conditions, int64_t row, int64_t col)
{
    uint8_t condition;
    read_guest(&condition, tc_noted_at(conditions, row, col), 1);
    return condition;
}

/* One element at a time, as the result may be a source too. `fresh` has what each source's FRESH
 * bytes become. */
static void carry_each(hart *h, const tc_noted_write *write, const cell *fresh)
{
    for (int64_t row = 0; row < (int64_t)write->to.rows; row++) {
        for (int64_t col = 0; col < (int64_t)write->to.cols; col++) {
            cell result = DEFINED;
            for (unsigned i = 0; i < write->sources && i < TC_NOTE_SOURCES && !result; i++) {
                const tc_noted_grid *from = &write->from[i];
                result = worst_of(cells_of(tc_noted_at(from, row, col), from->element_bytes),
                                  from->element_bytes);
                result = result == FRESH ? fresh[i] : result;
                if (result && write->chooses && i > 0 && is_set(write->from, row, col) != (i == 1))
                    result = DEFINED;
            }
            store_cell(h, tc_noted_at(&write->to.grid, row, col), write->to.grid.element_bytes,
                       result);
        }
    }
}

void carry_cells(hart *h, const tc_noted_write *write)
{
    cell fresh[TC_NOTE_SOURCES] = {FRESH, FRESH, FRESH};
    bool all_defined = true;
    for (unsigned i = 0; i < write->sources && i < TC_NOTE_SOURCES; i++) {
        bounds run;
        const tc_noted_matrix source = {write->to.rows, write->to.cols, write->from[i]};
        if (find_undefined(&source, &run) != DEFINED) {
            fresh[i] = origin_of(h, run, has_defined(&source));
            all_defined = false;
        }
    }
    if (!all_defined)
        carry_each(h, write, fresh);
    bounds run;
    for (uint64_t done = 0; all_defined && next_run(&write->to, &done, &run);)
        set_cells(run.start, run.end - run.start, DEFINED);
}
