/* Windows on the running call's tensors: what is not inline. */
#include <string.h>

#include "runtime/device/worker.h"

void tc_refuse_port(const char *kind, unsigned port, size_t index)
{
    tc_require_kernel();
    tc_abort(TC_ERROR_KERNEL, "%s %u has no tensor %zu in this call", kind, port, index);
}

void tc_refuse_input(tc_global window __attribute__((unused)))
{
    TC_CHECKED(tc_check_writable(&window));
    tc_abort(TC_ERROR_KERNEL, "writes to an input; only outputs and the workspace may change");
}

tc_global tc_workspace(tc_dtype dtype)
{
    tc_require_kernel();
    const tc_job *job = tc_this_worker.job;
    size_t count = job->plan->workspace_bytes / tc_dense_bytes(dtype, 1, 1);
    uint32_t access = TC_ACCESS_WRITE | (tc_engine.views ? TC_ACCESS_VIEW : 0);
    return (tc_global){
        (uintptr_t)job->workspace, 1, count, (ptrdiff_t)count, 1, NULL, dtype, access};
}

/* The tensor or the workspace that holds an address. */
typedef struct holder {
    const tc_tensor *tensor;
    size_t room;
    uint32_t access;
} holder;

/* With a `slack` of 1, the address just past the end counts too. */
TC_INLINE bool find_among(const tc_port *ports, const tc_tensor *const *tensors,
                          const uint32_t *counts, uintptr_t address, size_t slack, holder *found)
{
    for (; ports && ports->name; ports++, tensors++, counts++) {
        for (uint32_t item = 0; item < *counts; item++) {
            const tc_tensor *tensor = *tensors + item;
            if (address < (uintptr_t)tensor->data)
                continue;
            const size_t offset = address - (uintptr_t)tensor->data;
            const size_t bytes = tc_whole_tensor(tensor, 0).cols << tc_dtype_shift(tensor->dtype);
            if (offset < bytes + slack) {
                found->tensor = tensor, found->room = bytes - offset;
                return true;
            }
        }
    }
    return false;
}

TC_INLINE holder holder_of(uintptr_t address)
{
    tc_require_kernel();
    const tc_call *call = tc_this_worker.call;
    const tc_args *args = &call->args;
    const tc_job *job = tc_this_worker.job;
    holder found = {.access = TC_ACCESS_WRITE};
    for (size_t slack = 0; slack < 2; slack++) {
        /* Outputs first, since one that is in place is an input too. */
        if (find_among(call->op->outputs, (const tc_tensor *const *)args->out, args->out_count,
                       address, slack, &found))
            return found;
        if (find_among(call->op->inputs, args->in, args->in_count, address, slack, &found))
            return (holder){found.tensor, found.room, 0};
        const size_t offset = address - (uintptr_t)job->workspace;
        if (offset < job->plan->workspace_bytes + slack)
            return (holder){NULL, job->plan->workspace_bytes - offset, TC_ACCESS_WRITE};
    }
    return (holder){NULL, PTRDIFF_MAX, TC_ACCESS_WRITE | TC_ACCESS_FOREIGN};
}

size_t tc_global_room(const void *address)
{
    return holder_of((uintptr_t)address).room;
}

tc_global tc_checked_global_at(const void *address, size_t bytes)
{
    const holder found = holder_of((uintptr_t)address);
    const tc_global rest = {(uintptr_t)address, 1,     found.room,  (ptrdiff_t)found.room, 1,
                            found.tensor,       TC_U8, found.access};
    return tc_global_slice(rest, 0, bytes);
}

tc_global tc_global_reinterpret(tc_global window, tc_dtype dtype)
{
    size_t before = tc_dtype_size(window.dtype), after = tc_dense_bytes(dtype, 1, 1);
    size_t row_bytes = window.cols * before;
    ptrdiff_t row_step = window.rows > 1 ? window.row_stride * (ptrdiff_t)before : 0;
    window.dtype = dtype;
    if (before == after)
        return window;
    if (window.col_stride != 1 || (window.address | row_bytes | (size_t)row_step) & (after - 1))
        TC_MISUSE("misaligned", NULL, TC_ERROR_KERNEL,
                  "%s: the window's rows are strided, or not aligned for %s", __func__,
                  tc_dtype_name(dtype));
    window.cols = row_bytes / after;
    window.row_stride = row_step / (ptrdiff_t)after;
    return window;
}

bool tc_try_view(tc_tile *tile, tc_global window)
{
    if (tc_can_view(window))
        *tile = tc_view_of(window, window.access & TC_ACCESS_WRITE ? 0 : TC_OWNER_CONST);
    return tc_can_view(window);
}

/* The start of a window, of which one element is about to be used. */
static void *element_base(const tc_global *window, ptrdiff_t offset __attribute__((unused)),
                          bool writes)
{
    if (writes)
        tc_require_writable(*window);
    TC_CHECKED(tc_check_element(window, offset, writes ? TC_USE_WRITE : TC_USE_READ));
    return (void *)window->address;
}

double tc_global_get(tc_global window, ptrdiff_t offset)
{
    TC_REACHES_GLOBAL_MEMORY();
    return tc_element_get(element_base(&window, offset, false), window.dtype, offset);
}

void tc_global_set(tc_global window, ptrdiff_t offset, double value)
{
    TC_REACHES_GLOBAL_MEMORY();
    tc_element_set(element_base(&window, offset, true), window.dtype, offset, value);
}

int64_t tc_global_get_int(tc_global window, ptrdiff_t offset)
{
    TC_REACHES_GLOBAL_MEMORY();
    return tc_element_get_int(element_base(&window, offset, false), window.dtype, offset);
}

void tc_global_set_int(tc_global window, ptrdiff_t offset, int64_t value)
{
    TC_REACHES_GLOBAL_MEMORY();
    tc_element_set_int(element_base(&window, offset, true), window.dtype, offset, value);
}

void tc_move_checked_element(tc_global window, ptrdiff_t offset, void *value, size_t size,
                             bool writes)
{
    if (size != tc_dtype_size(window.dtype))
        tc_refuse_element_size(window.dtype, size);
    TC_REACHES_GLOBAL_MEMORY();
    char *element = (char *)element_base(&window, offset, writes) + offset * (ptrdiff_t)size;
    memcpy(writes ? element : value, writes ? value : element, size);
}
