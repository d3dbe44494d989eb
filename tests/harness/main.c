/* Chooses and runs the cases, and adds them up. */
#include <stdio.h>
#include <string.h>

#include "harness.h"

static test_case *first, **last = &first;

void test_register(test_case *test)
{
    *last = test;
    last = &test->next;
}

static bool chosen(const char *name, int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (strstr(name, argv[i]))
            return true;
    return argc < 2;
}

#ifdef TC_CHECK
#define CHECKED ", checked with lazy copies"
#else
#define CHECKED ""
#endif

int main(int argc, char **argv)
{
    const tc_device_info *device = tc_device();
    printf("tilecore on %s: %u workers, VLEN %zu, %zu KiB of local memory each, %s copies, %s%s\n",
           device->board, device->workers, device->vlen, device->local_bytes / 1024,
           device->copy_engine, tc_device_has(TC_F16) ? "f16" : "no f16 (Zvfh)", CHECKED);

    int counts[TEST_OUTCOMES] = {0};
    for (const test_case *test = first; test; test = test->next)
        if (chosen(test->name, argc, argv))
            counts[test_run(test->name, test->run)]++;

    bool none = counts[TEST_PASSED] + counts[TEST_FAILED] + counts[TEST_SKIPPED] == 0;
    if (none)
        puts("No case has any of those arguments in its name.");
    printf("%d passed, %d failed", counts[TEST_PASSED], counts[TEST_FAILED]);
    if (counts[TEST_SKIPPED])
        printf(", %d skipped", counts[TEST_SKIPPED]);
    putchar('\n');
    return none || counts[TEST_FAILED];
}
