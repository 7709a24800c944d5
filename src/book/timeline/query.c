/* Finding buckets, and summing a range of them. */
#include "book/timeline/timeline.h"

#include "core/arithmetic.h"

/* Many buckets hold more keys than one, so their sum gets a wider table. It grows as needed. */
enum { RANGE_CAPACITY = 1 << 16, RANGE_KEY_BYTES = 8 << 20 };

size_t lk_timeline_bucket_count(const lk_timeline *timeline) {
    return lk__tree_count(timeline->root);
}

lk_span lk_timeline_bucket_span(const lk_timeline *timeline, size_t index) {
    if (index >= lk_timeline_bucket_count(timeline)) return (lk_span){0, 0};
    return span_of(timeline, lk__tree_at(timeline->root, index));
}

size_t lk_timeline_find(const lk_timeline *timeline, int64_t time) {
    return lk__tree_rank(timeline->root, bucket_number(time, timeline->period));
}

size_t lk__timeline_touched(const lk_timeline *timeline, lk_span span, size_t *first) {
    *first = lk_timeline_find(timeline, span.since);
    if (span.until <= span.since) return *first;
    return lk__tree_rank(timeline->root, bucket_number(span.until - 1, timeline->period) + 1);
}

lk_span lk__timeline_held(const lk_timeline *timeline) {
    size_t last = lk_timeline_bucket_count(timeline) - 1;
    return (lk_span){lk_timeline_bucket_span(timeline, 0).since,
                     lk_timeline_bucket_span(timeline, last).until};
}

lk_status lk_timeline_bucket(const lk_timeline *timeline, size_t index, lk_bucket *out) {
    if (index >= lk_timeline_bucket_count(timeline)) return LK_ERANGE;
    return lk__bucket_view(timeline, lk__tree_at(timeline->root, index), out);
}

static lk_status sum_buckets(const lk_timeline *timeline, size_t first, size_t end,
                             lk_summary **out) {
    lk_config config = timeline->config;
    config.top.capacity = max_u64(config.top.capacity, RANGE_CAPACITY);
    config.top.key_bytes = max_u64(config.top.key_bytes, RANGE_KEY_BYTES);
    lk_summary *sum = NULL;
    lk_status status = lk_summary_new(&sum, &config, &timeline->options, NULL);
    for (size_t i = first; !status && i < end; i++)
        status = lk__bucket_merge_into(timeline, lk__tree_at(timeline->root, i), sum, NULL);
    if (status)
        lk_summary_free(sum);
    else
        *out = sum;
    return status;
}

lk_status lk_timeline_range(const lk_timeline *timeline, lk_span span, lk_summary **out,
                            lk_span *answered) {
    size_t first = 0, end = lk__timeline_touched(timeline, span, &first);
    lk_status status = end - first == 1
                           ? lk__bucket_build(timeline, lk__tree_at(timeline->root, first), out)
                           : sum_buckets(timeline, first, end, out);
    if (!status && answered) *answered = lk_span_widen(span, timeline->period);
    return status;
}

/* Buckets come into line with whichever timeline reads them, so one with fewer parts will do. */
lk_status lk__timeline_range_of(const lk_timeline *timeline, lk_span span, unsigned parts,
                                lk_summary **out) {
    if (parts == timeline->config.parts) return lk_timeline_range(timeline, span, out, NULL);
    lk_config config = timeline->config;
    config.parts = parts;
    lk_timeline *narrow = NULL;
    lk_status status =
        lk_timeline_new(&narrow, timeline->period, &config, &timeline->options, NULL);
    if (status) return status;
    narrow->root = timeline->root;
    status = lk_timeline_range(narrow, span, out, NULL);
    narrow->root = NULL;
    lk_timeline_free(narrow);
    return status;
}
