/* One timeline fed by several threads.
 *
 * A timeline per thread would hold every bucket several times over. Instead the buckets are dealt
 * out among a few shared timelines, the stripes, each under its own lock. Only a bucket so long
 * that the threads would queue for it is filled in a timeline of the thread's own, and handed over
 * when the thread moves on. */
#ifndef LAKAR_RUN_BUCKET_POOL_H
#define LAKAR_RUN_BUCKET_POOL_H

#include "engine/job.h"

typedef struct bucket_pool bucket_pool;

typedef struct {
    int64_t period;
    lk_config config;
    uint64_t seed;
    bool wide_top;
    const lk_keys *watch; /* optional: count just these exactly, and all others as one more key */
} bucket_layout;

bool bucket_pool_new(bucket_pool **out, const job *work, const bucket_layout *layout, failure *why);
void bucket_pool_free(bucket_pool *buckets);
unsigned bucket_pool_threads(const bucket_pool *buckets);

bool bucket_pool_add(bucket_pool *buckets, unsigned worker, hashed_records records, failure *why);

/* No thread may be adding during these two. Taking leaves the pool empty. */
bool bucket_pool_expire(bucket_pool *buckets, int64_t time, failure *why);
bool bucket_pool_take(bucket_pool *buckets, lk_timeline **out, failure *why);

/* The default memory of a job with time buckets. */
#define TIMELINE_MEMORY ((size_t)512 << 20)

/* Whether timelines should be made smaller before the budget runs out. */
bool memory_is_short(const budget *account);

/* budget_check(), with the ways out that time buckets have. */
bool check_buckets(const budget *account, lk_status status, const lk_error *error, unsigned parts,
                   failure *why);

#endif
