/* Sequences: calls that always run in one order, as a model's layers do. Their plans are kept in a
 * few hundred bytes each, where a tc_plan takes over a thousand. These calls belong to the host. */
#ifndef TILECORE_SEQUENCE_H
#define TILECORE_SEQUENCE_H

#include <tilecore/operator.h>

TC_BEGIN_DECLS

/* Set the first four members, and leave the rest zero. */
typedef struct tc_sequence {
    size_t count;
    /* Fills `args`, which start as zeros, and gives the operator of call `index`. The tensors and
     * attributes must stay, unchanged, for as long as the sequence is used. */
    const tc_op *(*call)(size_t index, tc_args *args);
    /* For the plans. Those that do not fit are made again in every run, which is slow. */
    uint16_t *room;
    size_t room_bytes;

    /* Set by tc_sequence_init. */
    size_t plan_bytes;      /* the room that is enough for the plans on this device */
    size_t workspace_bytes; /* the most that any call needs */
    size_t kept;            /* the calls, from the first on, whose plans are in the room */
    bool ready;
} tc_sequence;

/* Plans every call. Does nothing if the sequence is ready already. */
tc_status tc_sequence_init(tc_sequence *sequence);
/* The same for calls that are known to be right, as a compiler's are. It checks only that the
 * device has their types, so a program that plans nothing else is spared 4 KiB of checks and
 * messages. */
tc_status tc_sequence_init_unchecked(tc_sequence *sequence);

/* Launches each call on the default stream and waits for it, until one fails. */
tc_status tc_sequence_run(const tc_sequence *sequence, void *workspace, size_t workspace_bytes);

/* The same, with each tensor that lies in the `bytes` at `planned_arena` moved to its place in
 * those at `arena`. Both are aligned to 16 bytes. No tensor there may be one that is read when
 * planning. Tasks may run one sequence at once, each with an arena and a workspace of its own. */
tc_status tc_sequence_run_in(const tc_sequence *sequence, const void *planned_arena, void *arena,
                             size_t bytes, void *workspace, size_t workspace_bytes);

TC_END_DECLS
#endif
