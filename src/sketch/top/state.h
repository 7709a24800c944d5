/* Top keys inside the library: the state that its files share, and calls for the summary. */
#ifndef LAKAR_SKETCH_TOP_STATE_H
#define LAKAR_SKETCH_TOP_STATE_H

#include <lakar/top.h>

#include "core/keys/table.h"
#include "sketch/top/tail.h"

struct lk_top {
    key_table table;
    lk_top_shape shape;
    uint64_t seed;
    uint64_t total;
    uint64_t base;   /* any key that is not kept may have this much from merges and loads, */
    tail_row tail;   /* and as much as its cell here */
    uint64_t to_win; /* a key enters when it would take its cell this high; 0 until a purge */
};

static inline uint64_t top_ceiling(const lk_top *top) {
    return add_saturating(top->base, top->tail.peak);
}

static inline uint64_t above_base(const lk_top *top, uint64_t count) {
    return count - min_u64(count, top->base);
}

/* Records that a key which is not kept may count up to `upper`. */
static inline void top_forget(lk_top *top, uint64_t hash, uint64_t upper) {
    tail_raise(&top->tail, tail_cell_of(&top->tail, hash), above_base(top, upper));
}

/* A saturated count is not exact, so its bounds must differ. */
static inline lk_bounds top_bounds(const record *entry) {
    return (lk_bounds){min_u64(entry->count - entry->error, LK_UNBOUNDED - 1), entry->count};
}

/* Fills in the defaults; false if the shape is not valid. */
bool lk__top_resolve_shape(lk_top_shape *shape);

/* What the table grows to before it is offered `keys` more keys of `text` bytes. */
table_size lk__top_size_for(const lk_top *top, uint64_t keys, uint64_t text);

/* Whether it has all the memory that it can ever need. */
bool lk__top_is_grown(const lk_top *top);

/* Makes sure that `keys` more keys of `text` bytes can be offered without allocating. LK_ENOMEM. */
lk_status lk__top_reserve(lk_top *top, uint64_t keys, uint64_t text);

/* Drops the lighter half, so that a key of `incoming` bytes fits. */
void lk__top_purge(lk_top *top, size_t incoming);

/* A new table of another shape, with bounds that hold as those of `top` do. LK_ERANGE, LK_ENOMEM.
 */
lk_status lk__top_reshape(lk_top **out, const lk_top *top, lk_top_shape shape);

/* Gives each kept key in turn, in no stated order. `*cursor` starts at 0; false at the end. */
bool lk__top_next(const lk_top *top, size_t *cursor, lk_entry *out);

/* The steps of part_ops. */
lk_status lk__top_prepare_add(void *state, const hashed_batch *batch, size_t *fits);
size_t lk__top_add(void *state, const hashed_batch *batch);
lk_status lk__top_prepare_merge(void *into, const void *from, void **staged, lk_error *why);
void lk__top_merge(void *into, const void *from);
void lk__top_scale(void *state, uint64_t factor);

#endif
