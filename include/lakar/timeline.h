/* A timeline: a summary per time bucket. Times are seconds since 1970 UTC; buckets start at
 * multiples of their period, so that servers agree. The order of events does not matter. */
#ifndef LAKAR_TIMELINE_H
#define LAKAR_TIMELINE_H

#include <lakar/summary.h>

LK_BEGIN

typedef struct lk_timeline lk_timeline;

/* From `since` up to but not including `until`. */
typedef struct {
    int64_t since, until;
} lk_span;

static inline lk_span lk_all_time(void) {
    lk_span span = {INT64_MIN, INT64_MAX};
    return span;
}

/* The defaults for a bucket: epsilon 1e-3, precision 14, 1,000 top keys. */
lk_config lk_default_bucket_config(void);

/* Buckets are allocated as needed; a NULL config gives the defaults.
 * LK_ERANGE, LK_ENOMEM. Release with lk_timeline_free(). */
lk_status lk_timeline_new(lk_timeline **out, int64_t period, const lk_config *config,
                          const lk_options *options, lk_error *why);
lk_status lk_timeline_copy(lk_timeline **out, const lk_timeline *timeline);
void lk_timeline_free(lk_timeline *timeline);

/* As lk_summary_add() and lk_summary_add_many(), with a time for each key. */
lk_status lk_timeline_add(lk_timeline *timeline, int64_t time, const void *key, size_t size,
                          uint64_t weight);
lk_status lk_timeline_add_int(lk_timeline *timeline, int64_t time, uint64_t key, uint64_t weight);
lk_status lk_timeline_add_many(lk_timeline *timeline, const int64_t *times, lk_keys keys,
                               const lk_weights *weights, size_t *added);

/* Drops the buckets that end at or before `time`. Nothing else ever expires one. */
void lk_timeline_expire(lk_timeline *timeline, int64_t time);

/* Bucket by bucket, all or none. One period must be a multiple of the other, and the result has the
 * longer. LK_EPERIOD, and whatever lk_summary_merge() gives. */
lk_status lk_timeline_merge(lk_timeline *into, const lk_timeline *from, unsigned flags,
                            lk_error *why);

/* Buckets that hold something, oldest first. */
size_t lk_timeline_bucket_count(const lk_timeline *timeline);
lk_span lk_timeline_bucket_span(const lk_timeline *timeline, size_t index);

/* A new summary of every bucket that `span` touches, with the timeline's provenance left out.
 * `answered` (optional) is `span` widened to whole buckets. LK_ENOMEM, LK_EFULL. */
lk_status lk_timeline_range(const lk_timeline *timeline, lk_span span, lk_summary **out,
                            lk_span *answered);

/* As lk_summary_top() and lk_summary_count_many() over `span`, with a bucket's weight halved for
 * every `half_life` seconds that it ends before the span does (or, if that is open, before the last
 * bucket does). Bounds round outwards. */
lk_status lk_timeline_decayed_top(const lk_timeline *timeline, lk_span span, double half_life,
                                  size_t limit, bool drop_doubtful, lk_ranking *out);
lk_status lk_timeline_decayed_count_many(const lk_timeline *timeline, lk_span span,
                                         double half_life, lk_keys keys, lk_answer *out);

typedef struct {
    int64_t period;
    lk_config config;
    uint64_t seed;
} lk_timeline_info;

lk_timeline_info lk_timeline_describe(const lk_timeline *timeline);
size_t lk_timeline_memory(const lk_timeline *timeline);

/* Borrowed for the timeline's life; never NULL. */
const lk_provenance *lk_timeline_provenance(const lk_timeline *timeline);
lk_provenance *lk_timeline_edit_provenance(lk_timeline *timeline);

LK_END

#endif
