/* One measure fed by several threads.
 *
 * Its buckets are dealt out among a few shared measures, the stripes, each under its own lock. A
 * bucket so long that the threads would queue for it, as an endless one is, is filled in a measure
 * of the thread's own, and handed over when the thread moves on. A thread's table of top keys may
 * be too small for all that the result can hold exactly. So for as long as the result is exact, a
 * table that is about to overflow is handed over too, and begun again. */
#ifndef LAKAR_ENGINE_COUNT_POOL_H
#define LAKAR_ENGINE_COUNT_POOL_H

#include "engine/memory/plan.h"

typedef struct pool pool;

/* Release `*out` with pool_free(), also after a failure. */
bool pool_new(pool **out, const measure_plan *plan, unsigned threads, uint64_t seed,
              budget *account, failure *why);
void pool_free(pool *self);

/* At least one record, with its hash. */
bool pool_add(pool *self, unsigned worker, lk_records records, failure *why);

/* No thread may be adding during these two. Taking leaves the pool empty. */
bool pool_expire(pool *self, int64_t time, failure *why);
bool pool_take(pool *self, lk_measure **out, failure *why);

#endif
