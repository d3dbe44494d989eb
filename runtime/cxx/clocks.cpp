/* Both of <chrono>'s clocks count from reset, as there is no date. */
#include <chrono>
#include <ctime>

namespace std::chrono
{

steady_clock::time_point steady_clock::now() noexcept
{
    return time_point(std::chrono::duration<int64_t, ratio<1, CLOCKS_PER_SEC>>(clock()));
}

system_clock::time_point system_clock::now() noexcept
{
    return time_point(steady_clock::now().time_since_epoch());
}

} // namespace std::chrono
