/* The report of a fault, which ends the program. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "boot/boot.h"
#include "runtime/check/check.h"
#include "runtime/check/watch.h"

static const tc_fault_text faults[] = {TC_EACH_FAULT(TC_FAULT_TEXTS)};

static void print_lines(const tc_trace *trace)
{
    tc_source source, last = {NULL, 0};
    unsigned printed = 0;
    for (unsigned i = 0; i < TC_TRACE_DEPTH && printed < TC_REPORT_LINES; i++) {
        if (!tc_source_at(trace->pc[i], &source) ||
            (source.file == last.file && source.line == last.line))
            continue;
        printf("  %-10s%s:%u\n", printed++ ? "from" : "at", source.file, source.line);
        last = source;
    }
    if (!printed)
        printf("  at        pc 0x%lx\n", (unsigned long)trace->pc[0]);
}

static void print_subject(const tc_finding *finding)
{
    const char *op = finding->op ? finding->op : tc_running_operator(&(size_t){0});
    const size_t *block = finding->op ? finding->block : tc_this_thread.block;
    if (op)
        printf("  operator  %s\n", op);
    if (block)
        printf("  block     %zu, on hart %u\n", *block,
               tc_machine.worker_hart[*block % tc_device()->workers]);
    else
        printf("  block     none: the host, on hart %u\n", tc_this_hart.id);
    const tc_location *place = &finding->place;
    if (place->buffer[0])
        printf("  buffer    %s\n", place->buffer);
    if (place->first != place->end)
        printf("  bytes     %td to %td\n", place->first, place->end - 1);
}

static __attribute__((noreturn)) void report(const tc_finding *finding, const tc_bug *bug,
                                             const char *format, va_list values)
{
    tc_trace here;
    tc_trace_here(&here);
    TC_NOTE(TC_NOTE_REPORT, 0);
    tc_guard_leave();
    tc_handler_abandon();
    tc_console_seize(); /* Any other hart with a report stops here. */
    printf("CHECK FAILED: %s\n  what      ", bug->kind);
    vprintf(format, values);
    putchar('\n');
    print_subject(finding);
    if (bug->file)
        printf("  at        %s:%u\n", bug->file, bug->line);
    else
        print_lines(finding->at ? finding->at : &here);
    if (finding->add_lines)
        finding->add_lines();
    printf("  to do     %s\n", bug->advice);
    _exit(TC_REPORT_STATUS);
}

static tc_bug bug_of(tc_fault fault)
{
    return (tc_bug){faults[fault].name, faults[fault].advice, NULL, 0};
}

void tc_report(const tc_finding *finding, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const tc_bug bug = bug_of(finding->fault);
    report(finding, &bug, format, values);
}

void tc_check_misuse(const char *kind, const tc_tile *tile, const char *format, ...)
{
    tc_guard_leave();
    tc_finding finding = {0};
    while (strcmp(faults[finding.fault].name, kind) != 0)
        finding.fault++;
    if (tile)
        tc_local_place(tc_region_of_tile(tile).extent, &finding.place);
    va_list values;
    va_start(values, format);
    const tc_bug bug = bug_of(finding.fault);
    report(&finding, &bug, format, values);
}

void tc_check_bug(const tc_bug *bug, const char *format, va_list values)
{
    report(&(tc_finding){0}, bug, format, values);
}

void *tc_needed(void *memory)
{
    if (!memory)
        tc_report(&(tc_finding){.fault = TC_FAULT_NO_ROOM},
                  "the heap has no room for the checker's own records");
    return memory;
}
