/* Messages that pass between threads. */
#ifndef RUNTIME_HOST_ERROR_H
#define RUNTIME_HOST_ERROR_H

#include <tilecore/status.h>

/* Hands this thread a message that another has written. Returns `status`. */
tc_status tc_relay_error(tc_status status, const char *message);

#endif
