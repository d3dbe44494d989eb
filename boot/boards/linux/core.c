/* What the core has. This is built for the base ISA; TC_EXTENSIONS lists those of ARCH.
 *
 * An extension is there if the kernel's riscv_hwprobe says so. Its silence proves nothing: the call
 * came with Linux 6.4, and most of its bits later. So then one instruction is tried. */
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "linux.h"

/* From Linux's asm/hwprobe.h, which older systems lack. */
enum { HWPROBE_CALL = 258, KEY_EXTENSIONS = 4 };
#define BIT(number) (1ULL << (number))
#define HAS_V       BIT(2)
#define HAS_ZVE32X  BIT(37)

/* The extensions that all CPUs have, or 0 if the kernel does not say. */
static uint64_t ask_kernel(void)
{
    struct {
        int64_t key;
        uint64_t value;
    } pair = {KEY_EXTENSIONS, 0};
    return syscall(HWPROBE_CALL, &pair, 1L, 0L, NULL, 0L) == 0 ? pair.value : 0;
}

#define WITH(extension, code) ".option push\n.option arch, +" extension "\n" code "\n.option pop"
#define TRIAL(extension, code)                                                                     \
    static bool try_##extension(void)                                                              \
    {                                                                                              \
        __asm__ volatile(WITH("zve32x, +" #extension, code));                                      \
        return true;                                                                               \
    }
/* Each changes only registers that a function may, and raises no flag. */
#define ON(bits, operation) "vsetivli x0, 1, e" #bits ", m1, ta, ma\n" operation " v0, v0, v0"
TRIAL(zve64x, ON(64, "vadd.vv"))
TRIAL(zve32f, ON(32, "vfsgnj.vv"))
TRIAL(zve64d, ON(64, "vfsgnj.vv"))
TRIAL(zvfh, ON(16, "vfsgnj.vv"))
TRIAL(zvkb, ON(32, "vandn.vv"))
TRIAL(zvbb, "vsetivli x0, 1, e32, m1, ta, ma\nvclz.v v0, v0")
TRIAL(zfhmin, "fmv.x.h x0, f0")
TRIAL(zfh, "fclass.h x0, f0")
TRIAL(zfa, "fli.d ft0, 1.0")
TRIAL(zba, "sh1add x0, x0, x0")
TRIAL(zbb, "andn x0, x0, x0")
TRIAL(zbs, "bset x0, x0, x0")
TRIAL(zbc, "clmulr x0, x0, x0")
TRIAL(zbkb, "pack x0, x0, x1")
TRIAL(zicond, "czero.eqz x0, x0, x0")
TRIAL(zcb, "c.not a5")

/* Those that a compiler or the library may use unasked. */
static const struct extension {
    const char *word; /* as in TC_EXTENSIONS */
    const char *name; /* null if only f16 needs it */
    uint64_t bits;    /* any of which shows it */
    bool (*trial)(void);
} extensions[] = {
    {" zve64x ", "64-bit vectors (Zve64x)", HAS_V | BIT(39), try_zve64x},
    {" zve32f ", "f32 vectors (Zve32f)", HAS_V | BIT(38), try_zve32f},
    {" zve64d ", "f64 vectors (Zve64d)", HAS_V | BIT(41), try_zve64d},
    {" zba ", "Zba", BIT(3), try_zba},
    {" zbb ", "Zbb", BIT(4), try_zbb},
    {" zbs ", "Zbs", BIT(5), try_zbs},
    {" zbc ", "Zbc", BIT(7), try_zbc},
    {" zbkb ", "Zbkb", BIT(8), try_zbkb},
    {" zvbb ", "Zvbb", BIT(17), try_zvbb},
    {" zvkb ", "Zvkb", BIT(19), try_zvkb},
    {" zfa ", "Zfa", BIT(32), try_zfa},
    {" zicond ", "Zicond", BIT(35), try_zicond},
    {" zcb ", "Zcb", BIT(44), try_zcb},
    {" zfh ", NULL, BIT(27), try_zfh},
    {" zfhmin ", NULL, BIT(28), try_zfhmin},
    {" zvfh ", NULL, BIT(30), try_zvfh},
};

/* Vendors' kernels report T-Head's draft 0.7.1 as V. That has no vcsr, and reserves the bits of
 * vtype that say "agnostic"; vsetvl is the same instruction in both. */
static bool try_ratified_vectors(void)
{
    enum { E8_M1_AGNOSTIC = 0xc0 };
    unsigned long type;
    __asm__ volatile(WITH("zve32x", "vsetvl %0, x0, %1\ncsrr %0, vcsr\ncsrr %0, vtype")
                     : "=&r"(type)
                     : "r"((unsigned long)E8_M1_AGNOSTIC));
    return type == E8_M1_AGNOSTIC;
}

static unsigned long read_vlen(void)
{
    unsigned long bytes;
    __asm__ volatile(WITH("zve32x", "csrr %0, vlenb") : "=r"(bytes));
    return bytes * 8;
}

tc_types tc_linux_check_core(void)
{
    const uint64_t known = ask_kernel();
    /* A kernel that does not offer the unit would not save its registers. */
    if (!(getauxval(AT_HWCAP) & BIT('V' - 'A')) && !(known & (HAS_V | HAS_ZVE32X)))
        tc_linux_refuse("this program needs a vector unit (V), which the core lacks or the kernel "
                        "does not support");
    if (!tc_linux_try(try_ratified_vectors))
        tc_linux_refuse("this program needs a vector unit (V) of version 1.0; this one is a draft, "
                        "as T-Head's 0.7.1 is, or is switched off by abi.riscv_v_default_allow");
    if (read_vlen() < TC_LEAST_VLEN)
        tc_linux_refuse(
            "this program needs a VLEN of %d, and the core has %lu; choose another ARCH",
            TC_LEAST_VLEN, read_vlen());
    tc_types lacks = 0;
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++) {
        const struct extension *e = &extensions[i];
        if (!strstr(TC_EXTENSIONS, e->word) || known & e->bits || tc_linux_try(e->trial))
            continue;
        if (e->name)
            tc_linux_refuse("this program needs %s, which the core lacks; choose another ARCH",
                            e->name);
        lacks = TC_TYPE(TC_F16);
    }
    return lacks;
}

/* The kernel has them from the device tree, which often leaves them out. Under qemu-user, sysfs
 * would give the host's. */
tc_caches tc_linux_caches(void)
{
    enum { LINE = 64 };
    tc_caches caches = {.l1_bytes = 32 << 10, .l2_bytes = 512 << 10, .l1_ways = 4}; /* the K1's */
    const long l1 = sysconf(_SC_LEVEL1_DCACHE_SIZE), ways = sysconf(_SC_LEVEL1_DCACHE_ASSOC),
               l2 = sysconf(_SC_LEVEL2_CACHE_SIZE);
    if (ways > 0 && l1 >= ways * LINE) {
        caches.l1_bytes = (size_t)l1;
        caches.l1_ways = (unsigned)ways;
    }
    if (l2 > 0)
        caches.l2_bytes = (size_t)l2;
    return caches;
}

static bool has_line(const char *path, const char *wanted)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool found = false;
    for (char line[256]; !found && fgets(line, sizeof line, file);)
        found = strcmp(line, wanted) == 0;
    (void)fclose(file);
    return found;
}

/* The first is what qemu-user makes up, and the second what a kernel sees on QEMU's virt machine.
 */
bool tc_linux_is_emulated(void)
{
    return has_line("/proc/cpuinfo", "uarch\t\t: qemu\n") ||
           has_line("/proc/device-tree/model", "riscv-virtio,qemu");
}
