/* The operators that TC_OPERATOR has put in the tc_ops section. Our own links offer the whole
 * library. In one for other firmware, `make install` has this object ask for every operator. */
#include "runtime/host/platform.h"

extern const tc_op *const __start_tc_ops[], *const __stop_tc_ops[];

static bool ports_usable(const tc_op *op, const tc_port *port)
{
    for (; port && port->name; port++)
        if (!(port->flags & TC_OPTIONAL) && !tc_port_types(op, port))
            return false;
    return true;
}

/* The first entry from `entry` on that this device can run, or the end. */
static const tc_op *const *usable_from(const tc_op *const *entry)
{
    while (entry < __stop_tc_ops &&
           !(ports_usable(*entry, (*entry)->inputs) && ports_usable(*entry, (*entry)->outputs)))
        entry++;
    return entry;
}

#define EACH_USABLE(entry)                                                                         \
    for (const tc_op *const *entry = usable_from(__start_tc_ops); (entry) < __stop_tc_ops;         \
         (entry) = usable_from((entry) + 1))

size_t tc_op_count(void)
{
    size_t count = 0;
    EACH_USABLE (entry)
        count++;
    return count;
}

const tc_op *tc_op_at(size_t index)
{
    EACH_USABLE (entry)
        if (index-- == 0)
            return *entry;
    return NULL;
}

/* tolower may be a macro for a table that only one C library has. */
static int lower_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool same_name(const char *a, const char *b)
{
    for (;; a++, b++) {
        while (*a == '_')
            a++;
        while (*b == '_')
            b++;
        if (lower_case(*a) != lower_case(*b))
            return false;
        if (!*a)
            return true;
    }
}

const tc_op *tc_op_find(const char *name)
{
    /* The program's objects are linked first, so its operator wins over the library's namesake. */
    EACH_USABLE (entry)
        if (name && same_name((*entry)->name, name))
            return *entry;
    if (TC_TASKS_SHARE_STATE && !tc_this_device.workers)
        tc_fail(TC_ERROR_UNSUPPORTED, "there is no device before tc_platform_start");
    else
        tc_fail(TC_ERROR_ARGUMENT, "this device has no operator named '%s'", name ? name : "");
    return NULL;
}
