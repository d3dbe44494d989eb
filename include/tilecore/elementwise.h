/* Elementwise operators: write the compute function, and get broadcasting, strides, tiling and
 * pipelining. */
#ifndef TILECORE_ELEMENTWISE_H
#define TILECORE_ELEMENTWISE_H

#include <tilecore/operator.h>
#include <tilecore/tile.h>

TC_BEGIN_DECLS

/* Tiles of one shape, in the order of the ports. A dynamic port gives one for each item, and a port
 * that was left out gives one with no rows. There are TC_LOOP_OPERANDS tensors at most. */
typedef struct tc_elementwise_tiles {
    const tc_call *call;
    const tc_tile *in, *out;
    const tc_tile *scratch;
} tc_elementwise_tiles;

#define TC_ELEMENTWISE_SCRATCH 16

typedef struct tc_elementwise {
    void (*compute)(const tc_elementwise_tiles *tiles);
    unsigned scratch;      /* temporary tiles that `compute` needs, up to TC_ELEMENTWISE_SCRATCH */
    tc_dtype scratch_type; /* theirs; by default the first output's */
    /* Bit i: `compute` reads no element of in[i] after it writes that element of an output, as is
     * so if it is one primitive. Working in place then needs no copy of that input. */
    uint32_t read_first;
} tc_elementwise;

/* Broadcasts the inputs by NumPy's rule; outputs take the type from tc_output_type. */
tc_status tc_elementwise_infer(const tc_call *call);
/* Expects the operator's `data` to be a tc_elementwise. Chooses the kernel. */
tc_status tc_elementwise_tiling(const tc_call *call, tc_tiling *tiling);

/* The rest of a definition, after its name, ports and attributes:
 *     TC_ELEMENTWISE(.compute = my_compute, .scratch = 1) */
#define TC_ELEMENTWISE(...)                                                                        \
    .strided = true, .in_place = UINT32_MAX, .infer = tc_elementwise_infer,                        \
    .tiling = tc_elementwise_tiling, .data = (const tc_elementwise[])                              \
    {                                                                                              \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

TC_END_DECLS
#endif
