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
struct tc_buffer;

/* Takes local memory. The checker chooses the address, so as to leave a gap after each piece. */
void *tc_check_take(size_t offset, size_t bytes);
void tc_check_give_back(void);
void tc_check_new_tile(struct tc_tile *tile);
/* Gives a new tile gaps between its rows, as it would have under some engine. */
void tc_check_spread(struct tc_tile *tile);
void tc_check_hand_over(const struct tc_tile *tile);
/* Its state has changed. */
void tc_check_buffer(const struct tc_buffer *buffer);
/* A tile is about to become a view of the window. */
void tc_check_view(const struct tc_global *window);

/* A call reads or writes every element. */
void tc_check_read(const struct tc_tile *tile);
void tc_check_write(const struct tc_tile *tile);
/* Each element of z comes from one of each source, which may be padding that nothing wrote. A side
 * of length 1 is repeated. y and w may be null; a bool x chooses between them. */
void tc_check_map(const struct tc_tile *z, const struct tc_tile *x, const struct tc_tile *y,
                  const struct tc_tile *w);
void tc_check_transpose(const struct tc_tile *z, const struct tc_tile *x);
/* A call reads or writes some elements at once, so no copy may be in the way. */
void tc_check_settled(const struct tc_tile *tile, bool for_writing);
/* Returns the tile's address, for the kernel's own loads and stores. */
void *tc_check_pointer(const struct tc_tile *tile, bool for_writing);

TC_END_DECLS
#endif
#endif
