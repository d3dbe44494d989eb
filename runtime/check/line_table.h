/* The source lines of kernel and program code, and its static variables. scripts/tilecore/lines.py
 * finds the table by its mark in the linked image, and fills it in. The QEMU plugin reads it too.
 */
#ifndef RUNTIME_CHECK_LINE_TABLE_H
#define RUNTIME_CHECK_LINE_TABLE_H

#include <stdint.h>
#include <string.h>

enum { TC_LINE_TABLE_BYTES = 1 << 20, TC_LINE_BITS = 20 };

/* The number of a file's name, then TC_LINE_BITS of line; 0 for code with no line. */
typedef uint32_t tc_source_id;

typedef struct tc_source {
    const char *file;
    unsigned line;
} tc_source;

/* Addresses are cut to 32 bits. */
typedef struct tc_line_table {
    char mark[16];
    uint32_t capacity; /* of all that follows, in bytes */
    uint32_t count, variable_count;
    /* By address, each valid up to the next. The variables follow, and then the names of files and
     * variables, each ended by a zero. */
    struct tc_line_row {
        uint32_t pc;
        tc_source_id source;
    } rows[TC_LINE_TABLE_BYTES / 8];
} tc_line_table;

typedef struct tc_variable {
    uint32_t address, bytes, name;
    tc_source_id declared;
} tc_variable;

static inline tc_source_id tc_lines_find(const tc_line_table *table, uint32_t pc)
{
    uint32_t low = 0, high = table->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (table->rows[middle].pc <= pc)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? table->rows[low - 1].source : 0;
}

static inline const tc_variable *tc_lines_variables(const tc_line_table *table)
{
    return (const tc_variable *)&table->rows[table->count];
}

static inline const char *tc_lines_name(const tc_line_table *table, uint32_t number)
{
    const char *name = (const char *)(tc_lines_variables(table) + table->variable_count);
    for (; number > 0; number--)
        name += strlen(name) + 1;
    return name;
}

/* "?" and 0 for none. */
static inline tc_source tc_lines_source(const tc_line_table *table, tc_source_id id)
{
    return (tc_source){id ? tc_lines_name(table, id >> TC_LINE_BITS) : "?",
                       id % (1U << TC_LINE_BITS)};
}

#endif
