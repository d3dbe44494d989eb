#include "tokenizer.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "file.h"

enum { FIRST_BYTE_ID = 3, FIRST_TEXT_ID = FIRST_BYTE_ID + 256, LONGEST_PIECE = 256 };

static int compare_texts(const void *left, const void *right)
{
    const piece *a = left, *b = right;
    int order = memcmp(a->text, b->text, MIN(a->length, b->length));
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

static tc_status read_pieces(file *from, void *result)
{
    tokenizer *t = result;
    struct {
        float score;
        uint32_t length;
    } record;
    if (from->bytes > 4 + t->count * (sizeof record + LONGEST_PIECE))
        return tc_fail(TC_ERROR_SHAPE, "%s: is too large for a tokenizer of %zu pieces", from->path,
                       t->count);
    t->file = malloc(from->bytes + 1);
    t->by_id = calloc(2 * t->count, sizeof *t->by_id);
    if (!t->file || !t->by_id)
        return tc_fail(TC_ERROR_MEMORY, "%s: does not fit in memory", from->path);
    TC_TRY(file_read(from, t->file, from->bytes));

    size_t at = 4, id = 0;
    for (; id < t->count && at + sizeof record <= from->bytes; id++) {
        memcpy(&record, t->file + at, sizeof record);
        if (record.length > LONGEST_PIECE)
            break;
        t->by_id[id] = (piece){t->file + at + sizeof record, record.length, record.score, id};
        at += sizeof record + record.length;
    }
    if (id != t->count || at != from->bytes)
        return tc_fail(TC_ERROR_SHAPE, "%s: does not hold exactly the checkpoint's %zu pieces",
                       from->path, t->count);
    t->by_text = memcpy(t->by_id + t->count, t->by_id, t->count * sizeof *t->by_id);
    qsort(t->by_text, t->count, sizeof *t->by_text, compare_texts);
    return TC_OK;
}

tc_status tokenizer_load(tokenizer *t, const char *path, size_t count)
{
    *t = (tokenizer){.count = count};
    if (count < FIRST_TEXT_ID)
        return tc_fail(TC_ERROR_SHAPE, "a vocabulary of %zu has no room for the 256 bytes", count);
    return file_with(path, read_pieces, t);
}

void tokenizer_free(tokenizer *t)
{
    free(t->by_id);
    free(t->file);
}

static const piece *find(const tokenizer *t, const char *text, size_t length)
{
    return bsearch(&(piece){.text = text, .length = length}, t->by_text, t->count, sizeof(piece),
                   compare_texts);
}

static const piece *find_joined(const tokenizer *t, const size_t *pair)
{
    const piece *a = &t->by_id[pair[0]], *b = &t->by_id[pair[1]];
    char text[2 * LONGEST_PIECE];
    memcpy(text, a->text, a->length);
    memcpy(text + a->length, b->text, b->length);
    return find(t, text, a->length + b->length);
}

static size_t add_characters(const tokenizer *t, const char *text, size_t *ids, size_t count)
{
    for (size_t length; *text; text += length) {
        for (length = 1; length < 4 && (text[length] & 0xc0) == 0x80; length++) {}
        const piece *whole = find(t, text, length);
        if (whole)
            ids[count++] = whole->id;
        for (size_t i = 0; !whole && i < length; i++)
            ids[count++] = FIRST_BYTE_ID + (unsigned char)text[i];
    }
    return count;
}

/* joined[i] is the piece that ids i and i + 1 make, if any. Returns the new count. */
static size_t merge(const tokenizer *t, size_t *ids, size_t count, const piece **joined)
{
    for (size_t i = 0; i + 1 < count; i++)
        joined[i] = find_joined(t, ids + i);
    for (;;) {
        size_t best = count;
        for (size_t i = 0; i + 1 < count; i++)
            if (joined[i] && (best == count || joined[i]->score > joined[best]->score))
                best = i;
        if (best == count)
            return count;
        ids[best] = joined[best]->id;
        size_t after = --count - best - 1;
        memmove(ids + best + 1, ids + best + 2, after * sizeof *ids);
        memmove(joined + best + 1, joined + best + 2, after * sizeof(const piece *));
        for (size_t i = best - (best > 0); i <= best && i + 1 < count; i++)
            joined[i] = find_joined(t, ids + i);
    }
}

tc_status tokenizer_encode(const tokenizer *t, const char *text, size_t *ids, size_t *count)
{
    ids[0] = TOKEN_BEGIN;
    *count = add_characters(t, text, ids, add_characters(t, *text ? " " : "", ids, 1));
    const piece **joined = calloc(*count, sizeof(const piece *));
    if (!joined)
        return tc_fail(TC_ERROR_MEMORY, "the prompt does not fit in memory");
    *count = merge(t, ids, *count, joined);
    free(joined);
    return TC_OK;
}

void tokenizer_print(const tokenizer *t, size_t previous, size_t id)
{
    piece p = t->by_id[id];
    char byte = (char)(id - FIRST_BYTE_ID);
    if (id >= FIRST_BYTE_ID && id < FIRST_TEXT_ID)
        p = (piece){.text = &byte, .length = 1};
    else if (previous == TOKEN_BEGIN && p.length && *p.text == ' ')
        p = (piece){.text = p.text + 1, .length = p.length - 1};
    /* Only control characters are held back. A byte above 127 is a part of a character. */
    if (p.length != 1 || !iscntrl((unsigned char)*p.text) || isspace((unsigned char)*p.text))
        fwrite(p.text, 1, p.length, stdout);
    fflush(stdout);
}
