#include "boot/bootargs.h"

#include <stdbool.h>
#include <string.h>

#define MARK "tilecore:"

/* Parameters that say that a line was written for Linux. Those that a program might well have for
 * itself, such as "debug" or "quiet", are left out: real lines have one of these as well. */
static const char linux_words[] =
    "console= earlycon earlycon= earlyprintk earlyprintk= loglevel= ignore_loglevel root= rootwait "
    "rootfstype= rootflags= nfsroot= init= rdinit= initrd= mtdparts= swiotlb= clk_ignore_unused "
    "BOOT_IMAGE=";

static const char *next_word(const char *word)
{
    word += strcspn(word, SPACES);
    return word + strspn(word, SPACES);
}

/* Whether the text starts with the first word of `pattern`. Any value may follow an equals sign. */
static bool starts_with_word(const char *text, const char *pattern)
{
    size_t length = strcspn(pattern, " ");
    return !strncmp(text, pattern, length) &&
           (pattern[length - 1] == '=' || !strcspn(text + length, SPACES));
}

const char *tc_bootargs_ours(const char *line)
{
    bool for_linux = false;
    line += strspn(line, SPACES);
    for (const char *word = line; *word; word = next_word(word)) {
        if (starts_with_word(word, MARK))
            return for_linux ? word : line;
        for (const char *known = linux_words; *known; known = next_word(known))
            for_linux |= starts_with_word(word, known);
    }
    return for_linux ? NULL : line;
}

const char *tc_bootargs_unmarked(const char *line)
{
    return starts_with_word(line, MARK) ? next_word(line) : line;
}
