/* Machine mode, with a CLINT. Its registers are accessed 32 bits at a time, which all allow. */
#include <tilecore/board.h>

#include "boot/boot.h"
#include "boot/csr.h"
#include "boot/mode.h"

enum { CLINT_WAKE = 0, CLINT_COMPARE = 0x4000, CLINT_TIME = 0xbff8 };

static volatile uint32_t *clint(size_t offset)
{
    return (volatile uint32_t *)(tc_this_board.clint + offset);
}

__attribute__((cold)) bool tc_mode_start_hart(unsigned hart)
{
    tc_mode_wake(hart);
    return tc_this_board.clint;
}

void tc_mode_wake(unsigned hart)
{
    if (tc_this_board.clint)
        clint(CLINT_WAKE)[hart] = 1;
}

void tc_mode_clear_wake(unsigned hart)
{
    if (tc_this_board.clint)
        clint(CLINT_WAKE)[hart] = 0;
}

uint64_t tc_mode_time(void)
{
    return READ_HALVES(clint(CLINT_TIME)[1], clint(CLINT_TIME)[0]);
}

uint64_t tc_mode_due(unsigned hart)
{
    const volatile uint32_t *compare = clint(CLINT_COMPARE + 8 * (size_t)hart);
    return (uint64_t)compare[1] << 32 | compare[0];
}

void tc_mode_set_due(uint64_t time)
{
    volatile uint32_t *compare = clint(CLINT_COMPARE + 8 * (size_t)tc_this_hart.id);
    compare[0] = UINT32_MAX; /* So that no mixture of old and new halves lies in the past. */
    compare[1] = (uint32_t)(time >> 32);
    compare[0] = (uint32_t)time;
}

uint64_t tc_cycles(void)
{
    return CSR_READ_COUNTER(mcycle);
}

bool tc_mode_counts_cycles(void)
{
    if (!EXECUTES("csrr t1, mcycle"))
        return false;
    const unsigned long before = CSR_READ(mcycle);
    return CSR_READ(mcycle) != before;
}

/* Whether there are PMP registers, and no loader has locked one of the first. */
static bool pmp_is_free(void)
{
    return EXECUTES("csrr t1, pmpcfg0") && !(CSR_READ(pmpcfg0) & PMP_EACH(PMP_LOCKED));
}

/* Only a locked entry binds machine mode. Each range takes two entries, and shrinks to the grain.
 */
__attribute__((cold)) void tc_mode_forbid_writes(tc_bounds first, tc_bounds second)
{
    if (!pmp_is_free() || !EXECUTES("csrr t1, pmpaddr3"))
        return;
    CSR_CLEAR(pmpcfg0, UINT32_MAX);
    CSR_WRITE(pmpaddr3, ~0UL);
    unsigned long kept_bits = CSR_READ(pmpaddr3), grain = kept_bits & -kept_bits;
    if (!kept_bits) /* An entry that is not there reads as zero. */
        return;
    CSR_WRITE(pmpaddr0, (first.start / 4 + grain - 1) & -grain);
    CSR_WRITE(pmpaddr1, first.end / 4 & -grain);
    CSR_WRITE(pmpaddr2, (second.start / 4 + grain - 1) & -grain);
    CSR_WRITE(pmpaddr3, second.end / 4 & -grain);
    unsigned long ends = (first.start < first.end ? 1UL << 8 : 0) | 1UL << 24;
    uint32_t rights = ends * (PMP_TOP_OF_RANGE | PMP_READ | PMP_EXECUTE);
    CSR_SET(pmpcfg0, rights);
    if ((uint32_t)CSR_READ(pmpcfg0) == rights) /* A core need not have this kind of range. */
        CSR_SET(pmpcfg0, ends * PMP_LOCKED);
    (void)EXECUTES("sfence.vma"); /* A core with paging may cache rights. */
}

__attribute__((cold)) bool tc_has_pmp(void)
{
    /* MPP keeps no mode that the core lacks, and without user mode MPRV does nothing. */
    CSR_CLEAR(mstatus, STATUS_MPP);
    if (CSR_READ(mstatus) & STATUS_MPP || !pmp_is_free() || !EXECUTES("csrr t1, pmpaddr7"))
        return false;
    unsigned long kept = CSR_READ(pmpaddr7);
    CSR_WRITE(pmpaddr7, ~0UL);
    bool exists = CSR_READ(pmpaddr7) != 0;
    CSR_WRITE(pmpaddr7, kept);
    return exists;
}
