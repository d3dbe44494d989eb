/* The string functions that picolibc builds with misaligned accesses, which many cores trap: memcpy
 * in 1.8.10, and strcmp, strcpy and stpcpy wherever it is built for speed, as 1.8.12 is. Its others
 * align their accesses. These are weak, so that a program may still bring its own.
 *
 * No pointer here is `restrict`: a compiler could then turn the loops into calls of memcpy. */
#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#define REPLACEABLE __attribute__((weak))

typedef uintptr_t __attribute__((may_alias)) word;
enum { WORD = sizeof(word) };
enum { BURST = 8 }; /* Words loaded before any is stored, which hides the latency of a load. */

/* Both of these copy some of the first `bytes`, and return how many. */
static size_t copy_words(word *to, const word *from, size_t bytes)
{
    const word *end = from + bytes / WORD;
    for (const word *last = from + bytes / WORD / BURST * BURST; from != last;
         from += BURST, to += BURST) {
        word a = from[0], b = from[1], c = from[2], d = from[3];
        word e = from[4], f = from[5], g = from[6], h = from[7];
        to[0] = a, to[1] = b, to[2] = c, to[3] = d;
        to[4] = e, to[5] = f, to[6] = g, to[7] = h;
    }
    while (from != end)
        *to++ = *from++;
    return bytes / WORD * WORD;
}

/* Joins each word from two of the source's. It reads nothing outside the source, which may border
 * on a guard. `from` is not aligned, and `bytes` is at least WORD. */
static size_t copy_shifted_words(word *to, const uint8_t *from, size_t bytes)
{
    size_t lead = -(uintptr_t)from % WORD, count = (bytes - lead) / WORD;
    word carried = 0;
    for (size_t i = lead; i-- > 0;)
        carried = carried << CHAR_BIT | from[i];
    for (const word *next = (const word *)(from + lead), *end = next + count; next != end;) {
        word loaded = *next++;
        *to++ = carried | loaded << lead * CHAR_BIT;
        carried = loaded >> (WORD - lead) * CHAR_BIT;
    }
    return count * WORD;
}

REPLACEABLE void *memcpy(void *destination, const void *source, size_t bytes)
{
    uint8_t *to = destination, *end = to + bytes;
    const uint8_t *from = source;
    size_t done = 0;
    if (__builtin_expect(((uintptr_t)to | (uintptr_t)from) % WORD == 0, 1)) {
        done = copy_words((word *)to, (const word *)from, bytes);
    } else if (bytes >= 2 * WORD) { /* So that a word is left once `to` is aligned. */
        while ((uintptr_t)to % WORD)
            *to++ = *from++;
        done = (uintptr_t)from % WORD ? copy_shifted_words((word *)to, from, (size_t)(end - to))
                                      : copy_words((word *)to, (const word *)from, (size_t)(end - to));
    }
    for (to += done, from += done; to != end;)
        *to++ = *from++;
    return destination;
}

REPLACEABLE int strcmp(const char *a, const char *b)
{
    uint8_t left, right;
    do {
        left = (uint8_t)*a++;
        right = (uint8_t)*b++;
    } while (left == right && left);
    return left - right;
}

static char *copy_string(char *to, const char *from)
{
    while ((*to = *from++))
        to++;
    return to;
}

REPLACEABLE char *stpcpy(char *to, const char *from)
{
    return copy_string(to, from);
}

REPLACEABLE char *strcpy(char *to, const char *from)
{
    copy_string(to, from);
    return to;
}
