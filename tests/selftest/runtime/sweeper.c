#include "sweeper.h"

#include <string.h>

static sweeper only;

static tc_status accept_any_shape(const tc_call *call)
{
    (void)call;
    return TC_OK;
}

static void run(const tc_sweep *sweep, const tc_block *block)
{
    tc_scratch(TC_U8, 1, sweep->scratch);
    const size_t available = tc_local_available();
    tc_sweep_run(sweep, block, only.compute, only.state);
    REQUIRE(tc_local_available() == available);
}

static void run_as_planned(const tc_block *block)
{
    run(block->sweep, block);
}

static void plan_and_run(const tc_block *block)
{
    tc_sweep sweep = only.sweep;
    sweep.call = block->call;
    const tc_status status = tc_sweep_plan(&sweep, NULL);
    if (status != TC_OK)
        tc_abort(status, "%s", tc_last_error());
    run(&sweep, block);
}

static tc_status tile(const tc_call *call, tc_tiling *tiling)
{
    only.sweep.call = call;
    if (!only.plans_in_kernel)
        return tc_sweep_plan(&only.sweep, tiling);
    tiling->blocks = only.sweep.blocks ? only.sweep.blocks : 2;
    tiling->kernel = plan_and_run;
    return TC_OK;
}

static const tc_op op = {
    .name = "sweeper",
    .inputs = TC_PORTS({"x", TC_TYPE(TC_I32), TC_OPTIONAL, NULL},
                       {"w", TC_TYPE(TC_I32), TC_OPTIONAL, NULL},
                       {"b", TC_TYPE(TC_I32), TC_OPTIONAL, NULL}),
    .outputs = TC_PORTS({"z", TC_TYPE(TC_I32), 0, NULL}),
    .in_place = 1,
    .strided = true,
    .infer = accept_any_shape,
    .tiling = tile,
    .kernel = run_as_planned,
};

sweeper *sweeper_begin(tc_compute *compute)
{
    memset(&only, 0, sizeof only);
    only.compute = compute;
    return &only;
}

tc_status sweeper_plan(const tc_args *args)
{
    return tc_plan_init(&only.plan, &op, args, NULL);
}

void sweeper_bind(const tc_args *args)
{
    const bool plans_in_kernel = only.plans_in_kernel;
    only.plans_in_kernel = true;
    CHECK_OK(sweeper_plan(args));
    only.plans_in_kernel = plans_in_kernel;
}

tc_status sweeper_launch(const tc_args *args)
{
    TC_TRY(args ? tc_launch_with(&only.plan, args, NULL, NULL, 0)
                : tc_launch(&only.plan, NULL, NULL, 0));
    return tc_synchronize(NULL);
}

tc_status sweeper_run(const tc_args *args)
{
    TC_TRY(sweeper_plan(args));
    return sweeper_launch(NULL);
}

tc_tensor small_integers(size_t count)
{
    tc_tensor tensor = test_tensor(TC_I32, TC_SHAPE(count));
    for (size_t i = 0; i < count; i++)
        elements_of(&tensor)[i] = (int32_t)test_between(0, 200) - 100;
    return tensor;
}
