/* The sweep: one planned loop nest that moves an operator's tiles. The operator describes its loop
 * axes and how each operand follows them. The runtime shares the nest among blocks, and gives each
 * operand a route: a view of global memory, or one or two buffers that it fills and drains.
 *
 * Each axis is cut twice:
 *
 *     |<------------------------ length ------------------------>|
 *     |<--------- part --------->|<--------- part --------->|<-->|   a task takes a part of each
 *     |<- tile ->|<- tile ->|<-->|                                   a step takes a tile of each
 *
 * Blocks share out the tasks. Axis 0 changes fastest, among both tasks and the steps of one. */
#ifndef TILECORE_SWEEP_H
#define TILECORE_SWEEP_H

#include <tilecore/block.h>
#include <tilecore/global.h>

TC_BEGIN_DECLS

#define TC_SWEEP_AXES     10
#define TC_SWEEP_OPERANDS 12
#define TC_SWEEP_HALOS    3

/* As a part or a tile: all of the axis. */
#define TC_WHOLE SIZE_MAX

/* A list of up to six axes, such as TC_AXES(2, 0). -1 stands for none. An axis from the sweep's
 * `axes` up to TC_SWEEP_AXES - 1 counts as one of length 1. */
typedef uint32_t tc_axes;
#define TC_AXES(...) tc_pack_axes(__VA_ARGS__, -1, -1, -1, -1, -1, -1, -1)

/* An operand's port, which the operator must have. */
#define TC_INPUT(port)  (1 + (port))
#define TC_OUTPUT(port) (1 + TC_MAX_INPUTS + (port))

enum {
    /* Its tiles have no gaps between their rows. Without this, a pitch may be anything, even 0. */
    TC_DENSE = 1,
    /* An input that may stay a view when an output is the same memory, as the compute function
     * reads no element of it after writing that element of an output. */
    TC_READ_FIRST = 2,
    /* An input that is read through the sweep's halos. */
    TC_HALO = 4,
    /* It gets no tiles. The compute function makes its own copies, from tc_step_window.
     * Planning may share among blocks an axis that such an output is summed over. */
    TC_UNMOVED = 8,
    /* Its tiles are never views. They are copied to local memory, at a pitch that does not crowd
     * the caches if they may have gaps. Planning may set this too. */
    TC_PACKED = 16,
};

/* A tile stays for as long as only axes of stride 0 move, unless they make its rows or columns. So
 * an input is held over those steps, and an output is accumulated over them and leaves after the
 * last. Such axes of an output must be the innermost that move, with one part, and it cannot list
 * them. Its tile starts undefined, so set it in the step in which none of them is `begun`. */
typedef struct tc_operand {
    uint8_t port; /* TC_INPUT or TC_OUTPUT. With none, or no tensor there, its tiles have no rows */
    uint8_t flags;
    uint16_t only_last; /* bit a: it has a tile only while axis a is at the last of its part */
    uint32_t item;      /* of a dynamic port */
    /* The axes that make a tile's columns and its rows, each list with its fastest first. Every
     * other axis along which it moves must have a tile of 1, which planning chooses only for an
     * axis that no operand lists. If that axis is empty, its tile has no rows. */
    tc_axes cols, rows;
    uint16_t scratch; /* bytes that the kernel takes for each element of its largest tile */
    /* In elements of its tensor. Planning does not test that they stay inside it. */
    ptrdiff_t offset, stride[TC_SWEEP_AXES];

    /* Set by tc_sweep_bytes. */
    struct tc_route {
        size_t rows, cols; /* of its largest tile */
        uint32_t bytes;    /* of each of its buffers; 0 for a view, unless `repeatable` */
        uint32_t run;      /* elements of a tile that are adjacent in the tensor */
        uint8_t buffers;   /* 2 if its copies overlap the compute; 0 for a view, likewise */
        /* The rest is the runtime's. */
        uint8_t dtype, shift, kind;
        uint16_t moves_with, owner;
        ptrdiff_t row_stride, col_stride;
    } route;
} tc_operand;

/* Windows along one axis of an image. With index i on `axis` and t on `taps`, a TC_HALO operand
 * reads position i * stride + t * dilation - before, which is padding unless it is below `size`.
 * The operand's stride on `axis` is that of one position. Where it lists `axis`, its tile spans
 * all the positions that the step reaches, and it needs no stride on `taps`. The stride and the
 * dilation are at least 1, and no two halos share an axis. */
typedef struct tc_halo {
    size_t stride, dilation, before, size;
    uint8_t axis, taps; /* `taps` is the lower, and has one part */
    bool whole_strides; /* a tile's span is rounded up to a multiple of the stride */
    bool skips_padding; /* leave out first and last taps that meet only padding, though never all */
} tc_halo;

/* Start it as zeros. */
typedef struct tc_sweep {
    const tc_call *call;
    unsigned axes, operands, halos;
    /* Tiles must not depend on the copy engine, as the rounding of the results depends on them. */
    bool repeatable;
    /* The most blocks to use; 0 for as many as the elements repay. Planning leaves the number. */
    size_t blocks;
    /* Planning chooses a part or a tile that is 0. An axis of length 0 has one, empty, step. */
    size_t length[TC_SWEEP_AXES], part[TC_SWEEP_AXES], tile[TC_SWEEP_AXES];
    size_t scratch; /* bytes that the kernel takes, besides those of each operand */
    tc_halo halo[TC_SWEEP_HALOS];
    double fill; /* of padding, converted as by tc_element_set */
    struct {
        size_t tasks;
        uint32_t at_risk;
        uint16_t chosen, moving;
        uint8_t steps;
    } plan; /* the runtime's */
    tc_operand operand[TC_SWEEP_OPERANDS];
} tc_sweep;

/* Adds an axis outside the others, with a stride for each operand; give 0 for a missing one. Drops
 * it if its length is 1, and merges it into an axis from `first` on that it continues, or that
 * continues it, in every operand. The axis is left with a part and a tile of 0. */
void tc_sweep_add_axis(tc_sweep *sweep, size_t length, const ptrdiff_t *strides, unsigned first);

/* For choosing tiles yourself. Routes the operands, and returns the local memory that the tiles
 * need, or SIZE_MAX if far too much. A tile of 0 counts as 1. */
size_t tc_sweep_bytes(tc_sweep *sweep);
/* Gives an axis the longest tile that fits local memory, or nearly that, within its part. False
 * if none fits. */
bool tc_sweep_fit(tc_sweep *sweep, unsigned axis);
/* Adapts tiles that fit local memory to the board's caches, as planning does those that it chooses.
 * It may shorten the tile and the part of each axis with a bit in `free_axes`, and may flag
 * operands TC_PACKED; the tiles still fit. What it does, if anything, may change between releases.
 */
void tc_sweep_suit_caches(tc_sweep *sweep, unsigned free_axes);

/* Chooses what is left to choose. In a tiling function, also sets the number of blocks and keeps
 * the sweep for `block->sweep`; the plan has room for six operands and 96 bytes of tiling data, or
 * fewer and more. A kernel may plan a sweep of its own, with a null `tiling`, for the local
 * memory that is then free. A launch that works in place where its plan did not may shrink the
 * tiles that planning chose, so a compute function must go by its step. */
tc_status tc_sweep_plan(tc_sweep *sweep, tc_tiling *tiling);
/* For a kernel with several sweeps. Keeps one that was planned with a null `tiling`, after any that
 * the plan has, or returns false if there is no room. The first is `block->sweep`, and
 * tc_sweep_after gives each next. */
bool tc_sweep_keep(const tc_sweep *sweep, tc_tiling *tiling);
static inline const tc_sweep *tc_sweep_after(const tc_sweep *kept);

typedef struct tc_step {
    const tc_sweep *sweep;
    const tc_tile *tile;         /* of each operand. Those of inputs are const */
    const size_t *index, *count; /* where it starts on each axis, and how much it takes */
    unsigned begun, unfinished;  /* bit a: the part of axis a has earlier tiles; has later ones */
} tc_step;

/* Scratch that it takes is given back after each step, so it must wait for any copy of that. */
typedef void tc_compute(void *state, const tc_step *step);

/* Runs the block's share of the tasks. All copies are done when it returns. */
TC_INLINE void tc_sweep_run(const tc_sweep *sweep, const tc_block *block, tc_compute *compute,
                            void *state);

/* The window of an operand in a step. Its columns, and its rows, must be evenly spaced. */
tc_global tc_step_window(const tc_step *step, unsigned operand);

TC_END_DECLS

#include <tilecore/detail/sweep.h>
#endif
