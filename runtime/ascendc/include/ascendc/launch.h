/* Calling a kernel: as an operator's, with addresses for its ports, or directly with its own
 * arguments. The build writes the code that uses these. */
#ifndef ASCENDC_LAUNCH_H
#define ASCENDC_LAUNCH_H

#include <tuple>

#include "repeats.h"

namespace tc_ascend
{

template <size_t count, typename... Parameters, size_t... i>
void call(void (*kernel)(Parameters...), uint8_t *const *addresses, std::index_sequence<i...>)
{
    static_assert(sizeof...(i) <= count, "the kernel has more parameters than the operator has "
                                         "inputs and outputs, a workspace and tiling data");
    kernel(reinterpret_cast<Parameters>(addresses[i])...);
}

template <size_t count, typename... Parameters>
void call(void (*kernel)(Parameters...), uint8_t *const *addresses)
{
    call<count>(kernel, addresses, std::index_sequence_for<Parameters...>());
}

struct Grid {
    const char *name;
    uint32_t ratio, blocks;
    void *stream;
};

/* Runs `body` as each block. The pointers tell which allocations it uses. Gives ACL's status. */
int launch_directly(Grid grid, std::initializer_list<const void *> pointers, Callback<int> body);

/* A launcher takes every pointer as void *, and a struct by its address. */
template <typename Parameter, typename Argument> Parameter as_parameter(Argument argument)
{
    if constexpr (std::is_pointer_v<Argument> && std::is_class_v<Parameter>)
        return *static_cast<const Parameter *>(argument);
    else
        return (Parameter)argument;
}

template <typename T> const void *pointer_in(const T &value)
{
    if constexpr (std::is_pointer_v<T>)
        return value;
    else
        return nullptr;
}

template <typename... Parameters, typename... Arguments>
int launch(void (*kernel)(Parameters...), Grid grid, Arguments... arguments)
{
    return launch_directly(grid, {pointer_in(arguments)...},
                           [&](int) { kernel(as_parameter<Parameters>(arguments)...); });
}

/* The build turns kernel<<<blocks, control, stream>>>(...) into
 * kernel ->* Chevrons("kernel", ratio, blocks, control, stream)(...). */
struct Chevrons {
    Grid grid;

    Chevrons(const char *name, uint32_t ratio, uint32_t blocks, const void * = nullptr,
             void *stream = nullptr)
        : grid{name, ratio, blocks, stream}
    {
    }
    template <typename... Arguments> auto operator()(Arguments... arguments) const
    {
        return Pending<Arguments...>{grid, {arguments...}};
    }

    template <typename... Arguments> struct Pending {
        Grid grid;
        std::tuple<Arguments...> arguments;

        template <typename... Parameters>
        friend void operator->*(void (*kernel)(Parameters...), const Pending &pending)
        {
            std::apply([&](auto... each) { launch(kernel, pending.grid, each...); },
                       pending.arguments);
        }
    };
};

} // namespace tc_ascend

#endif
