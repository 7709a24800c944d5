/* One bucket, and the changes between its forms (see timeline.h). */
#include "book/timeline/timeline.h"

#include "core/arithmetic.h"
#include "core/memory.h"
#include "core/status.h"

enum {
    DIRECT_RUN = 16,       /* keys that are worth a call to an open summary */
    BACKLOG_MIN = 8 << 10, /* about one batch of keys */
    BACKLOG_MAX = 1 << 26, /* keeps a key's size within its header */
    SPARSE_BYTES_PER_KEY = 512
};

time_bucket *lk__bucket_new(const lk_timeline *timeline, int64_t number) {
    time_bucket *bucket = allocate(timeline->options.allocator, sizeof *bucket);
    lk_buffer none = {.allocator = timeline->options.allocator};
    if (bucket) *bucket = (time_bucket){.number = number, .packed = none, .backlog = none};
    return bucket;
}

static void clear(lk_buffer *buffer) {
    const lk_allocator *allocator = buffer->allocator;
    lk_buffer_free(buffer);
    buffer->allocator = allocator;
}

void lk__bucket_free(const lk_timeline *timeline, time_bucket *bucket) {
    if (!bucket) return;
    lk_summary_free(bucket->summary);
    clear(&bucket->packed);
    clear(&bucket->backlog);
    release(timeline->options.allocator, bucket, sizeof *bucket);
}

static bool has_body(const time_bucket *bucket) {
    return bucket->summary || bucket->packed.size;
}

static bool is_in_line(const lk_timeline *timeline, const lk_summary *summary) {
    lk_config own = lk__summary_config(summary);
    return lk__same_config(&own, &timeline->config);
}

static lk_status bring_into_line(const lk_timeline *timeline, lk_summary *summary) {
    lk_status status = lk_summary_keep_only(summary, timeline->config.parts);
    if (status || is_in_line(timeline, summary)) return status;
    if (summary->parts & lk_parts_with(LK_RESHAPES))
        status = lk_summary_reshape_top(summary, timeline->config.top);
    /* What still differs is a size that a merge lowers. */
    if (!status && !is_in_line(timeline, summary))
        status = lk_summary_merge(summary, timeline->empty, 0, NULL);
    return status;
}

/* Its body as a new summary of this timeline's, whichever timeline the bucket belongs to. */
static lk_status build_body(const lk_timeline *timeline, const time_bucket *bucket,
                            lk_summary **out) {
    const lk_buffer *packed = &bucket->packed;
    lk_summary *summary = NULL;
    lk_status status;
    if (packed->size) {
        byte_reader in = {packed->data, packed->data + packed->size, false, UINT64_MAX};
        status = lk__summary_decode(&summary, &in, &timeline->options);
    } else if (bucket->summary &&
               bucket->summary->options.allocator == timeline->options.allocator) {
        status = lk_summary_copy(&summary, bucket->summary);
    } else {
        lk_config config = bucket->summary ? lk__summary_config(bucket->summary) : timeline->config;
        status = lk_summary_new(&summary, &config, &timeline->options, NULL);
        if (!status && bucket->summary)
            status = lk_summary_merge(summary, bucket->summary, 0, NULL);
    }
    if (!status) status = bring_into_line(timeline, summary);
    if (status)
        lk_summary_free(summary);
    else
        *out = summary;
    return status;
}

lk_status lk__bucket_build(const lk_timeline *timeline, const time_bucket *bucket,
                           lk_summary **out) {
    lk_summary *summary = NULL;
    lk_status status = build_body(timeline, bucket, &summary);
    if (!status) status = lk__backlog_replay(&bucket->backlog, summary, NULL);
    if (status)
        lk_summary_free(summary);
    else
        *out = summary;
    return status;
}

lk_status lk__bucket_view(const lk_timeline *timeline, const time_bucket *bucket, lk_bucket *out) {
    *out = (lk_bucket){span_of(timeline, bucket), bucket->summary, NULL};
    if (bucket->summary && !bucket->backlog.size && is_in_line(timeline, bucket->summary))
        return LK_OK;
    lk_status status = lk__bucket_build(timeline, bucket, &out->made);
    out->summary = out->made;
    return status;
}

void lk_bucket_free(lk_bucket *bucket) {
    if (!bucket) return;
    lk_summary_free(bucket->made);
    *bucket = (lk_bucket){0};
}

static lk_status apply_backlog(time_bucket *bucket) {
    lk_buffer *backlog = &bucket->backlog;
    size_t done = 0;
    lk_status status = lk__backlog_replay(backlog, bucket->summary, &done);
    backlog->size -= done;
    if (backlog->size) memmove(backlog->data, backlog->data + done, backlog->size);
    return status;
}

lk_status lk__bucket_open(const lk_timeline *timeline, time_bucket *bucket) {
    lk_status status = bucket->summary ? bring_into_line(timeline, bucket->summary)
                                       : build_body(timeline, bucket, &bucket->summary);
    if (status) return status;
    clear(&bucket->packed);
    status = apply_backlog(bucket);
    if (!status) clear(&bucket->backlog);
    return status;
}

/* To unpack and pack again costs in proportion to the packed size, so wait for as many bytes. */
static bool backlog_has_room(const time_bucket *bucket, size_t size) {
    size_t limit = min_u64(max_u64(BACKLOG_MIN, bucket->packed.size), BACKLOG_MAX);
    return bucket->backlog.size + size <= limit;
}

lk_status lk__bucket_add(const lk_timeline *timeline, time_bucket *bucket, lk_keys keys,
                         const lk_weights *weights, size_t *added) {
    *added = 0;
    /* If a key is refused, the caller must hear of that at once. */
    bool direct = timeline->may_refuse || (bucket->summary && keys.count >= DIRECT_RUN);
    size_t size = direct ? 0 : lk__backlog_size(keys, weights);
    if (!direct && backlog_has_room(bucket, size)) {
        if (!lk__backlog_append(&bucket->backlog, keys, weights, size)) return LK_ENOMEM;
        *added = keys.count;
        return LK_OK;
    }
    /* What was held back goes first: top keys depend on the order of adds. */
    lk_status status = bucket->summary ? apply_backlog(bucket) : lk__bucket_open(timeline, bucket);
    return status ? status : lk_summary_add_many(bucket->summary, keys, weights, added);
}

bool lk__bucket_is_sparse(const time_bucket *bucket) {
    const lk_summary *summary = bucket->summary;
    size_t few = lk_summary_memory(summary) / SPARSE_BYTES_PER_KEY;
    lk_interval distinct;
    estimate others;
    if (summary->listing)
        return !lk__summary_unkept(summary, &others) &&
               lk__summary_table(summary, POSITIVE)->keys < few;
    return lk_summary_distinct(summary, &distinct) || distinct.estimate < (double)few;
}

static lk_status append(lk_buffer *to, const lk_buffer *more) {
    return lk__buffer_append(to, more->data, more->size) ? LK_OK : LK_ENOMEM;
}

lk_status lk__bucket_pack(const lk_timeline *timeline, time_bucket *bucket) {
    lk_status status = lk__bucket_open(timeline, bucket);
    /* An encoding leaves out the keys beyond `keep`, and here none may be lost. */
    lk_top_shape whole = timeline->config.top;
    whole.keep = whole.capacity;
    bool as_in_a_file = !status && lk__summary_saves_all(bucket->summary);
    if (!status && !as_in_a_file) status = lk_summary_reshape_top(bucket->summary, whole);
    bucket->packed_for = as_in_a_file ? timeline->config_hash : 0;

    lk_buffer roomy = {.allocator = timeline->options.allocator};
    byte_writer out = {.write = lk__buffer_append, .context = &roomy};
    if (!status) status = lk__summary_encode(bucket->summary, &out);
    writer_flush(&out);
    if (!status) status = out.failed ? LK_ENOMEM : append(&bucket->packed, &roomy);
    lk_buffer_free(&roomy);
    if (status) return status;
    lk_summary_free(bucket->summary);
    bucket->summary = NULL;
    return LK_OK;
}

static lk_status merge_body(const lk_timeline *timeline, const time_bucket *bucket,
                            lk_summary *into, lk_error *why) {
    if (!has_body(bucket)) return LK_OK;
    if (bucket->summary && !(into->parts & ~bucket->summary->parts)) {
        lk_summary wanted = lk__summary_view(bucket->summary, into->parts);
        return lk_summary_merge(into, &wanted, 0, why);
    }
    lk_summary *body = NULL;
    lk_status status = explained(why, build_body(timeline, bucket, &body));
    if (!status) status = lk_summary_merge(into, body, 0, why);
    lk_summary_free(body);
    return status;
}

lk_status lk__bucket_merge_into(const lk_timeline *timeline, const time_bucket *bucket,
                                lk_summary *into, lk_error *why) {
    lk_status status = merge_body(timeline, bucket, into, why);
    return status ? status : explained(why, lk__backlog_replay(&bucket->backlog, into, NULL));
}

lk_status lk__bucket_merge(const lk_timeline *timeline, time_bucket *into, const time_bucket *from,
                           lk_error *why) {
    lk_status status = LK_OK;
    if (has_body(into) && has_body(from)) {
        status = explained(why, lk__bucket_open(timeline, into));
        return status ? status : lk__bucket_merge_into(timeline, from, into->summary, why);
    }
    if (from->packed.size) into->packed_for = from->packed_for;
    status = from->summary ? build_body(timeline, from, &into->summary)
                           : append(&into->packed, &from->packed);
    if (!status) status = append(&into->backlog, &from->backlog);
    if (!status && !backlog_has_room(into, 0)) status = lk__bucket_open(timeline, into);
    return explained(why, status);
}
