/* Work for a simulator's host interface. The first argument chooses; otherwise, the exit status is
 * 40 more than argc. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <tilecore/board.h>
#include <unistd.h>

/* Spike looks at `tohost` once in this many instructions. */
#define SPIKE_PERIOD 5000
#define TEXT_(words) #words
#define TEXT(words)  TEXT_(words)

/* Each byte waits for one of Spike's looks, and the next is sent one instruction later than the
 * last, so the looks fall between every two instructions of the driver. */
static int phases(void)
{
    for (size_t delay = 0; delay < SPIKE_PERIOD; delay++) {
        __asm__ volatile("lla t0, 1f\n sub t0, t0, %0\n jr t0\n"
                         ".fill " TEXT(SPIKE_PERIOD) ", 4, 0x13\n 1:" /* nop */
                         :
                         : "r"(4 * delay)
                         : "t0");
        tc_this_board.console->put(tc_this_board.console_address, 'a');
    }
    return puts("") < 0;
}

/* Copies the end of the folder's file "in" to "out", and removes "in". */
static int files(const char *folder)
{
    char in[256], out[256], text[16];
    snprintf(in, sizeof in, "%s/in", folder);
    snprintf(out, sizeof out, "%s/out", folder);
    int file = open(in, O_RDONLY);
    if (file < 0)
        return 1;
    long bytes = lseek(file, 0, SEEK_END);
    lseek(file, 4, SEEK_SET);
    long got = read(file, text, sizeof text);
    close(file);
    file = open(out, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    if (file < 0 || got < 0)
        return 1;
    write(file, text, (size_t)got);
    write(file, "!", 1);
    close(file);
    unlink(in);
    file = open(in, O_RDONLY);
    write(STDOUT_FILENO, "> ", 2);
    printf("%ld bytes, %ld read, then %s\n", bytes, got, file < 0 ? strerror(errno) : "a file");
    return 0;
}

int main(int argc, char **argv)
{
    const char *job = argc > 1 ? argv[1] : "";
    if (!strcmp(job, "phases"))
        return phases();
    if (!strcmp(job, "files") && argc == 3)
        return files(argv[2]);
    if (!strcmp(job, "hang"))
        for (;;) {}
    return 40 + argc;
}
