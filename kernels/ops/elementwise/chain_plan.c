/* From Chain's attributes to its steps, with a place for each result. */
#include <math.h>
#include <string.h>
#include <tilecore/block.h>

#include "kernels/ops/elementwise/chain.h"
#include "kernels/ops/sizes.h"
#include "kernels/vector/elementwise/in_registers.h"

#define ONE(name, table, ...)   {name, tc_##table##_table, NULL, TC_OF_ONE, __VA_ARGS__}
#define TWO(name, table, ...)   {name, BOTH_FORMS(table), TC_OF_TWO, __VA_ARGS__}
#define COMPARISON(name, table) {name, BOTH_FORMS(table), .kind = TC_COMPARES}
#define NO_MOVES                .move = TC_NO_MOVE

const tc_chain_function tc_chain_functions[] = {
    TWO("Add", add, TC_ADD, TC_ADD_SCALAR, TC_ADD),
    TWO("Sub", sub, TC_SUB, TC_SUB_SCALAR, TC_SUB_FROM),
    TWO("Mul", mul, TC_MUL, TC_MUL_SCALAR, TC_MUL),
    TWO("Div", div, TC_DIV, TC_DIV_SCALAR, TC_DIV_INTO),
    TWO("Max", max, .scalar_move = TC_MAX_SCALAR),
    TWO("Min", min, .scalar_move = TC_MIN_SCALAR),
    TWO("Pow", pow, NO_MOVES),
    TWO("And", and, NO_MOVES),
    TWO("Or", or, NO_MOVES),
    TWO("Xor", xor, NO_MOVES),
    TWO("ShiftLeft", shift_left, NO_MOVES),
    TWO("ShiftRight", shift_right, NO_MOVES),
    {"Fmod", tc_fmod_table, .kind = TC_OF_TWO},
    {"LeakyRelu", NULL, tc_leaky_relu_table, TC_OF_TWO, .scalar_move = TC_LEAKY_RELU_SCALAR},
    COMPARISON("Equal", equal),
    COMPARISON("NotEqual", not_equal),
    COMPARISON("Less", less),
    COMPARISON("LessOrEqual", less_equal),
    COMPARISON("Greater", greater),
    COMPARISON("GreaterOrEqual", greater_equal),
    ONE("Relu", relu, .move = TC_RELU),
    ONE("Neg", neg, .move = TC_NEG),
    ONE("Abs", abs, .move = TC_ABS),
    ONE("Floor", floor, NO_MOVES),
    ONE("Ceil", ceil, NO_MOVES),
    ONE("Round", round, NO_MOVES),
    ONE("Sqrt", sqrt, NO_MOVES),
    ONE("Rsqrt", rsqrt, NO_MOVES),
    ONE("Reciprocal", reciprocal, NO_MOVES),
    ONE("Exp", exp, NO_MOVES),
    ONE("Log", log, NO_MOVES),
    ONE("Sin", sin, NO_MOVES),
    ONE("Cos", cos, NO_MOVES),
    ONE("Tanh", tanh, NO_MOVES),
    ONE("Erf", erf, NO_MOVES),
    ONE("Sigmoid", sigmoid, NO_MOVES),
    ONE("Silu", silu, NO_MOVES),
    ONE("Gelu", gelu, NO_MOVES),
    ONE("GeluTanh", gelu_tanh, NO_MOVES),
    ONE("HardSwish", hard_swish, NO_MOVES),
    {"Clip", NULL, tc_clip_table, TC_CLIPS, .scalar_move = TC_CLIP_SCALARS},
    {"Where", .kind = TC_SELECTS},
    {"Cast", .kind = TC_CASTS},
    {0},
};

/* Until results have places, an operand is PLACE_OUTPUT + the step that gives it. */
typedef struct reading {
    tc_chain_plan *plan;
    const tc_call *call;
    const int64_t *operands;
    size_t operands_left, constants;
    unsigned must_be_whole; /* bit i: input i is read where no scalar will do */
} reading;

#define REFUSE(r, status, format, ...)                                                             \
    tc_abort(status, "step %d (%s) " format, (r)->plan->steps,                                     \
             tc_chain_functions[(r)->plan->step[(r)->plan->steps].function].name, ##__VA_ARGS__)

static uint8_t function_named(const char *name)
{
    for (uint8_t i = 0; tc_chain_functions[i].name; i++)
        if (!strcmp(name, tc_chain_functions[i].name))
            return i;
    tc_abort(TC_ERROR_ATTRIBUTE, "functions names '%s', which a chain does not have", name);
}

static int64_t next_number(reading *r)
{
    if (r->operands_left-- == 0)
        REFUSE(r, TC_ERROR_ATTRIBUTE, "lacks an operand");
    return *r->operands++;
}

/* Gives its type, which for a constant is TC_NO_TYPE. */
static tc_dtype read_operand(reading *r, uint8_t *place, bool may_be_constant, bool may_be_narrow)
{
    const int64_t number = next_number(r);
    if (number < 0 && may_be_constant && number >= -(int64_t)r->constants) {
        *place = (uint8_t)(PLACE_CONSTANT - 1 - number);
        return TC_NO_TYPE;
    }
    if (number < 0 || number >= CHAIN_INPUTS + r->plan->steps ||
        (number < CHAIN_INPUTS && !r->call->args.in[number]))
        REFUSE(r, TC_ERROR_ATTRIBUTE,
               "has the operand %lld, which is no given input%s or earlier step", (long long)number,
               may_be_constant ? ", constant" : "");
    *place = (uint8_t)number;
    if (number >= CHAIN_INPUTS)
        return r->plan->step[number - CHAIN_INPUTS].result_dtype;
    r->must_be_whole |= (unsigned)!may_be_narrow << number;
    return r->call->args.in[number]->dtype;
}

static void require_type(const reading *r, tc_dtype found, tc_dtype needed)
{
    if (found && found != needed)
        REFUSE(r, TC_ERROR_TYPE, "has an operand of %s, where %s is needed", tc_dtype_name(found),
               tc_dtype_name(needed));
}

static tc_dtype read_cast(reading *r)
{
    const int64_t to = next_number(r);
    for (tc_dtype dtype = TC_NO_TYPE + 1; dtype < TC_DTYPE_COUNT; dtype++)
        if (tc_onnx_type(dtype) == to && tc_device_has(dtype))
            return dtype;
    REFUSE(r, TC_ERROR_UNSUPPORTED, "is to ONNX's type %lld, which this device lacks",
           (long long)to);
}

static void read_step(reading *r, tc_chain_step *step)
{
    const tc_chain_function *f = &tc_chain_functions[step->function];
    step->result_dtype = step->dtype = read_operand(r, &step->from[0], false, false);
    if (f->kind == TC_CASTS) {
        step->result_dtype = read_cast(r);
        return;
    }
    if (f->kind == TC_SELECTS) {
        require_type(r, step->dtype, TC_BOOL);
        step->result_dtype = step->dtype = read_operand(r, &step->from[1], false, false);
        require_type(r, read_operand(r, &step->from[2], true, false), step->dtype);
        return;
    }
    if (f->kind != TC_OF_ONE)
        require_type(r, read_operand(r, &step->from[1], f->with_scalar, f->with_scalar),
                     step->dtype);
    if (f->kind == TC_CLIPS && read_operand(r, &step->from[2], true, false))
        REFUSE(r, TC_ERROR_ATTRIBUTE, "needs a constant as its third operand");
    step->result_dtype = f->kind == TC_COMPARES ? TC_BOOL : step->dtype;
    const bool constant = step->from[1] >= PLACE_CONSTANT;
    if (!constant && !f->of_tiles)
        REFUSE(r, TC_ERROR_ATTRIBUTE, "needs a constant as its second operand");
    if (!(constant ? f->with_scalar : f->of_tiles)[step->dtype])
        REFUSE(r, TC_ERROR_TYPE, "does not take %s", tc_dtype_name(step->dtype));
}

static bool suits_registers(const tc_chain_plan *plan, const tc_chain_step *step)
{
    const tc_chain_function *f = &tc_chain_functions[step->function];
    if (step->dtype != TC_F32 || step->from[1] < PLACE_CONSTANT)
        return step->dtype == TC_F32 && f->move;
    return f->scalar_move && !isnan(plan->constants[step->from[1] - PLACE_CONSTANT]) &&
           !(f->kind == TC_CLIPS && isnan(plan->constants[step->from[2] - PLACE_CONSTANT]));
}

/* Decides which results pass to the next step in registers, and which are needed in memory. */
static void link_steps(tc_chain_plan *plan, uint8_t *last_reader)
{
    for (uint8_t i = 0; i < plan->steps; i++) {
        tc_chain_step *step = &plan->step[i];
        const unsigned before = CHAIN_INPUTS + i - 1;
        step->in_registers = suits_registers(plan, step);
        if (i > 0 && step->in_registers && step[-1].in_registers) {
            step->takes_x = step->from[0] == before;
            step->takes_y = step->from[1] == before && !step->takes_x;
        }
        last_reader[i] = i;
        for (unsigned n = 0; n < 3; n++) {
            const unsigned source = step->from[n] - (unsigned)CHAIN_INPUTS;
            if (source >= i)
                continue;
            last_reader[source] = i;
            if (!(n == 0 ? step->takes_x : n == 1 && step->takes_y))
                plan->step[source].stored = true;
        }
    }
}

/* The first scratch tile that the step may write: one that is free, or holds an operand of the
 * result's own type that nothing later reads. `holder` has the step whose result is in each. */
static unsigned free_tile(const tc_chain_plan *plan, const uint8_t *last_reader,
                          const uint8_t *holder, unsigned i)
{
    unsigned tile = 0;
    for (; tile < plan->driver.spec.scratch; tile++) {
        const bool alike = plan->step[holder[tile]].result_dtype == plan->step[i].result_dtype;
        if (last_reader[holder[tile]] < i + alike)
            break;
    }
    return tile;
}

/* The output may be an input's memory, so it holds nothing until the inputs have been read. */
static unsigned last_to_read_an_input(const tc_chain_plan *plan)
{
    unsigned last = 0;
    for (unsigned i = 0; i < plan->steps; i++) {
        const unsigned kind = tc_chain_functions[plan->step[i].function].kind;
        const unsigned operands = kind == TC_SELECTS                      ? 3
                                  : kind == TC_OF_ONE || kind == TC_CASTS ? 1
                                                                          : 2;
        for (unsigned n = 0; n < operands; n++)
            last = plan->step[i].from[n] < CHAIN_INPUTS ? i : last;
    }
    return last;
}

static void place_results(tc_chain_plan *plan)
{
    tc_elementwise *spec = &plan->driver.spec;
    uint8_t last_reader[MOST_STEPS], holder[MOST_STEPS];
    link_steps(plan, last_reader);
    unsigned output_free_from = last_to_read_an_input(plan);
    for (uint8_t i = 0; i < plan->steps; i++) {
        tc_chain_step *step = &plan->step[i];
        for (unsigned n = 0; n < 3; n++)
            if (step->from[n] >= CHAIN_INPUTS && step->from[n] < PLACE_CONSTANT)
                step->from[n] = plan->step[step->from[n] - CHAIN_INPUTS].to;
        step->to = PLACE_OUTPUT;
        step->stored |= last_reader[i] == i;
        if (i + 1 == plan->steps || !step->stored)
            continue;
        if (i >= output_free_from &&
            step->result_dtype == plan->step[plan->steps - 1].result_dtype) {
            output_free_from = last_reader[i];
            continue;
        }
        const unsigned tile = free_tile(plan, last_reader, holder, i);
        holder[tile] = i;
        step->to = (uint8_t)(PLACE_SCRATCH + tile);
        spec->scratch = MAX(spec->scratch, tile + 1);
        if (tc_dtype_size(step->result_dtype) > tc_dtype_size(spec->scratch_type))
            spec->scratch_type = step->result_dtype;
    }
}

void tc_read_chain(tc_chain_plan *plan, const tc_call *call)
{
    size_t steps;
    reading r = {.plan = plan, .call = call};
    const char *const *names = tc_attr_strings(call, "functions", &steps);
    r.operands = tc_attr_int64s(call, "operands", &r.operands_left);
    plan->constants = tc_attr_doubles(call, "constants", &r.constants);
    if (steps == 0 || steps > MOST_STEPS || r.constants > MOST_CONSTANTS)
        tc_abort(TC_ERROR_ATTRIBUTE,
                 "has %zu functions and %zu constants, and takes 1 to %d and up to %d", steps,
                 r.constants, MOST_STEPS, MOST_CONSTANTS);
    for (; plan->steps < (uint8_t)steps; plan->steps++) {
        plan->step[plan->steps].function = function_named(names[plan->steps]);
        read_step(&r, &plan->step[plan->steps]);
    }
    if (r.operands_left)
        tc_abort(TC_ERROR_ATTRIBUTE, "operands has %zu more than the functions take",
                 r.operands_left);
    place_results(plan);
    plan->driver.spec.read_first = ~0U;
    plan->driver.narrow = ~r.must_be_whole & ((1U << CHAIN_INPUTS) - 1);
}
