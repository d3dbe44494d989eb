#include "runtime/host/device.h"

const unsigned tc_compiled_vlen = __riscv_v_min_vlen;

/* bf16 is converted with integer shifts, so it needs only f32. */
const tc_types tc_compiled_types = TC_ANY_TYPE
#ifndef __riscv_zvfh
                                   & ~TC_TYPE(TC_F16)
#endif
#if __riscv_v_elen_fp < 32
                                   & ~TC_TYPE(TC_F32) & ~TC_TYPE(TC_BF16)
#endif
#if __riscv_v_elen_fp < 64
                                   & ~TC_TYPE(TC_F64)
#endif
#if __riscv_v_elen < 64
                                   & ~TC_TYPE(TC_I64) & ~TC_TYPE(TC_U64)
#endif
    ;
