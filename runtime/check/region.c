#include "runtime/check/region.h"

#include <sys/param.h>

/* Turns an axis to run upwards, and widens the extent by its reach. False if that overflows. */
static bool add_axis(tc_bounds *extent, struct tc_region_axis *axis, size_t count, ptrdiff_t stride,
                     size_t size)
{
    size_t reach, step;
    if (count == 1 || stride == 0)
        return true;
    if (__builtin_mul_overflow(stride < 0 ? -(size_t)stride : (size_t)stride, size, &step) ||
        __builtin_mul_overflow(step, count - 1, &reach))
        return false;
    *axis = (struct tc_region_axis){count, step};
    return stride < 0 ? !__builtin_sub_overflow(extent->start, reach, &extent->start)
                      : !__builtin_add_overflow(extent->end, reach, &extent->end);
}

tc_region tc_region_of_window(const tc_global *window)
{
    size_t size = tc_dtype_size(window->dtype);
    if (window->rows == 0 || window->cols == 0)
        return tc_region_of_run(window->address, 0);
    tc_region r = tc_region_of_run(window->address, size);
    if (r.extent.end < size ||
        !add_axis(&r.extent, &r.inner, window->cols, window->col_stride, size) ||
        !add_axis(&r.extent, &r.outer, window->rows, window->row_stride, size))
        return tc_region_of_run(0, SIZE_MAX);
    if (r.outer.count > 1 && (r.inner.count == 1 || r.outer.step < r.inner.step))
        r = (tc_region){r.extent, size, r.outer, r.inner};
    while (r.inner.count > 1 && r.inner.step <= r.run) {
        r.run += (r.inner.count - 1) * r.inner.step;
        r.inner = r.outer;
        r.outer = (struct tc_region_axis){1, 0};
    }
    return r;
}

tc_region tc_region_of_tile(const tc_tile *tile)
{
    /* The usual tile, too small to overflow. */
    if ((tile->rows == 1 || tile->pitch == tile->cols) && (tile->rows | tile->cols) < 1 << 14)
        return tc_region_of_run((uintptr_t)tile->address,
                                tile->rows * tile->cols * tc_dtype_size(tile->dtype));
    return tc_region_of_window(&(tc_global){(uintptr_t)tile->address, tile->rows, tile->cols,
                                            (ptrdiff_t)tile->pitch, 1, NULL, tile->dtype, 0});
}

static bool run_meets(tc_bounds run, const tc_region *region, tc_bounds *shared)
{
    uintptr_t line = region->extent.start;
    for (size_t i = 0; i < region->outer.count && line < run.end; i++, line += region->outer.step) {
        size_t passed = 0; /* the runs of this line that end before `run` starts */
        if (line + region->run <= run.start)
            passed =
                region->inner.step ? (run.start - line - region->run) / region->inner.step + 1 : 1;
        uintptr_t start = line + passed * region->inner.step;
        if (passed < region->inner.count && start < run.end) {
            *shared = (tc_bounds){MAX(start, run.start), MIN(start + region->run, run.end)};
            return true;
        }
    }
    return false;
}

bool tc_regions_meet(const tc_region *a, const tc_region *b, tc_bounds *shared)
{
    if (!a->run || !b->run)
        return false;
    TC_EACH_RUN (a, at)
        if (run_meets((tc_bounds){at, at + a->run}, b, shared))
            return true;
    return false;
}

bool tc_region_extend(tc_region *region, const tc_region *next)
{
    uintptr_t start = next->extent.start;
    if (next->inner.count > 1 || region->outer.count > 1 || start < region->extent.start)
        return false;
    if (region->inner.count == 1 && start <= region->extent.end) {
        *region = tc_region_of_run(region->extent.start, MAX(region->extent.end, next->extent.end) -
                                                             region->extent.start);
        return true;
    }
    size_t step = start - (region->extent.end - region->run); /* from its last run */
    if (next->run != region->run || (region->inner.count > 1 && step != region->inner.step))
        return false;
    region->inner = (struct tc_region_axis){region->inner.count + 1, step};
    region->extent.end = next->extent.end;
    return true;
}
