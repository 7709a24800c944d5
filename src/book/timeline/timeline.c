/* A timeline's life, adding to it, and dropping or reshaping its buckets. */
#include "book/timeline/timeline.h"

#include "core/arithmetic.h"
#include "core/memory.h"
#include "core/status.h"

enum {
    BUCKET_KEEP = 1000,
    BUCKET_PRECISION = 14,
    BUCKET_WIDTH = 2719, /* ceil(e / 1e-3) */
    /* With these a full bucket takes half a megabyte, so a month of hours fits into 400. */
    CAPACITY_PER_KEEP = 3,
    KEY_BYTES_PER_KEEP = 160,
    KEY_BYTES_MIN = 64 << 10,
    /* Open buckets may take this much before the sparse ones among them are packed. */
    WARM_MEMORY = 16 << 20
};

lk_config lk_default_bucket_config(void) {
    lk_config config = lk_default_config();
    config.cms.width = BUCKET_WIDTH;
    config.precision = BUCKET_PRECISION;
    config.top = (lk_top_shape){.keep = BUCKET_KEEP};
    return config;
}

static lk_top_shape lean_shape(lk_top_shape shape) {
    if (!shape.keep) shape.keep = BUCKET_KEEP;
    if (shape.capacity) return shape;
    shape.capacity = multiply_saturating(shape.keep, CAPACITY_PER_KEEP);
    if (!shape.key_bytes)
        shape.key_bytes =
            max_u64(multiply_saturating(shape.keep, KEY_BYTES_PER_KEEP), KEY_BYTES_MIN);
    return shape;
}

static bool is_in_range(int64_t time) {
    return time >= -LK_TIME_MAX && time <= LK_TIME_MAX;
}

lk_span lk_span_at(int64_t time, int64_t period) {
    if (!is_in_range(time) || period < 1 || period > LK_PERIOD_MAX) return (lk_span){time, time};
    int64_t start = bucket_number(time, period) * period;
    return (lk_span){start, start + period};
}

lk_span lk_span_widen(lk_span span, int64_t period) {
    if (span.since >= span.until) return span;
    lk_span last = lk_span_at(span.until, period);
    return (lk_span){lk_span_at(span.since, period).since,
                     last.since == span.until ? span.until : last.until};
}

void lk__timeline_set_empty(lk_timeline *timeline, lk_summary *empty) {
    if (empty != timeline->empty) lk_summary_free(timeline->empty);
    timeline->empty = empty;
    lk_config config = timeline->config = lk__summary_config(empty);
    uint64_t fields[] = {config.parts, config.precision, config.top.keep, config.top.capacity,
                         config.top.key_bytes};
    timeline->config_hash = lk_hash(fields, sizeof fields, 0);
    timeline->may_refuse = config.parts & lk_parts_with(LK_FILLS_UP);
}

lk_status lk__timeline_around(lk_timeline **out, int64_t period, lk_summary *empty) {
    lk_timeline *timeline = allocate(empty->options.allocator, sizeof *timeline);
    if (!timeline) {
        lk_summary_free(empty);
        return LK_ENOMEM;
    }
    timeline->period = period;
    timeline->options = empty->options;
    timeline->provenance = empty_provenance(empty->options.allocator);
    lk__timeline_set_empty(timeline, empty);
    *out = timeline;
    return LK_OK;
}

lk_status lk_timeline_new(lk_timeline **out, int64_t period, const lk_config *config,
                          const lk_options *options, lk_error *why) {
    if (period < 1 || period > LK_PERIOD_MAX)
        return refuse(why, LK_ERANGE, "a time bucket lasts from 1 to 2^40 seconds");
    lk_config chosen = config ? *config : lk_default_bucket_config();
    chosen.top = lean_shape(chosen.top);
    lk_summary *empty = NULL;
    lk_status status = lk_summary_new(&empty, &chosen, options, why);
    return status ? status : explained(why, lk__timeline_around(out, period, empty));
}

static void drop(lk_timeline *timeline, unsigned side, size_t count) {
    if (!count) return;
    memset((void *)timeline->recent, 0, sizeof timeline->recent);
    timeline->provenance.is_narrowed = false;
    while (count--) lk__bucket_free(timeline, lk__tree_take_end(&timeline->root, side));
}

void lk_timeline_free(lk_timeline *timeline) {
    if (!timeline) return;
    drop(timeline, EARLIER, lk_timeline_bucket_count(timeline));
    lk_summary_free(timeline->empty);
    lk__provenance_clear(&timeline->provenance);
    release(timeline->options.allocator, timeline, sizeof *timeline);
}

void lk_timeline_expire(lk_timeline *timeline, int64_t time) {
    drop(timeline, EARLIER, lk_timeline_find(timeline, time));
}

void lk_timeline_trim(lk_timeline *timeline, lk_span span) {
    size_t first = 0, end = lk__timeline_touched(timeline, span, &first);
    drop(timeline, LATER, lk_timeline_bucket_count(timeline) - end);
    drop(timeline, EARLIER, first);
}

/* A bucket with many events but few keys outgrows its backlog, yet is nearly empty. Once it has
 * been open for a while it is packed; if there is no memory for that, it just stays open. */
void lk__timeline_note_opened(lk_timeline *timeline, const time_bucket *bucket) {
    if (timeline->config.parts == timeline->empty->listing) return; /* lists start small */
    size_t ring = min_u64(WARM_BUCKETS, WARM_MEMORY / lk_summary_memory(timeline->empty) + 2);
    int64_t *slot = &timeline->warm[timeline->openings % ring];
    time_bucket *cold = timeline->openings++ < ring ? NULL : lk__tree_find(timeline->root, *slot);
    if (cold && cold != bucket && cold->summary && lk__bucket_is_sparse(cold))
        lk__bucket_pack(timeline, cold);
    *slot = bucket->number;
}

static lk_status add_run(lk_timeline *timeline, int64_t number, lk_keys keys,
                         const lk_weights *weights, size_t *added) {
    time_bucket **recent = &timeline->recent[(uint64_t)number % RECENT_BUCKETS], *bucket = *recent;
    if (!bucket || bucket->number != number) bucket = lk__tree_find(timeline->root, number);
    bool is_new = !bucket;
    if (is_new && !(bucket = lk__bucket_new(timeline, number))) return LK_ENOMEM;
    bool was_open = bucket->summary;
    lk_status status = lk__bucket_add(timeline, bucket, keys, weights, added);
    if (is_new && !*added) {
        lk__bucket_free(timeline, bucket);
        return status;
    }
    if (is_new) lk__tree_insert(&timeline->root, bucket);
    if (!was_open && bucket->summary) lk__timeline_note_opened(timeline, bucket);
    *recent = bucket;
    return status;
}

/* How many of `times`, from the first on, lie in the bucket at `start`. */
static size_t run_length(const int64_t *times, size_t count, int64_t start, int64_t period) {
    uint64_t length = min_u64((uint64_t)period, (uint64_t)LK_TIME_MAX - (uint64_t)start + 1);
    size_t run = 1;
    while (run < count && (uint64_t)times[run] - (uint64_t)start < length &&
           times[run] >= -LK_TIME_MAX)
        run++;
    return run;
}

lk_status lk_timeline_add_many(lk_timeline *timeline, const int64_t *times, lk_keys keys,
                               const lk_weights *weights, size_t *added) {
    if (weights && !weights->units) weights = NULL;
    lk_status status = weights && weights->scale > LK_MAX_SCALE ? LK_ERANGE : LK_OK;
    int64_t period = timeline->period;
    size_t done = 0;
    while (done < keys.count && !status) {
        if (!is_in_range(times[done])) {
            status = LK_ERANGE;
            break;
        }
        int64_t number = bucket_number(times[done], period);
        size_t run = run_length(times + done, keys.count - done, number * period, period), took = 0;
        lk_weights slice;
        if (weights)
            slice =
                (lk_weights){weights->units + done,
                             weights->negative ? weights->negative + done : NULL, weights->scale};
        status =
            add_run(timeline, number, keys_slice(keys, done, run), weights ? &slice : NULL, &took);
        done += took;
    }
    if (added) *added = done;
    return status;
}

static lk_status add_one(lk_timeline *timeline, int64_t time, lk_keys key, uint64_t weight) {
    lk_weights weights = {.units = &weight};
    return lk_timeline_add_many(timeline, &time, key, weight == 1 ? NULL : &weights, NULL);
}

lk_status lk_timeline_add(lk_timeline *timeline, int64_t time, const void *key, size_t size,
                          uint64_t weight) {
    lk_key item = {key, size};
    return add_one(timeline, time, lk_byte_keys(&item, 1), weight);
}

lk_status lk_timeline_add_int(lk_timeline *timeline, int64_t time, uint64_t key, uint64_t weight) {
    return add_one(timeline, time, lk_uint_keys(&key, 1), weight);
}

static lk_status for_open_buckets(lk_timeline *timeline,
                                  lk_status (*change)(const lk_timeline *, time_bucket *)) {
    lk_status status = LK_OK;
    for (size_t i = 0; !status && i < lk_timeline_bucket_count(timeline); i++) {
        time_bucket *bucket = lk__tree_at(timeline->root, i);
        if (bucket->summary) status = change(timeline, bucket);
    }
    return status;
}

lk_status lk_timeline_settle(lk_timeline *timeline) {
    return for_open_buckets(timeline, lk__bucket_open);
}

lk_status lk_timeline_compact(lk_timeline *timeline) {
    return for_open_buckets(timeline, lk__bucket_pack);
}

/* Settling only gives memory back sooner: a bucket that it misses follows when it is read. */
static lk_status after_config_change(lk_timeline *timeline, lk_status status) {
    if (status) return status;
    lk__timeline_set_empty(timeline, timeline->empty);
    lk_timeline_settle(timeline);
    return LK_OK;
}

lk_status lk_timeline_keep_only(lk_timeline *timeline, unsigned parts) {
    return after_config_change(timeline, lk_summary_keep_only(timeline->empty, parts));
}

lk_status lk_timeline_reshape_top(lk_timeline *timeline, lk_top_shape shape) {
    return after_config_change(timeline,
                               lk_summary_reshape_top(timeline->empty, lean_shape(shape)));
}

lk_timeline_info lk_timeline_describe(const lk_timeline *timeline) {
    return (lk_timeline_info){timeline->period, timeline->config, timeline->options.seed};
}

static size_t tree_memory(const time_bucket *root) {
    if (!root) return 0;
    return sizeof *root + root->packed.capacity + root->backlog.capacity +
           (root->summary ? lk_summary_memory(root->summary) : 0) +
           tree_memory(root->child[EARLIER]) + tree_memory(root->child[LATER]);
}

size_t lk_timeline_memory(const lk_timeline *timeline) {
    return sizeof *timeline + lk_summary_memory(timeline->empty) +
           lk__provenance_memory(&timeline->provenance) + tree_memory(timeline->root);
}

const lk_provenance *lk_timeline_provenance(const lk_timeline *timeline) {
    return &timeline->provenance;
}

lk_provenance *lk_timeline_edit_provenance(lk_timeline *timeline) {
    return &timeline->provenance;
}
