/* The copies that a block has started and not yet waited for. */
#include "runtime/check/launch.h"
#include "runtime/check/local.h"
#include "runtime/check/watch.h"

enum { MOST_FLIGHTS = 64 }; /* Any beyond these are checked only as they start. */

typedef struct flight {
    tc_region local, global;
    const tc_area *area; /* null if the global side is an input that nothing can change */
    tc_use use;          /* of the global side */
    int lane;
    bool summed; /* the kernel could change the tile unseen, through a pointer */
    uint32_t checksum;
    tc_trace started;
} flight;

static flight all_flights[TC_MAX_HARTS][MOST_FLIGHTS];
static _Thread_local uint64_t in_flight; /* a bit for each of this worker's */

#define EACH_FLIGHT(f)                                                                             \
    for (uint64_t rest_ = in_flight; rest_; rest_ &= rest_ - 1)                                    \
        for (flight *f = &all_flights[tc_this_hart.worker][__builtin_ctzll(rest_)]; f; f = NULL)

void tc_copies_forget(void)
{
    in_flight = 0;
}

static __attribute__((noreturn)) void report_clash(const flight *f, tc_use use, tc_location place)
{
    tc_source source = tc_source_of(&f->started);
    tc_report(&(tc_finding){use == TC_USE_READ ? TC_FAULT_NOT_ARRIVED : TC_FAULT_IN_FLIGHT, place,
                            .at = NULL},
              "%s bytes whose copy-%s, started at %s:%u, has not been waited for",
              use == TC_USE_READ ? "reads" : "changes", f->use == TC_USE_READ ? "in" : "out",
              source.file, source.line);
}

void tc_copies_check_local(const tc_region *bytes, tc_use use)
{
    EACH_FLIGHT (f) {
        tc_bounds shared;
        if (tc_bounds_meet(bytes->extent, f->local.extent) &&
            (use != TC_USE_READ || f->use == TC_USE_READ) &&
            tc_regions_meet(bytes, &f->local, &shared)) {
            tc_location place = {0};
            tc_local_place(shared, &place);
            report_clash(f, use, place);
        }
    }
}

/* Checks and records a use of global memory. Returns the area if blocks can change it. */
static const tc_area *use_global(const tc_global *window, const tc_region *bytes, tc_use use)
{
    tc_area *area = tc_launch_admit(window, bytes, use);
    if (!area)
        return NULL;
    EACH_FLIGHT (f) {
        tc_bounds shared;
        if (f->area == area && tc_uses_clash(use, f->use) &&
            tc_bounds_meet(bytes->extent, f->global.extent) &&
            tc_regions_meet(bytes, &f->global, &shared))
            report_clash(f, use, tc_area_place(area, shared));
    }
    tc_races_log(area, bytes, use);
    return area;
}

void tc_check_view(const tc_global *window)
{
    TC_REACHES_GLOBAL_MEMORY();
    tc_region bytes = tc_region_of_window(window);
    if (bytes.run)
        tc_launch_admit(window, &bytes,
                        window->access & TC_ACCESS_WRITE ? TC_USE_WRITE : TC_USE_READ);
}

void tc_copies_use_view(const tc_tile *view, const tc_region *bytes, tc_use use)
{
    tc_global window = tc_launch_window_of(view);
    use_global(&window, bytes, use);
}

void tc_check_copy(const tc_tile *tile, const tc_global *window, tc_use use)
{
    tc_region global = tc_region_of_window(window);
    if (!global.run)
        return;
    const bool inward = use == TC_USE_READ;
    const tc_region local = tc_region_of_tile(tile);
    const tc_piece *piece = tc_contents_use(tile, &local, inward ? TC_USE_WRITE : TC_USE_READ);
    const tc_area *area = use_global(window, &global, use);
    TC_NOTE(TC_NOTE_COPY, &(tc_noted_copy){tc_noted_matrix_of(tile),
                                           tc_noted_grid_of(tc_grid_of_window(window), tile->dtype),
                                           tc_lane(tile), inward, use == TC_USE_ADD});
    if (!inward)
        tc_contents_require(piece, &local);
    if (in_flight == UINT64_MAX)
        return;
    int slot = __builtin_ctzll(~in_flight);
    in_flight |= UINT64_C(1) << slot;
    flight *f = &all_flights[tc_this_hart.worker][slot];
    f->local = local;
    f->global = global;
    f->area = area;
    f->use = use;
    f->lane = (int)tc_lane(tile);
    f->summed = !inward && tc_local_is_exposed(local.extent.start);
    if (f->summed)
        f->checksum = tc_region_checksum(&local);
    tc_trace_here(&f->started);
}

void tc_check_wait(int lane)
{
    TC_NOTE(TC_NOTE_WAIT, (uintptr_t)(lane == TC_EVERY_LANE ? TC_NOTE_EVERY_LANE : lane));
    EACH_FLIGHT (f) {
        if (lane != TC_EVERY_LANE && lane != f->lane)
            continue;
        if (f->summed && f->checksum != tc_region_checksum(&f->local)) {
            tc_finding finding = {TC_FAULT_IN_FLIGHT, .at = &f->started};
            tc_local_place(f->local.extent, &finding.place);
            tc_report(&finding, "a pointer changed the tile while this copy-out was in flight");
        }
        in_flight ^= rest_ & -rest_;
    }
}

void tc_check_element(const tc_global *window, ptrdiff_t offset, tc_use use)
{
    tc_global element = tc_global_strided(*window, offset, 1, 1, 1, 1);
    tc_region bytes = tc_region_of_run(element.address, tc_dtype_size(element.dtype));
    tc_quiet_ticks = 0;
    use_global(&element, &bytes, use);
    const tc_tile as_tile = {(void *)element.address, 1, 1, 1, element.dtype, 0};
    if (use == TC_USE_READ)
        tc_note_read(&as_tile);
    else
        tc_note_write(&as_tile);
}
