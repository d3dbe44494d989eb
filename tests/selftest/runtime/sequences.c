/* Sequences: y = a + b, y *= y in place, and then z is y's transpose less c. */
#include <string.h>

#include "probe.h"

enum { ROWS = 9, COLS = 37, COUNT = ROWS * COLS, CALLS = 4, AMPLE = 4096 };
enum { A, B, Y, TURNED, Z, IN_ARENA, C = IN_ARENA, TENSORS };
enum { ARENA_BYTES = IN_ARENA * COUNT * sizeof(int32_t) };
static tc_tensor tensors[TENSORS];

static const tc_op *call(size_t index, tc_args *args)
{
    static const struct {
        const tc_op *op;
        int x, y, z;
    } calls[CALLS] = {{&tc_op_add, A, B, Y},
                      {&tc_op_mul, Y, Y, Y},
                      {&tc_op_transpose, Y, -1, TURNED},
                      {&tc_op_sub, TURNED, C, Z}};
    args->in[0] = &tensors[calls[index].x];
    args->in[1] = calls[index].y < 0 ? NULL : &tensors[calls[index].y];
    args->out[0] = &tensors[calls[index].z];
    return calls[index].op;
}

static int32_t *new_arena(void)
{
    return test_random_tensor(TC_I32, TC_SHAPE(IN_ARENA, COUNT), -99, 99).data;
}

/* The room lies between guards. */
static tc_sequence prepare(size_t room_bytes)
{
    int32_t *arena = new_arena();
    for (size_t i = 0; i < IN_ARENA; i++)
        tensors[i] = tc_tensor_wrap(arena + i * COUNT, TC_I32,
                                    i < TURNED ? TC_SHAPE(ROWS, COLS) : TC_SHAPE(COLS, ROWS));
    tensors[C] = test_random_tensor(TC_I32, TC_SHAPE(ROWS), -99, 99);
    return (tc_sequence){.count = CALLS,
                         .call = call,
                         .room = room_bytes ? test_tensor(TC_U8, TC_SHAPE(room_bytes)).data : NULL,
                         .room_bytes = room_bytes};
}

static void check_results(const int32_t *arena)
{
    const int32_t *c = tensors[C].data;
    for (size_t i = 0; i < COUNT; i++) {
        const int32_t sum = arena[A * COUNT + i] + arena[B * COUNT + i];
        CHECK_INT(i, sum * sum - c[i / COLS], arena[Z * COUNT + i % COLS * ROWS + i / COLS]);
    }
}

TEST(a_sequence_is_right_with_any_room)
{
    for (int checked = 0; checked < 2; checked++) {
        tc_status (*init)(tc_sequence *) = checked ? tc_sequence_init : tc_sequence_init_unchecked;
        unsigned seen = 0;
        for (size_t room = 0; !(seen >> CALLS) && room < AMPLE; room += 50) {
            tc_sequence sequence = prepare(room);
            CHECK_OK(init(&sequence));
            CHECK((sequence.kept == CALLS) == (sequence.plan_bytes <= room));
            if (!(seen >> sequence.kept & 1)) {
                CHECK_OK(tc_sequence_run(&sequence, NULL, 0));
                check_results(tensors[A].data);
            }
            seen |= 1U << sequence.kept;
            test_release();
        }
        const unsigned none = 1, all = 1U << CALLS;
        CHECK(seen & none && seen & all && seen & ~(none | all));
    }
}

TEST(a_sequence_runs_in_another_arena)
{
    for (size_t room = 0; room <= AMPLE; room += AMPLE) {
        tc_sequence sequence = prepare(room);
        int32_t *planned = tensors[A].data, *other = new_arena();
        memset(planned, TEST_POISON, ARENA_BYTES);
        CHECK_OK(tc_sequence_init(&sequence));
        CHECK_OK(tc_sequence_run_in(&sequence, planned, other, ARENA_BYTES, NULL, 0));
        check_results(other);
        const tc_tensor whole = tc_tensor_wrap(planned, TC_U8, TC_SHAPE(ARENA_BYTES));
        CHECK(test_untouched(&whole));
        CHECK_FAILS(tc_sequence_run_in(&sequence, planned, other + 1, ARENA_BYTES, NULL, 0),
                    TC_ERROR_ARGUMENT, "not aligned to 16");
        CHECK_FAILS(tc_sequence_run_in(&sequence, planned, NULL, ARENA_BYTES, NULL, 0),
                    TC_ERROR_ARGUMENT, "is null");
    }
}

static tc_sequence shared;

static void run_from_a_kernel(const tc_block *block)
{
    (void)block;
    const tc_status status = tc_sequence_run(&shared, NULL, 0);
    if (status != TC_OK)
        tc_abort(status, "%s", tc_last_error());
}

TEST(a_sequence_refuses_misuse)
{
    shared = prepare(AMPLE);
    CHECK_FAILS(tc_sequence_init(NULL), TC_ERROR_ARGUMENT, "is null");
    CHECK_FAILS(tc_sequence_init(&(tc_sequence){.call = call, .room_bytes = 2}), TC_ERROR_ARGUMENT,
                "is null");
    tensors[Z].shape.dim[0]--;
    CHECK_FAILS(tc_sequence_init(&shared), TC_ERROR_SHAPE, "Sub: ");
    CHECK_FAILS(tc_sequence_run(&shared, NULL, 0), TC_ERROR_ARGUMENT, "init has not succeeded");
    tensors[Z].shape.dim[0]++;
    CHECK_OK(tc_sequence_init(&shared));
    CHECK_FAILS(probe_run(run_from_a_kernel, 1, NO_ARGS), TC_ERROR_KERNEL, "run a sequence");
    CHECK_OK(tc_sequence_run(&shared, NULL, 0));
    check_results(tensors[A].data);
}
