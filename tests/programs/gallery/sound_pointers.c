/* Pointers, padding and shared variables that come close to a fault, and must get no report. */
#include <riscv_vector.h>
#include <string.h>

#include "gallery.h"

static volatile int32_t sink;
static volatile size_t one = 1;

KERNEL(sound_padding_through_primitives, 1)
{
    const tc_tile real = tc_scratch(TC_F32, 1, 104), tile = padded(COUNT, 104);
    tc_cast(real, tile);
    tc_sin(real, real);
    tc_fma(real, real, real, real);
    tc_cast(tile, real);
    tc_copy_out(tc_output(0), tc_tile_view(tile, 0, 0, 1, COUNT));
}

KERNEL(sound_padding_through_registers, 1)
{
    const tc_tile tile = padded(COUNT, 128);
    int32_t *row = tc_tile_mutable_data(tile);
    for (size_t i = 0, vl; i < 128; i += vl) {
        vl = __riscv_vsetvl_e32m2(128 - i);
        vint32m2_t v = __riscv_vle32_v_i32m2(row + i, vl);
        tc_local_available(); /* A call, about which the registers are spilled. */
        vint16m1_t half = __riscv_vnsra(v, 1, vl);
        v = __riscv_vmerge(v, __riscv_vsext_vf2(half, vl), __riscv_vmsgt(v, 50, vl), vl);
        __riscv_vse32(row + i, v, vl);
    }
    tc_copy_out(tc_output(0), tc_tile_view(tile, 0, 0, 1, COUNT));
}

KERNEL(sound_padding_masked_out_of_a_sum, 1)
{
    const tc_tile tile = padded(3, 4), index = tc_scratch(TC_I32, 1, 4);
    const tc_tile is_real = tc_scratch(TC_BOOL, 1, 4), total = tc_scratch(TC_I32, 1, 1);
    vint32m1_t row = __riscv_vle32_v_i32m1(tc_tile_data(tile), 4);
    vint32m1_t zero = __riscv_vmv_v_x_i32m1(0, 4);
    vbool32_t mask = __riscv_vmsltu(__riscv_vid_v_u32m1(4), 3, 4);
    sink = __riscv_vmv_x(__riscv_vredsum(mask, row, zero, 4));
    sink = __riscv_vmv_x(__riscv_vredsum(__riscv_vmerge(zero, row, mask, 4), zero, 4));
    sink = __riscv_vmv_x(__riscv_vredsum(__riscv_vslide1up(row, 0, 4), zero, 4));
    tc_iota(index, 0, 1);
    tc_less_scalar(is_real, index, 3);
    tc_select(tile, is_real, tile, index);
    tc_reduce_sum(total, tile);
    copy_all(block);
}

KERNEL(sound_masked_lanes_past_the_tile, 1)
{
    int32_t *row = tc_tile_mutable_data(loaded(3));
    vbool32_t mask = __riscv_vmsltu(__riscv_vid_v_u32m1(4), 3, 4);
    __riscv_vse32(mask, row, __riscv_vle32(mask, row, 4), 4);
    copy_all(block);
}

KERNEL(sound_pointer_to_a_buffer_half_in_flight, 1)
{
    const tc_tile both = tc_scratch(TC_I32, 2, 10);
    int32_t *top = tc_tile_mutable_data(both);
    tc_copy_in(tc_tile_view(both, 0, 0, 1, 10), x_part(0, 10));
    for (size_t step = 0; step < 10; step++) {
        tc_copy_wait();
        if (step < 9)
            tc_copy_in(tc_tile_view(both, 1 - step % 2, 0, 1, 10), x_part(10 * step + 10, 10));
        const int32_t *again = tc_tile_data(both);
        for (size_t i = step % 2 * 10; i < step % 2 * 10 + 10; i++)
            top[i] = 2 * again[i];
        tc_copy_out(z_part(10 * step, 10), tc_tile_view(both, step % 2, 0, 1, 10));
    }
}

KERNEL(sound_pointers_as_compilers_rewrite_them, 1)
{
    const tc_tile result = tc_scratch(TC_I32, 1, COUNT);
    const char *from = tc_tile_data(loaded(COUNT));
    char *to = tc_tile_mutable_data(result);
    const volatile uintptr_t apart = (uintptr_t)to - (uintptr_t)from;
    const volatile uintptr_t words = ((uintptr_t)to >> 2) - ((uintptr_t)from >> 2);
    for (const char *at = from; at < from + BYTES; at += 8) {
        *(int32_t *)((uintptr_t)at + apart) = *(const int32_t *)at;
        *(int32_t *)((uintptr_t)at + 4 * words + 4) = ((const int32_t *)at)[1];
    }
    memmove(to + 1, to, (BYTES - 1) * one);
    tc_copy_out(tc_output(0), result);
}

KERNEL(sound_statics_with_barriers, 4)
{
    static int32_t slots[4];
    static _Thread_local int32_t own;
    own = slots[block->index] = (int32_t)block->index;
    tc_barrier();
    own += slots[(block->index + 1) % 4];
    tc_barrier();
    slots[block->index] = own;
    copy_all(block);
}

KERNEL(sound_statics_under_a_lock, 4)
{
    static int lock, arrivals;
    static volatile int total;
    for (int round = 0; round < 200; round++) {
        while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE)) {}
        total++;
        __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
    }
    __atomic_fetch_add(&arrivals, 1, __ATOMIC_RELAXED);
    copy_all(block);
}

static void add_all(const tc_block *block)
{
    (void)block;
    tc_tile ones = tc_scratch(TC_I32, 1, COUNT);
    tc_fill(ones, 1);
    tc_copy_out_add(tc_output(0), ones);
}

HOST(sound_sum_into_an_output_that_the_host_cleared, add_all)
{
    memset(z.data, 0, BYTES);
    TC_MUST(tc_run(&op, &(tc_args){.in = {&x}, .out = {&z}}));
}

static tc_stream *launched(tc_tensor *in, tc_tensor *out, const tc_event *after)
{
    static tc_plan plans[4], *plan = plans;
    tc_stream *stream = new_stream();
    if (after)
        TC_MUST(tc_stream_wait_event(stream, after));
    TC_MUST(tc_plan_init(plan, &op, &(tc_args){.in = {in}, .out = {out}}, NULL));
    TC_MUST(tc_launch(plan++, stream, new_workspace(), BYTES));
    return stream;
}

HOST(sound_streams_that_only_add, add_all)
{
    launched(&x, &x, NULL);
    TC_MUST(tc_synchronize(launched(&x, &x, NULL)));
}

HOST(sound_streams_ordered_by_events, copy_all)
{
    tc_event *event;
    TC_MUST(tc_event_create(context, &event));
    TC_MUST(tc_event_record(event, launched(&x, &z, NULL)));
    launched(&x, new_tensor(), NULL);
    TC_MUST(tc_event_record(event, launched(&z, new_tensor(), event)));
    TC_MUST(tc_synchronize(launched(new_tensor(), &z, event)));
}

static void copy_strided(const tc_block *block)
{
    const ptrdiff_t stride = block->call->args.out[0]->stride[0];
    tc_copy_out(tc_global_strided(tc_output(0), 0, 1, COUNT / 2, 0, stride), loaded(COUNT / 2));
}

HOST(sound_streams_on_interleaved_outputs, copy_strided)
{
    x.shape = z.shape = TC_SHAPE(COUNT / 2);
    z.stride[0] = 2;
    tc_tensor odd = z;
    odd.data = (int32_t *)z.data + 1;
    launched(&x, &z, NULL);
    TC_MUST(tc_synchronize(launched(&x, &odd, NULL)));
}

KERNEL(sound_rounding_mode_put_back, 1)
{
    __asm__ volatile("fsrmi 3");
    sink = (int32_t)tc_tile_get_int(loaded(8), 0, 1);
    __asm__ volatile("fsrmi 0");
    copy_all(block);
}
