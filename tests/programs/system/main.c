/* Prints what the standard functions that need an operating system give here. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { INSTRUCTIONS = 200000 };

static void first(void)
{
    puts("registered first");
}

static void second(void)
{
    puts("registered second");
}

int main(void)
{
    clock_t start = clock();
    long turns = INSTRUCTIONS / 2;
    __asm__ volatile("1: addi %0, %0, -1; bnez %0, 1b" : "+r"(turns));
    printf("clock %lld ms\n", (long long)(clock() - start) * 1000 / CLOCKS_PER_SEC);

    struct timespec date;
    printf("time %lld, timespec_get %d\n", (long long)time(NULL), timespec_get(&date, TIME_UTC));
    int refused = !fopen("absent", "r") && errno == ENOSYS;
    printf("fopen refused %d, remove %d, rename %d\n", refused, remove("absent"),
           rename("absent", "absent too"));
    printf("write %d, to no file %d\n", (int)write(STDOUT_FILENO, "written\n", 8),
           (int)write(9, "lost\n", 5));

    atexit(abort);
    at_quick_exit(first);
    at_quick_exit(second);
    quick_exit(0);
}
