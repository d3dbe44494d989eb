/* Following pointers and calls through a block's instructions.
 *
 * A callback for each instruction would be slow. So a translated block becomes a list of ops, and
 * each callback that is needed anyway first runs those that came before it. */
#include <stdlib.h>

#include "../qemu_plugin.h"
#include "check.h"

void qemu_plugin_register_vcpu_tb_exec_cb(struct block *block, void (*callback)(unsigned, void *),
                                          int flags, void *data);
typedef struct qemu_info {
    const char *target;
    int oldest_api, api;
    bool is_system;
    int harts, most_harts;
} qemu_info;

enum { SRET = 0x10200073, MRET = 0x30200073 };

int qemu_plugin_version = PLUGIN_API;

hart *harts;
unsigned hart_count;
/* For each word of the image's data. Set after `image`, while other harts already store. */
static tag *_Atomic word_tags;
static unsigned word_shift;

void follow_start(void)
{
    word_tags =
        sparse_zeros((((image.data.end - image.data.start) >> word_shift) + 1) * sizeof(tag));
}

static inline tag *tag_at(uint64_t address)
{
    tag *tags = word_tags;
    return tags && holds(image.data, address) ? &tags[(address - image.data.start) >> word_shift]
                                              : NULL;
}

static inline void put_tag(uint64_t address, tag value)
{
    tag *place = tag_at(address);
    if (place && *place != value) /* Most of the map is never written, and takes no memory. */
        *place = value;
}

/* Odd factors, so that a mixture is 0 only of plain numbers. */
static inline tag mix(tag a, tag b)
{
    return a * UINT64_C(0x9e3779b97f4a7c15) + b * UINT64_C(0xc2b2ae3d27d4eb4f);
}

static inline void run_late_op(hart *h, const op *o)
{
    tag *tags = h->tags;
    const tag first = tags[o->first], second = tags[o->second];
    tags[o->result] = o->kind == OP_ADD          ? first + second
                      : o->kind == OP_SUBTRACT   ? first - second
                      : o->kind == OP_SCALED_ADD ? mix(first, 0) + second
                                                 : mix(first, second);
    if (o->kind < OP_CALL)
        return;
    if (o->kind == OP_CALL && h->depth < MOST_FRAMES - 1) {
        const tc_source_id nearest = o->source ? o->source : h->frames[h->depth].nearest;
        h->frames[++h->depth] = (struct frame){o->source, nearest};
    } else if (o->kind == OP_RETURN && h->depth > 1) {
        h->summarised = h->summarised == h->depth-- ? 0 : h->summarised;
    } else if (o->kind == OP_SET_ROUNDING) {
        h->rounded_at = o->source ? o->source : h->frames[h->depth].nearest;
    }
}

/* Returns the first op that it leaves. */
static inline const op *run_late_ops(hart *h)
{
    const op *o = h->next_op;
    for (; o->kind < OP_LOAD; o++)
        run_late_op(h, o);
    return o;
}

/* False if the hart is in no block. An atomic op is reached twice, or if it fails not at all. */
static inline bool reach(hart *h, const op *o)
{
    if (!h->next_op)
        return false;
    /* QEMU runs an access to a device again, alone, with none of a block's own callbacks. */
    if ((uintptr_t)o - (uintptr_t)h->ops >= h->ops->insn * sizeof *o)
        return false;
    while (h->next_op <= o)
        h->next_op = run_late_ops(h) + 1;
    h->source = o->source;
    return true;
}

static inline access access_of(const hart *h, const op *o, uint64_t address)
{
    return (access){h->tags[o->first], address, o->bytes, o->bytes, o->kind != OP_LOAD, o->atomic};
}

static __attribute__((noinline)) void check_scalar(hart *h, const op *o, uint64_t address)
{
    const access a = access_of(h, o, address);
    check_access(h, &a);
    const cell *cells = cells_of(address, a.bytes);
    if (!cells || (cells[0] == DEFINED && !a.stores))
        return;
    /* A copy of a struct may take its padding along, so one byte that was written is enough. */
    bool none_written = o->kind != OP_STORE;
    for (unsigned i = 0; none_written && i < a.bytes; i++)
        none_written = cells[i] != DEFINED;
    if (none_written)
        report_undefined(h, cells[0], (bounds){address, address + a.bytes}, "a pointer reads");
    if (a.stores)
        set_cells(address, a.bytes, DEFINED);
}

static void after_load(unsigned number, uint32_t info, uint64_t address, void *data)
{
    (void)info;
    hart *h = &harts[number];
    const op *o = data;
    if (!reach(h, o))
        return;
    if (is_watched(h, h->tags[o->first]) && !in_own_stack(h, address))
        check_scalar(h, o, address);
    const tag *loaded = tag_at(address);
    h->tags[o->result] = loaded && o->bytes == word_bytes ? *loaded : 0;
}

static void after_store(unsigned number, uint32_t info, uint64_t address, void *data)
{
    (void)info;
    hart *h = &harts[number];
    const op *o = data;
    const bool in_block = reach(h, o);
    put_tag(address, in_block && o->bytes == word_bytes ? h->tags[o->second] : 0);
    if (o->bytes > word_bytes)
        put_tag(address + word_bytes, 0);
    if (!in_block)
        return;
    if (in_own_stack(h, address)) {
        if (h->stack_is_tainted && !h->summarised)
            set_cells(address, o->bytes, DEFINED);
    } else if (is_watched(h, h->tags[o->first])) {
        check_scalar(h, o, address);
    }
    if (o->kind == OP_ATOMIC && o->source)
        races_synchronise(h);
    h->tags[o->result] = 0;
}

/* What it releases must be marked before another hart can see it happen. */
static void before_atomic(unsigned number, void *data)
{
    (void)data;
    if (harts[number].in_block)
        races_synchronise(&harts[number]);
}

static void before_other(unsigned number, void *data)
{
    hart *h = &harts[number];
    const op *o = data;
    if (!reach(h, o) && o->kind != OP_NOTE)
        return;
    if (o->kind == OP_VECTOR_ARITHMETIC) {
        h->tags[o->result] = 0;
        if (h->tainted)
            follow_vector_arithmetic(h, o->insn);
    } else if (o->kind == OP_VECTOR_ACCESS) {
        if (is_watched(h, h->tags[o->first]) || h->tainted || h->stack_is_tainted)
            follow_vector_access(h, o->insn);
    } else if (o->kind == OP_FENCE) {
        if (o->source)
            races_synchronise(h);
    } else if (o->kind == OP_MOVE_STACK) {
        const uint64_t first = integer_register(o->first) + (uint64_t)o->constant;
        const uint64_t second = integer_register(o->second);
        check_stack_pointer(h, integer_register(STACK_POINTER),
                            o->subtracts ? first - second : first + second);
    } else {
        take_note(h, field(o->insn, 20, 12), o->first);
        h->next_op = h->in_block ? h->next_op : NULL;
    }
}

/* PMP stops a stray access before its callback, and the firmware cannot tell whose pointer it was.
 */
static __attribute__((noinline)) void explain_trap(hart *h, const op *o)
{
    if ((o->kind != OP_LOAD && o->kind != OP_STORE) || !grant_of(h, h->tags[o->first]) ||
        (uint32_t)csr_value(MEPC) != o->pc)
        return;
    h->source = o->source;
    const access a = access_of(h, o, csr_value(MTVAL));
    check_access(h, &a);
}

/* The C library's block functions read whole words about their bytes, so each call is checked as
 * one access, which also carries what was never written. */
static __attribute__((noinline)) void summarise(hart *h, bool copies)
{
    const tag to_tag = h->tags[FIRST_ARGUMENT], from_tag = copies ? h->tags[FIRST_ARGUMENT + 1] : 0;
    h->source = h->frames[h->depth].call;
    if (h->summarised || !(h->source || to_tag || from_tag))
        return;
    const uint64_t to = integer_register(FIRST_ARGUMENT),
                   from = integer_register(FIRST_ARGUMENT + 1);
    const uint64_t bytes = integer_register(FIRST_ARGUMENT + 2);
    if (bytes && copies)
        check_access(h, &(access){from_tag, from, bytes, 1, false, false});
    if (bytes)
        check_access(h, &(access){to_tag, to, bytes, 1, true, false});
    tc_noted_write write = {{1, bytes, {to, 1, 0, 1}}, copies, false, {{from, 1, 0, 1}}};
    if (to > from && to - from < bytes) { /* memmove, from the end */
        write.to.grid = (tc_noted_grid){to + bytes - 1, 1, 0, -1};
        write.from[0] = (tc_noted_grid){from + bytes - 1, 1, 0, -1};
    }
    carry_cells(h, &write);
    h->summarised = h->depth;
}

static inline bool is_in_image(uint32_t pc)
{
    return pc - (uint32_t)image.code.start < image.code.end - image.code.start;
}

static inline bool enters_trap(const hart *h, uint32_t pc)
{
    enum {
        MODE = 3,
        VECTORED = 1,
        STANDARD_CAUSES = 12
    }; /* A table may have no more than those. */
    const uint32_t vector = (uint32_t)h->block.trap_vector;
    return pc == (uint32_t)image.interrupt_entry ||
           pc - (vector & ~(uint32_t)MODE) < (vector & VECTORED ? 4 * STANDARD_CAUSES : 1);
}

/* A handler is no part of the block that it stops, and gives every register back. So it goes
 * unwatched, and the tags stay as they are. */
static __attribute__((noinline)) void enter_trap(hart *h)
{
    h->trap_stack = integer_register(STACK_POINTER);
    h->in_trap = true;
    h->in_block = false;
    h->next_op = NULL;
}

/* A return from a trap within the handler has more on the stack, or is an SBI firmware's. */
static void before_trap_return(unsigned number, void *data)
{
    hart *h = &harts[number];
    const op *head = data;
    if (h->in_trap && is_in_image(head->pc) && integer_register(STACK_POINTER) == h->trap_stack) {
        h->in_trap = false;
        h->in_block = true;
    }
}

/* `data` is the block's ops, after one that holds its address, and in `insn` their number. */
static void before_block(unsigned number, void *data)
{
    hart *h = &harts[number];
    if (!h->in_block)
        return;
    const op *head = data;
    if (h->next_op) {
        const op *left = run_late_ops(h);
        if (left->kind != OP_END)
            explain_trap(h, left);
    }
    if (enters_trap(h, head->pc))
        return enter_trap(h);
    h->ops = head;
    /* An SBI firmware keeps the registers, and so their tags stay. */
    h->next_op = is_in_image(head->pc) ? head + 1 : NULL;
    const bool copies = head->pc == (uint32_t)image.memcpy || head->pc == (uint32_t)image.memmove;
    if (copies || head->pc == (uint32_t)image.memset)
        summarise(h, copies);
}

static op op_of(const struct insn *insn)
{
    op made = decode(opcode_of(insn));
    made.pc = (uint32_t)qemu_plugin_insn_vaddr(insn);
    /* Only the start-up code runs before the image is noted, and it has no lines. */
    made.source = lines ? tc_lines_find(lines, made.pc) : 0;
    return made;
}

void translate(uint64_t id, struct block *block)
{
    (void)id;
    const size_t count = qemu_plugin_tb_n_insns(block);
    op *head = calloc(count + 2, sizeof *head), *o = head + 1;
    if (!head)
        abort();
    for (size_t i = 0; i < count; i++) {
        struct insn *insn = qemu_plugin_tb_get_insn(block, i);
        *o = op_of(insn);
        head->pc = i ? head->pc : o->pc;
        /* C's atomic loads and stores are plain ones, with a fence after or before. */
        o->atomic = o->kind == OP_ATOMIC || (o->kind == OP_STORE && o[-1].kind == OP_FENCE);
        o[-1].atomic |= o[-1].kind == OP_LOAD && o->kind == OP_FENCE;
        if (opcode_of(insn) == MRET || opcode_of(insn) == SRET)
            qemu_plugin_register_vcpu_insn_exec_cb(insn, before_trap_return, READS_REGISTERS, head);
        if (o->kind == OP_ATOMIC && o->source)
            qemu_plugin_register_vcpu_insn_exec_cb(insn, before_atomic, 0, NULL);
        if (o->kind > OP_ATOMIC)
            qemu_plugin_register_vcpu_insn_exec_cb(insn, before_other, READS_REGISTERS, o);
        else if (o->kind >= OP_LOAD)
            qemu_plugin_register_vcpu_mem_cb(insn, o->kind == OP_LOAD ? after_load : after_store, 0,
                                             LOADS_AND_STORES, o);
        o += o->kind != OP_NONE;
    }
    o->kind = OP_END;
    head->insn = (uint32_t)(o - head);
    qemu_plugin_register_vcpu_tb_exec_cb(block, before_block, READS_REGISTERS, head);
}

int qemu_plugin_install(uint64_t id, const qemu_info *info, int argc, char **argv)
{
    (void)argc, (void)argv;
    word_shift = strcmp(info->target, "riscv32") == 0 ? 2 : 3;
    word_bytes = 1U << word_shift;
    hart_count = (unsigned)info->most_harts;
    harts = sparse_zeros(hart_count * sizeof *harts);
    watch_translation(id);
    return 0;
}
