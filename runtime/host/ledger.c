#include "runtime/host/ledger.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64 };

/* The objects lie in an array with no gaps, and are linked as a treap: a search tree by address,
 * in which a parent outranks its children. Ranks are as good as random, so the depth is about
 * 2 ln(count) in whatever order objects come and go. A link is an index plus one, or 0 for none. */
static tc_object *objects;
static size_t count, capacity;
static uint32_t root;

static tc_object *linked(uint32_t link)
{
    return &objects[link - 1];
}

/* Two rounds of Fibonacci hashing; one would leave evenly spaced addresses evenly ranked. */
static uint32_t rank_of(uint32_t link)
{
    const uint32_t golden = 2654435769U; /* 2^32 over the golden ratio */
    uint32_t hash = (uint32_t)((uintptr_t)linked(link)->start / ALIGNMENT) * golden;
    return (hash ^ hash >> 16) * golden;
}

static uint32_t *child_towards(uint32_t link, const void *address)
{
    return &linked(link)->child[(uintptr_t)address > (uintptr_t)linked(link)->start];
}

static uint32_t *link_to(const void *start)
{
    uint32_t *link = &root;
    while (linked(*link)->start != start)
        link = child_towards(*link, start);
    return link;
}

/* Takes the place of the first subtree on its path that it outranks, which splits about it. */
static void insert(uint32_t added)
{
    tc_object *object = linked(added);
    uint32_t *place = &root, *ends[] = {&object->child[0], &object->child[1]};
    while (*place && rank_of(*place) > rank_of(added))
        place = child_towards(*place, object->start);
    for (uint32_t rest = *place; rest;) {
        bool above = (uintptr_t)linked(rest)->start > (uintptr_t)object->start;
        *ends[above] = rest;
        ends[above] = &linked(rest)->child[!above];
        rest = *ends[above];
    }
    *ends[0] = *ends[1] = 0;
    *place = added;
}

/* Merges the object's subtrees in its place, and moves the array's last object into its gap. */
static void forget(const void *start)
{
    uint32_t *place = link_to(start);
    const uint32_t gap = *place;
    uint32_t sides[] = {linked(gap)->child[0], linked(gap)->child[1]};
    while (sides[0] && sides[1]) {
        bool above = rank_of(sides[1]) > rank_of(sides[0]);
        *place = sides[above];
        place = &linked(*place)->child[!above];
        sides[above] = *place;
    }
    *place = sides[0] | sides[1];
    if (gap != count--) {
        *link_to(objects[count].start) = gap;
        *linked(gap) = objects[count];
    }
}

/* The last object that starts at or below an address, or the first `above` it. May be null. */
static inline tc_object *neighbour(const void *address, bool above)
{
    tc_object *found = NULL;
    for (uint32_t link = root; link;) {
        tc_object *object = linked(link);
        bool is_above = (uintptr_t)object->start > (uintptr_t)address;
        if (is_above == above)
            found = object;
        link = object->child[!is_above];
    }
    return found;
}

static bool make_room(void)
{
    if (count < capacity)
        return true;
    size_t larger = 2 * capacity + 8;
    tc_object *moved = realloc(objects, larger * sizeof *objects);
    if (!moved)
        return false;
    objects = moved;
    capacity = larger;
    return true;
}

tc_status tc_object_create(tc_context *owner, tc_object_kind kind, size_t bytes, void **object)
{
    char *start = bytes <= PTRDIFF_MAX / 2 && make_room() ? memalign(ALIGNMENT, bytes) : NULL;
    TC_CHECKED(if (!start && tc_check_release_freed()) return tc_object_create(owner, kind, bytes,
                                                                               object));
    if (!start)
        return tc_fail(TC_ERROR_MEMORY, "out of global memory: %zu bytes were asked for", bytes);
    if (kind != TC_OBJECT_MEMORY)
        memset(start, 0, bytes);
    objects[count] = (tc_object){start, bytes, owner ? owner : (tc_context *)start, .kind = kind};
    TC_CHECKED(tc_check_new_object(&objects[count]));
    insert((uint32_t)++count);
    *object = start;
    return TC_OK;
}

void tc_object_destroy(void *object)
{
    void *released = object;
    TC_CHECKED(released = tc_check_keep_freed(neighbour(object, false)) ? NULL : object);
    forget(object);
    free(released);
}

const tc_object *tc_object_holding(const void *address)
{
    const tc_object *object = neighbour(address, false);
    return object && (uintptr_t)address - (uintptr_t)object->start < object->bytes ? object : NULL;
}

const char *tc_object_noun(tc_object_kind kind)
{
    static const char *const nouns[] = {"context", "allocation", "stream", "event",
                                        "list of extra arguments"};
    return nouns[kind];
}

tc_status tc_object_check(const char *caller, const void *handle, tc_object_kind kind)
{
    const tc_object *object = tc_object_holding(handle);
    if (object && object->start == handle && object->kind == kind)
        return TC_OK;
    if (!handle)
        return tc_fail(TC_ERROR_ARGUMENT, "%s: the %s is null", caller, tc_object_noun(kind));
    return tc_fail(TC_ERROR_ARGUMENT, "%s: %p is no live %s; was it freed already?", caller, handle,
                   tc_object_noun(kind));
}

const tc_object *tc_objects_list(size_t *listed)
{
    *listed = count;
    return objects;
}

size_t tc_objects_destroy_all(const tc_context *owner)
{
    size_t before = count;
    for (const tc_object *next = neighbour(NULL, true); next;) {
        const tc_object object = *next;
        const bool owned = object.owner == owner;
        if (owned)
            forget(object.start);
        next = neighbour(object.start, true);
        if (owned)
            free(object.start);
    }
    return before - count;
}
