/* The checker's record of a launch. */
#ifndef RUNTIME_CHECK_LAUNCH_H
#define RUNTIME_CHECK_LAUNCH_H

#include "runtime/check/check.h"

/* An earlier launch, on another stream, that uses some of an area. */
typedef struct tc_rival {
    tc_bounds bytes;
    const char *op; /* null if there is none */
    tc_source launched;
    bool only_reads;
} tc_rival;

/* A tensor of the call, or the workspace. */
typedef struct tc_area {
    const tc_tensor *tensor;
    const tc_port *port;
    size_t item;
    tc_bounds extent;
    bool is_input;
    bool in_place;           /* an output that is an input too */
    struct tc_area *changes; /* itself, the output that this input also is, or null */
    bool not_only_added;     /* a block has read or overwritten some of it */
    tc_rival rival;
    /* A bit for each byte. Each map is made when it is first needed. */
    tc_bitmap gaps;          /* between the elements of a strided output */
    tc_bitmap written;       /* in this launch */
    tc_bitmap used[TC_USES]; /* since the last barrier */
} tc_area;

/* Bytes that a block used, with no barrier among them. */
typedef struct tc_access {
    tc_region bytes;
    tc_area *area;
    tc_use use;
    unsigned barriers; /* that the block had passed */
    size_t block;
    tc_trace at;
} tc_access;

typedef struct tc_access_log {
    tc_access *entries;
    size_t committed, count, capacity;
} tc_access_log;

enum { TC_MOST_WINDOWS = 5 };

typedef struct tc_audit {
    const tc_job *job;
    struct tc_audit *next; /* of the launches that are queued, the latest first */
    tc_ticket number;
    unsigned rivals; /* bit i: nothing orders this launch and the one i + 1 before it */
    tc_trace launched;
    bool begun; /* by some block */
    /* The parts of the heap that describe the call, which kernels may read. By address. */
    tc_bounds windows[TC_MOST_WINDOWS + 1];
    unsigned window_count;
    tc_lock lock;      /* over the maps, and the logs' committed entries */
    unsigned barriers; /* that the `used` maps come after */
    tc_access_log *logs;
    size_t area_count;
    tc_area areas[];
} tc_audit;

extern tc_audit *tc_queued_audits;

/* launch.c */
tc_location tc_area_place(const tc_area *area, tc_bounds bytes);
void tc_area_make_map(const tc_area *area, tc_bitmap *map, bool value);
/* A new map of the bytes between its elements; one with no bits if there are none. */
tc_bitmap tc_area_map_gaps(const tc_area *area);
/* Each block calls this first, when all that the launch must follow is over. */
void tc_launch_begin(tc_audit *audit);
/* The window that a view shows. */
tc_global tc_launch_window_of(const tc_tile *view);
/* Checks that the window lies in its tensor. Returns that area's `changes`. */
tc_area *tc_launch_admit(const tc_global *window, const tc_region *bytes, tc_use use);

/* races.c */
void tc_races_enter(void);
void tc_races_log(tc_area *area, const tc_region *bytes, tc_use use);
/* Accesses that are `excused` are compared with earlier ones, and not kept for later ones. */
void tc_races_commit(bool excused);
void tc_races_pass_barrier(void);
void tc_races_check_written(const tc_audit *audit, const tc_area *area);

/* streams.c */
void tc_streams_check_launch(tc_audit *audit);
void tc_streams_check_retire(const tc_audit *audit);

/* guard.c and freed.c */
void tc_guard_find_windows(tc_audit *audit);
void tc_freed_check_launch(const tc_audit *audit);

/* Any number of blocks may read the same bytes, or add to them. */
static inline bool tc_uses_clash(tc_use a, tc_use b)
{
    return a != b || a == TC_USE_WRITE;
}

static inline const char *tc_use_verb(tc_use use)
{
    return use == TC_USE_READ ? "reads" : use == TC_USE_WRITE ? "writes" : "adds to";
}

#endif
