/* A gallery of wrong kernels, for the checker. The program's argument names the one to run.
 *
 * A comment that starts "reported:" marks the line that the report must give, and holds the kind of
 * fault, then any other text that it must contain, separated by bars. With "plugin:" the
 * report is that of a run under QEMU, and with "board:" that of one without the plugin. */
#ifndef GALLERY_H
#define GALLERY_H

#include <tilecore/tilecore.h>

enum { COUNT = 100, BYTES = COUNT * 4 }; /* of x and z, which are i32; the workspace is as large */

typedef struct exhibit {
    const char *name;
    size_t blocks;
    tc_kernel *kernel;
    void (*host)(void); /* for a fault of the host's, or a call with other tensors */
} exhibit;

#define EXHIBIT(id, ...)                                                                           \
    static const exhibit id##_exhibit = {.name = #id, __VA_ARGS__};                                \
    __attribute__((constructor)) static void id##_offer(void)                                      \
    {                                                                                              \
        offer(&id##_exhibit);                                                                      \
    }
#define KERNEL(id, block_count)                                                                    \
    static tc_kernel id;                                                                           \
    EXHIBIT(id, .blocks = (block_count), .kernel = id)                                             \
    static void id(__attribute__((unused)) const tc_block *block)
#define HOST(id, its_kernel)                                                                       \
    static void id(void);                                                                          \
    EXHIBIT(id, .blocks = 1, .kernel = (its_kernel), .host = id)                                   \
    static void id(void)
void offer(const exhibit *candidate);

extern tc_context *context;
extern tc_tensor x, z;
extern tc_op op;
extern long numbers[10]; /* the arguments after the name */

/* Correct steps, for the wrong kernels to lean on. */
tc_global x_part(size_t first, size_t count);
tc_global z_part(size_t first, size_t count);
tc_tile loaded(size_t count);
tc_tile padded(size_t count, size_t length); /* with only its first `count` elements loaded */
tc_queue *queue_of(tc_queue_kind kind, unsigned buffers);
void copy_all(const tc_block *block);
tc_tensor *new_tensor(void);
tc_stream *new_stream(void);
void *new_workspace(void);

#endif
