/* One summary fed by several threads.
 *
 * Each thread fills a summary of its own, and they are merged at the end. A thread's top keys are
 * too small to hold all that the result can hold exactly, so for as long as the result is exact, a
 * table that is about to overflow is merged into it and begun again. */
#ifndef LAKAR_ENGINE_POOL_H
#define LAKAR_ENGINE_POOL_H

#include "engine/job.h"

typedef struct pool pool;

/* With `watch`, the config is not used. */
bool pool_new(pool **out, const job *work, const lk_config *config, uint64_t seed,
              const lk_keys *watch, failure *why);
void pool_free(pool *summaries);

/* How many threads may feed it. */
unsigned pool_threads(const pool *summaries);

bool pool_add(pool *summaries, unsigned worker_index, lk_keys keys, const lk_weights *weights,
              failure *why);

/* Merges the threads' work and hands it over, leaving the pool empty. No thread may be adding. */
bool pool_take(pool *summaries, lk_summary **out, failure *why);

#endif
