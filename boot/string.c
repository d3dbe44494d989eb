/* The string functions that picolibc builds with misaligned accesses, which many cores trap: memcpy
 * in 1.8.10, and strcmp, strcpy and stpcpy wherever it is built for speed, as 1.8.12 is. Its others
 * align their accesses. These are weak, so that a program may still bring its own. */
#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define REPLACEABLE __attribute__((weak))

typedef uintptr_t __attribute__((may_alias)) word;
enum { WORD = sizeof(word) };
enum { BURST = 8 }; /* Words loaded before any is stored, which hides the latency of a load. */

/* Hides where a loop's pointers go. A compiler could otherwise turn the loop into a call of memcpy,
 * and GCC spends registers on working out where they end. */
#define HIDE(to, from) __asm__("" : "+r"(to), "+r"(from))

/* Loops test at their ends, which saves a jump in each turn when optimising for size. */
/* clang-format off */
#define COPY_UP_TO(end, to, from)                                                                  \
    if ((to) != (end))                                                                             \
        do {                                                                                       \
            *(to) = *(from);                                                                       \
            (to)++, (from)++;                                                                      \
            HIDE(to, from);                                                                        \
        } while ((to) != (end))
/* clang-format on */

static inline __attribute__((always_inline)) void copy_bytes(uint8_t *to, const uint8_t *from,
                                                             const uint8_t *end)
{
    COPY_UP_TO(end, to, from);
}

#ifdef __OPTIMIZE_SIZE__
static void *copy_unaligned(uint8_t *to, const uint8_t *from, size_t bytes)
{
    copy_bytes(to, from, to + bytes);
    return to;
}
#else
/* Joins each word from two of the source's, reading nothing outside it, as it may border on a
 * guard. `from` lies `lead` bytes before a word, from 1 to WORD - 1; `bytes` is at least WORD. */
static void copy_shifted(word *to, const uint8_t *from, size_t bytes, size_t lead)
{
    const uint8_t *end = (const uint8_t *)to + bytes;
    word carried = from[lead - 1];
    for (size_t i = lead - 1; i-- > 0;)
        carried = carried << CHAR_BIT | from[i];
    for (const word *last = to + (bytes - lead) / WORD; to != last; from += WORD) {
        word loaded = *(const word *)(from + lead);
        *to++ = carried | loaded << lead * CHAR_BIT;
        carried = loaded >> (WORD - lead) * CHAR_BIT;
    }
    copy_bytes((uint8_t *)to, from, end);
}

/* Out of line, so that aligned copies save no registers. `bytes` is at least WORD. */
static __attribute__((noinline)) void *copy_unaligned(uint8_t *to, const uint8_t *from,
                                                      size_t bytes)
{
    const size_t head = -(uintptr_t)to % WORD, rest = bytes - head;
    copy_bytes(to, from, to + head);
    const size_t lead = -(uintptr_t)(from + head) % WORD;
    if (lead && rest >= WORD)
        copy_shifted((word *)(to + head), from + head, rest, lead);
    else
        memcpy(to + head, from + head, rest);
    return to;
}
#endif

REPLACEABLE void *memcpy(void *destination, const void *source, size_t bytes)
{
    word *to = destination;
    const word *from = source;
    const uint8_t *end = (const uint8_t *)destination + bytes;
    if (bytes >= WORD) {
        if (((uintptr_t)to | (uintptr_t)from) % WORD)
            return copy_unaligned(destination, source, bytes);
        const word *last = (const word *)((uintptr_t)end & -(uintptr_t)WORD);
        if (bytes >= BURST * WORD)
            do {
                word a = from[0], b = from[1], c = from[2], d = from[3];
                word e = from[4], f = from[5], g = from[6], h = from[7];
                to[0] = a, to[1] = b, to[2] = c, to[3] = d;
                to[4] = e, to[5] = f, to[6] = g, to[7] = h;
                from += BURST, to += BURST;
                HIDE(to, from);
            } while (to <= last - BURST);
        COPY_UP_TO(last, to, from);
    }
    copy_bytes((uint8_t *)to, (const uint8_t *)from, end);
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
