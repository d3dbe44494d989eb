/* Looking inside a running kernel. A build with CHECK=1 also defines TC_CHECK. */
#ifndef TILECORE_DEBUG_H
#define TILECORE_DEBUG_H

#include <tilecore/tile.h>

TC_BEGIN_DECLS

/* Prints a tile's block, type, shape and place in the local buffer, and then every element. To see
 * less, print a tc_tile_view. The tiles of different harts do not mix. */
void tc_tile_print(const char *label, tc_tile tile);

/* Has a checked build count the tile as written, as for padding that is copied out. */
void tc_tile_excuse(tc_tile tile);
/* Call it before setting a flag of your own that other blocks wait for. A checked build then takes
 * the block's accesses so far as earlier than all that follow, and reports no race with those. */
void tc_excuse_races(void);

/* A kind of bug that code of your own can notice. */
typedef struct tc_bug {
    const char *kind, *advice;
    const char *file; /* with `line`, the place to blame; null for the kernel's current line */
    unsigned line;
} tc_bug;
/* In a checked build, prints a report and ends the program. Otherwise it is tc_abort. */
void tc_report_bug(const tc_bug *bug, const char *format, ...)
    __attribute__((format(printf, 2, 3), noreturn, cold));

TC_END_DECLS
#endif
