/* The ledger of all that contexts own. Handles are looked up here, not read, so a stale one is
 * refused without touching freed memory. */
#ifndef RUNTIME_HOST_LEDGER_H
#define RUNTIME_HOST_LEDGER_H

#include <tilecore/context.h>

#include "runtime/host/hooks.h"

typedef enum tc_object_kind {
    TC_OBJECT_CONTEXT,
    TC_OBJECT_MEMORY,
    TC_OBJECT_STREAM,
    TC_OBJECT_EVENT,
    TC_OBJECT_EXTRA_ARGS,
} tc_object_kind;

typedef struct tc_object {
    char *start;
    size_t bytes;
    tc_context *owner;
    tc_object_kind kind;
    uint32_t child[2]; /* the ledger's links, to lower and higher addresses */
#ifdef TC_CHECK
    tc_trace made;
#endif
} tc_object;

const char *tc_object_noun(tc_object_kind kind);

/* Allocates and records an object, zeroed unless it is memory. A context owns itself. */
tc_status tc_object_create(tc_context *owner, tc_object_kind kind, size_t bytes, void **object);
void tc_object_destroy(void *object);

/* Fails, naming `caller`, unless `handle` is a live object of that kind. */
tc_status tc_object_check(const char *caller, const void *handle, tc_object_kind kind);

/* The object that holds an address, or null. Valid until the ledger next changes. */
const tc_object *tc_object_holding(const void *address);

/* Every object, in no order. Valid until the ledger next changes. */
const tc_object *tc_objects_list(size_t *listed);

/* Destroys all that a context owns, itself too. Returns how many objects that was. */
size_t tc_objects_destroy_all(const tc_context *owner);

#endif
