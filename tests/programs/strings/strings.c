/* The C library's string functions at every pair of alignments, against loops over bytes. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

enum { ALIGNMENTS = sizeof(long), ROOM = 192, BLANK = '.' };
/* Around one word, two, and the longest unrolled loop of either width. */
static const size_t lengths[] = {0, 1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 23, 31, 32, 40, 64, 79, 150};
static _Alignas(long) char source[ROOM], target[ROOM];

/* No two of a text's bytes are alike, and the later ones are negative as signed chars. */
static char letter(size_t index)
{
    return (char)('A' + index);
}

static void write_text(char *to, size_t length)
{
    for (size_t i = 0; i < length; i++)
        to[i] = letter(i);
    to[length] = 0;
}

/* Gives `check` a place in the blank target, and a text of `length` letters. */
static void everywhere(void (*check)(char *to, const char *from, size_t length))
{
    for (size_t pair = 0; pair < ALIGNMENTS * ALIGNMENTS; pair++) {
        char *to = target + ALIGNMENTS + pair / ALIGNMENTS, *from = source + pair % ALIGNMENTS;
        test_note("to %p from %p", to, from);
        for (size_t i = 0; i < COUNT_OF(lengths); i++) {
            for (size_t j = 0; j < ROOM; j++)
                target[j] = BLANK;
            write_text(from, lengths[i]);
            check(to, from, lengths[i]);
        }
    }
}

/* The target must hold `letters` and then `zeros` at `to`, and nothing else. Blanks it again. */
static void expect(const char *to, size_t letters, size_t zeros)
{
    for (size_t i = 0; i < ROOM; i++) {
        size_t at = (size_t)(target + i - to);
        char expected = at < letters ? letter(at) : at < letters + zeros ? 0 : BLANK;
        if (target[i] != expected)
            FAIL("byte %td of %zu is wrong", (ptrdiff_t)at, letters);
        target[i] = BLANK;
    }
}

#define COPIES(call, result, zeros) (CHECK((call) == (result)), expect(to, length, zeros))

static void copy(char *to, const char *from, size_t length)
{
    COPIES(memcpy(to, from, length), to, 0);
    COPIES(mempcpy(to, from, length), to + length, 0);
    COPIES(memmove(to, from, length), to, 0);
    COPIES(memccpy(to, from, 0, length + 2), to + length + 1, 1);
    COPIES(strcpy(to, from), to, 1); /* NOLINT(clang-analyzer-security.insecureAPI.strcpy) */
    COPIES(stpcpy(to, from), to + length, 1);
    COPIES(strncpy(to, from, length + 9), to, 9);
    COPIES(stpncpy(to, from, length + 9), to + length, 9);
    COPIES(strlcpy(to, from, length + 9), length, 1);
    COPIES(snprintf(to, length + 9, "%s", from), (int)length, 1);
    *to = 0;
    COPIES(strcat(to, from), to, 1); /* NOLINT(clang-analyzer-security.insecureAPI.strcpy) */
    *to = 0;
    COPIES(strncat(to, from, length), to, 1);
    CHECK(memset(to, 0, length) == to);
    expect(to, 0, length);
}

TEST(strings_are_copied)
{
    everywhere(copy);
}

static void move(char *to, const char *from, size_t length)
{
    char *overlapping = target + ALIGNMENTS + (from - source);
    write_text(overlapping, length);
    CHECK(memmove(to, overlapping, length) == to);
    for (size_t i = 0; i < length; i++)
        CHECK_INT(i, letter(i), to[i]);
}

TEST(strings_are_moved_over_themselves)
{
    everywhere(move);
}

static void compare(char *to, const char *from, size_t length)
{
    write_text(to, length);
    CHECK(!strcmp(to, from) && !strncmp(to, from, ROOM) && !memcmp(to, from, length));
    CHECK(!strcasecmp(to, from) && !strcoll(to, from));
    if (!length)
        return;
    to[length - 1] = (char)0xff;
    CHECK(strcmp(to, from) > 0 && strncmp(to, from, ROOM) > 0 && memcmp(to, from, length) > 0);
    CHECK(strcmp(from, to) < 0 && !strncmp(to, from, length - 1));
    to[length - 1] = 0;
    CHECK(strcmp(to, from) < 0 && strcmp(from, to) > 0);
}

TEST(strings_are_compared)
{
    everywhere(compare);
}

static void search(char *to, const char *from, size_t length)
{
    CHECK(strlen(from) == length && strnlen(from, ROOM) == length);
    CHECK(rawmemchr(from, 0) == from + length && strchrnul(from, BLANK) == from + length);
    if (!length)
        return;
    const char *last = from + length - 1, *half = from + length / 2;
    CHECK(strchr(from, *last) == last && memchr(from, *last, length) == last);
    CHECK(strrchr(from, *from) == from && memrchr(from, *from, length) == from);
    write_text(to, length);
    CHECK(strstr(to, half) == to + length / 2);
    CHECK(memmem(to, length, half, length - length / 2) == to + length / 2);
}

TEST(strings_are_searched)
{
    everywhere(search);
}

static int by_first_byte(const void *a, const void *b)
{
    return *(const uint8_t *)a - *(const uint8_t *)b;
}

/* qsort exchanges records by words when it can. */
TEST(records_are_sorted)
{
    enum { RECORDS = 9 };
    for (size_t size = 1; size <= 2 * ALIGNMENTS; size++)
        for (char *first = target; first < target + ALIGNMENTS; first++) {
            for (size_t i = 0; i < RECORDS * size; i++)
                first[i] = (char)(RECORDS - 1 - i / size);
            qsort(first, RECORDS, size, by_first_byte);
            for (size_t i = 0; i < RECORDS * size; i++)
                CHECK_INT(i, i / size, first[i]);
        }
}
