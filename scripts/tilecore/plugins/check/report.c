/* The report of a finding, in the form of the firmware's, on QEMU's standard output. */
#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "check.h"

static const tc_fault_text faults[] = {TC_EACH_FAULT(TC_FAULT_TEXTS)};

/* Whoever prints keeps it, so any other hart with a report stops there. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool firmware_is_reporting;
static char *kept[TC_NOTE_LAUNCHES];

source_text describe(tc_source_id source)
{
    const tc_source line = tc_lines_source(lines, source);
    source_text described;
    snprintf(described.text, sizeof described.text, "%s:%u", line.file, line.line);
    return described;
}

static __attribute__((format(printf, 3, 4))) location named(uint64_t start, bounds bytes,
                                                            const char *format, ...)
{
    location place = {.first = (int64_t)(bytes.start - start), .end = (int64_t)(bytes.end - start)};
    va_list values;
    va_start(values, format);
    vsnprintf(place.buffer, sizeof place.buffer, format, values);
    va_end(values);
    return place;
}

location in_piece(const piece *p, bounds bytes)
{
    const tc_noted_tile *t = &p->tile;
    char name[64] = "scratch";
    if (t->queue >= 0)
        snprintf(name, sizeof name, "queue %" PRId64 ", buffer %" PRId64, t->queue, t->buffer);
    else if (t->operand >= 0)
        snprintf(name, sizeof name, "operand %" PRId64, t->operand);
    return named(t->address, bytes, "%s (%" PRIu64 " bytes at local offset %" PRIu64 ")", name,
                 t->bytes, t->offset);
}

location in_area(const tc_noted_area *area, bounds bytes)
{
    const uint64_t size = area->extent.end - area->extent.start;
    if (area->role == TC_ROLE_WORKSPACE)
        return named(area->first_element, bytes, "the workspace (%" PRIu64 " bytes)", size);
    char port[32], item[24] = "";
    read_guest_text(port, sizeof port, area->port_name);
    if (area->item >= 0)
        snprintf(item, sizeof item, "[%" PRId64 "]", area->item);
    return named(area->first_element, bytes, "%s %s%s (%" PRIu64 " bytes)",
                 area->role == TC_ROLE_INPUT ? "input" : "output", port, item, size);
}

location locate(const hart *h, bounds bytes)
{
    const piece *p = piece_holding(h, bytes.start);
    if (p)
        return in_piece(p, bytes);
    const tc_noted_area *area = area_at(h->block.launch, bytes.start);
    if (area)
        return in_area(area, bytes);
    const tc_variable *v = tc_lines_variables(lines);
    for (const tc_variable *end = v + lines->variable_count; v < end; v++) {
        const uint32_t offset = (uint32_t)bytes.start - v->address;
        if (offset < v->bytes)
            return named(bytes.start - offset, bytes, "static %s (%" PRIu32 " bytes, from %s)",
                         tc_lines_name(lines, v->name), v->bytes, describe(v->declared).text);
    }
    return named(bytes.start, bytes, "%s at 0x%" PRIx64,
                 holds(image.local, bytes.start)      ? "local memory"
                 : holds(h->block.stack, bytes.start) ? "the stack"
                                                      : "the memory",
                 bytes.start);
}

static void print_lines(FILE *out, const hart *h, tc_source_id at)
{
    tc_source_id last = at ? at : nearest_source(h);
    if (last)
        fprintf(out, "  at        %s\n", describe(last).text);
    for (unsigned depth = h->depth, printed = 1; !at && depth > 0 && printed < TC_REPORT_LINES;
         depth--) {
        const tc_source_id call = h->frames[depth].call;
        if (call && call != last) {
            fprintf(out, "  from      %s\n", describe(last = call).text);
            printed++;
        }
    }
}

static void print_subject(FILE *out, const hart *h, const location *place)
{
    char name[64];
    read_guest_text(name, sizeof name, h->block.op_name);
    fprintf(out, "  operator  %s\n  block     %" PRIu64 ", on hart %" PRIu64 "\n", name,
            h->block.index, h->block.hart);
    if (place->buffer[0])
        fprintf(out, "  buffer    %s\n", place->buffer);
    if (place->first != place->end)
        fprintf(out, "  bytes     %" PRId64 " to %" PRId64 "\n", place->first, place->end - 1);
}

/* Holding the lock. QEMU's exit puts the terminal back. */
static void print_and_exit(const char *text)
{
    printf("%stilecore: exit status %d\n", text, TC_REPORT_STATUS);
    fflush(stdout);
    exit(TC_REPORT_STATUS);
}

void report(const hart *h, const finding *found, const char *format, ...)
{
    pthread_mutex_lock(&lock);
    char *text = NULL, **keeping = &kept[h->block.launch % TC_NOTE_LAUNCHES];
    size_t length;
    FILE *out = firmware_is_reporting || (found->may_be_race && *keeping)
                    ? NULL
                    : open_memstream(&text, &length);
    if (out) {
        fprintf(out, "CHECK FAILED: %s\n  what      ", faults[found->fault].name);
        va_list values;
        va_start(values, format);
        vfprintf(out, format, values);
        va_end(values);
        fputc('\n', out);
        print_subject(out, h, &found->place);
        print_lines(out, h, found->at);
        fprintf(out, "  to do     %s\n", faults[found->fault].advice);
        fclose(out);
        if (!found->may_be_race)
            print_and_exit(text);
        *keeping = text;
    }
    pthread_mutex_unlock(&lock);
}

void report_kept(uint64_t launch)
{
    pthread_mutex_lock(&lock);
    if (kept[launch % TC_NOTE_LAUNCHES] && !firmware_is_reporting)
        print_and_exit(kept[launch % TC_NOTE_LAUNCHES]);
    pthread_mutex_unlock(&lock);
}

void leave_reports_to_firmware(void)
{
    pthread_mutex_lock(&lock);
    firmware_is_reporting = true;
    pthread_mutex_unlock(&lock);
}
