/* The attribute "activation": a function that an operator applies to each tile of its result. */
#ifndef KERNELS_OPS_ACTIVATION_H
#define KERNELS_OPS_ACTIVATION_H

#include <tilecore/operator.h>
#include <tilecore/tile.h>

#define TC_ACTIVATION_ATTR TC_STRING_ATTR("activation", "")

typedef void tc_activation(tc_tile to, tc_tile from);

/* Null for none. An unknown name ends the caller. */
tc_activation *tc_activation_of(const tc_call *call);

#endif
