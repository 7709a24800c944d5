#include "engine/timed_files.h"

#include "engine/bucket_pool.h"
#include "ingest/time/timestamp.h"

void note_outside(span_findings *found, time_extent extent) {
    if (!found->any_outside || extent.earliest < found->outside.earliest)
        found->outside.earliest = extent.earliest;
    if (!found->any_outside || extent.latest > found->outside.latest)
        found->outside.latest = extent.latest;
    found->any_outside = true;
}

static void note_cut(span_findings *found, int64_t period, lk_span answered) {
    if (!found->cut_period || answered.since < found->answered.since)
        found->answered.since = answered.since;
    if (!found->cut_period || answered.until > found->answered.until)
        found->answered.until = answered.until;
    if (period > found->cut_period) found->cut_period = period;
}

bool refuse_uneven_cut(const span_findings *found, failure *why) {
    char text[TIME_TEXT];
    return failed(why,
                  "the range cuts through buckets of %s, so the inputs would cover different "
                  "times; start and end it on such a bucket, or give sketches as files named *.lk",
                  time_format_duration(found->cut_period, text));
}

/* Of a timeline that has buckets. */
static lk_span span_held(const lk_timeline *timeline) {
    return (lk_span){
        lk_timeline_bucket_span(timeline, 0).since,
        lk_timeline_bucket_span(timeline, lk_timeline_bucket_count(timeline) - 1).until};
}

void note_slid_span(const job *work, const lk_timeline *timeline, span_findings *found) {
    enum { WORTH_NOTING = 2 }; /* seconds: any run may see the clock tick */
    if (!lk_timeline_bucket_count(timeline)) return;
    lk_span span = current_span(&work->time);
    int64_t since = span_held(timeline).since;
    if (since < work->time.span.since) since = work->time.span.since;
    if (span.since - since >= WORTH_NOTING)
        note_cut(found, lk_timeline_describe(timeline).period, (lk_span){since, span.until});
}

static void trim_to_span(lk_timeline *timeline, lk_span span, span_findings *found) {
    if (!lk_timeline_bucket_count(timeline)) return;
    int64_t period = lk_timeline_describe(timeline).period;
    if (!found->first_period) found->first_period = period;
    found->periods_differ |= period != found->first_period;
    lk_span held = span_held(timeline);
    lk_timeline_trim(timeline, span);
    if (!lk_timeline_bucket_count(timeline)) {
        note_outside(found, (time_extent){held.since, held.until});
        return;
    }
    found->any_inside = true;
    held = span_held(timeline);
    if (held.since < span.since || held.until > span.until)
        note_cut(found, period, lk_span_widen(span, period));
}

static lk_status copy_provenance(lk_provenance *to, const lk_provenance *from) {
    lk_subject subject;
    lk_status status =
        lk_provenance_subject(from, &subject) ? lk_provenance_set_subject(to, subject) : LK_OK;
    const lk_shard *shards;
    size_t count = lk_provenance_shards(from, &shards);
    for (size_t i = 0; !status && i < count; i++)
        status = lk_provenance_add_shard(to, &shards[i], true);
    return status;
}

bool sum_buckets(const job *work, const lk_timeline *timeline, lk_summary **out, failure *why) {
    lk_status status = lk_timeline_range(timeline, lk_all_time(), out, NULL);
    if (!status)
        status =
            copy_provenance(lk_summary_edit_provenance(*out), lk_timeline_provenance(timeline));
    if (status == LK_EFULL && (lk_timeline_describe(timeline).config.parts & LK_CUCKOO))
        return failed(why, "the keys of these time buckets do not fit one cuckoo filter; ask with "
                           "--every, or save with a larger --capacity");
    return budget_check(work->budget, status, NULL, 0, why);
}

lk_status fullest_cuckoo(const lk_timeline *timeline, lk_summary **out) {
    lk_span fullest = {0, 0};
    uint64_t most = 0;
    for (size_t i = 0; i < lk_timeline_bucket_count(timeline); i++) {
        lk_bucket bucket;
        lk_status status = lk_timeline_bucket(timeline, i, &bucket);
        if (status) return status;
        uint64_t entries = lk_cuckoo_describe(lk_summary_cuckoo(bucket.summary)).entries;
        if (entries > most) most = entries, fullest = bucket.span;
        lk_bucket_free(&bucket);
    }
    return lk_timeline_range(timeline, fullest, out, NULL);
}

bool flatten(const job *work, lk_contents *contents, failure *why) {
    bool ok = sum_buckets(work, contents->timeline, &contents->summary, why);
    lk_timeline_free(contents->timeline);
    contents->timeline = NULL;
    return ok;
}

static bool lengthen_buckets(const job *work, lk_timeline *timeline, failure *why) {
    lk_timeline_info info = lk_timeline_describe(timeline);
    char saved[TIME_TEXT], asked[TIME_TEXT];
    if (work->time.every % info.period)
        return failed(why, "its buckets last %s, so --every must be a multiple of that, not %s",
                      time_format_duration(info.period, saved),
                      time_format_duration(work->time.every, asked));
    if (work->time.every == info.period) return true;
    lk_options options = {.seed = info.seed, .allocator = &work->budget->allocator};
    lk_timeline *longer = NULL;
    lk_error error = {0};
    lk_status status = lk_timeline_new(&longer, work->time.every, &info.config, &options, &error);
    if (!status) status = lk_timeline_absorb(timeline, longer, 0, &error);
    return check_buckets(work->budget, status, &error, info.config.parts, why);
}

bool fit_to_time_plan(const job *work, lk_contents *file, span_findings *found, lk_span *held,
                      failure *why) {
    const time_plan *plan = &work->time;
    if (!file->timeline)
        return !plan->needs_buckets ||
               failed(why,
                      "it has no time buckets, and %s needs them; save it with --every, as in "
                      "--every 5m",
                      plan->needs_buckets);
    if (plan->has_span) trim_to_span(file->timeline, plan->span, found);
    *held = lk_timeline_bucket_count(file->timeline) ? span_held(file->timeline)
                                                     : (lk_span){INT64_MIN, INT64_MIN};
    if (plan->every) return lengthen_buckets(work, file->timeline, why);
    return plan->keeps_buckets || plan->usual_period || flatten(work, file, why);
}
