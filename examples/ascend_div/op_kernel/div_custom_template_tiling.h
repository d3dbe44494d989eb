#ifndef DIV_CUSTOM_TEMPLATE_TILING_H
#define DIV_CUSTOM_TEMPLATE_TILING_H

#include <cstdint>

struct DivCustomTemplateTilingData {
    uint32_t size;
    uint32_t tileLength;
};

#endif
