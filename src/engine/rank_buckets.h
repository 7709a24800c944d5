/* The standings of every time bucket, with exact figures wherever they can be had.
 *
 * The first pass keeps few keys per bucket, which is fast and usually proves the leaders. Where it
 * does not and the logs can be read again, the buckets whose leaders are in doubt are counted in
 * wide tables, and then the contenders that still lack exact figures are counted alone. */
#ifndef LAKAR_RUN_RANK_BUCKETS_H
#define LAKAR_RUN_RANK_BUCKETS_H

#include "engine/standings.h"

typedef struct {
    int64_t time; /* the bucket's start */
    double total; /* of which its keys have shares; 0 if they have none */
    standings lists;
    standings_state state;
} bucket_standings;

typedef struct {
    bucket_standings *buckets;
    size_t count;
} standings_series;

/* The heaviest keys of each bucket or, with `changes`, the changes from the period before it; an
 * empty period after a bucket is then listed too. To make room for another pass this may drop the
 * buckets of `inputs`. Release `out` with series_free(), also after a failure. */
bool rank_buckets(const job *work, gathered *inputs, bool changes, size_t limit,
                  standings_series *out, failure *why);
void series_free(standings_series *series);

#endif
