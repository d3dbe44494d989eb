#include "kernels/ops/activation.h"

#include <strings.h>
#include <tilecore/block.h>
#include <tilecore/vector/arithmetic.h>
#include <tilecore/vector/math.h>

static void relu6(tc_tile to, tc_tile from)
{
    tc_clip(to, from, 0, 6);
}

tc_activation *tc_activation_of(const tc_call *call)
{
    static const struct {
        const char *name;
        tc_activation *apply;
    } known[] = {
        {"", NULL},        {"Relu", tc_relu},       {"Relu6", relu6},  {"Gelu", tc_gelu},
        {"Silu", tc_silu}, {"Sigmoid", tc_sigmoid}, {"Tanh", tc_tanh}, {"HardSwish", tc_hard_swish},
    };
    const char *name = tc_attr_string(call, "activation");
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (!strcasecmp(name, known[i].name))
            return known[i].apply;
    tc_abort(TC_ERROR_ATTRIBUTE,
             "activation is \"%s\", and must be Relu, Relu6, Gelu, Silu, Sigmoid, Tanh, HardSwish "
             "or empty",
             name);
}
