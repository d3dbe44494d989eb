#include "kernels/vector/blocks/formats.h"

const tc_block_format tc_block_formats[] = {
    {"Q8_0", TC_Q8_0, TC_U8, 8, 1, 2, 128, TC_BLOCK, 34},
    {"Q4_0", TC_Q4_0, TC_U8, 4, 2, 2, 128, TC_BLOCK, 18},
    {"Q5_0", TC_Q5_0, TC_U8, 5, 1, 2, 128, TC_BLOCK, 22},
    {"Q4_K", TC_Q4_K, TC_U8, 4, 2, 20, 128, TC_STRETCH, 144},
    {"Q5_K", TC_Q5_K, TC_U8, 5, 1, 20, 128, TC_STRETCH, 176},
    {"Q6_K", TC_Q6_K, TC_U8, 6, 1, 18, 128, TC_STRETCH, 210},
    {"F16", TC_HALVES, TC_U16, 16, 1, 0, 128, 1, 2},
    {"BF16", TC_BRAINS, TC_U32, 16, 2, 0, 64, 1, 2},
};
