/* The kinds of fault: the name that a report gives each, and its advice. The QEMU plugin
 * includes this too. */
#ifndef RUNTIME_CHECK_FAULTS_H
#define RUNTIME_CHECK_FAULTS_H

/* clang-format off */
#define TC_EACH_FAULT(X)                                                                           \
    X(GLOBAL_BOUNDS, "global-out-of-bounds",                                                       \
      "Check the window's offset and size. The last tile and the last block are often shorter.")   \
    X(TILE_BOUNDS, "tile-out-of-bounds",                                                           \
      "Stay inside the tile's rows and cols, step by its pitch, and cut it with tc_tile_view.")          \
    X(MISALIGNED, "misaligned",                                                                    \
      "Start at a multiple of the element's size. QEMU allows this access, but hardware traps.")   \
    X(NOT_ARRIVED, "copy-not-waited-for",                                                          \
      "Use the tile that tc_dequeue returns, or call tc_copy_wait first.")                         \
    X(NEVER_WRITTEN, "tile-never-written",                                                         \
      "Copy into these bytes, or compute or fill them, before they are read.")                     \
    X(GLOBAL_NEVER_WRITTEN, "memory-never-written",                                                \
      "Write the workspace, or a fresh output, before you read it or add to it.")                  \
    X(IN_FLIGHT, "changed-in-flight",                                                              \
      "Call tc_copy_wait first, or take another tile from the queue.")                             \
    X(CONST_TILE, "write-to-const-tile",                                                           \
      "Write to another tile, or make the queue TC_QUEUE_IN_WRITABLE.")                            \
    X(QUEUE_EMPTY, "dequeue-from-empty", "Match each tc_dequeue with an earlier tc_enqueue.")      \
    X(QUEUE_FULL, "no-free-buffer", "Free each tile after its use, or give the queue more buffers.") \
    X(USE_AFTER_FREE, "use-after-free", "Free a tile only after its last use.")                    \
    X(DOUBLE_FREE, "double-free", "Free each tile once. tc_queue_store frees it too.")             \
    X(WRONG_QUEUE, "wrong-queue", "Give a tile back to the queue that it came from.")              \
    X(STILL_ENQUEUED, "tile-still-enqueued", "Dequeue a tile before you free or enqueue it again.") \
    X(STILL_HELD, "tile-still-held", "Dequeue and free every tile before the kernel returns.")     \
    X(LOCAL_MEMORY, "out-of-local-memory",                                                         \
      "Size tiles from tc_device()->local_bytes, and each queue for its largest tile.")            \
    X(WRITE_RACE, "write-race",                                                                    \
      "Give each block its own bytes, or use tc_copy_out_add in all of them.")                     \
    X(READ_RACE, "read-race", "Put a tc_barrier between the two, or split the launch in two.")     \
    X(STREAM_RACE, "stream-race",                                                                  \
      "Order the two with tc_event_record and tc_stream_wait_event, or give each its own memory.") \
    X(UNWRITTEN, "output-not-written",                                                             \
      "Check the remainder: the last tile of a block, and the last block of the launch.")          \
    X(INPUT_WRITTEN, "write-to-input", "Write to an output or to the workspace.")                  \
    X(BARRIER, "barrier-mismatch",                                                                 \
      "Have every block, even an idle one, call tc_barrier equally often, on a worker each.")      \
    X(HANG, "watchdog",                                                                            \
      "Look for a loop that never ends. If the kernel is only slow, raise WATCHDOG.")              \
    X(RAW_GLOBAL, "raw-global-access",                                                             \
      "Make the memory a tensor of the call, and use copies or tc_global_get and tc_global_set.")  \
    X(FOREIGN_LOCAL, "foreign-local-access",                                                       \
      "Pass data between blocks through the workspace, with a tc_barrier.")                        \
    X(STACK, "stack-overflow", "Keep large arrays in tc_scratch tiles, and bound any recursion.")  \
    X(ROUNDING, "rounding-mode",                                                                   \
      "Put the mode back before the next primitive, and before the kernel returns.")               \
    X(FREED_GLOBAL, "freed-global-memory",                                                         \
      "Free memory only after tc_synchronize has returned for its last launch.")                   \
    X(LEAK, "leak", "Free all that a context owns before tc_context_destroy.")                     \
    X(UNDEFINED, "undefined-behaviour",                                                            \
      "C gives this no meaning, so the normal build may do anything here. Check the operands.")    \
    X(NO_ROOM, "checker-out-of-memory", "Check with smaller tensors.")
/* clang-format on */

#define TC_FAULT_ENUMERATOR(id, name, advice) TC_FAULT_##id,
typedef enum tc_fault { TC_EACH_FAULT(TC_FAULT_ENUMERATOR) } tc_fault;

#define TC_FAULT_TEXTS(id, name, advice) {name, advice},
typedef struct tc_fault_text {
    const char *name, *advice;
} tc_fault_text;

/* A report gives this many lines of source at most, and ends the program with this status. */
enum { TC_REPORT_LINES = 3, TC_REPORT_STATUS = 71 };

#endif
