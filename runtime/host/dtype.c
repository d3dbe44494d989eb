/* Type names, and single elements of any type. */
#include <string.h>
#include <tilecore/dtype.h>

const char *tc_dtype_name(tc_dtype dtype)
{
    static const char names[TC_DTYPE_COUNT][5] = {"none", "f16", "bf16", "f32", "f64",
                                                  "i8",   "u8",  "i16",  "u16", "i32",
                                                  "u32",  "i64", "u64",  "bool"};
    return (unsigned)dtype < TC_DTYPE_COUNT ? names[dtype] : "an unknown type";
}

static bool is_float(tc_dtype dtype)
{
    return TC_TYPE(dtype) & (TC_FLOATS | TC_TYPE(TC_BF16));
}

/* The bits of `value` as an integer of `dtype`. It works on the double's fields, since arithmetic
 * on doubles would add several KiB of soft float to every program of a core that lacks them. */
static int64_t saturate(double value, tc_dtype dtype)
{
    enum { FRACTION_BITS = 52, BIAS = 1023 };
    const uint64_t top = UINT64_C(1) << 63, infinity = UINT64_C(0x7ff) << FRACTION_BITS;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    const bool negative = bits & top, is_unsigned = TC_TYPE(dtype) & TC_UNSIGNED;
    bits &= ~top;
    if (dtype == TC_BOOL)
        return bits != 0;
    const int exponent = (int)(bits >> FRACTION_BITS) - BIAS;
    if (bits > infinity || exponent < 0 || (negative && is_unsigned))
        return 0;
    const int magnitude_bits = 8 * (int)tc_dtype_size(dtype) - !is_unsigned;
    const uint64_t magnitude = exponent >= magnitude_bits
                                   ? (UINT64_MAX >> (64 - magnitude_bits)) + negative
                                   : (bits << (63 - FRACTION_BITS) | top) >> (63 - exponent);
    return (int64_t)(negative ? -magnitude : magnitude);
}

static int64_t load_integer(const void *array, tc_dtype dtype, ptrdiff_t index)
{
    switch (dtype) {
    case TC_I8:
        return ((const int8_t *)array)[index];
    case TC_I16:
        return ((const int16_t *)array)[index];
    case TC_U16:
        return ((const uint16_t *)array)[index];
    case TC_I32:
        return ((const int32_t *)array)[index];
    case TC_U32:
        return ((const uint32_t *)array)[index];
    case TC_I64:
    case TC_U64:
        return ((const int64_t *)array)[index];
    default:
        return ((const uint8_t *)array)[index];
    }
}

static void store_integer(void *array, tc_dtype dtype, ptrdiff_t index, int64_t value)
{
    switch (tc_dtype_size(dtype)) {
    case 1:
        ((uint8_t *)array)[index] = dtype == TC_BOOL ? value != 0 : (uint8_t)value;
        break;
    case 2:
        ((uint16_t *)array)[index] = (uint16_t)value;
        break;
    case 4:
        ((uint32_t *)array)[index] = (uint32_t)value;
        break;
    default:
        ((int64_t *)array)[index] = value;
    }
}

double tc_element_get(const void *array, tc_dtype dtype, ptrdiff_t index)
{
    switch (dtype) {
    case TC_F16:
        return tc_f16_to_float(((const tc_f16 *)array)[index]);
    case TC_BF16:
        return tc_bf16_to_float(((const tc_bf16 *)array)[index]);
    case TC_F32:
        return ((const float *)array)[index];
    case TC_F64:
        return ((const double *)array)[index];
    case TC_U64:
        return (double)((const uint64_t *)array)[index];
    default:
        return (double)load_integer(array, dtype, index);
    }
}

void tc_element_set(void *array, tc_dtype dtype, ptrdiff_t index, double value)
{
    switch (dtype) {
    case TC_F16:
        ((tc_f16 *)array)[index] = tc_f16_from_double(value);
        break;
    case TC_BF16:
        ((tc_bf16 *)array)[index] = tc_bf16_from_double(value);
        break;
    case TC_F32:
        ((float *)array)[index] = (float)value;
        break;
    case TC_F64:
        ((double *)array)[index] = value;
        break;
    default:
        store_integer(array, dtype, index, saturate(value, dtype));
    }
}

int64_t tc_element_get_int(const void *array, tc_dtype dtype, ptrdiff_t index)
{
    return is_float(dtype) ? saturate(tc_element_get(array, dtype, index), TC_I64)
                           : load_integer(array, dtype, index);
}

void tc_element_set_int(void *array, tc_dtype dtype, ptrdiff_t index, int64_t value)
{
    if (is_float(dtype))
        tc_element_set(array, dtype, index, (double)value);
    else
        store_integer(array, dtype, index, value);
}
