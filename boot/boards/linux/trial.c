/* Trying an instruction that the core or the kernel may not allow. */
#include <setjmp.h>
#include <signal.h>

#include "linux.h"

static sigjmp_buf trapped;

static void escape(int number)
{
    siglongjmp(trapped, number);
}

bool tc_linux_try(bool (*trial)(void))
{
    struct sigaction before;
    sigset_t illegal, blocked;
    sigemptyset(&illegal);
    sigaddset(&illegal, SIGILL);
    sigaction(SIGILL, &(struct sigaction){.sa_handler = escape}, &before);
    sigprocmask(SIG_UNBLOCK, &illegal, &blocked); /* A program inherits its parent's mask. */
    volatile bool result = false;
    if (!sigsetjmp(trapped, 0))
        result = trial();
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    sigaction(SIGILL, &before, NULL);
    return result;
}
