/* Inside a timeline. A bucket's content is its body plus its backlog, and it may lack either:
 *
 *     body      a summary ("open"), or that summary's encoding ("packed")
 *     backlog   adds that are not yet applied, as a list of keys and weights
 *
 * So a quiet bucket is a few dozen bytes of backlog, and shuffled input reaches each summary in
 * batches. Readers never change a bucket: where they need to, they build a summary of their own.
 * A body may lag behind the timeline's config (more parts, a higher precision, another shape of
 * top keys), and is brought into line whenever it is read or merged. */
#ifndef LAKAR_BOOK_TIMELINE_TIMELINE_H
#define LAKAR_BOOK_TIMELINE_TIMELINE_H

#include <lakar/timeline.h>

#include "book/summary/summary.h"

typedef struct time_bucket {
    int64_t number; /* it starts at number * period */
    lk_summary *summary;
    lk_buffer packed, backlog;
    uint64_t packed_for; /* the config_hash under which a file would hold `packed` as it is */
    struct time_bucket *child[2]; /* EARLIER, LATER */
    size_t count;                 /* of buckets in its subtree */
} time_bucket;

enum { EARLIER, LATER };

/* RECENT_BUCKETS is a prime, so that buckets at any stride spread over it. */
enum { RECENT_BUCKETS = 1021, WARM_BUCKETS = 256 };

struct lk_timeline {
    int64_t period;
    lk_config config;
    uint64_t config_hash; /* of the fields that can change */
    bool may_refuse;      /* some part can fill up */
    lk_options options;
    lk_summary *empty; /* as a new bucket would be */
    lk_provenance provenance;
    time_bucket *root;
    time_bucket *recent[RECENT_BUCKETS]; /* a cache of the tree, for adds */
    int64_t warm[WARM_BUCKETS];          /* a ring of the buckets opened last */
    size_t openings;
};

static inline int64_t bucket_number(int64_t time, int64_t period) {
    return time / period - (time % period < 0);
}

static inline lk_span span_of(const lk_timeline *timeline, const time_bucket *bucket) {
    return (lk_span){bucket->number * timeline->period, (bucket->number + 1) * timeline->period};
}

/* tree.c */
size_t lk__tree_count(const time_bucket *root);
time_bucket *lk__tree_at(time_bucket *root, size_t index);
time_bucket *lk__tree_find(time_bucket *root, int64_t number);
size_t lk__tree_rank(const time_bucket *root, int64_t number); /* how many are earlier */
void lk__tree_insert(time_bucket **root, time_bucket *bucket);
time_bucket *lk__tree_take_end(time_bucket **root, unsigned side); /* NULL if it is empty */

/* backlog.c. False for LK_ENOMEM. */
size_t lk__backlog_size(lk_keys keys, const lk_weights *weights); /* at most */
bool lk__backlog_append(lk_buffer *backlog, lk_keys keys, const lk_weights *weights, size_t size);
/* `done` (optional) is how many of its bytes went in. */
lk_status lk__backlog_replay(const lk_buffer *backlog, lk_summary *into, size_t *done);

/* bucket.c. Whatever fails, a bucket's content stays as it was. */
time_bucket *lk__bucket_new(const lk_timeline *timeline, int64_t number);
void lk__bucket_free(const lk_timeline *timeline, time_bucket *bucket);
lk_status lk__bucket_add(const lk_timeline *timeline, time_bucket *bucket, lk_keys keys,
                         const lk_weights *weights, size_t *added);
/* Leaves it open, in line with the config, and without a backlog. */
lk_status lk__bucket_open(const lk_timeline *timeline, time_bucket *bucket);
lk_status lk__bucket_pack(const lk_timeline *timeline, time_bucket *bucket);
bool lk__bucket_is_sparse(const time_bucket *bucket);
/* Its content as a new summary. */
lk_status lk__bucket_build(const lk_timeline *timeline, const time_bucket *bucket,
                           lk_summary **out);
lk_status lk__bucket_view(const lk_timeline *timeline, const time_bucket *bucket, lk_bucket *out);
lk_status lk__bucket_merge_into(const lk_timeline *timeline, const time_bucket *bucket,
                                lk_summary *into, lk_error *why);
/* Unlike the others, this may leave `into` with a part of `from`. */
lk_status lk__bucket_merge(const lk_timeline *timeline, time_bucket *into, const time_bucket *from,
                           lk_error *why);

/* timeline.c. The first takes over `empty`, also when it fails. */
lk_status lk__timeline_around(lk_timeline **out, int64_t period, lk_summary *empty);
void lk__timeline_set_empty(lk_timeline *timeline, lk_summary *empty);
void lk__timeline_note_opened(lk_timeline *timeline, const time_bucket *bucket);
/* The indexes of the buckets that `span` touches: from `*first` up to the result. */
size_t lk__timeline_touched(const lk_timeline *timeline, lk_span span, size_t *first);

/* From the first bucket to the last; empty if there is none. */
lk_span lk__timeline_held(const lk_timeline *timeline);
/* lk_timeline_range() in some of its parts. */
lk_status lk__timeline_range_of(const lk_timeline *timeline, lk_span span, unsigned parts,
                                lk_summary **out);

/* merge.c. lk_timeline_merge() in two steps, as a summary's. */
typedef struct {
    lk_timeline *into, *draft;
    ledger_merge ledger;
} timeline_merge;

lk_status lk__timeline_prepare_merge(timeline_merge *merge, lk_timeline *into,
                                     const lk_timeline *from, unsigned flags, lk_error *why);
void lk__timeline_commit_merge(timeline_merge *merge);
void lk__timeline_abandon_merge(timeline_merge *merge);

/* The body of a timeline (docs/format/timeline.md), as those of a summary in summary.h. */
lk_status lk__timeline_encode(const lk_timeline *timeline, byte_writer *out);
lk_status lk__timeline_decode(lk_timeline **out, byte_reader *in, const lk_options *options);
lk_status lk__timeline_encode_part(const lk_timeline *timeline, lk_part part, byte_writer *out);

#endif
