/* The exact table inside the library: the state that its files share, and calls for the summary. */
#ifndef LAKAR_SKETCH_EXACT_STATE_H
#define LAKAR_SKETCH_EXACT_STATE_H

#include <lakar/exact.h>

#include "core/keys/table.h"

struct lk_exact {
    key_table table;
    uint64_t seed;
    uint64_t total;
    size_t memory_limit;
    bool frozen;
};

/* Makes the keys now in the table the only ones that it counts, starting from never added. Other
 * keys then add only to the total. Copies stay frozen. It merges with tables that are not frozen or
 * watch the same keys (else LK_EPARTS), and can be neither subtracted nor encoded (LK_EUNKNOWN).
 * lk_exact_contains_many(), lk_exact_list() and lk_exact_next() pass over keys never added. */
void lk__exact_freeze(lk_exact *exact);

/* Whether each key's count is known: always, unless the table is frozen and does not watch it. */
void lk__exact_knows_many(const lk_exact *exact, lk_keys keys, bool *out);

/* The steps of part_ops. */
lk_status lk__exact_prepare_add(void *state, const hashed_batch *batch, size_t *fits);
size_t lk__exact_add(void *state, const hashed_batch *batch);
lk_status lk__exact_prepare_merge(void *into, const void *from, void **staged, lk_error *why);
void lk__exact_merge(void *into, const void *from);
lk_status lk__exact_prepare_subtract(void *from, const void *part, void **staged, lk_error *why);
void lk__exact_subtract(void *from, const void *part);

#endif
