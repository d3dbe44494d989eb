/* Random sweeps against plain loops. Each is z = sum(x * w) + b, summed over its first axes, with
 * any layout of each operand. That takes in broadcasts, transposes, products and convolutions. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "sweeper.h"

enum { X, W, B, Z, OPERANDS };
enum { ROUNDS = 100, MOST_AXES = 5 };

typedef struct problem {
    unsigned summed;   /* the number of axes, from 0, that z is summed over */
    unsigned unlisted; /* bit a: axis a makes no operand's rows or columns */
    /* Of each operand's columns and then its rows, fastest first. */
    struct side {
        unsigned count, axis[MOST_AXES];
    } side[OPERANDS][2];
} problem;

static bool one_in(size_t odds)
{
    return test_between(1, odds) == 1;
}

static const tc_halo *halo_on(const tc_sweep *sweep, unsigned operand, unsigned axis)
{
    for (unsigned i = 0; operand == X && i < sweep->halos; i++)
        if (sweep->halo[i].axis == axis)
            return &sweep->halo[i];
    return NULL;
}

/* Counts through a box. False after its last index. */
static bool next_index(size_t *index, const size_t *count, unsigned first, unsigned axes)
{
    for (unsigned axis = first; axis < axes; index[axis++] = 0)
        if (++index[axis] < count[axis])
            return true;
    return false;
}

static bool has_elements(const size_t *count, unsigned first, unsigned axes)
{
    while (first < axes && count[first] > 0)
        first++;
    return first == axes;
}

/* The kernel. */

static size_t span_of(const tc_halo *halo, const size_t *count)
{
    size_t span =
        (count[halo->axis] - 1) * halo->stride + (count[halo->taps] - 1) * halo->dilation + 1;
    return halo->whole_strides ? (span + halo->stride - 1) / halo->stride * halo->stride : span;
}

/* Where an index, counted from the start of the step, lies in an operand's tile. */
static struct spot {
    size_t col, row;
} spot_of(const problem *p, const tc_step *step, unsigned operand, tc_tile tile,
          const size_t *index)
{
    size_t place[2] = {0, 0}, length[2] = {1, 1};
    for (unsigned side = 0; side < 2; side++) {
        for (unsigned i = 0; i < p->side[operand][side].count; i++) {
            const unsigned axis = p->side[operand][side].axis[i];
            const tc_halo *halo = halo_on(step->sweep, operand, axis);
            place[side] += length[side] *
                           (halo ? index[axis] * halo->stride + index[halo->taps] * halo->dilation
                                 : index[axis]);
            length[side] *= halo ? span_of(halo, step->count) : step->count[axis];
        }
    }
    REQUIRE(tile.cols == length[0] && tile.rows == length[1]);
    if (step->sweep->operand[operand].flags & TC_DENSE)
        REQUIRE(tile.rows == 1 || tile.pitch == tile.cols);
    return (struct spot){place[0], place[1]};
}

static int32_t get(const problem *p, const tc_step *step, unsigned operand, tc_tile tile,
                   const size_t *index)
{
    const struct spot spot = spot_of(p, step, operand, tile, index);
    return TC_TILE_GET(int32_t, tile, spot.row, spot.col);
}

static tc_tile fetch_unmoved(const tc_step *step, unsigned operand)
{
    const tc_global window = tc_step_window(step, operand);
    const tc_tile tile = tc_scratch(TC_I32, window.rows, window.cols);
    tc_copy_in(tile, window);
    tc_copy_wait();
    return tile;
}

static void multiply_and_sum(void *state, const tc_step *step)
{
    const problem *p = state;
    const unsigned axes = step->sweep->axes;
    const tc_tile x = step->tile[X], b = step->tile[B], z = step->tile[Z];
    const tc_tile w =
        step->sweep->operand[W].flags & TC_UNMOVED ? fetch_unmoved(step, W) : step->tile[W];
    for (unsigned axis = 0; axis < axes; axis++) {
        if (step->count[axis] == 0 && step->sweep->operand[W].stride[axis])
            REQUIRE(w.rows * w.cols == 0);
        REQUIRE(step->count[axis] <= step->sweep->tile[axis]);
    }
    size_t index[MOST_AXES] = {0};
    do {
        int32_t sum = step->begun & ((1U << p->summed) - 1) ? get(p, step, Z, z, index) : 0;
        sum += b.rows ? get(p, step, B, b, index) : 0;
        for (bool more = has_elements(step->count, 0, p->summed); more;
             more = next_index(index, step->count, 0, p->summed))
            sum += get(p, step, X, x, index) * get(p, step, W, w, index);
        const struct spot spot = spot_of(p, step, Z, z, index);
        TC_TILE_SET(int32_t, z, spot.row, spot.col, sum);
    } while (next_index(index, step->count, p->summed, axes));
}

/* The descriptions. */

static void shuffle(unsigned *axis, unsigned count)
{
    for (unsigned i = count; i > 1; i--) {
        const unsigned other = (unsigned)test_between(0, i - 1), held = axis[other];
        axis[other] = axis[i - 1];
        axis[i - 1] = held;
    }
}

static void choose_axes(tc_sweep *sweep, problem *p)
{
    sweep->axes = (unsigned)test_between(1, MOST_AXES);
    p->summed = (unsigned)test_between(0, sweep->axes < 3 ? sweep->axes : 3);
    for (unsigned axis = 0; axis < sweep->axes; axis++) {
        const bool summed = axis < p->summed;
        sweep->length[axis] = summed && one_in(12) ? 0 : test_between(1, 14 / sweep->axes + 2);
        sweep->part[axis] = summed || one_in(2) ? 0 : test_between(1, 5);
        sweep->tile[axis] = one_in(2) ? 0 : one_in(3) ? TC_WHOLE : test_between(1, 4);
        if (one_in(6)) {
            p->unlisted |= 1U << axis;
            sweep->tile[axis] = 1;
        }
    }
}

static void choose_halos(tc_sweep *sweep, problem *p)
{
    sweep->fill = (double)test_between(1, 9);
    const unsigned most = MIN(MIN(p->summed, sweep->axes - p->summed), TC_SWEEP_HALOS);
    for (unsigned taps = 0; taps < most && !one_in(3); taps++) {
        tc_halo *halo = &sweep->halo[taps];
        sweep->halos = taps + 1;
        *halo = (tc_halo){.axis = (uint8_t)(p->summed + taps), .taps = (uint8_t)taps};
        halo->stride = test_between(1, 3);
        halo->dilation = test_between(1, 2);
        halo->before = one_in(2) ? 0 : test_between(1, 4);
        halo->size =
            one_in(2) || !sweep->length[taps] ? test_between(1, 7) : span_of(halo, sweep->length);
        halo->whole_strides = one_in(4);
        halo->skips_padding = one_in(2);
        if (halo->skips_padding)
            sweep->fill = 0; /* So that what is skipped would have added nothing. */
        p->unlisted &= ~(1U << halo->axis);
    }
}

/* Lays out an operand that moves along the axes of `moves`, and returns the size of its tensor. */
static size_t choose_strides(tc_sweep *sweep, unsigned number, const unsigned *order,
                             unsigned moves)
{
    tc_operand *operand = &sweep->operand[number];
    const bool plain = one_in(2);
    size_t size = 1;
    for (unsigned i = 0; i < sweep->axes; i++) {
        const unsigned axis = order[i];
        const tc_halo *halo = halo_on(sweep, number, axis);
        const size_t length = halo ? halo->size : sweep->length[axis];
        if (!(moves >> axis & 1))
            continue;
        const size_t stride = size + (!plain && one_in(3));
        const bool backwards = !plain && length > 0 && one_in(3);
        operand->stride[axis] = backwards ? -(ptrdiff_t)stride : (ptrdiff_t)stride;
        operand->offset += backwards ? (ptrdiff_t)((length - 1) * stride) : 0;
        size = stride * (length ? length : 1);
    }
    return size;
}

static void choose_sides(tc_sweep *sweep, problem *p, unsigned number, const unsigned *order,
                         unsigned listed)
{
    tc_operand *operand = &sweep->operand[number];
    const size_t columns = test_between(0, sweep->axes);
    int list[2][MOST_AXES];
    memset(list, -1, sizeof list);
    for (unsigned i = 0; i < sweep->axes; i++) {
        struct side *side = &p->side[number][i >= columns];
        if (listed >> order[i] & 1) {
            list[i >= columns][side->count] = (int)order[i];
            side->axis[side->count++] = order[i];
        }
    }
    operand->cols = TC_AXES(list[0][0], list[0][1], list[0][2], list[0][3], list[0][4]);
    operand->rows = TC_AXES(list[1][0], list[1][1], list[1][2], list[1][3], list[1][4]);
}

static tc_tensor choose_operand(tc_sweep *sweep, problem *p, unsigned number)
{
    const unsigned all = (1U << sweep->axes) - 1, summed = (1U << p->summed) - 1;
    unsigned allowed = number >= B ? all & ~summed : all, needed = number == Z ? allowed : 0;
    for (unsigned i = 0; number == X && i < sweep->halos; i++) {
        allowed &= ~(1U << sweep->halo[i].taps);
        needed |= 1U << sweep->halo[i].axis;
    }
    unsigned moves = needed;
    for (unsigned axis = 0; axis < sweep->axes; axis++)
        moves |= one_in(4) ? 0 : allowed & 1U << axis;
    const unsigned repeats = allowed & (unsigned)test_random();

    tc_operand *operand = &sweep->operand[number];
    operand->port = (uint8_t)(number == Z ? TC_OUTPUT(0) : TC_INPUT(number));
    operand->flags = (one_in(3) ? TC_DENSE : 0) | (number == X ? TC_HALO : 0);
    operand->only_last = (uint16_t)(number == B ? summed : 0);
    unsigned order[MOST_AXES] = {0, 1, 2, 3, 4};
    shuffle(order, sweep->axes);
    const size_t size = choose_strides(sweep, number, order, moves);
    if (one_in(3))
        shuffle(order, sweep->axes);
    choose_sides(sweep, p, number, order, (moves | repeats) & ~p->unlisted);
    if (number == W && p->side[W][0].count <= 1 && p->side[W][1].count <= 1 && one_in(3)) {
        operand->flags = TC_UNMOVED;
        operand->scratch = sizeof(int32_t);
    }
    return small_integers(size);
}

/* The reference. */

static int32_t *element_at(const tc_sweep *sweep, const tc_tensor *tensors, unsigned number,
                           const size_t *index)
{
    ptrdiff_t offset = sweep->operand[number].offset;
    for (unsigned axis = 0; axis < sweep->axes; axis++) {
        const tc_halo *halo = halo_on(sweep, number, axis);
        size_t position = index[axis];
        if (halo) {
            position = position * halo->stride + index[halo->taps] * halo->dilation - halo->before;
            if (position >= halo->size)
                return NULL;
        }
        offset += (ptrdiff_t)position * sweep->operand[number].stride[axis];
    }
    return elements_of(&tensors[number]) + offset;
}

static void work_out(const tc_sweep *sweep, unsigned summed, const tc_tensor *tensors, bool biased)
{
    size_t index[MOST_AXES] = {0};
    do {
        int32_t sum = biased ? *element_at(sweep, tensors, B, index) : 0;
        for (bool more = has_elements(sweep->length, 0, summed); more;
             more = next_index(index, sweep->length, 0, summed)) {
            const int32_t *x = element_at(sweep, tensors, X, index);
            sum += (x ? *x : (int32_t)sweep->fill) * *element_at(sweep, tensors, W, index);
        }
        *element_at(sweep, tensors, Z, index) = sum;
    } while (next_index(index, sweep->length, summed, sweep->axes));
}

/* Leaves little more local memory than the least tiles need, so that planning must cut axes. */
static void crowd(tc_sweep *sweep, const tc_args *args)
{
    sweeper_bind(args);
    const size_t needed = tc_sweep_bytes(sweep) + test_between(0, 200);
    sweep->scratch = needed < tc_device()->local_bytes ? tc_device()->local_bytes - needed : 0;
}

/* The elements of a row that the sweep writes, as a strided tensor. */
static tc_tensor written_part(const tc_sweep *sweep, unsigned summed, tc_tensor row)
{
    row.shape.rank = (int)(sweep->axes - summed);
    for (unsigned axis = summed; axis < sweep->axes; axis++) {
        row.shape.dim[axis - summed] = sweep->length[axis];
        row.stride[axis - summed] = labs(sweep->operand[Z].stride[axis]);
    }
    return row;
}

TEST(random_sweeps_match_plain_loops)
{
    for (unsigned round = 0; round < ROUNDS; round++) {
        test_note("round %u", round);
        sweeper *s = sweeper_begin(multiply_and_sum);
        tc_sweep *sweep = &s->sweep;
        problem p = {0};
        s->state = &p;
        sweep->operands = OPERANDS;
        sweep->blocks = test_between(0, 4);
        sweep->repeatable = one_in(4);
        choose_axes(sweep, &p);
        choose_halos(sweep, &p);
        tc_tensor t[OPERANDS];
        for (unsigned i = 0; i < OPERANDS; i++)
            t[i] = choose_operand(sweep, &p, i);

        /* Both start alike, as the gaps between the output's elements must be left as they are. */
        tc_tensor z = test_tensor(TC_I32, t[Z].shape);
        memcpy(z.data, t[Z].data, tc_tensor_bytes(&z));
        const bool biased = !one_in(4);
        work_out(sweep, p.summed, t, biased);

        tc_tensor results = written_part(sweep, p.summed, z);
        const tc_args args = {.in = {&t[X], &t[W], biased ? &t[B] : NULL}, .out = {&results}};
        if (one_in(2))
            crowd(sweep, &args);
        s->plans_in_kernel = one_in(4);
        CHECK_OK(sweeper_run(&args));
        for (size_t i = 0; i < z.shape.dim[0]; i++)
            CHECK_INT(i, elements_of(&t[Z])[i], elements_of(&z)[i]);
        test_release();
    }
}
