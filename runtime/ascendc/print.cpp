#include <cstring>

#include "ascendc/debug.h"

namespace tc_ascend
{

/* `spec` runs from the % to the conversion, with any flags, width and length between. */
static void print_one(const char *spec, size_t length, const Printed &value)
{
    char format[32];
    const char conversion = spec[length - 1];
    const bool wants_real = strchr("aefgAEFG", conversion), is_whole = strchr("diouxX", conversion);
    snprintf(format, sizeof format, "%%%.*s%s%c", int(strspn(spec + 1, "-+ #.0123456789")),
             spec + 1, is_whole ? "ll" : "", conversion);
    const bool is_real = value.kind == Printed::REAL;
    const long long integer = is_real ? static_cast<long long>(value.real) : value.integer;
    if (wants_real)
        std::printf(format, is_real ? value.real : double(integer));
    else if (conversion == 'd' || conversion == 'i')
        std::printf(format, integer);
    else if (is_whole)
        std::printf(format, integer & (value.bytes < 8 ? UINT32_MAX : UINT64_MAX));
    else if (conversion == 'c')
        std::printf(format, int(integer));
    else
        std::printf(value.kind == Printed::ADDRESS ? format : "%p",
                    reinterpret_cast<void *>(integer));
}

void print(const char *format, std::initializer_list<Printed> values)
{
    const Printed *next = values.begin();
    while (*format) {
        const size_t length = *format == '%' ? strspn(format + 1, "-+ #.0123456789hljzt") + 2 : 1;
        const char last = format[length - 1];
        if (length > 1 && last && strchr("aefgAEFGdiouxXcsp", last) && next != values.end()) {
            print_one(format, length, *next++);
            format += length;
        } else {
            putchar(*format);
            format += 1 + (length == 2 && last == '%');
        }
    }
}

void dump(uint32_t label, tc_tile tile)
{
    char name[32];
    snprintf(name, sizeof name, "DumpTensor %u", unsigned(label));
    tc_tile_print(name, tile);
}

} // namespace tc_ascend
