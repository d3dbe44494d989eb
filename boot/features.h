/* ISA extensions, found by trying one instruction of each. */
#ifndef BOOT_FEATURES_H
#define BOOT_FEATURES_H

enum {
    FEATURE_VECTOR = 1 << 0,
    FEATURE_VECTOR_I64 = 1 << 1,
    FEATURE_VECTOR_F32 = 1 << 2,
    FEATURE_VECTOR_F64 = 1 << 3,
    FEATURE_ZBA = 1 << 4,
    FEATURE_ZBB = 1 << 5,
    FEATURE_ZBS = 1 << 6,
    FEATURE_VLEN = 1 << 7,
    FEATURE_VECTOR_F16 = 1 << 8, /* never needed: without it f16 is refused */
};

/* What the build's ARCH lets the compiler use anywhere. */
extern const unsigned tc_features_needed, tc_vlen_needed;

/* Switches on this hart's FPU and vector unit, and returns what it has. */
unsigned tc_features_enable(void);

/* This hart's VLEN. It must have a vector unit, switched on. */
unsigned tc_features_vlen(void);

/* The name of the first feature in a set. */
const char *tc_feature_name(unsigned features);

#endif
