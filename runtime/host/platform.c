/* Starting on a platform, and describing the device that it makes. */
#include "runtime/host/platform.h"

#include "runtime/host/device.h"

tc_platform tc_this_platform;
tc_device_info tc_this_device;

static size_t read_vlen(void)
{
    size_t bytes;
    __asm__ volatile("csrr %0, 0xc22" : "=r"(bytes)); /* vlenb, which the base ISA cannot name */
    return bytes * 8;
}

#ifdef TC_WORKERS
enum { LOCAL_ALIGN = 64, LEAST_LOCAL_BYTES = 8 << 10, MOST_LOCAL_BYTES = 1 << 20 };

/* Only a library for other firmware can be given a platform that is not one of ours. */
static tc_status validate(const tc_platform *p)
{
    if (!p || !p->local)
        return tc_fail(TC_ERROR_ARGUMENT, "the platform or its local buffer is null");
    if (((uintptr_t)p->local | p->local_bytes) % LOCAL_ALIGN ||
        p->local_bytes < LEAST_LOCAL_BYTES || p->local_bytes > MOST_LOCAL_BYTES)
        return tc_fail(TC_ERROR_ARGUMENT,
                       "the local buffer has %lu bytes at %p; both must be multiples of %d, and it "
                       "needs from 8 KiB to 1 MiB",
                       (unsigned long)p->local_bytes, p->local, LOCAL_ALIGN);
    if (!p->lock != !p->unlock || !p->park != !p->wake)
        return tc_fail(TC_ERROR_ARGUMENT, "the platform has only one of %s",
                       !p->lock != !p->unlock ? "lock and unlock" : "park and wake");
    if (p->workers > TC_WORKERS)
        return tc_fail(TC_ERROR_UNSUPPORTED,
                       "the platform has %u workers, and the library was built with HARTS=%d",
                       p->workers, TC_WORKERS);
    if (p->workers > 1 && !(p->start && p->self))
        return tc_fail(TC_ERROR_ARGUMENT, "a platform with several workers needs start and self");
    if (read_vlen() < tc_compiled_vlen)
        return tc_fail(TC_ERROR_UNSUPPORTED, "VLEN is %u, and the library's ARCH needs %u",
                       (unsigned)read_vlen(), tc_compiled_vlen);
    return TC_OK;
}
#endif

tc_status tc_platform_start(const tc_platform *platform)
{
    if (tc_this_device.workers)
        return tc_fail(TC_ERROR_ARGUMENT, "a platform has started already");
#ifdef TC_WORKERS
    TC_TRY(validate(platform));
#endif
    if (tc_engine.check)
        TC_TRY(tc_engine.check());
    tc_this_platform = *platform;
    tc_this_device = (tc_device_info){
        .board = platform->name ? platform->name : "none",
        .copy_engine = tc_engine_name,
        .workers = platform->workers ? platform->workers : 1,
        .vlen = read_vlen(),
        .local_bytes = platform->local_bytes,
        .types = tc_compiled_types & ~platform->lacks,
        .caches = platform->caches,
        .emulated = platform->emulated,
    };
    for (unsigned worker = 1; worker < platform->workers && worker < TC_MOST_WORKERS; worker++)
        platform->start(worker);
    return TC_OK;
}

#if TC_COPIES > 1
unsigned tc_own_worker(void)
{
    return tc_this_platform.workers > 1 ? tc_this_platform.self() : 0;
}
#endif

const tc_device_info *tc_device(void)
{
    return &tc_this_device;
}

bool tc_device_has(tc_dtype dtype)
{
    return (unsigned)dtype < TC_DTYPE_COUNT && tc_this_device.types & TC_TYPE(dtype);
}

tc_time tc_clock(void)
{
    return tc_this_platform.clock ? tc_this_platform.clock() : (tc_time){0};
}
