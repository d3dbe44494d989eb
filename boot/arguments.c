/* The program's argv, from the loader's command line. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "boot/boot.h"
#include "boot/bootargs.h"

static char *name_only[] = {"tilecore", NULL};
static char *command_line;
/* Set with the line, so that an image which can keep none needs no heap, and none of the rest. */
static char **(*split_kept)(int *count);
static char **split(int *count);

void tc_arguments_keep(const char *line)
{
    command_line = strdup(tc_bootargs_unmarked(line));
    split_kept = split;
}

void tc_arguments_keep_words(char *const *words)
{
    size_t bytes = 1;
    for (char *const *word = words; *word; word++)
        bytes += strlen(*word) + 1;
    command_line = calloc(bytes, 1);
    for (char *end = command_line; end && *words; words++)
        end = stpcpy(stpcpy(end, *words), " ");
    split_kept = split;
}

/* Ends the word at `word`, less any quotes around it, and returns what follows. A quote inside a
 * word, or one that is never closed, is an apostrophe. */
static char *cut_word(char *word)
{
    char *end = *word == '"' || *word == '\'' ? strchr(word + 1, *word) : NULL;
    if (end) {
        memmove(word, word + 1, (size_t)(end - word - 1));
        end[-1] = 0;
        return end + 1;
    }
    end = word + strcspn(word, SPACES);
    if (*end)
        *end++ = 0;
    return end;
}

static char **split(int *count)
{
    char **words = calloc(strlen(command_line) / 2 + 3, sizeof *words);
    if (!words) {
        puts("tilecore: no memory for the program's arguments");
        _exit(1);
    }
    words[0] = name_only[0];
    for (char *rest = command_line; *(rest += strspn(rest, SPACES)); rest = cut_word(rest))
        words[(*count)++] = rest;
    return words;
}

char **tc_arguments_split(int *count)
{
    *count = 1;
    return command_line ? split_kept(count) : name_only;
}
