/* The host's files on a simulator that has HTIF and no semihosting. The board's link sends
 * picolibc's semihosting calls here, so a program made with -lsemihost runs on either kind. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "boot/console.h"
#include "boot/drivers/htif.h"

/* Arm's semihosting operations. The parameter of each points to its arguments. */
enum { OPEN = 1, CLOSE = 2, WRITE = 5, READ = 6, SEEK = 10, LENGTH = 12, REMOVE = 14, ERRNO = 19 };

/* Linux's system calls and constants. */
enum { UNLINKAT = 35, OPENAT = 56, CALL_CLOSE = 57, LSEEK = 62, CALL_READ = 63 };
enum { WORKING_FOLDER = -100, NEW_FILE_MODE = 0644, STANDARD_STREAMS = 3 };
enum { WRITE_ONLY = 1, READ_WRITE = 2, CREATE = 0100, TRUNCATE = 01000, APPEND = 02000 };

/* For fopen's modes r, r+, w, w+, a and a+. A mode's lowest bit is "b", which changes nothing. */
static const uint16_t open_flags[] = {0,
                                      READ_WRITE,
                                      WRITE_ONLY | CREATE | TRUNCATE,
                                      READ_WRITE | CREATE | TRUNCATE,
                                      WRITE_ONLY | CREATE | APPEND,
                                      READ_WRITE | CREATE | APPEND};

static int last_error;

static intptr_t noting_error(intptr_t result)
{
    if (result >= 0)
        return result;
    last_error = (int)-result;
    return -1;
}

#define CALL(...) noting_error(tc_htif_call((uint64_t[HTIF_CALL_WORDS]){__VA_ARGS__}))

/* Semihosting answers with the bytes that it did not move. */
static intptr_t move(unsigned call, const uintptr_t *argument)
{
    intptr_t moved = CALL(call, argument[0], argument[1], argument[2]);
    return (intptr_t)argument[2] - (moved < 0 ? 0 : moved);
}

static intptr_t length(uintptr_t file)
{
    intptr_t position = CALL(LSEEK, file, 0, SEEK_CUR);
    if (position < 0)
        return -1;
    intptr_t end = CALL(LSEEK, file, 0, SEEK_END);
    CALL(LSEEK, file, position, SEEK_SET);
    return end;
}

static intptr_t serve(uintptr_t operation, const uintptr_t *argument)
{
    switch (operation) {
    case OPEN: /* name, mode, the name's length */
        if (argument[1] / 2 >= sizeof open_flags / sizeof *open_flags)
            return noting_error(-EINVAL);
        if (!strcmp((const char *)argument[0], ":tt")) /* r, w and a are the standard streams. */
            return (intptr_t)argument[1] / 4;
        return CALL(OPENAT, WORKING_FOLDER, argument[0], argument[2] + 1,
                    open_flags[argument[1] / 2], NEW_FILE_MODE);
    case CLOSE:
        return argument[0] < STANDARD_STREAMS ? 0 : CALL(CALL_CLOSE, argument[0]);
    case WRITE:
        return move(HTIF_CALL_WRITE, argument);
    case READ:
        return move(CALL_READ, argument);
    case SEEK:
        return CALL(LSEEK, argument[0], argument[1], SEEK_SET) < 0 ? -1 : 0;
    case LENGTH:
        return length(argument[0]);
    case REMOVE: /* name, its length */
        return CALL(UNLINKAT, WORKING_FOLDER, argument[0], argument[1] + 1);
    case ERRNO:
        return last_error;
    default:
        return noting_error(-ENOSYS);
    }
}

uintptr_t __wrap_sys_semihost(uintptr_t operation, uintptr_t parameter)
{
    uintptr_t result;
    if (tc_try_semihosting(operation, parameter, &result))
        return result;
    tc_lock_take(&tc_console_lock); /* The console's requests go through the same word. */
    result = (uintptr_t)serve(operation, (const uintptr_t *)parameter);
    tc_lock_release(&tc_console_lock);
    return result;
}
