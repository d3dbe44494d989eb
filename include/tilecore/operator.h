/* Defining operators, and finding them by name. */
#ifndef TILECORE_OPERATOR_H
#define TILECORE_OPERATOR_H

#include <tilecore/attribute.h>
#include <tilecore/tensor.h>

TC_BEGIN_DECLS

#define TC_MAX_INPUTS   16
#define TC_MAX_OUTPUTS  8
#define TC_TILING_BYTES 512
/* What a plan has for the tiling data and a sweep together. */
#define TC_PLAN_ROOM (336 + 144 * sizeof(void *))

/* The arguments of a call, in the order of the operator's ports:
 *     (tc_args){.in = {&x, &y}, .out = {&z}, .attrs = TC_ATTRS(TC_INT_ATTR("axis", 1))}
 * An optional port may be null. A dynamic one takes an array of tensors, and its length in
 * in_count or out_count. */
typedef struct tc_args {
    const tc_tensor *in[TC_MAX_INPUTS];
    tc_tensor *out[TC_MAX_OUTPUTS];
    const tc_attr *attrs; /* ended by one with no name; may be null */
    uint32_t in_count[TC_MAX_INPUTS];
    uint32_t out_count[TC_MAX_OUTPUTS];
} tc_args;

typedef struct tc_op tc_op;

/* What an operator's functions see: checked arguments, with a count (0 if absent) for each port.
 * The tensors are the caller's own. */
struct tc_call {
    const tc_op *op;
    tc_args args;
};

enum {
    TC_OPTIONAL = 1,     /* may be left out */
    TC_DYNAMIC = 2,      /* a list of tensors of one type */
    TC_READ_AT_PLAN = 4, /* an input whose values decide shapes or tiling */
};

/* An input or output. With neither `types` nor `like` it has the type of the first input. */
typedef struct tc_port {
    const char *name;
    tc_types types;
    unsigned flags;
    const char *like; /* the input whose type it shares */
} tc_port;

/* An array of ports, ended by one with no name. */
#define TC_PORTS(...) ((const tc_port[]){__VA_ARGS__, {NULL, 0, 0, NULL}})

/* What a kernel is told of the block that it runs. */
typedef struct tc_block {
    const tc_call *call;
    const void *tiling; /* the struct that the tiling function filled */
    size_t index;
    size_t count;
    unsigned worker;              /* index modulo the number of workers */
    const struct tc_sweep *sweep; /* the one that the tiling function planned, if any */
} tc_block;

typedef void tc_kernel(const tc_block *block);

/* What a tiling function decides. It starts as one block, no workspace and zeroed data. */
typedef struct tc_tiling {
    size_t blocks;
    size_t workspace_bytes;
    tc_kernel *kernel; /* the operator's, unless another suits these shapes better */
    void *data;        /* TC_TILING_BYTES for the kernel; reach them with TC_TILING_DATA */
    size_t data_bytes, sweep_bytes; /* the runtime's */
} tc_tiling;

#define TC_TILING_DATA(tiling, type)                                                               \
    ((void)sizeof(char[sizeof(type) <= TC_TILING_BYTES ? 1 : -1]),                                 \
     (tiling)->data_bytes = sizeof(type), (type *)(tiling)->data)

struct tc_op {
    const char *name;
    const tc_port *inputs;
    const tc_port *outputs;
    const tc_attr *attrs; /* declarations with their defaults; may be null */
    /* If given, the only combinations of types allowed: rows of one type for each input and then
     * each output, ended by TC_NO_TYPE. The ports' own `types` and `like` are then not used. */
    const tc_dtype *signatures;
    bool strided;      /* takes tensors that are not dense */
    uint32_t in_place; /* bit i: input i may be exactly the same memory as an output */
    /* Checks shapes and calls tc_set_output. Null: every output is like the first input. */
    tc_status (*infer)(const tc_call *call);
    /* Null: one block. Neither it nor the kernel runs when every output is empty. */
    tc_status (*tiling)(const tc_call *call, tc_tiling *tiling);
    tc_kernel *kernel;
    const void *data; /* for functions that several operators share */
    /* Its kernel holds pointers into global memory, as ported code does. The checker then lets it
     * use them, and excuses output bytes that the host has filled. See tc_global_at. */
    bool by_address;
};

/* Defines and registers an operator: TC_OPERATOR(my_op) = {.name = "MyOp", ...}; */
#define TC_OPERATOR(symbol)                                                                        \
    extern const tc_op symbol;                                                                     \
    static const tc_op *const symbol##_entry __attribute__((section("tc_ops"), used)) = &(symbol); \
    const tc_op symbol

/* For inference: states the type and shape of an output, or of item `index` of a dynamic one.
 * Fails if the caller's tensor differs. Does nothing for an output that was left out. */
tc_status tc_set_output(const tc_call *call, unsigned port, tc_dtype dtype, const tc_shape *shape);
tc_status tc_set_output_item(const tc_call *call, unsigned port, size_t index, tc_dtype dtype,
                             const tc_shape *shape);

/* The type that the operator's signatures or ports give an output, or TC_NO_TYPE if several. */
tc_dtype tc_output_type(const tc_call *call, unsigned port);

/* For inference: fails unless two inputs have one shape. */
tc_status tc_require_same_shape(const tc_call *call, unsigned port, unsigned other_port);

/* The registry holds the operators that this device can run. A program that uses it links every
 * operator; one that names them (&tc_op_div) links only those. */
size_t tc_op_count(void);
const tc_op *tc_op_at(size_t index);
/* Ignores letter case and underscores. Null, with a message, if there is none. */
const tc_op *tc_op_find(const char *name);

/* The types that a port of `op` can have on this device. */
tc_types tc_port_types(const tc_op *op, const tc_port *port);

TC_END_DECLS
#endif
