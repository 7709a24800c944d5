/* One face for a summary and a timeline, so that everything above has one path for both. */
#include "book/measure.h"

#include "core/memory.h"
#include "core/status.h"

#include <inttypes.h>

const lk_options *lk__measure_options(const lk_measure *measure) {
    return measure->timeline ? &measure->timeline->options : &measure->summary->options;
}

lk_provenance *lk_measure_provenance(const lk_measure *measure) {
    return measure->timeline ? &measure->timeline->provenance : &measure->summary->provenance;
}

lk_summary *lk_measure_summary(const lk_measure *measure) {
    return measure->summary;
}

lk_timeline *lk_measure_timeline(const lk_measure *measure) {
    return measure->timeline;
}

/* Ends a constructor: hands the content over, or frees it. */
static lk_status deliver(lk_measure **out, lk_measure content, lk_status status) {
    lk_measure *measure =
        status ? NULL : allocate(lk__measure_options(&content)->allocator, sizeof *measure);
    if (!measure) {
        lk_summary_free(content.summary);
        lk_timeline_free(content.timeline);
        return status ? status : LK_ENOMEM;
    }
    *measure = content;
    *out = measure;
    return LK_OK;
}

lk_status lk_measure_of_summary(lk_measure **out, lk_summary *summary) {
    return deliver(out, (lk_measure){summary, NULL}, LK_OK);
}

lk_status lk_measure_of_timeline(lk_measure **out, lk_timeline *timeline) {
    return deliver(out, (lk_measure){NULL, timeline}, LK_OK);
}

lk_status lk_measure_new(lk_measure **out, const lk_measure_spec *spec, const lk_options *options,
                         lk_error *why) {
    lk_measure made = {NULL, NULL};
    lk_status status =
        spec->period ? lk_timeline_new(&made.timeline, spec->period, spec->config, options, why)
                     : lk_summary_new(&made.summary, spec->config, options, why);
    if (status) return status;
    if (spec->subject)
        status = lk_provenance_set_subject(lk_measure_provenance(&made), *spec->subject);
    return explained(why, deliver(out, made, status));
}

lk_status lk_measure_copy(lk_measure **out, const lk_measure *measure) {
    lk_measure made = {NULL, NULL};
    lk_status status = measure->timeline ? lk_timeline_copy(&made.timeline, measure->timeline)
                                         : lk_summary_copy(&made.summary, measure->summary);
    return deliver(out, made, status);
}

lk_measure lk__measure_unwrap(lk_measure *measure) {
    lk_measure content = *measure;
    release(lk__measure_options(measure)->allocator, measure, sizeof *measure);
    return content;
}

void lk_measure_free(lk_measure *measure) {
    if (!measure) return;
    lk_measure content = lk__measure_unwrap(measure);
    lk_summary_free(content.summary);
    lk_timeline_free(content.timeline);
}

lk_status lk_measure_add(lk_measure *measure, lk_records records, size_t *added) {
    if (measure->summary)
        return lk_summary_add_many(measure->summary, records.keys, records.weights, added);
    if (records.times || !records.keys.count)
        return lk_timeline_add_many(measure->timeline, records.times, records.keys, records.weights,
                                    added);
    if (added) *added = 0;
    return LK_ERANGE;
}

lk_status lk__measure_prepare_merge(measure_merge *merge, lk_measure *into, const lk_measure *from,
                                    unsigned flags, lk_error *why) {
    merge->is_timed = into->timeline;
    if (!into->timeline != !from->timeline)
        return refuse(why, LK_EPERIOD, "only one of them has time buckets");
    if (into->timeline)
        return lk__timeline_prepare_merge(&merge->buckets, into->timeline, from->timeline, flags,
                                          why);
    return lk__summary_prepare_merge(&merge->whole, into->summary, from->summary, flags, why);
}

void lk__measure_end_merge(measure_merge *merge, bool commit) {
    if (merge->is_timed)
        (commit ? lk__timeline_commit_merge : lk__timeline_abandon_merge)(&merge->buckets);
    else
        (commit ? lk__summary_commit_merge : lk__summary_abandon_merge)(&merge->whole);
}

lk_status lk_measure_merge(lk_measure *into, const lk_measure *from, unsigned flags,
                           lk_error *why) {
    measure_merge merge;
    lk_status status = lk__measure_prepare_merge(&merge, into, from, flags, why);
    if (!status) lk__measure_end_merge(&merge, true);
    return status;
}

lk_status lk_measure_absorb(lk_measure *into, lk_measure *from, unsigned flags, lk_error *why) {
    if (into->timeline && from->timeline)
        return lk_timeline_absorb(into->timeline, lk__measure_unwrap(from).timeline, flags, why);
    lk_status status = lk_measure_merge(into, from, flags, why);
    lk_measure_free(from);
    return status;
}

lk_status lk_measure_add_shard(lk_measure *measure, const lk_shard *shard, unsigned flags,
                               lk_error *why) {
    lk_provenance entry = empty_provenance(lk__measure_options(measure)->allocator);
    lk_status status = explained(why, lk_provenance_add_shard(&entry, shard, false));
    if (!status)
        status = lk_provenance_merge(lk_measure_provenance(measure), &entry,
                                     lk_measure_describe(measure).config.parts, flags, why);
    lk__provenance_clear(&entry);
    return status;
}

static lk_status sum_into_one(lk_measure *measure, lk_error *why) {
    lk_timeline *timeline = measure->timeline;
    lk_status status = lk_timeline_range(timeline, lk_all_time(), &measure->summary, NULL);
    if (status == LK_EFULL) {
        lk__explain(why, "the keys of these time buckets do not fit one filter");
        return about_field(why, status, "period");
    }
    if (status) return explained(why, status);
    lk__provenance_narrow(&timeline->provenance, lk__timeline_held(timeline));
    measure->summary->provenance = timeline->provenance;
    timeline->provenance = empty_provenance(timeline->options.allocator);
    lk_timeline_free(timeline);
    measure->timeline = NULL;
    return LK_OK;
}

lk_status lk_measure_rebucket(lk_measure *measure, int64_t period, lk_error *why) {
    lk_timeline *timeline = measure->timeline, *longer = NULL;
    if (!period) return timeline ? sum_into_one(measure, why) : LK_OK;
    if (!timeline) return refuse(why, LK_EPERIOD, "it has no time buckets");
    if (period % timeline->period)
        return refuse(why, LK_EPERIOD,
                      "%" PRId64 " seconds are no multiple of its buckets' %" PRId64, period,
                      timeline->period);
    if (period == timeline->period) return LK_OK;
    lk_status status = lk_timeline_new(&longer, period, &timeline->config, &timeline->options, why);
    return status ? status : lk_timeline_absorb(timeline, longer, 0, why);
}

lk_status lk_measure_keep_only(lk_measure *measure, unsigned parts) {
    if (measure->summary) return lk_summary_keep_only(measure->summary, parts);
    return parts == measure->timeline->config.parts
               ? LK_OK
               : lk_timeline_keep_only(measure->timeline, parts);
}

lk_status lk_measure_reshape_top(lk_measure *measure, lk_top_shape shape) {
    return measure->timeline ? lk_timeline_reshape_top(measure->timeline, shape)
                             : lk_summary_reshape_top(measure->summary, shape);
}

void lk_measure_trim(lk_measure *measure, lk_span span) {
    if (measure->timeline) lk_timeline_trim(measure->timeline, span);
}

lk_status lk_measure_settle(lk_measure *measure) {
    return measure->timeline ? lk_timeline_settle(measure->timeline) : LK_OK;
}

lk_status lk_measure_compact(lk_measure *measure) {
    return measure->timeline ? lk_timeline_compact(measure->timeline) : LK_OK;
}

lk_status lk_measure_sum(const lk_measure *measure, lk_span span, unsigned parts, lk_bucket *out) {
    const lk_timeline *timeline = measure->timeline;
    *out = (lk_bucket){span, timeline ? timeline->empty : measure->summary, NULL};
    parts &= out->summary->parts;
    if (!parts) return LK_EMISSING;
    size_t first = 0, end = timeline ? lk__timeline_touched(timeline, span, &first) : 0;
    if (end == first) return LK_OK;
    if (end - first == 1) return lk_timeline_bucket(timeline, first, out);
    lk_status status = lk__timeline_range_of(timeline, span, parts, &out->made);
    out->summary = out->made;
    return status;
}

bool lk__measure_next_period(const lk_measure *measure, lk_span span, int64_t every,
                             lk_span *period) {
    if (!every) {
        bool is_first = period->until == INT64_MIN;
        *period = (lk_span){span.since, INT64_MAX};
        return is_first;
    }
    lk_span left = span_common(span, (lk_span){period->until, INT64_MAX});
    size_t first = 0, end = lk__timeline_touched(measure->timeline, left, &first);
    if (end == first) return false;
    int64_t start =
        bucket_number(lk_timeline_bucket_span(measure->timeline, first).since, every) * every;
    *period = (lk_span){start, start + every};
    return true;
}

lk_measure_info lk_measure_describe(const lk_measure *measure) {
    const lk_timeline *timeline = measure->timeline;
    if (!timeline)
        return (lk_measure_info){0, lk__summary_config(measure->summary),
                                 measure->summary->options.seed, 1, lk_all_time()};
    return (lk_measure_info){timeline->period, timeline->config, timeline->options.seed,
                             lk_timeline_bucket_count(timeline), lk__timeline_held(timeline)};
}

size_t lk_measure_memory(const lk_measure *measure) {
    return measure->timeline ? lk_timeline_memory(measure->timeline)
                             : lk_summary_memory(measure->summary);
}
