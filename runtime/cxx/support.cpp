/* What any C++ needs: `new`, local statics, and the errors that the headers would throw. */
#include <malloc.h>
#include <sys/lock.h>
#include <tilecore/block.h>
#include <tilecore/debug.h>

#include <bits/functexcept.h>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>

/* A program may have its own. */
#define REPLACEABLE __attribute__((weak))

namespace
{

void *obtained(void *memory, size_t bytes)
{
    if (!memory)
        tc_abort(TC_ERROR_MEMORY, "new: out of global memory for %zu bytes", bytes);
    return memory;
}

} // namespace

/* clang-format off */
#define ALLOCATORS(brackets)                                                                       \
    REPLACEABLE void *operator new brackets(size_t bytes, const std::nothrow_t &) noexcept         \
        { return malloc(bytes ? bytes : 1); }                                                      \
    REPLACEABLE void *operator new brackets(size_t bytes, std::align_val_t alignment)              \
        { return obtained(memalign(size_t(alignment), bytes ? bytes : 1), bytes); }                \
    REPLACEABLE void operator delete brackets(void *memory, size_t) noexcept                       \
        { operator delete brackets(memory); }                                                      \
    REPLACEABLE void operator delete brackets(void *memory, std::align_val_t) noexcept             \
        { free(memory); }                                                                          \
    REPLACEABLE void operator delete brackets(void *memory, size_t, std::align_val_t) noexcept     \
        { free(memory); }
ALLOCATORS()
ALLOCATORS([])

REPLACEABLE void *operator new(size_t bytes) { return obtained(malloc(bytes ? bytes : 1), bytes); }
REPLACEABLE void *operator new[](size_t bytes) { return operator new(bytes); }
REPLACEABLE void operator delete(void *memory) noexcept { free(memory); }
REPLACEABLE void operator delete[](void *memory) noexcept { operator delete(memory); }
/* clang-format on */

namespace std
{

REPLACEABLE extern const nothrow_t nothrow{};

#define ERROR(name, ...)                                                                           \
    REPLACEABLE void __throw_##name(__VA_ARGS__)                                                   \
    {                                                                                              \
        tc_abort(TC_ERROR_ARGUMENT, "std::" #name ": %s", what);                                   \
    }
ERROR(invalid_argument, const char *what)
ERROR(length_error, const char *what)
ERROR(logic_error, const char *what)
ERROR(out_of_range, const char *what)
ERROR(runtime_error, const char *what)
ERROR(ios_failure, const char *what)

#define BARE_ERROR(name)                                                                           \
    REPLACEABLE void __throw_##name()                                                              \
    {                                                                                              \
        tc_abort(TC_ERROR_ARGUMENT, "std::" #name);                                                \
    }
BARE_ERROR(bad_alloc)
BARE_ERROR(bad_array_new_length)
BARE_ERROR(bad_cast)
BARE_ERROR(bad_function_call)

REPLACEABLE void __throw_out_of_range_fmt(const char *format, ...)
{
    char what[160];
    va_list values;
    va_start(values, format);
    vsnprintf(what, sizeof what, format, values);
    va_end(values);
    __throw_out_of_range(what);
}

bool uncaught_exception() noexcept
{
    return false;
}

void terminate() noexcept
{
    tc_abort(TC_ERROR_ARGUMENT, "std::terminate");
}

} // namespace std

extern "C" {

REPLACEABLE void *__dso_handle;

REPLACEABLE void __cxa_pure_virtual()
{
    tc_abort(TC_ERROR_ARGUMENT, "a pure virtual function was called");
}

REPLACEABLE void __cxa_throw_bad_array_new_length()
{
    std::__throw_bad_array_new_length();
}

/* The first byte of a local static's guard says that it is ready, and the second that a hart has
 * begun to make it. The C library's lock is held only to set that, since the checker's own lock
 * comes before it. The checker is told when one block hands a static to another. */
int __cxa_guard_acquire(uint8_t *guard)
{
    __LIBC_LOCK();
    const bool begun = __atomic_load_n(guard + 1, __ATOMIC_ACQUIRE);
    __atomic_store_n(guard + 1, 1, __ATOMIC_RELEASE);
    __LIBC_UNLOCK();
    if (!begun)
        return 1;
    while (!__atomic_load_n(guard, __ATOMIC_ACQUIRE)) {}
    tc_excuse_races();
    return 0;
}

void __cxa_guard_release(uint8_t *guard)
{
    tc_excuse_races();
    __atomic_store_n(guard, 1, __ATOMIC_RELEASE);
}
}
