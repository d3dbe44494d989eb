/* Which bytes of local memory were written. Elementwise calls pass on what was not, so that padding
 * may be computed on; it is reported where it reaches memory, a reduction or a scalar.
 *
 * The plugin hears of each use first, and knows better, as it sees the stores through a pointer.
 * Here a tile counts as written once the kernel has a pointer with which it could write it. */
#include "runtime/check/local.h"
#include "runtime/check/watch.h"

/* Fills a tile before the kernel gets a pointer to it. NaN in every float type. */
#define UNTOUCHED UINT32_C(0x7ff77fa5)

/* A loop through a pointer that stops short leaves the end of a row as it was. */
static void check_row_ends(const tc_piece *p, const tc_region *bytes)
{
    TC_EACH_RUN (bytes, at) {
        const uint32_t *end = (const uint32_t *)tc_round_down(at + bytes->run, 4), *first = end;
        while ((uintptr_t)(first - 1) >= at && first[-1] == UNTOUCHED)
            first--;
        if (first < end) {
            tc_source source = tc_source_of(&p->since);
            tc_location place = tc_piece_place(p, (tc_bounds){(uintptr_t)first, (uintptr_t)end});
            tc_report(&(tc_finding){TC_FAULT_NEVER_WRITTEN, place, .at = NULL},
                      "reads bytes that the pointer from %s:%u never wrote", source.file,
                      source.line);
        }
    }
}

static bool find_unwritten(const tc_piece *p, const tc_region *bytes, tc_bounds *missing)
{
    return p && p->tracked && tc_bitmap_find(tc_local_written, bytes, false, missing);
}

void tc_contents_require(const tc_piece *p, const tc_region *bytes)
{
    tc_bounds missing;
    if (find_unwritten(p, bytes, &missing)) {
        tc_finding finding = {TC_FAULT_NEVER_WRITTEN, tc_piece_place(p, missing), .at = NULL};
        if (p->cause.line)
            tc_report(&finding,
                      "reads values that come from bytes which nothing wrote, read at %s:%u",
                      p->cause.file, p->cause.line);
        tc_report(&finding, "reads bytes that nothing wrote");
    }
    if (p && p->exposed)
        check_row_ends(p, bytes);
}

tc_piece *tc_contents_use(const tc_tile *tile, const tc_region *bytes, tc_use use)
{
    tc_piece *p = tc_local_admit(tile, bytes, use);
    tc_copies_check_local(bytes, use);
    if (p && use == TC_USE_WRITE)
        tc_bitmap_fill(tc_local_written, bytes, true);
    return p;
}

void tc_check_read(const tc_tile *tile)
{
    TC_REACHES_GLOBAL_MEMORY();
    const tc_region bytes = tc_region_of_tile(tile);
    const tc_piece *p = tc_contents_use(tile, &bytes, TC_USE_READ);
    tc_note_read(tile);
    tc_contents_require(p, &bytes);
}

void tc_check_write(const tc_tile *tile)
{
    TC_REACHES_GLOBAL_MEMORY();
    const tc_region bytes = tc_region_of_tile(tile);
    tc_contents_use(tile, &bytes, TC_USE_WRITE);
    tc_note_write(tile);
}

static bool is_written(uintptr_t address)
{
    size_t bit = address - tc_local_written.base;
    return tc_local_written.bits[bit / 8] >> bit % 8 & 1;
}

/* Marks the result one element at a time, as it may be a source too. `lacking` has a bit for each
 * source that is not all written. */
static void pass_on(const tc_noted_write *map, unsigned lacking)
{
    for (int64_t row = 0; row < (int64_t)map->to.rows; row++) {
        for (int64_t col = 0; col < (int64_t)map->to.cols; col++) {
            bool written = true;
            for (unsigned i = 0; i < TC_NOTE_SOURCES; i++)
                written &= !(lacking >> i & 1) || is_written(tc_noted_at(&map->from[i], row, col));
            const tc_region element =
                tc_region_of_run(tc_noted_at(&map->to.grid, row, col), map->to.grid.element_bytes);
            tc_bitmap_fill(tc_local_written, &element, written);
        }
    }
}

static tc_noted_grid source_grid(const tc_tile *x, bool turned)
{
    tc_grid grid = tc_grid_at(x->address, x);
    grid.row_step = x->rows == 1 ? 0 : grid.row_step;
    grid.col_step = x->cols == 1 ? 0 : grid.col_step;
    return tc_noted_grid_of(turned ? tc_grid_transposed(grid) : grid, x->dtype);
}

static void check_map(const tc_tile *z, const tc_tile *const *sources, bool turned)
{
    TC_REACHES_GLOBAL_MEMORY();
    tc_block_check_rounding();
    tc_noted_write map;
    map.to = tc_noted_matrix_of(z);
    map.chooses = sources[2] && sources[0]->dtype == TC_BOOL;
    unsigned count = 0, lacking = 0;
    tc_source cause = {NULL, 0};
    for (; count < TC_NOTE_SOURCES && sources[count]; count++) {
        const tc_region bytes = tc_region_of_tile(sources[count]);
        const tc_piece *p = tc_contents_use(sources[count], &bytes, TC_USE_READ);
        map.from[count] = source_grid(sources[count], turned);
        tc_bounds missing;
        /* What is not chosen does no harm, and only the plugin looks which that is. */
        if (!(map.chooses && count > 0) && find_unwritten(p, &bytes, &missing)) {
            lacking |= 1U << count;
            cause = p->cause;
        }
    }
    map.sources = count;
    const tc_region bytes = tc_region_of_tile(z);
    tc_piece *p = tc_local_admit(z, &bytes, TC_USE_WRITE);
    tc_copies_check_local(&bytes, TC_USE_WRITE);
    TC_NOTE(TC_NOTE_WRITE, &map);
    if (p && lacking && !p->exposed) {
        pass_on(&map, lacking);
        tc_trace here;
        tc_trace_here(&here);
        p->cause = cause.line ? cause : tc_source_of(&here);
    } else if (p) {
        tc_bitmap_fill(tc_local_written, &bytes, true);
    }
}

void tc_check_map(const tc_tile *z, const tc_tile *x, const tc_tile *y, const tc_tile *w)
{
    check_map(z, (const tc_tile *[]){x, y, w}, false);
}

void tc_check_transpose(const tc_tile *z, const tc_tile *x)
{
    check_map(z, (const tc_tile *[]){x, NULL, NULL}, true);
}

void tc_check_settled(const tc_tile *tile, bool for_writing)
{
    TC_REACHES_GLOBAL_MEMORY();
    const tc_region bytes = tc_region_of_tile(tile);
    tc_contents_use(tile, &bytes, for_writing ? TC_USE_WRITE : TC_USE_READ);
}

static void expose(tc_piece *p)
{
    const tc_region whole = tc_region_of_run(p->start, p->bytes);
    tc_bounds some;
    if (!tc_bitmap_find(tc_local_written, &whole, true, &some))
        tc_words_fill((void *)p->start, p->bytes, UNTOUCHED);
    p->exposed = true;
    tc_trace_here(&p->since);
}

/* A pointer may be taken long before it is used, so neither contents nor copies matter yet. */
void *tc_check_pointer(const tc_tile *tile, bool for_writing)
{
    if (!tc_this_thread.block)
        return tile->address;
    TC_REACHES_GLOBAL_MEMORY();
    const tc_region bytes = tc_region_of_tile(tile);
    tc_piece *p = tc_local_admit(tile, &bytes, for_writing ? TC_USE_WRITE : TC_USE_READ);
    if (for_writing && p && p->tracked && !p->exposed)
        expose(p);
    if (for_writing && p)
        tc_bitmap_fill(tc_local_written, &bytes, true);
    uintptr_t home = p && p->tracked ? p->start : 0;
    if (tile->owner & TC_OWNER_VIEW)
        home = (uintptr_t)tc_buffer_of(*tile)->memory;
    TC_NOTE(TC_NOTE_POINTER,
            &(tc_noted_pointer){tc_noted_matrix_of(tile), home, tile->owner & TC_OWNER_CONST});
    return tc_note_result(tile->address);
}
