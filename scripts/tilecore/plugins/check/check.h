/* The checker's QEMU plugin, which sees every load and store of a kernel. The firmware tells it
 * what each byte is (runtime/check/notes.h). It prints its first finding itself, and ends QEMU.
 *
 *   decode.c   what an instruction does           access.c   whether a load or store may happen
 *   follow.c   pointers and calls, as they run    defined.c  which bytes something wrote
 *   lanes.c    the same for vector registers      races.c    blocks that share a variable
 *   vector.c   vector loads and stores            guest.c    reading the emulated machine
 *   notes.c    the firmware's notes               report.c   the report
 *
 * "Own" code has source lines: the program's and the library's operators. The runtime and the
 * primitives have none. They announce what they do to a tile, and are watched only where they use a
 * pointer that own code took. */
#ifndef PLUGINS_CHECK_CHECK_H
#define PLUGINS_CHECK_CHECK_H

#include <stdbool.h>
#include <stddef.h>

#include "runtime/check/faults.h"
#include "runtime/check/line_table.h"
#include "runtime/check/notes.h"

#pragma GCC visibility push(hidden)

typedef tc_noted_bounds bounds;

static inline bool holds(bounds range, uint64_t address)
{
    return address - range.start < range.end - range.start;
}

/* Where a value came from. A pointer that a kernel takes gets a random tag, and sums and
 * differences get those of their operands' tags. So p + i has p's, and so has q + (p - q), which
 * compilers make of it. A plain number has 0, and what is neither has a tag that no grant has. */
typedef uint64_t tag;

/* Local memory, and the tile that it now holds. */
typedef struct piece {
    tc_noted_tile tile;
    uint64_t life; /* counts its tiles */
    tc_noted_hold hold;
} piece;

/* A pointer that a kernel took. */
typedef struct grant {
    tag tag;
    uint64_t address, rows, cols, row_bytes, pitch_bytes;
    bool is_const;
    const piece *home; /* null for none */
    piece then;        /* the home, as it was */
    tc_source_id taken;
    uint64_t launch;
} grant;

typedef struct flight {
    tc_noted_copy copy;
    tc_source_id started;
} flight;

/* What a byte holds: one of these, or else a value that was computed from a FRESH byte, as the
 * number of its origin in defined.c. */
typedef uint16_t cell;
enum { DEFINED, FRESH };

#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }
#define APPEND(list, item)                                                                         \
    ((list).items = with_room((list).items, (list).count, &(list).capacity, sizeof *(list).items), \
     (list).items[(list).count++] = (item))
void *with_room(void *items, size_t count, size_t *capacity, size_t item_bytes);
/* Zeros that take no memory until they are written. */
void *sparse_zeros(size_t bytes);

enum { ZERO, RETURN_ADDRESS, STACK_POINTER, FIRST_ARGUMENT = 10, FLOATS = 32, NOWHERE = 64 };
enum { GRANTS = 1 << 16, MOST_FRAMES = 1 << 14, RECENT_EVENTS = 64 };

typedef struct hart {
    const struct op *ops,
        *next_op; /* of the translated block; the second is null outside a kernel */
    bool in_block;
    bool in_trap;            /* that stopped a block. `in_block` is false until it returns */
    uint64_t trap_stack;     /* the stack pointer at the time */
    tag tags[NOWHERE + 1];   /* of the integer registers, and then the floats */
    tc_source_id source;     /* of the instruction that is being checked */
    tc_source_id rounded_at; /* where the rounding mode was last written */
    unsigned depth;
    unsigned summarised;   /* the depth of a memcpy or the like that is running; else 0 */
    uint32_t tainted;      /* a bit for each vector register with a cell that is not DEFINED */
    bool stack_is_tainted; /* likewise */
    bool has_unnoted_tiles;
    tc_noted_block block;
    unsigned barriers;
    uint64_t grant_count;
    grant *grants; /* the last GRANTS */
    cell *lanes;   /* for each bit of each vector register */
    LIST(piece *) pieces;
    LIST(flight) flights;
    struct {
        uint64_t recent[RECENT_EVENTS], latest, acquired;
    } events; /* races.c's */
    struct frame {
        tc_source_id call, nearest; /* the call's own line, and the nearest that has one */
    } frames[MOST_FRAMES];
} hart;

/* The line of the instruction that is being checked, or else of its nearest caller. */
static inline tc_source_id nearest_source(const hart *h)
{
    return h->source ? h->source : h->frames[h->depth].nearest;
}

/* guest.c. It reads the registers of the hart whose callback is running. */
extern unsigned word_bytes;
extern tc_noted_image image;
extern const tc_line_table *lines; /* null until the image is noted */
void read_guest(void *to, uint64_t address, size_t bytes);
void read_guest_text(char *to, size_t capacity, uint64_t address);
uint64_t integer_register(unsigned number);
/* Valid until the next register is read. */
const uint8_t *vector_register(unsigned number);
typedef enum csr { VL, VTYPE, MEPC, MTVAL, CSRS } csr;
uint64_t csr_value(csr which);

/* follow.c */
void follow_start(void);
extern hart *harts;
extern unsigned hart_count;

/* notes.c */
void take_note(hart *h, tc_note_kind kind, unsigned from_register);
/* Null if the bytes are in none. An output comes before an input that it also is. */
const tc_noted_area *area_at(uint64_t launch, uint64_t address);

/* report.c */
typedef struct location {
    char buffer[640];
    int64_t first, end;
} location;
location in_piece(const piece *p, bounds bytes);
location in_area(const tc_noted_area *area, bounds bytes);
location locate(const hart *h, bounds bytes);

typedef struct finding {
    tc_fault fault;
    location place;
    tc_source_id at;  /* 0 for the instruction that is being checked, and its callers */
    bool may_be_race; /* Keep it until the launch ends, in case a race explains it. */
} finding;
/* Prints the finding and ends QEMU, unless it is kept or the firmware has begun a report. */
void report(const hart *h, const finding *found, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));
void report_kept(uint64_t launch);
void leave_reports_to_firmware(void);
/* "file:line". */
typedef struct source_text {
    char text[512];
} source_text;
source_text describe(tc_source_id source);

/* access.c */
typedef struct access {
    tag pointer;
    uint64_t address, bytes, element_bytes;
    bool stores, atomic;
} access;
void access_start(void);
/* Null for a pointer whose tile is not known. */
const grant *grant_of(const hart *h, tag pointer);
void give_grant(hart *h, const tc_noted_pointer *pointer);
/* The last one for writing that holds the address; null if there is none. */
const grant *latest_grant_over(const hart *h, uint64_t launch, uint64_t address);
piece *piece_starting_at(uint64_t address);
piece *piece_holding(const hart *h, uint64_t address);
void start_flight(hart *h, const tc_noted_copy *copy);
void end_flights(hart *h, unsigned lane);
void check_access(hart *h, const access *a);
void check_stack_pointer(hart *h, uint64_t old, uint64_t new);

static inline bool in_own_stack(const hart *h, uint64_t address)
{
    return holds((bounds){h->block.stack.start, h->block.first_frame}, address);
}

/* Whether an access is the kernel's own, and not the inside of a call that the firmware announces.
 */
static inline bool is_watched(const hart *h, tag pointer)
{
    return (h->source || pointer) && !h->summarised;
}

/* defined.c */
void defined_start(void);
/* Null for bytes outside the image's data, which are all DEFINED. */
cell *cells_of(uint64_t address, uint64_t bytes);
void set_cells(uint64_t address, uint64_t bytes, cell value);
/* The first that is not DEFINED, if any is. */
cell worst_of(const cell *cells, size_t count);
/* What the FRESH cells among these bytes become as they are read into something else. They may be
 * only a part of what is read. */
cell origin_of(const hart *h, bounds read, bool rest_is_written);
/* `use` says what is done with it. `bytes` may be empty, for a value in a register. */
void report_undefined(const hart *h, cell value, bounds bytes, const char *use);
void require_defined(const hart *h, const tc_noted_matrix *matrix, const char *use);
void carry_cells(hart *h, const tc_noted_write *write);
/* Stores one element's cell, unless that would take an undefined value out of the kernel. */
void store_cell(hart *h, uint64_t address, uint64_t bytes, cell value);
void mark_fresh_words(bounds extent);

/* races.c */
void races_start(void);
void races_begin_stretch(hart *h); /* at a block's start, and after each barrier */
void races_synchronise(hart *h);
void check_race(hart *h, const access *a);

/* vector.c and lanes.c, before the instruction runs. */
typedef struct vector_state {
    unsigned length, element_bits, group_bits;
    bool keeps_tail, keeps_masked;
    uint8_t mask[1024 / 8]; /* all ones if the instruction is not masked */
} vector_state;
vector_state read_vector_state(bool masked);
void follow_vector_access(hart *h, uint32_t insn);
void follow_vector_arithmetic(hart *h, uint32_t insn);
cell lane_cell(const hart *h, unsigned reg, size_t lane, unsigned bits);
void set_lane_cell(hart *h, unsigned reg, size_t lane, unsigned bits, cell value);
/* Ends the writing of a group, of which `body_bits` were written. */
void finish_group(hart *h, unsigned reg, unsigned group_bits, size_t body_bits, bool keeps_tail);

static inline bool is_active(const vector_state *v, size_t lane)
{
    return v->mask[lane / 8] >> lane % 8 & 1;
}

static inline unsigned field(uint32_t insn, unsigned first, unsigned bits)
{
    return insn >> first & ((1U << bits) - 1);
}

/* decode.c. Registers are indices of hart.tags. */
typedef enum op_kind {
    /* These are run late, by the next callback. */
    OP_NONE,
    OP_ADD, /* a copy or a constant is a sum with ZERO */
    OP_SUBTRACT,
    OP_SCALED_ADD, /* `first`, shifted, plus `second` */
    OP_MIX,        /* any other function of two registers */
    OP_CALL,
    OP_RETURN,
    OP_SET_ROUNDING,
    /* Each of these has a callback. */
    OP_LOAD,
    OP_STORE,
    OP_ATOMIC,
    OP_FENCE,
    OP_MOVE_STACK, /* by a register's value */
    OP_VECTOR_ACCESS,
    OP_VECTOR_ARITHMETIC,
    OP_NOTE,
    OP_END, /* of a translated block */
} op_kind;

typedef struct op {
    uint8_t kind, result, first, second; /* an access has its pointer first, and its data second */
    uint8_t bytes;                       /* of an access */
    bool atomic;                         /* an access beside a fence */
    bool subtracts;                      /* of OP_MOVE_STACK */
    int16_t constant;                    /* likewise */
    uint32_t insn, pc;
    tc_source_id source;
} op;
op decode(uint32_t insn);

#pragma GCC visibility pop
#endif
