/* Operators whose cache misses are known from their source. Each visits lines of memory that
 * nothing has touched, and every hart that takes part visits the same ones. */
#include <tilecore/tilecore.h>
#include <unistd.h>

enum { LINE = 64, KIB = 1024 };

typedef struct walk {
    const char *name;
    size_t lines, step, passes; /* The step is in bytes. */
    bool writes;
    volatile char *memory;
} walk;

static void kernel(const tc_block *block)
{
    const walk w = *(const walk *)block->call->op->data;
    for (size_t turn = 0; turn < block->count; turn++) {
        for (size_t pass = 0; turn == block->index && pass < w.passes; pass++)
            for (size_t line = 0; line < w.lines; line++)
                if (w.writes)
                    w.memory[line * w.step] = 1; /* the store */
                else
                    (void)w.memory[line * w.step]; /* the load */
        tc_barrier();
    }
}

static tc_status tiling(const tc_call *call, tc_tiling *result)
{
    (void)call;
    result->blocks = tc_device()->workers;
    return TC_OK;
}

int main(void)
{
    static walk walks[] = {
        {"FitsL1", 16 * KIB / LINE, LINE, 8, .writes = false},
        {"FitsL2", 128 * KIB / LINE, LINE, 3, .writes = false},
        {"FitsNeither", 1024 * KIB / LINE, LINE, 2, .writes = false},
        {"Writes", 1024 * KIB / LINE, LINE, 2, .writes = true},
        /* All in one set of the L1, which has 4 ways, and in 4 of the L2's. */
        {"FourInASet", 4, 8 * KIB, 1000, .writes = false},
        {"FiveInASet", 5, 8 * KIB, 1000, .writes = false},
        /* All in one set of both. The L2 has 16 ways. */
        {"SixteenInASet", 16, 32 * KIB, 200, .writes = false},
        {"SeventeenInASet", 17, 32 * KIB, 200, .writes = false},
    };
    char *fresh = sbrk(8 * KIB * KIB); /* malloc would clear it */
    fresh += -(uintptr_t)fresh % LINE;
    for (walk *w = walks; w < walks + sizeof walks / sizeof *walks; w++) {
        w->memory = fresh;
        fresh += (w->lines + 2) * w->step;
        tc_op op = {.name = w->name, .tiling = tiling, .kernel = kernel, .data = w};
        tc_plan plan;
        TC_MUST(tc_plan_init(&plan, &op, &(tc_args){0}, NULL));
        __asm__ volatile("slti x0, x0, 1" ::: "memory"); /* the benchmarks' markers */
        TC_MUST(tc_launch(&plan, NULL, NULL, 0));
        TC_MUST(tc_synchronize(NULL));
        __asm__ volatile("slti x0, x0, 2" ::: "memory");
    }
    return 0;
}
