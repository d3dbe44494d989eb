#include "runtime/host/device.h"

#include <tilecore/board.h>

#include "boot/machine.h"

tc_device_info tc_this_device;

/* Early, so that a program's own constructors may ask. */
__attribute__((constructor(101))) static void describe_device(void)
{
    tc_this_device = (tc_device_info){
        .board = tc_machine.board,
        .copy_engine = tc_engine_name,
        .workers = tc_machine.workers,
        .vlen = tc_machine.vlen,
        .local_bytes = tc_machine.local_bytes,
        .types = tc_compiled_types & ~(tc_machine.vector_f16 ? 0 : TC_TYPE(TC_F16)),
        .caches = tc_this_board.caches,
    };
}

const tc_device_info *tc_device(void)
{
    return &tc_this_device;
}

bool tc_device_has(tc_dtype dtype)
{
    return (unsigned)dtype < TC_DTYPE_COUNT && tc_this_device.types & TC_TYPE(dtype);
}
