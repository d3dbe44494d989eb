/* Vectors, strings, `new` and statics. With an argument, it reads past a vector's end. */
#include <tilecore/tilecore.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <functional>
#include <iostream>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

extern "C" int from_c(void);

namespace
{

struct Noisy {
    const char *name;
    explicit Noisy(const char *given) : name(given)
    {
        printf("made %s\n", name);
    }
    ~Noisy()
    {
        printf("ended %s\n", name);
    }
};
const Noisy global("global");

struct alignas(256) Aligned {
    int value = 7;
};

/* Every hart meets this static at once. */
void kernel(const tc_block *block)
{
    static const Noisy once("once");
    TC_GLOBAL_SET(int32_t, tc_output(0), block->index, once.name[0]);
}

tc_status one_block_each(const tc_call *call, tc_tiling *tiling)
{
    tiling->blocks = tc_tensor_count(call->args.out[0]);
    return TC_OK;
}

} // namespace

int main(int argc, char **)
{
    std::vector<int32_t> numbers(8);
    std::iota(numbers.begin(), numbers.end(), 1);
    std::stable_sort(numbers.begin(), numbers.end(), std::greater<>());
    const std::function<std::string(int)> text = [](int n) { return std::to_string(n) + " and"; };
    std::string line;
    for (size_t i = 0; i < 7; i++)
        line += text(numbers.at(i + (argc > 1 ? 8 : 0))) + ' ';
    const auto aligned = std::make_unique<Aligned>();
    printf("%s%d; %d\n", line.c_str(), from_c(),
           aligned->value + int(uintptr_t(aligned.get()) % 256));

    static const tc_port ports[] = {{"z", TC_TYPE(TC_I32)}, {}};
    const tc_op op = {.name = "Once", .outputs = ports, .tiling = one_block_each, .kernel = kernel};
    tc_tensor z = tc_tensor_wrap(numbers.data(), TC_I32, TC_SHAPE(numbers.size()));
    const tc_args args = {.out = {&z}};
    TC_MUST(tc_run(&op, &args));
    return std::count(numbers.begin(), numbers.end(), 'o') != 8;
}
