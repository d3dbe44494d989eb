/* The standard streams, which are ready before a program's own constructors run. */
#include <ext/stdio_sync_filebuf.h>
#include <istream>
#include <ostream>

#define EARLY __attribute__((init_priority(101)))

namespace
{
EARLY __gnu_cxx::stdio_sync_filebuf<char> input(stdin);
EARLY __gnu_cxx::stdio_sync_filebuf<char> output(stdout);
} // namespace

namespace std
{

EARLY istream cin(&input);
EARLY ostream cout(&output);
EARLY ostream cerr(&output);
EARLY ostream clog(&output);

bool ios_base::sync_with_stdio(bool)
{
    return true;
}

} // namespace std
