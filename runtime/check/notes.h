/* What the firmware tells the QEMU plugin in scripts/tilecore/plugins/check, which includes this.
 *
 * A note is the hint `slti zero, REGISTER, KIND`, which any core ignores, with the address of one
 * of these structs in the register. They have one layout on every target and host. Nothing comes
 * back, so the firmware does not know if anyone listens. A plugin serves only images of its own
 * build. */
#ifndef RUNTIME_CHECK_NOTES_H
#define RUNTIME_CHECK_NOTES_H

#include <stdint.h>

typedef enum tc_note_kind {
    TC_NOTE_IMAGE = 0x640, /* far from the small numbers that mark what is measured */
    TC_NOTE_AREA,
    TC_NOTE_RETIRE,
    TC_NOTE_BLOCK,
    TC_NOTE_TILE,
    TC_NOTE_STATE,
    TC_NOTE_POINTER,
    TC_NOTE_READ,
    TC_NOTE_WRITE,
    TC_NOTE_COPY,
    /* These have a number in the register, or nothing. */
    TC_NOTE_RESULT,    /* the register itself is the pointer of the last TC_NOTE_POINTER */
    TC_NOTE_GIVE_BACK, /* local memory from this offset on */
    TC_NOTE_WAIT,      /* for this lane's copies; 255 for all */
    TC_NOTE_UNNOTED,   /* the block has more tiles than the firmware can tell apart */
    TC_NOTE_BARRIER,
    TC_NOTE_FLAG, /* as an atomic operation in the kernel's own code */
    TC_NOTE_BLOCK_END,
    TC_NOTE_ROUNDING, /* the mode is not what it should be */
    TC_NOTE_REPORT,   /* the firmware is about to print one */
    TC_NOTES_END,
} tc_note_kind;

enum { TC_NOTE_EVERY_LANE = 255, TC_NOTE_LAUNCHES = 8, TC_NOTE_SOURCES = 3 };

/* Fills fresh allocations and the workspace. NaN in every float type. */
#define TC_FRESH_WORD UINT32_C(0x7ff57fb3)

typedef struct tc_noted_bounds {
    uint64_t start, end;
} tc_noted_bounds;

typedef struct tc_noted_grid {
    uint64_t address, element_bytes;
    int64_t row_step, col_step;
} tc_noted_grid;

static inline uint64_t tc_noted_at(const tc_noted_grid *grid, int64_t row, int64_t col)
{
    return grid->address + (uint64_t)(row * grid->row_step + col * grid->col_step);
}

/* TC_NOTE_READ: all of it goes into a reduction or a scalar. */
typedef struct tc_noted_matrix {
    uint64_t rows, cols;
    tc_noted_grid grid;
} tc_noted_matrix;

/* Once, before any other. */
typedef struct tc_noted_image {
    tc_noted_bounds code, data, local; /* `data` holds variables, stacks, `local` and the heap */
    uint64_t line_table, register_bytes;
    uint64_t memcpy, memmove, memset;
    uint64_t interrupt_entry;
} tc_noted_image;

/* Each tensor of a launch, and its workspace, before its first block. */
typedef enum tc_noted_role { TC_ROLE_INPUT, TC_ROLE_OUTPUT, TC_ROLE_WORKSPACE } tc_noted_role;
typedef struct tc_noted_area {
    uint64_t launch, role, port_name, first_element;
    int64_t item; /* -1 unless its port is dynamic */
    tc_noted_bounds extent;
    uint64_t is_overwritten; /* the launch must write all of the extent */
} tc_noted_area;

typedef struct tc_noted_retirement {
    uint64_t launch, succeeded;
} tc_noted_retirement;

typedef struct tc_noted_block {
    uint64_t launch, op_name, index, count, hart;
    uint64_t rivals; /* bit i: nothing orders this launch and the one i + 1 before it */
    tc_noted_bounds stack, thread_locals, local;
    uint64_t stack_room;  /* that a kernel may use */
    uint64_t first_frame; /* the stack above this is the caller's */
    uint64_t trap_vector; /* mtvec or stvec, which may be the program's own */
} tc_noted_block;

/* Local memory starts to hold a new tile. */
typedef struct tc_noted_tile {
    uint64_t address, bytes;
    uint64_t offset;                /* where it would be in a normal build */
    int64_t queue, buffer, operand; /* each -1 if it has none */
} tc_noted_tile;

typedef enum tc_noted_hold {
    TC_HOLD_MUTABLE,
    TC_HOLD_CONST,
    TC_HOLD_ENQUEUED,
    TC_HOLD_FREED,
    TC_HOLD_GIVEN_BACK,
} tc_noted_hold;
typedef struct tc_noted_state {
    uint64_t address, hold;
} tc_noted_state;

/* The kernel takes a pointer to a tile. */
typedef struct tc_noted_pointer {
    tc_noted_matrix tile;
    uint64_t home; /* the start of the local memory whose life it shares; 0 for none */
    uint64_t is_const;
} tc_noted_pointer;

/* Each element comes from the same one of each source. */
typedef struct tc_noted_write {
    tc_noted_matrix to;
    uint64_t sources;
    uint64_t chooses; /* the first source's bytes choose the second or, if zero, the third */
    tc_noted_grid from[TC_NOTE_SOURCES];
} tc_noted_write;

typedef struct tc_noted_copy {
    tc_noted_matrix tile;
    tc_noted_grid window;
    uint64_t lane, inward, adds;
} tc_noted_copy;

#endif
