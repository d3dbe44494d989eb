/* Sending notes to the plugin. */
#ifndef RUNTIME_CHECK_WATCH_H
#define RUNTIME_CHECK_WATCH_H

#include "runtime/check/notes.h"
#include "runtime/device/move.h"

/* The rest is a number, or the address of the kind's struct. */
#define TC_NOTE(kind, ...)                                                                         \
    __asm__ volatile("slti zero, %0, %1" : : "r"(__VA_ARGS__), "i"(kind) : "memory")

/* Returns the pointer that the last TC_NOTE_POINTER announced, in the register that is followed. */
static inline void *tc_note_result(void *pointer)
{
    __asm__ volatile("slti zero, %0, %1" : "+r"(pointer) : "i"(TC_NOTE_RESULT) : "memory");
    return pointer;
}

static inline tc_noted_grid tc_noted_grid_of(tc_grid grid, tc_dtype dtype)
{
    return (tc_noted_grid){(uintptr_t)grid.start, 1U << tc_dtype_shift(dtype), grid.row_step,
                           grid.col_step};
}

static inline tc_noted_matrix tc_noted_matrix_of(const tc_tile *tile)
{
    return (tc_noted_matrix){tile->rows, tile->cols,
                             tc_noted_grid_of(tc_grid_at(tile->address, tile), tile->dtype)};
}

static inline void tc_note_read(const tc_tile *tile)
{
    const tc_noted_matrix note = tc_noted_matrix_of(tile);
    TC_NOTE(TC_NOTE_READ, &note);
}

/* With values that come from no other tile. */
static inline void tc_note_write(const tc_tile *tile)
{
    tc_noted_write note; /* Its sources are many, and would take long to clear. */
    note.to = tc_noted_matrix_of(tile);
    note.sources = note.chooses = 0;
    TC_NOTE(TC_NOTE_WRITE, &note);
}

#endif
