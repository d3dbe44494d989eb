/* A plug-in operator in its short form: a compute function and a definition. */
#include "add2.h"

static void compute(const tc_elementwise_tiles *tiles)
{
    tc_add_scalar(tiles->out[0], tiles->in[0], 2);
}

TC_OPERATOR(add2) = {
    .name = "add2",
    .inputs = TC_PORTS({.name = "x", .types = TC_FLOATS}),
    .outputs = TC_PORTS({.name = "y"}),
    TC_ELEMENTWISE(.compute = compute, .read_first = 1),
};
