/* A timeline: a summary per time bucket. Times are seconds since 1970 UTC; buckets start at
 * multiples of their period, so that servers agree. The order of events does not matter. */
#ifndef LAKAR_TIMELINE_H
#define LAKAR_TIMELINE_H

#include <lakar/summary.h>

LK_BEGIN

typedef struct lk_timeline lk_timeline;

/* Times lie within LK_TIME_MAX of 1970, and periods from 1 to LK_PERIOD_MAX. */
#define LK_TIME_MAX ((int64_t)1 << 62)
#define LK_PERIOD_MAX ((int64_t)1 << 40)

/* The bucket that holds `time`, and `span` widened to whole buckets. Open ends stay open. */
lk_span lk_span_at(int64_t time, int64_t period);
lk_span lk_span_widen(lk_span span, int64_t period);

/* The defaults for a bucket: epsilon 1e-3, precision 14, 1,000 top keys. */
lk_config lk_default_bucket_config(void);

/* Buckets are allocated as needed, and a nearly empty one takes little room. A NULL config gives
 * the defaults; zeros in the shape of its top keys give a leaner table than a summary's.
 * LK_ERANGE, LK_ENOMEM. Release with lk_timeline_free(). */
lk_status lk_timeline_new(lk_timeline **out, int64_t period, const lk_config *config,
                          const lk_options *options, lk_error *why);
lk_status lk_timeline_copy(lk_timeline **out, const lk_timeline *timeline);
void lk_timeline_free(lk_timeline *timeline);

/* As lk_summary_add() and lk_summary_add_many(), with a time for each key. LK_ERANGE for a time
 * beyond LK_TIME_MAX. */
lk_status lk_timeline_add(lk_timeline *timeline, int64_t time, const void *key, size_t size,
                          uint64_t weight);
lk_status lk_timeline_add_int(lk_timeline *timeline, int64_t time, uint64_t key, uint64_t weight);
lk_status lk_timeline_add_many(lk_timeline *timeline, const int64_t *times, lk_keys keys,
                               const lk_weights *weights, size_t *added);

/* Drops the buckets that end at or before `time`. No bucket ever expires by itself. */
void lk_timeline_expire(lk_timeline *timeline, int64_t time);

/* Drops the buckets that `span` does not touch. */
void lk_timeline_trim(lk_timeline *timeline, lk_span span);

/* Bucket by bucket, all or none. One period must be a multiple of the other, and the result has the
 * longer. LK_EPERIOD, and whatever lk_summary_merge() gives. */
lk_status lk_timeline_merge(lk_timeline *into, const lk_timeline *from, unsigned flags,
                            lk_error *why);

/* The same without copying, for those who need neither timeline if it fails: `from` is freed, and
 * after LK_ENOMEM, LK_EFULL or LK_EOVERFLOW `into` is only fit to be freed. */
lk_status lk_timeline_absorb(lk_timeline *into, lk_timeline *from, unsigned flags, lk_error *why);

/* As lk_summary_keep_only() and lk_summary_reshape_top(), for every bucket. */
lk_status lk_timeline_keep_only(lk_timeline *timeline, unsigned parts);
lk_status lk_timeline_reshape_top(lk_timeline *timeline, lk_top_shape shape);

/* Two ways to tune a timeline; its counts and bounds hold throughout. To settle applies the adds
 * that busy buckets still hold back, which spares each later question that work. To compact keeps
 * every bucket in its encoded form, a few times smaller, until it is next added to. LK_ENOMEM. */
lk_status lk_timeline_settle(lk_timeline *timeline);
lk_status lk_timeline_compact(lk_timeline *timeline);

/* Buckets that hold something, oldest first. */
size_t lk_timeline_bucket_count(const lk_timeline *timeline);
lk_span lk_timeline_bucket_span(const lk_timeline *timeline, size_t index);

/* The index of the first bucket that ends after `time`; their count if none does. */
size_t lk_timeline_find(const lk_timeline *timeline, int64_t time);

/* One bucket to ask questions of, until the timeline changes. Release with lk_bucket_free(). */
typedef struct {
    lk_span span;
    const lk_summary *summary;
    lk_summary *made; /* private: set if the summary had to be built for the purpose */
} lk_bucket;

/* LK_ERANGE for an index past the last bucket; LK_ENOMEM. */
lk_status lk_timeline_bucket(const lk_timeline *timeline, size_t index, lk_bucket *out);
void lk_bucket_free(lk_bucket *bucket);

/* A new summary of every bucket that `span` touches, with the timeline's provenance left out.
 * `answered` (optional) is `span` widened to whole buckets. LK_ENOMEM, LK_EFULL. */
lk_status lk_timeline_range(const lk_timeline *timeline, lk_span span, lk_summary **out,
                            lk_span *answered);

/* As lk_summary_top() and lk_summary_count_many() over `span`, with a bucket's weight halved for
 * every `half_life` seconds that it ends before the span does (or, if that is open, before the last
 * bucket does). Bounds round outwards. LK_ERANGE unless `half_life` is above zero. */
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
