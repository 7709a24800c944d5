/* A measure: one subject, its structures and a bucket length. With a length it is a timeline, and
 * without one a summary, which is then its one endless bucket. These calls serve both. */
#ifndef LAKAR_MEASURE_H
#define LAKAR_MEASURE_H

#include <lakar/timeline.h>

LK_BEGIN

typedef struct lk_measure lk_measure;

typedef struct {
    const lk_subject *subject; /* NULL if it is not to say what it counts */
    int64_t period;            /* seconds in a bucket, or 0 */
    const lk_config *config;   /* NULL for lk_default_config() or lk_default_bucket_config() */
} lk_measure_spec;

/* LK_ERANGE, LK_ENOMEM. Release with lk_measure_free(), unless a book takes it. */
lk_status lk_measure_new(lk_measure **out, const lk_measure_spec *spec, const lk_options *options,
                         lk_error *why);
lk_status lk_measure_copy(lk_measure **out, const lk_measure *measure);
void lk_measure_free(lk_measure *measure);

/* Each takes over its argument, also on LK_ENOMEM. */
lk_status lk_measure_of_summary(lk_measure **out, lk_summary *summary);
lk_status lk_measure_of_timeline(lk_measure **out, lk_timeline *timeline);

/* What it holds, borrowed: one of the two is NULL. */
lk_summary *lk_measure_summary(const lk_measure *measure);
lk_timeline *lk_measure_timeline(const lk_measure *measure);

typedef struct {
    char text[200];
} lk_label;

/* A measure's name for people, as in "ip summing bytes every 1h"; cut short if need be. `subject`
 * may be NULL. And a positive number of seconds in its largest whole unit, as in "90m". */
lk_label lk_label_of(const lk_subject *subject, int64_t period);
lk_label lk_measure_label(const lk_measure *measure);
lk_label lk_duration_label(int64_t seconds);

/* The columns of a batch. */
typedef struct {
    lk_keys keys;
    const lk_weights *weights; /* NULL for 1 each */
    const int64_t *times;      /* may be NULL without a bucket length */
} lk_records;

/* As lk_summary_add_many() and lk_timeline_add_many(). */
lk_status lk_measure_add(lk_measure *measure, lk_records records, size_t *added);

/* As lk_timeline_merge() and lk_timeline_absorb(). LK_EPERIOD if only one has a bucket length. */
lk_status lk_measure_merge(lk_measure *into, const lk_measure *from, unsigned flags, lk_error *why);
lk_status lk_measure_absorb(lk_measure *into, lk_measure *from, unsigned flags, lk_error *why);

/* Lists a shard whose records were added, by the rule of a merge. LK_EDUPLICATE, LK_ENOMEM. */
lk_status lk_measure_add_shard(lk_measure *measure, const lk_shard *shard, unsigned flags,
                               lk_error *why);

/* Makes the buckets longer or, with 0, sums them into an endless one. LK_EPERIOD unless `period` is
 * a multiple of their length; after LK_ENOMEM, LK_EFULL or LK_EOVERFLOW it is only fit to be freed.
 */
lk_status lk_measure_rebucket(lk_measure *measure, int64_t period, lk_error *why);

/* As the timeline's calls of these names. An endless bucket is never trimmed or compacted. */
lk_status lk_measure_keep_only(lk_measure *measure, unsigned parts);
lk_status lk_measure_reshape_top(lk_measure *measure, lk_top_shape shape);
void lk_measure_trim(lk_measure *measure, lk_span span);
lk_status lk_measure_settle(lk_measure *measure);
lk_status lk_measure_compact(lk_measure *measure);

/* The sum of the buckets that `span` touches, in those of `parts` that the measure has; an endless
 * bucket is lent whole. LK_EMISSING if it has none of them; LK_EFULL, LK_ENOMEM. */
lk_status lk_measure_sum(const lk_measure *measure, lk_span span, unsigned parts, lk_bucket *out);

typedef struct {
    int64_t period;
    lk_config config;
    uint64_t seed;
    size_t buckets;
    lk_span held; /* from the first bucket to the last; empty if there is none */
} lk_measure_info;

lk_measure_info lk_measure_describe(const lk_measure *measure);
size_t lk_measure_memory(const lk_measure *measure);

/* All that a measure's structures say of themselves. The sum of the buckets speaks for them; for a
 * structure that may have no room for that sum, the fullest bucket does. */
typedef struct {
    lk_summary_info sum;
    bool has_distinct;
    lk_interval distinct;
    lk_description parts[LK_PART_COUNT];
    size_t part_count;
    unsigned from_fullest; /* the parts for which one bucket speaks */
} lk_survey;

/* LK_ENOMEM. */
lk_status lk_measure_survey(const lk_measure *measure, lk_survey *out);

/* One part in the bucket where it is fullest. LK_EMISSING, LK_ENOMEM. */
lk_status lk_measure_fullest(const lk_measure *measure, lk_part part, lk_description *out);

/* Its subject and its column of the ledger, borrowed until it is rebucketed or freed. */
lk_provenance *lk_measure_provenance(const lk_measure *measure);

LK_END

#endif
