/* Merging timelines. The buckets that change are built in a timeline of their own, the draft, and
 * only when all are ready do they replace the old ones. Absorbing moves buckets instead of
 * copying them, and changes them in place. */
#include "book/timeline/timeline.h"

#include "core/status.h"

#include <inttypes.h>

/* Merging the two empty summaries checks their parameters, and gives those of the result. */
static lk_status begin(timeline_merge *merge, lk_timeline *into, const lk_timeline *from,
                       unsigned flags, lk_error *why) {
    *merge = (timeline_merge){.into = into};
    int64_t period = into->period > from->period ? into->period : from->period;
    if (period % into->period || period % from->period)
        return refuse(why, LK_EPERIOD,
                      "time buckets of %" PRId64 " and %" PRId64
                      " seconds: neither is a multiple of the other",
                      into->period, from->period);
    lk_summary *empty = NULL;
    lk_status status = explained(why, lk_summary_copy(&empty, into->empty));
    if (!status) status = lk_summary_merge(empty, from->empty, 0, why);
    if (!status)
        status = lk__provenance_prepare_merge(
            &merge->ledger, &into->provenance, lk__timeline_held(into), &from->provenance,
            lk__timeline_held(from), into->config.parts, flags, why);
    if (!status) return explained(why, lk__timeline_around(&merge->draft, period, empty));
    lk_summary_free(empty);
    return status;
}

void lk__timeline_abandon_merge(timeline_merge *merge) {
    lk__provenance_abandon_merge(&merge->ledger);
    lk_timeline_free(merge->draft);
    merge->draft = NULL;
}

static int64_t number_in(const lk_timeline *draft, const lk_timeline *source,
                         const time_bucket *bucket) {
    return bucket_number(bucket->number, draft->period / source->period);
}

static lk_status copy_bucket(lk_timeline *draft, int64_t number, const time_bucket *bucket,
                             lk_error *why) {
    time_bucket *target = lk__tree_find(draft->root, number);
    if (!target) {
        target = lk__bucket_new(draft, number);
        if (!target) return explained(why, LK_ENOMEM);
        lk__tree_insert(&draft->root, target);
    }
    bool was_open = target->summary;
    lk_status status = lk__bucket_merge(draft, target, bucket, why);
    if (!was_open && target->summary) lk__timeline_note_opened(draft, target);
    return status;
}

/* With `beside`, only the buckets whose time it also has a bucket for. */
static lk_status copy_buckets(lk_timeline *draft, const lk_timeline *source,
                              const lk_timeline *beside, lk_error *why) {
    lk_status status = LK_OK;
    for (size_t i = 0; !status && i < lk_timeline_bucket_count(source); i++) {
        const time_bucket *bucket = lk__tree_at(source->root, i);
        size_t first = 0,
               end = beside ? lk__timeline_touched(beside, span_of(source, bucket), &first) : 0;
        if (!beside || end > first)
            status = copy_bucket(draft, number_in(draft, source, bucket), bucket, why);
    }
    return status;
}

static lk_status move_buckets(lk_timeline *draft, lk_timeline *source, lk_error *why) {
    memset((void *)source->recent, 0, sizeof source->recent);
    lk_status status = LK_OK;
    for (time_bucket *bucket; !status && (bucket = lk__tree_take_end(&source->root, EARLIER));) {
        bucket->number = number_in(draft, source, bucket);
        if (source->options.allocator == draft->options.allocator &&
            !lk__tree_find(draft->root, bucket->number)) {
            lk__tree_insert(&draft->root, bucket);
        } else {
            status = copy_bucket(draft, bucket->number, bucket, why);
            lk__bucket_free(source, bucket);
        }
    }
    return status;
}

static void take_parameters(lk_timeline *into, timeline_merge *merge) {
    into->period = merge->draft->period;
    lk__timeline_set_empty(into, merge->draft->empty);
    merge->draft->empty = NULL;
    lk__provenance_commit_merge(&merge->ledger);
}

/* Gives `into` the draft's buckets, and those of its own that the draft does not replace. */
static void take_buckets(lk_timeline *into, lk_timeline *draft) {
    memset((void *)into->recent, 0, sizeof into->recent);
    for (time_bucket *bucket; (bucket = lk__tree_take_end(&into->root, EARLIER));) {
        if (lk__tree_find(draft->root, number_in(draft, into, bucket)))
            lk__bucket_free(into, bucket);
        else
            lk__tree_insert(&draft->root, bucket);
    }
    into->root = draft->root;
    draft->root = NULL;
}

lk_status lk__timeline_prepare_merge(timeline_merge *merge, lk_timeline *into,
                                     const lk_timeline *from, unsigned flags, lk_error *why) {
    lk_status status = begin(merge, into, from, flags, why);
    lk_timeline *draft = merge->draft;
    if (!status)
        status = copy_buckets(draft, into, draft->period == into->period ? from : NULL, why);
    if (!status) status = copy_buckets(draft, from, NULL, why);
    if (status) lk__timeline_abandon_merge(merge);
    return status;
}

void lk__timeline_commit_merge(timeline_merge *merge) {
    take_buckets(merge->into, merge->draft);
    take_parameters(merge->into, merge);
    lk__timeline_abandon_merge(merge);
}

lk_status lk_timeline_merge(lk_timeline *into, const lk_timeline *from, unsigned flags,
                            lk_error *why) {
    timeline_merge merge;
    lk_status status = lk__timeline_prepare_merge(&merge, into, from, flags, why);
    if (!status) lk__timeline_commit_merge(&merge);
    return status;
}

lk_status lk_timeline_absorb(lk_timeline *into, lk_timeline *from, unsigned flags, lk_error *why) {
    timeline_merge merge;
    lk_status status = begin(&merge, into, from, flags, why);
    if (!status && merge.draft->period != into->period) {
        status = move_buckets(merge.draft, into, why);
        lk_timeline_expire(into, INT64_MAX); /* whatever a failure left in the old period */
        take_buckets(into, merge.draft);
    }
    if (merge.draft) take_parameters(into, &merge);
    if (!status) status = move_buckets(into, from, why);
    lk__timeline_abandon_merge(&merge);
    lk_timeline_free(from);
    return status;
}

lk_status lk_timeline_copy(lk_timeline **out, const lk_timeline *timeline) {
    lk_summary *empty = NULL;
    lk_timeline *copy = NULL;
    lk_status status = lk_summary_copy(&empty, timeline->empty);
    if (!status) status = lk__timeline_around(&copy, timeline->period, empty);
    if (!status) status = lk__provenance_copy(&copy->provenance, &timeline->provenance);
    if (!status) status = copy_buckets(copy, timeline, NULL, NULL);
    if (status)
        lk_timeline_free(copy);
    else
        *out = copy;
    return status;
}
