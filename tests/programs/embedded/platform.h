/* The platform of the tests that run in examples/own_firmware. */
#ifndef TESTS_EMBEDDED_PLATFORM_H
#define TESTS_EMBEDDED_PLATFORM_H

#include <stdbool.h>

extern const bool has_lock;
/* While this is set, the lock gives up at once. */
extern bool lock_gives_up;

#endif
