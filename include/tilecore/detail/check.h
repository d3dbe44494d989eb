/* Where kernel-side calls tell the checker what they do. Without CHECK=1 none of it is compiled. */
#ifndef TILECORE_DETAIL_CHECK_H
#define TILECORE_DETAIL_CHECK_H

#include <tilecore/status.h>

#ifndef TC_CHECK
#define TC_CHECKED(...) ((void)0)
#else
#define TC_CHECKED(...) __VA_ARGS__

TC_BEGIN_DECLS

struct tc_tile;
struct tc_global;

/* Takes local memory. The checker chooses the address, so as to leave a gap after each piece. */
void *tc_check_take(size_t offset, size_t bytes);
void tc_check_new_tile(const struct tc_tile *tile);
void tc_check_hand_over(const struct tc_tile *tile);
/* A tile is about to become a view of the window. */
void tc_check_view(const struct tc_global *window);

/* A call reads or writes every element; the kernel gets a pointer with which it may. */
void tc_check_read(const struct tc_tile *tile);
void tc_check_write(const struct tc_tile *tile);
void tc_check_raw_read(const struct tc_tile *tile);
void tc_check_raw_write(const struct tc_tile *tile);

TC_END_DECLS
#endif
#endif
