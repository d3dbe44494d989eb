/* The global memory that a launch may use. */
#include "runtime/check/launch.h"

#include <stdio.h>
#include <stdlib.h>

#include "runtime/check/watch.h"
#include "runtime/host/footprint.h"

tc_audit *tc_queued_audits;

tc_location tc_area_place(const tc_area *area, tc_bounds bytes)
{
    const tc_tensor *tensor = area->tensor;
    uintptr_t origin = tensor ? (uintptr_t)tensor->data : area->extent.start;
    tc_location place = {.first = (ptrdiff_t)(bytes.start - origin),
                         .end = (ptrdiff_t)(bytes.end - origin)};
    size_t size = area->extent.end - area->extent.start;
    if (!tensor) {
        snprintf(place.buffer, sizeof place.buffer, "the workspace (%zu bytes)", size);
        return place;
    }
    char item[24] = "";
    if (area->port->flags & TC_DYNAMIC)
        snprintf(item, sizeof item, "[%zu]", area->item);
    snprintf(place.buffer, sizeof place.buffer, "%s %.20s%.8s (%.4s%.32s, %lu bytes)",
             area->is_input ? "input" : "output", area->port->name, item,
             tc_dtype_name(tensor->dtype), tc_shape_format(&tensor->shape).text,
             (unsigned long)size);
    return place;
}

void tc_area_make_map(const tc_area *area, tc_bitmap *map, bool value)
{
    size_t bytes = (area->extent.end - area->extent.start) / 8 + 1;
    *map = (tc_bitmap){tc_needed(malloc(bytes)), area->extent.start};
    tc_bytes_fill(map->bits, bytes, value ? 0xff : 0);
}

static void clear_elements(tc_bitmap map, const tc_tensor *tensor, int axis, tc_global window)
{
    const size_t *dim = tensor->shape.dim + axis;
    const ptrdiff_t *stride = tensor->stride + axis;
    int axes = tensor->shape.rank - axis;
    if (axes > 2) {
        for (ptrdiff_t i = 0; i < (ptrdiff_t)dim[0]; i++)
            clear_elements(map, tensor, axis + 1,
                           tc_global_strided(window, i * stride[0], 0, 0, 0, 0));
        return;
    }
    window = tc_global_strided(window, 0, axes == 2 ? dim[0] : 1, dim[axes - 1], stride[0],
                               stride[axes - 1]);
    tc_region bytes = tc_region_of_window(&window);
    tc_bitmap_fill(map, &bytes, false);
}

tc_bitmap tc_area_map_gaps(const tc_area *area)
{
    const tc_tensor *tensor = area->tensor;
    tc_bitmap gaps = {NULL, area->extent.start};
    if (!tensor || tc_tensor_is_dense(tensor) || area->extent.start == area->extent.end)
        return gaps;
    tc_area_make_map(area, &gaps, true);
    clear_elements(gaps, tensor, 0,
                   (tc_global){.address = (uintptr_t)tensor->data, .dtype = tensor->dtype});
    return gaps;
}

static tc_area *add_area(tc_audit *audit, const tc_port *port, const tc_tensor *tensors,
                         size_t item)
{
    tc_area *area = &audit->areas[audit->area_count++];
    tc_extent extent;
    tc_tensor_extent(&tensors[item], &extent);
    *area = (tc_area){&tensors[item], port, item, .extent = {extent.start, extent.end}};
    return area;
}

static void add_input(tc_audit *audit, tc_area *input, size_t outputs)
{
    input->is_input = true;
    for (tc_area *output = audit->areas; output < audit->areas + outputs; output++) {
        if (output->tensor->data == input->tensor->data &&
            output->extent.end == input->extent.end) {
            output->in_place = true;
            input->changes = output;
        }
    }
}

static void add_areas(tc_audit *audit, const tc_job *job)
{
    const tc_call *call = &job->binding->call;
    const tc_args *args = &call->args;
    for (unsigned port = 0; port < tc_port_count(call->op->outputs); port++) {
        for (size_t item = 0; item < args->out_count[port]; item++) {
            tc_area *area = add_area(audit, &call->op->outputs[port], args->out[port], item);
            area->changes = area;
            area->gaps = tc_area_map_gaps(area);
            area->written = tc_area_map_gaps(area); /* So a finished output has every bit set. */
        }
    }
    size_t outputs = audit->area_count;
    for (unsigned port = 0; port < tc_port_count(call->op->inputs); port++)
        for (size_t item = 0; item < args->in_count[port]; item++)
            add_input(audit, add_area(audit, &call->op->inputs[port], args->in[port], item),
                      outputs);
    uintptr_t workspace = (uintptr_t)job->workspace;
    tc_area *area = &audit->areas[audit->area_count++];
    *area =
        (tc_area){.extent = {workspace, workspace + job->plan->workspace_bytes}, .changes = area};
}

void tc_check_launch(tc_job *job, tc_ticket number)
{
    const tc_args *args = &job->binding->call.args;
    size_t areas = 1;
    for (unsigned port = 0; port < TC_MAX_INPUTS; port++)
        areas += args->in_count[port] + (port < TC_MAX_OUTPUTS ? args->out_count[port] : 0);
    size_t areas_end = sizeof(tc_audit) + areas * sizeof(tc_area);
    tc_audit *audit = tc_needed(calloc(1, areas_end + job->plan->workers * sizeof(tc_access_log)));
    audit->job = job;
    audit->number = number;
    tc_trace_here(&audit->launched);
    audit->logs = (tc_access_log *)((char *)audit + areas_end);
    add_areas(audit, job);
    tc_freed_check_launch(audit);
    tc_streams_check_launch(audit);
    tc_guard_find_windows(audit);
    audit->next = tc_queued_audits;
    tc_queued_audits = job->audit = audit;
}

/* What an output held before is kept only if it is an input too. */
static bool must_be_written(const tc_area *area)
{
    return area->tensor && !area->is_input && !area->in_place;
}

static void note_area(const tc_audit *audit, const tc_area *area)
{
    const tc_port *port = area->port;
    const tc_noted_role role = !port            ? TC_ROLE_WORKSPACE
                               : area->is_input ? TC_ROLE_INPUT
                                                : TC_ROLE_OUTPUT;
    TC_NOTE(TC_NOTE_AREA,
            &(tc_noted_area){audit->number,
                             role,
                             port ? (uintptr_t)port->name : 0,
                             port ? (uintptr_t)area->tensor->data : area->extent.start,
                             port && port->flags & TC_DYNAMIC ? (int64_t)area->item : -1,
                             {area->extent.start, area->extent.end},
                             must_be_written(area) && !area->gaps.bits});
}

void tc_launch_begin(tc_audit *audit)
{
    tc_lock_take(&audit->lock);
    if (!audit->begun) {
        tc_words_fill(audit->job->workspace, audit->job->plan->workspace_bytes, TC_FRESH_WORD);
        for (const tc_area *area = audit->areas; area < audit->areas + audit->area_count; area++)
            note_area(audit, area);
    }
    audit->begun = true;
    tc_lock_release(&audit->lock);
}

void tc_check_retire(tc_job *job)
{
    tc_audit *audit = job->audit, **link = &tc_queued_audits;
    const bool succeeded = job->stream->status == TC_OK;
    tc_streams_check_retire(audit);
    for (tc_area *area = audit->areas; area < audit->areas + audit->area_count; area++) {
        if (succeeded && must_be_written(area))
            tc_races_check_written(audit, area);
        if (area->is_input)
            continue;
        free(area->gaps.bits);
        free(area->written.bits);
        for (tc_use use = 0; use < TC_USES; use++)
            free(area->used[use].bits);
    }
    TC_NOTE(TC_NOTE_RETIRE, &(tc_noted_retirement){audit->number, succeeded});
    for (unsigned worker = 0; worker < job->plan->workers; worker++)
        free(audit->logs[worker].entries);
    while (*link != audit)
        link = &(*link)->next;
    *link = audit->next;
    free(audit);
}

static tc_area *area_of(const tc_global *window)
{
    tc_audit *audit = tc_this_worker.job->audit;
    bool is_input = !(window->access & TC_ACCESS_WRITE);
    for (tc_area *area = audit->areas; area < audit->areas + audit->area_count; area++)
        if (area->tensor == window->tensor && area->is_input == is_input)
            return area;
    tc_report(&(tc_finding){.fault = TC_FAULT_GLOBAL_BOUNDS},
              "uses a window that is not cut from a tensor or the workspace of this launch");
}

tc_global tc_launch_window_of(const tc_tile *view)
{
    const tc_audit *audit = tc_this_worker.job->audit;
    const uintptr_t address = (uintptr_t)view->address;
    const tc_region first = tc_region_of_run(address, 1);
    const tc_area *area = audit->areas, *workspace = area + audit->area_count - 1;
    for (tc_bounds gap; area < workspace; area++)
        if (tc_bounds_hold(area->extent, address) &&
            !(area->gaps.bits && tc_bitmap_find(area->gaps, &first, true, &gap)))
            break;
    return (tc_global){address, view->rows,   view->cols,  (ptrdiff_t)view->pitch,
                       1,       area->tensor, view->dtype, area->is_input ? 0 : TC_ACCESS_WRITE};
}

#define FAULT_IN(area, fault_id, bytes)                                                            \
    (&(tc_finding){fault_id, tc_area_place(area, bytes), .at = NULL})

void tc_check_writable(const tc_global *window)
{
    tc_guard_leave();
    tc_report(FAULT_IN(area_of(window), TC_FAULT_INPUT_WRITTEN, tc_region_of_window(window).extent),
              "writes to an input");
}

tc_area *tc_launch_admit(const tc_global *window, const tc_region *bytes, tc_use use)
{
    if (window->access & TC_ACCESS_FOREIGN)
        return NULL;
    const tc_area *area = area_of(window);
    tc_bounds extent = bytes->extent, gap;
    if (extent.start < area->extent.start || extent.end > area->extent.end)
        tc_report(FAULT_IN(area, TC_FAULT_GLOBAL_BOUNDS, extent),
                  "%s %s[%zu,%zu], which reaches %s of the buffer", tc_use_verb(use),
                  tc_dtype_name(window->dtype), window->rows, window->cols,
                  extent.end > area->extent.end ? "past the end" : "before the start");
    if (window->address & (tc_dtype_size(window->dtype) - 1))
        tc_report(FAULT_IN(area, TC_FAULT_MISALIGNED, extent),
                  "%s a window that is not aligned for %s", tc_use_verb(use),
                  tc_dtype_name(window->dtype));
    if (use != TC_USE_READ && area->gaps.bits && tc_bitmap_find(area->gaps, bytes, true, &gap))
        tc_report(FAULT_IN(area, TC_FAULT_GLOBAL_BOUNDS, gap),
                  "%s bytes between the elements of a strided tensor", tc_use_verb(use));
    return area->changes;
}
