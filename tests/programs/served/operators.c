/* Operators for the tests of the host link. This folder has no main(): a server needs none. */
#include <stdio.h>
#include <string.h>
#include <tilecore/tilecore.h>

typedef struct line {
    char text[200];
} line;

#define APPEND(line, ...)                                                                          \
    snprintf((line).text + strlen((line).text), sizeof(line) - strlen((line).text), __VA_ARGS__)
#define APPEND_LIST(line, call, kind, format, type)                                                \
    for (size_t i = 0, count; tc_attr_##kind(call, #kind, &count) && i < count; i++)               \
    APPEND(line, format ",", (type)tc_attr_##kind(call, #kind, &count)[i])

static line describe(const tc_call *call)
{
    line result = {""};
    APPEND(result, "%d %lld %g '%s' ", tc_attr_bool(call, "flag"),
           (long long)tc_attr_int(call, "whole"), tc_attr_float(call, "real"),
           tc_attr_string(call, "text"));
    APPEND_LIST(result, call, bools, "%d", int);
    APPEND_LIST(result, call, int32s, "%d", int);
    APPEND_LIST(result, call, int64s, "%d", int);
    APPEND_LIST(result, call, floats, "%g", double);
    APPEND_LIST(result, call, doubles, "%g", double);
    APPEND_LIST(result, call, strings, "%s", const char *);
    return result;
}

static tc_status infer_echo(const tc_call *call)
{
    return tc_set_output(call, 0, TC_U8, &TC_SHAPE(strlen(describe(call).text)));
}

static void echo(const tc_block *block)
{
    line result = describe(block->call);
    for (ptrdiff_t i = 0; result.text[i]; i++)
        tc_global_set_int(tc_output(0), i, result.text[i]);
}

/* Returns its attributes as text. */
TC_OPERATOR(echo_op) = {
    .name = "Echo",
    .inputs = TC_PORTS({.name = "x", .types = TC_ANY_TYPE}),
    .outputs = TC_PORTS({.name = "text", .types = TC_TYPE(TC_U8)}),
    .attrs = TC_ATTRS(TC_REQUIRED_ATTR("flag", TC_ATTR_BOOL), TC_INT_ATTR("whole", -7),
                      TC_FLOAT_ATTR("real", 0.5), TC_STRING_ATTR("text", "plain"),
                      TC_LIST_ATTR("bools", TC_ATTR_BOOL_LIST, NULL, 0),
                      TC_LIST_ATTR("int32s", TC_ATTR_INT32_LIST, NULL, 0),
                      TC_LIST_ATTR("int64s", TC_ATTR_INT64_LIST, ((const int64_t[]){1, 2}), 2),
                      TC_LIST_ATTR("floats", TC_ATTR_FLOAT_LIST, NULL, 0),
                      TC_LIST_ATTR("doubles", TC_ATTR_DOUBLE_LIST, NULL, 0),
                      TC_LIST_ATTR("strings", TC_ATTR_STRING_LIST, NULL, 0)),
    .infer = infer_echo,
    .kernel = echo,
};

static tc_status infer_copies(const tc_call *call)
{
    for (size_t i = 0; i < call->args.in_count[0]; i++)
        TC_TRY(tc_set_output_item(call, 0, i, call->args.in[0]->dtype, &call->args.in[0][i].shape));
    return TC_OK;
}

static void copies(const tc_block *block)
{
    tc_tile room = tc_scratch(TC_U8, 1, tc_local_available());
    for (size_t i = 0; i < block->call->args.in_count[0]; i++) {
        tc_global from = tc_global_reinterpret(tc_input_item(0, i), TC_U8);
        tc_global to = tc_global_reinterpret(tc_output_item(0, i), TC_U8);
        for (size_t at = 0; at < from.cols; at += room.cols) {
            size_t count = from.cols - at < room.cols ? from.cols - at : room.cols;
            tc_copy_in(tc_tile_view(room, 0, 0, 1, count), tc_global_slice(from, at, count));
            tc_copy_wait();
            tc_copy_out(tc_global_slice(to, at, count), tc_tile_view(room, 0, 0, 1, count));
            tc_copy_wait();
        }
    }
}

TC_OPERATOR(copies_op) = {
    .name = "Copies",
    .inputs = TC_PORTS({.name = "x", .types = TC_ANY_TYPE, .flags = TC_DYNAMIC}),
    .outputs = TC_PORTS({.name = "y", .flags = TC_DYNAMIC}),
    .infer = infer_copies,
    .kernel = copies,
};

static void misbehave(const tc_block *block)
{
    const char *how = tc_attr_string(block->call, "how");
    if (!strcmp(how, "print"))
        puts("a line \xf6\xf5 from a kernel"); /* Latin-1 that looks like the ends of a frame. */
    if (!strcmp(how, "trap"))
        __builtin_trap();
    if (!strcmp(how, "stray"))
        ((volatile char *)tc_tile_mutable_data(tc_scratch(TC_U8, 1, 8)))[8] = 0;
    if (!strcmp(how, "hang"))
        for (;;)
            __asm__ volatile("wfi");
}

/* Never writes its output. */
TC_OPERATOR(misbehave_op) = {
    .name = "Misbehave",
    .inputs = TC_PORTS({.name = "x", .types = TC_FLOATS}),
    .outputs = TC_PORTS({.name = "y"}),
    .attrs = TC_ATTRS(TC_REQUIRED_ATTR("how", TC_ATTR_STRING)),
    .kernel = misbehave,
};
