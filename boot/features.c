#include "boot/features.h"

#include "boot/csr.h"

/* Instructions are given as words, since this file is built for the base ISA. */
#define HAS(words) EXECUTES(".4byte " words)

#define SET_E16    "0xcc80f057" /* vsetivli x0, 1, e16, m1, ta, ma */
#define SET_E32    "0xcd00f057"
#define SET_E64    "0xcd80f057"
#define VADD       ", 0x02000057" /* vadd.vv v0, v0, v0 */
#define VFSGNJ     ", 0x22001057" /* vfsgnj.vv v0, v0, v0, which raises no flags */
#define SH1ADD     "0x20002033"   /* each of these with x0 throughout */
#define ANDN       "0x40007033"
#define BSET       "0x28001033"
#define RESET_FCSR "0x00301073" /* csrw fcsr, x0: reset leaves it unspecified */

unsigned tc_features_vlen(void)
{
    return CSR_READ(VLENB) * 8;
}

unsigned tc_features_enable(void)
{
    CSR_SET(MODE(status), STATUS_FPU_ON | STATUS_VECTOR_ON);
    (void)HAS(RESET_FCSR);
    if (!HAS(SET_E32 VADD))
        return 0;
    return FEATURE_VECTOR | (tc_features_vlen() >= tc_vlen_needed) * FEATURE_VLEN |
           HAS(SET_E64 VADD) * FEATURE_VECTOR_I64 | HAS(SET_E16 VFSGNJ) * FEATURE_VECTOR_F16 |
           HAS(SET_E32 VFSGNJ) * FEATURE_VECTOR_F32 | HAS(SET_E64 VFSGNJ) * FEATURE_VECTOR_F64 |
           HAS(SH1ADD) * FEATURE_ZBA | HAS(ANDN) * FEATURE_ZBB | HAS(BSET) * FEATURE_ZBS;
}

const char *tc_feature_name(unsigned features)
{
    static const char *const names[] = {"a vector unit (V)",
                                        "64-bit vectors (Zve64x)",
                                        "f32 vectors (Zve32f)",
                                        "f64 vectors (Zve64d)",
                                        "Zba",
                                        "Zbb",
                                        "Zbs",
                                        "a longer VLEN (Zvl)",
                                        "f16 vectors (Zvfh)"};
    const char *const *name = names;
    for (; !(features & 1); features >>= 1) /* __builtin_ctz would bring in a table of 256 bytes. */
        name++;
    return *name;
}
