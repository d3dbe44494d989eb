/* The vector unit itself, an instruction at a time, accepting all that RVV 1.0 allows. This is
 * assembly, since a compiler may replace an intrinsic with other instructions.
 *
 * Most checks work on LENGTH 32-bit elements, in groups of 8 registers. Those hold LANES elements
 * even at VLEN 32, so there is always a tail. */
#include <stdio.h>

#include "harness.h"

enum { LANES = 8, LENGTH = 5, MASK = 0x16, SCALAR = 3, OLD = 0x0badf00d };

typedef union lanes {
    int32_t words[LANES];
    int16_t halves[2 * LANES];
    int8_t bytes[4 * LANES];
    float reals[LANES];
} lanes;

static const lanes old = {{OLD, OLD, OLD, OLD, OLD, OLD, OLD, OLD}};
static const lanes a = {{-70001, 6, 0x12345679, -10, 7, 0x7ead, -3, 99}};
static const lanes b = {{5, 6, -9, 2, 31, 1, 4, -8}};
static lanes result;
static long scalar_result;
static const char *instruction;

/* The name is printed first, so that it is also the last line before a trap or a hang. */
static void announce(const char *name)
{
    instruction = name;
    result = old;
    fputs("  trying ", stdout);
    puts(name);
}

static void expect(size_t index, long expected, long actual)
{
    if (expected != actual)
        FAIL("%s: element %zu should be %ld, and is %ld", instruction, index, expected, actual);
}

#define CLOBBERS                                                                                   \
    "v0", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15", "v16", "v17", "v18", "v19", "v20", \
        "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31", "vl",         \
        "vtype", "t0", "memory"

/* Runs `code` with `result` in v8, `first` in v16, `second` in v24, MASK in v0 and SCALAR in %[x].
 * %[in] and %[out] point to `first` and `result`. Then %[x] goes to `scalar_result`. */
#define EXECUTE(vtype, code, first, second) EXECUTE_WITH(SCALAR, vtype, code, first, second)
#define EXECUTE_WITH(scalar, vtype, code, first, second)                                           \
    do {                                                                                           \
        long x_register = (scalar);                                                                \
        __asm__ volatile("vsetivli zero, 1, e8, m1, ta, ma; vmv.v.x v0, %[mask]\n"                 \
                         "vsetvli zero, %[bytes], e8, m8, ta, ma\n"                                \
                         "vle8.v v8, (%[out]); vle8.v v16, (%[in]); vle8.v v24, (%[other])\n"      \
                         "vsetivli zero, %[length], " vtype "\n" code                              \
                         : [x] "+&r"(x_register)                                                   \
                         : [out] "r"(&result), [in] "r"(first), [other] "r"(second),               \
                           [bytes] "r"(sizeof(lanes)), [mask] "r"(MASK), [length] "i"(LENGTH)      \
                         : CLOBBERS);                                                              \
        scalar_result = x_register;                                                                \
    } while (0)

#define KEEP_V8 "\nvsetvli zero, %[bytes], e8, m8, ta, ma; vse8.v v8, (%[out])"
#define E32     "e32, m8, tu, mu"
#define E16     "e16, m4, tu, mu"
#define E8      "e8, m2, tu, mu"

/* The first `count` of the result's `view` must be `expected`, an expression in i. */
#define EXPECT_EACH(view, count, expected)                                                         \
    for (int i = 0; i < (count); i++)                                                              \
    expect((size_t)i, (long)(expected), (long)result.view[i])

/* The instruction, on `a` and `b`, must give `expected` and leave the tail alone. */
#define TRY(vtype, name, operands, view, expected)                                                 \
    do {                                                                                           \
        announce(name);                                                                            \
        EXECUTE(vtype, name " v8, " operands KEEP_V8, &a, &b);                                     \
        EXPECT_EACH(view, LANES, i < LENGTH ? (expected) : old.view[i]);                           \
    } while (0)

#define A      a.words[i]
#define B      b.words[i]
#define ACTIVE (MASK >> i & 1)

static size_t register_bytes(void)
{
    size_t bytes;
    __asm__ volatile("csrr %0, vlenb" : "=r"(bytes));
    return bytes;
}

static void expect_length(size_t wanted, size_t most, size_t vl, size_t in_csr)
{
    /* Between VLMAX and twice that, a core may split the work evenly. */
    size_t least = wanted <= most ? wanted : wanted < 2 * most ? (wanted + 1) / 2 : most;
    if (vl < least || vl > wanted || vl > most || in_csr != vl)
        FAIL("%s: %zu elements of at most %zu give vl %zu, and %zu in the CSR", instruction, wanted,
             most, vl, in_csr);
}

#define TRY_LENGTHS(vtype, vlmax)                                                                  \
    do {                                                                                           \
        const size_t most = (vlmax);                                                               \
        const size_t wanted[] = {0, 1, most, most + 1, 2 * most - 1, 2 * most, SIZE_MAX};          \
        announce("vsetvli " vtype);                                                                \
        for (size_t i = 0, vl, in_csr; i < COUNT_OF(wanted); i++) {                                \
            __asm__ volatile("vsetvli %0, %2, " vtype ", ta, ma; csrr %1, vl"                      \
                             : "=r"(vl), "=r"(in_csr)                                              \
                             : "r"(wanted[i])                                                      \
                             : "vl", "vtype");                                                     \
            expect_length(wanted[i], most, vl, in_csr);                                            \
        }                                                                                          \
    } while (0)

TEST(vector_length)
{
    TRY_LENGTHS("e8, m1", register_bytes());
    TRY_LENGTHS("e8, m8", register_bytes() * 8);
    TRY_LENGTHS("e8, mf4", register_bytes() / 4);
    TRY_LENGTHS("e16, mf2", register_bytes() / 4);
    TRY_LENGTHS("e32, m2", register_bytes() / 2);
    announce("vsetivli");
    __asm__ volatile("vsetivli %0, %1, " E32 : "=r"(scalar_result) : "i"(LENGTH) : "vl", "vtype");
    expect(0, LENGTH, scalar_result);
}

/* The checks after this one rely on these instructions to bring and fetch their operands. */
TEST(vector_loads_and_stores)
{
    announce("vle8.v and vse8.v");
    __asm__ volatile("vsetvli zero, %0, e8, m8, ta, ma; vle8.v v8, (%1); vse8.v v8, (%2)"
                     :
                     : "r"(sizeof a - 1), "r"(&a), "r"(&result)
                     : CLOBBERS);
    EXPECT_EACH(bytes, 4 * LANES, i < 4 * LANES - 1 ? a.bytes[i] : old.bytes[i]);
    TRY(E32, "vmv.v.x", "%[x]", words, SCALAR);
    TRY(E16, "vle16.v", "(%[in])", halves, a.halves[i]);
    TRY(E32, "vle32.v", "(%[in])", words, A);
    announce("vse16.v");
    EXECUTE(E16, "vse16.v v16, (%[out])", &a, &b);
    EXPECT_EACH(halves, LANES, i < LENGTH ? a.halves[i] : old.halves[i]);
    announce("vse32.v");
    EXECUTE(E32, "vse32.v v16, (%[out])", &a, &b);
    EXPECT_EACH(words, LANES, i < LENGTH ? A : OLD);
}

TEST(vector_register_groups)
{
    const size_t count = register_bytes() * 8 / sizeof(int32_t);
    int32_t *all = test_tensor(TC_I32, TC_SHAPE(count)).data;
    announce("vid.v over 8 registers");
    __asm__ volatile("vsetvli t0, zero, " E32 "; vid.v v8; vse32.v v8, (%0)"
                     :
                     : "r"(all)
                     : CLOBBERS);
    for (size_t i = 0; i < count; i++)
        expect(i, (long)i, all[i]);
    announce("vl8re32.v, vmv8r.v and vs8r.v");
    __asm__ volatile("vsetvli t0, zero, " E32 "; vmv.v.i v16, 0; vmv.v.i v8, 0\n"
                     "vl8re32.v v8, (%0); vse32.v v16, (%0); vmv8r.v v16, v8; vs8r.v v16, (%0)"
                     :
                     : "r"(all)
                     : CLOBBERS);
    for (size_t i = 0; i < count; i++)
        expect(i, (long)i, all[i]);
}

TEST(vector_arithmetic)
{
    TRY(E32, "vadd.vv", "v16, v24", words, A + B);
    TRY(E32, "vsub.vx", "v16, %[x]", words, A - SCALAR);
    TRY(E32, "vxor.vv", "v16, v24", words, A ^ B);
    TRY(E32, "vsra.vv", "v16, v24", words, A >> (B & 31));
    TRY(E32, "vmax.vv", "v16, v24", words, A > B ? A : B);
    TRY(E32, "vmul.vv", "v16, v24", words, (int32_t)((int64_t)A * B));
    TRY(E32, "vmulh.vv", "v16, v24", words, (int64_t)A * B >> 32);
    TRY(E32, "vdiv.vv", "v16, v24", words, A / B);
    TRY(E32, "vmacc.vx", "%[x], v24", words, OLD + SCALAR * B);
    TRY(E32, "vsext.vf4", "v16", words, a.bytes[i]);
    TRY(E8, "vwmul.vv", "v16, v24", halves, a.bytes[i] * b.bytes[i]);
    TRY(E16, "vwmacc.vx", "%[x], v16", words, OLD + SCALAR * a.halves[i]);
    TRY(E16, "vnsrl.wi", "v16, 4", halves, (int16_t)(A >> 4));
    TRY(E32, "vslidedown.vi", "v16, 2", words, a.words[i + 2]);
    TRY(E32, "vrgather.vx", "v16, %[x]", words, a.words[SCALAR]);

    int32_t sum = b.words[0];
    for (int i = 0; i < LENGTH; i++)
        sum += A;
    announce("vredsum.vs");
    EXECUTE(E32, "vredsum.vs v8, v16, v24" KEEP_V8, &a, &b);
    expect(0, sum, result.words[0]);
    announce("vmv.x.s");
    EXECUTE(E32, "vmv.x.s %[x], v16", &a, &b);
    expect(0, a.words[0], scalar_result);
}

/* An agnostic element keeps its value or becomes all ones, and each may do either. */
#define AGNOSTIC (result.words[i] == -1 ? -1 : OLD)

TEST(vector_tails)
{
    announce("vadd.vi, tail undisturbed");
    EXECUTE(E32, "vadd.vi v8, v16, 1" KEEP_V8, &a, &b);
    EXPECT_EACH(words, LANES, i < LENGTH ? A + 1 : OLD);
    announce("vadd.vi, tail agnostic");
    EXECUTE("e32, m8, ta, ma", "vadd.vi v8, v16, 1" KEEP_V8, &a, &b);
    EXPECT_EACH(words, LANES, i < LENGTH ? A + 1 : AGNOSTIC);
    announce("vadd.vi with vl 0");
    EXECUTE(E32, "vsetivli zero, 0, e32, m8, ta, ma; vadd.vi v8, v16, 1" KEEP_V8, &a, &b);
    EXPECT_EACH(words, LANES, OLD);
}

/* A mask's tail may hold anything, so only its first LENGTH bits are looked at. */
#define TRY_MASK(name, operands, expected)                                                         \
    do {                                                                                           \
        announce(name);                                                                            \
        EXECUTE(E32, name " v8, " operands KEEP_V8, &a, &b);                                       \
        for (int i = 0; i < LENGTH; i++)                                                           \
            expect((size_t)i, (expected), result.bytes[0] >> i & 1);                               \
    } while (0)

TEST(vector_masks)
{
    announce("vadd.vx, mask undisturbed");
    EXECUTE(E32, "vadd.vx v8, v16, %[x], v0.t" KEEP_V8, &a, &b);
    EXPECT_EACH(words, LANES, i < LENGTH && ACTIVE ? A + SCALAR : OLD);
    announce("vadd.vx, mask agnostic");
    EXECUTE("e32, m8, tu, ma", "vadd.vx v8, v16, %[x], v0.t" KEEP_V8, &a, &b);
    EXPECT_EACH(words, LANES, i >= LENGTH ? OLD : ACTIVE ? A + SCALAR : AGNOSTIC);
    announce("vse32.v, masked");
    EXECUTE(E32, "vse32.v v16, (%[out]), v0.t", &a, &b);
    EXPECT_EACH(words, LANES, i < LENGTH && ACTIVE ? A : OLD);
    TRY(E32, "vmerge.vvm", "v16, v24, v0", words, ACTIVE ? B : A);
    TRY_MASK("vmseq.vv", "v16, v24", A == B);
    TRY_MASK("vmslt.vv", "v16, v24", A < B);
    TRY_MASK("vmand.mm", "v16, v0", ACTIVE & a.bytes[0] >> i);
    announce("vfirst.m");
    EXECUTE(E32, "vfirst.m %[x], v0", &a, &b);
    expect(0, __builtin_ctz(MASK), scalar_result);
    announce("vcpop.m");
    EXECUTE(E32, "vcpop.m %[x], v0", &a, &b);
    expect(0, __builtin_popcount(MASK), scalar_result);
}

/* The values of vxrm. */
enum { TIES_UP, TIES_TO_EVEN, DOWN, TO_ODD, FIXED_POINT_MODES };

static int64_t shifted(int64_t value, int bits, int mode)
{
    int64_t kept = value >> bits, half = INT64_C(1) << (bits - 1), lost = value & (2 * half - 1);
    if (mode == TIES_UP)
        return kept + (lost >= half);
    if (mode == TIES_TO_EVEN)
        return kept + (lost > half || (lost == half && kept & 1));
    return mode == DOWN ? kept : kept | (lost != 0);
}

static int64_t saturated(int64_t value, int64_t most)
{
    return value > most ? most : value < -most - 1 ? -most - 1 : value;
}

/* Tries each value of `csr` below `modes`; `expected` is an expression in i and mode. */
#define TRY_MODES(csr, modes, vtype, name, operands, first, second, view, expected)                \
    do {                                                                                           \
        announce(name);                                                                            \
        for (int mode = 0; mode < (modes); mode++) {                                               \
            test_note(csr " %d", mode);                                                            \
            EXECUTE_WITH(mode, vtype,                                                              \
                         "csrrw t0, " csr ", %[x]; " name " v8, " operands "; csrw " csr           \
                         ", t0" KEEP_V8,                                                           \
                         first, second);                                                           \
            EXPECT_EACH(view, LENGTH, expected);                                                   \
        }                                                                                          \
    } while (0)

TEST(vector_fixed_point_rounding)
{
    /* In quarters, these lie on both kinds of tie and on each side of one. The last saturates. */
    static const lanes x = {{10, -10, 13, -5, 0x7ffffff6}};
    static const lanes quarters = {{1 << 29, 1 << 29, 1 << 29, 1 << 29, 1 << 29}};
    TRY_MODES("vxrm", FIXED_POINT_MODES, E32, "vssra.vi", "v16, 2", &x, &b, words,
              shifted(x.words[i], 2, mode));
    TRY_MODES("vxrm", FIXED_POINT_MODES, E32, "vssrl.vi", "v16, 2", &x, &b, words,
              shifted((uint32_t)x.words[i], 2, mode));
    TRY_MODES("vxrm", FIXED_POINT_MODES, E32, "vsmul.vv", "v16, v24", &x, &quarters, words,
              shifted(x.words[i], 2, mode));
    TRY_MODES("vxrm", FIXED_POINT_MODES, E16, "vnclip.wi", "v16, 2", &x, &b, halves,
              saturated(shifted(x.words[i], 2, mode), INT16_MAX));
    TRY_MODES("vxrm", FIXED_POINT_MODES, E32, "vsadd.vv", "v16, v24", &x, &quarters, words,
              saturated((int64_t)x.words[i] + quarters.words[i], INT32_MAX));
}

#ifdef __riscv_zve32f
TEST(vector_float_rounding)
{
    /* In the order of frm: ties to even, towards zero, down, up, and ties away from zero. */
    static const int8_t rounded[][LENGTH] = {{2, -2, 4, 1, -2},
                                             {2, -2, 3, 1, -1},
                                             {2, -3, 3, 1, -2},
                                             {3, -2, 4, 2, -1},
                                             {3, -3, 4, 1, -2}};
    enum { MODES = COUNT_OF(rounded), BIG = 3 << 22 }; /* Floats near BIG are 1 apart. */
    static const lanes x = {.reals = {2.5F, -2.5F, 3.5F, 1.25F, -1.75F}};
    static const lanes big = {.reals = {BIG, -BIG, BIG, BIG, -BIG}};
    TRY_MODES("frm", MODES, E32, "vfcvt.x.f.v", "v16", &x, &b, words, rounded[mode][i]);
    TRY_MODES("frm", MODES, E32, "vfadd.vv", "v16, v24", &x, &big, reals,
              (long)big.reals[i] + rounded[mode][i]);
}

TEST(vector_fused_multiply_add)
{
    /* The square of 4097 needs 25 bits, so rounding it before the addition would lose its 1. */
    static const lanes x = {.reals = {4097, 4097, 4097, 4097, 4097}};
    announce("vfmacc.vv");
    for (int i = 0; i < LANES; i++)
        result.reals[i] = -4096.0F * 4098;
    EXECUTE(E32, "vfmacc.vv v8, v16, v24" KEEP_V8, &x, &x);
    EXPECT_EACH(reals, LENGTH, 1);
}
#endif

TEST(vector_strided_accesses)
{
    TRY(E8, "vlse8.v", "(%[in]), %[x]", bytes, a.bytes[SCALAR * i]);
    announce("vlse16.v");
    EXECUTE_WITH(6, E16, "vlse16.v v8, (%[in]), %[x]" KEEP_V8, &a, &b);
    EXPECT_EACH(halves, LANES, i < LENGTH ? a.halves[3 * i] : old.halves[i]);
    announce("vlse32.v, stride -4");
    EXECUTE_WITH(-4, E32, "addi t0, %[in], 28; vlse32.v v8, (t0), %[x]" KEEP_V8, &a, &b);
    EXPECT_EACH(words, LANES, i < LENGTH ? a.words[7 - i] : OLD);
    announce("vlse32.v, stride 0");
    EXECUTE(E32, "vlse32.v v8, (%[in]), zero" KEEP_V8, &a, &b);
    EXPECT_EACH(words, LANES, i < LENGTH ? a.words[0] : OLD);
    announce("vsse8.v");
    EXECUTE(E8, "vsse8.v v16, (%[out]), %[x]", &a, &b);
    EXPECT_EACH(bytes, 4 * LANES,
                i % SCALAR == 0 && i / SCALAR < LENGTH ? a.bytes[i / SCALAR] : old.bytes[i]);
    announce("vsse32.v, stride -4");
    EXECUTE_WITH(-4, E32, "addi t0, %[out], 28; vsse32.v v16, (t0), %[x]", &a, &b);
    EXPECT_EACH(words, LANES, 7 - i < LENGTH ? a.words[7 - i] : OLD);
}

TEST(vector_indexed_accesses)
{
    /* Offsets are in bytes, and unsigned. */
    static const lanes offsets = {{28, 0, 12, 4, 20}};
    static const lanes high_offsets = {.bytes = {-128 + 31, -128, -128 + 9, -128 + 9, -128 + 2}};
    announce("vluxei32.v");
    EXECUTE(E32, "vluxei32.v v8, (%[in]), v24" KEEP_V8, &a, &offsets);
    EXPECT_EACH(words, LANES, i < LENGTH ? a.words[offsets.words[i] / 4] : OLD);
    announce("vluxei8.v");
    EXECUTE(E8, "addi t0, %[in], -128; vluxei8.v v8, (t0), v24" KEEP_V8, &a, &high_offsets);
    EXPECT_EACH(bytes, LANES, i < LENGTH ? a.bytes[high_offsets.bytes[i] + 128] : old.bytes[i]);
    announce("vsuxei32.v");
    EXECUTE(E32, "vsuxei32.v v16, (%[out]), v24", &a, &offsets);
    lanes scattered = old;
    for (int i = 0; i < LENGTH; i++)
        scattered.words[offsets.words[i] / 4] = A;
    EXPECT_EACH(words, LANES, scattered.words[i]);
}
