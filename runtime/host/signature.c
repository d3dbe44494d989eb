/* Which element types an operator takes. Ports are numbered as columns: inputs, then outputs. */
#include <stdio.h>
#include <string.h>
#include <tilecore/context.h>

#include "runtime/host/validate.h"

static unsigned column_count(const tc_op *op)
{
    return tc_port_count(op->inputs) + tc_port_count(op->outputs);
}

static const tc_port *port_at(const tc_op *op, unsigned column)
{
    unsigned inputs = tc_port_count(op->inputs);
    return column < inputs ? &op->inputs[column] : &op->outputs[column - inputs];
}

static const tc_tensor *tensors_at(const tc_call *call, unsigned column, size_t *count)
{
    unsigned inputs = tc_port_count(call->op->inputs);
    *count = column < inputs ? call->args.in_count[column] : call->args.out_count[column - inputs];
    return column < inputs ? call->args.in[column] : call->args.out[column - inputs];
}

/* The column whose type this one shares: itself, if it has types of its own. */
static unsigned leader_of(const tc_op *op, unsigned column)
{
    const tc_port *port = port_at(op, column);
    for (unsigned i = 0; port->like && i < tc_port_count(op->inputs); i++)
        if (!strcmp(op->inputs[i].name, port->like))
            return i;
    return port->types ? column : 0;
}

static bool device_has_row(const tc_dtype *row, unsigned columns)
{
    while (columns--)
        if (!tc_device_has(row[columns]))
            return false;
    return true;
}

static bool row_matches(const tc_call *call, const tc_dtype *row, unsigned columns)
{
    for (unsigned column = 0; column < columns; column++) {
        size_t count;
        const tc_tensor *tensors = tensors_at(call, column, &count);
        if (count && tensors->dtype != row[column])
            return false;
    }
    return true;
}

tc_types tc_port_types(const tc_op *op, const tc_port *port)
{
    unsigned columns = column_count(op), column = 0;
    while (column < columns && port_at(op, column) != port)
        column++;
    if (column == columns)
        return 0;
    if (!op->signatures)
        return port_at(op, leader_of(op, column))->types & tc_device()->types;
    tc_types types = 0;
    for (const tc_dtype *row = op->signatures; *row; row += columns)
        if (device_has_row(row, columns))
            types |= TC_TYPE(row[column]);
    return types;
}

tc_dtype tc_output_type(const tc_call *call, unsigned port)
{
    const tc_op *op = call->op;
    unsigned inputs = tc_port_count(op->inputs), column = inputs + port;
    tc_types types = 0;
    if (port >= tc_port_count(op->outputs))
        return TC_NO_TYPE;
    if (op->signatures) {
        for (const tc_dtype *row = op->signatures; *row; row += column_count(op))
            if (row_matches(call, row, inputs))
                types |= TC_TYPE(row[column]);
    } else {
        unsigned leader = leader_of(op, column);
        bool given = leader < inputs && call->args.in[leader];
        types = given ? TC_TYPE(call->args.in[leader]->dtype) : port_at(op, leader)->types;
    }
    return types && !(types & (types - 1)) ? (tc_dtype)__builtin_ctz(types) : TC_NO_TYPE;
}

static void append_item(char *text, size_t size, const char *name, tc_dtype dtype)
{
    size_t used = strlen(text);
    snprintf(text + used, size - used, "%s%s%s%s", used ? ", " : "", name, *name ? " " : "",
             tc_dtype_name(dtype));
}

static tc_status check_signatures(const tc_call *call, unsigned columns)
{
    for (const tc_dtype *row = call->op->signatures; *row; row += column_count(call->op))
        if (row_matches(call, row, columns))
            return TC_OK;
    char given[160] = "";
    for (unsigned column = 0; column < columns; column++) {
        size_t count;
        const tc_tensor *tensors = tensors_at(call, column, &count);
        if (count)
            append_item(given, sizeof given, port_at(call->op, column)->name, tensors->dtype);
    }
    return tc_fail(TC_ERROR_TYPE, "has no signature for %s", given);
}

static tc_status check_port(const tc_call *call, unsigned column, tc_dtype dtype)
{
    const char *name = port_at(call->op, column)->name;
    unsigned leader = leader_of(call->op, column);
    const tc_port *rule = port_at(call->op, leader);
    size_t count;
    const tc_tensor *model = tensors_at(call, leader, &count);
    if (count && model->dtype != dtype)
        return tc_fail(TC_ERROR_TYPE, "%s has type %s, %s has %s", name, tc_dtype_name(dtype),
                       rule->name, tc_dtype_name(model->dtype));
    if (rule->types & TC_TYPE(dtype))
        return TC_OK;
    char allowed[80] = "";
    for (int each = 1; each < TC_DTYPE_COUNT; each++)
        if (rule->types & TC_TYPE(each))
            append_item(allowed, sizeof allowed, "", (tc_dtype)each);
    return tc_fail(TC_ERROR_TYPE, "%s has type %s, not one of: %s", name, tc_dtype_name(dtype),
                   allowed);
}

tc_status tc_validate_device_has(const char *name, tc_dtype dtype)
{
    if (tc_device_has(dtype))
        return TC_OK;
    return tc_fail(TC_ERROR_UNSUPPORTED, "%s has type %s, which this device lacks", name,
                   tc_dtype_name(dtype));
}

tc_status tc_validate_types(const tc_call *call, bool with_outputs)
{
    const tc_op *op = call->op;
    unsigned columns = with_outputs ? column_count(op) : tc_port_count(op->inputs);
    for (unsigned column = 0; column < columns; column++) {
        const char *name = port_at(op, column)->name;
        size_t count;
        const tc_tensor *tensors = tensors_at(call, column, &count);
        if (count == 0)
            continue;
        for (size_t item = 1; item < count; item++)
            if (tensors[item].dtype != tensors->dtype)
                return tc_fail(TC_ERROR_TYPE, "%s[%zu] has type %s, %s[0] has %s", name, item,
                               tc_dtype_name(tensors[item].dtype), name,
                               tc_dtype_name(tensors->dtype));
        if (!op->signatures)
            TC_TRY(check_port(call, column, tensors->dtype));
        TC_TRY(tc_validate_device_has(name, tensors->dtype));
    }
    return op->signatures ? check_signatures(call, columns) : TC_OK;
}
