/* A timeline in a file (docs/format/timeline.md). Loaded buckets stay packed. */
#include "book/timeline/timeline.h"

#include "core/memory.h"

/* `part` is 0 for the whole of it. */
static lk_status encode_body(const lk_summary *summary, lk_part part, byte_writer *out) {
    return part ? lk__summary_encode_part(summary, part, out) : lk__summary_encode(summary, out);
}

static lk_status encode_bucket(const lk_timeline *timeline, const time_bucket *bucket, lk_part part,
                               byte_writer *out) {
    if (!part && bucket->packed.size && !bucket->backlog.size &&
        bucket->packed_for == timeline->config_hash) {
        write_bytes(out, bucket->packed.data, bucket->packed.size);
        return LK_OK;
    }
    lk_bucket view;
    lk_status status = lk__bucket_view(timeline, bucket, &view);
    if (!status) status = encode_body(view.summary, part, out);
    lk_bucket_free(&view);
    return status;
}

static lk_status encode(const lk_timeline *timeline, lk_part part, byte_writer *out) {
    write_varint(out, (uint64_t)timeline->period);
    lk_status status = encode_body(timeline->empty, part, out);
    size_t count = lk_timeline_bucket_count(timeline);
    write_varint(out, count);
    int64_t previous = 0;
    for (size_t i = 0; !status && !out->failed && i < count; i++) {
        const time_bucket *bucket = lk__tree_at(timeline->root, i);
        if (i == 0)
            write_u64(out, (uint64_t)bucket->number);
        else
            write_varint(out, (uint64_t)bucket->number - (uint64_t)previous - 1);
        previous = bucket->number;
        status = encode_bucket(timeline, bucket, part, out);
    }
    return status;
}

lk_status lk__timeline_encode(const lk_timeline *timeline, byte_writer *out) {
    return encode(timeline, 0, out);
}

lk_status lk__timeline_encode_part(const lk_timeline *timeline, lk_part part, byte_writer *out) {
    return part ? encode(timeline, part, out) : LK_EMISSING;
}

/* The body is decoded only to check it and to find its end, so its memory is not charged. */
static lk_status decode_bucket(lk_timeline *timeline, int64_t number, byte_reader *in) {
    const uint8_t *start = in->next;
    uint64_t allowance = in->allowance;
    lk_summary *body = NULL;
    lk_status status = lk__summary_decode(&body, in, &timeline->options);
    if (status) return status;
    lk_config config = lk__summary_config(body);
    bool fits = lk__same_config(&config, &timeline->config) && !body->assumes_removals;
    lk_summary_free(body);
    if (in->failed || !fits) return LK_ECORRUPT;

    size_t size = (size_t)(in->next - start);
    in->allowance = allowance;
    if (!reader_claim(in, sizeof(time_bucket) + size)) return LK_ELIMIT;
    time_bucket *bucket = lk__bucket_new(timeline, number);
    if (!bucket) return LK_ENOMEM;
    bucket->packed_for = timeline->config_hash;
    lk__tree_insert(&timeline->root, bucket);
    return lk__buffer_append(&bucket->packed, start, size) ? LK_OK : LK_ENOMEM;
}

static lk_status decode_buckets(lk_timeline *timeline, byte_reader *in) {
    int64_t lowest = bucket_number(-LK_TIME_MAX, timeline->period);
    int64_t highest = bucket_number(LK_TIME_MAX, timeline->period), number = 0;
    uint64_t count = read_varint(in);
    lk_status status = LK_OK;
    for (uint64_t i = 0; !status && i < count; i++) {
        if (i == 0)
            number = (int64_t)read_u64(in);
        else if (__builtin_add_overflow(number + 1, read_varint(in), &number))
            return LK_ECORRUPT;
        if (in->failed || number < lowest || number > highest) return LK_ECORRUPT;
        status = decode_bucket(timeline, number, in);
    }
    return !status && in->failed ? LK_ECORRUPT : status;
}

static bool matches(void *context, const void *data, size_t size) {
    const uint8_t *expected = read_bytes(context, size);
    return expected && memcmp(expected, data, size) == 0;
}

/* LK_ECORRUPT unless the bytes read since `start` are those of a summary that was just made. */
static lk_status check_empty(const lk_timeline *timeline, const uint8_t *start,
                             const byte_reader *in) {
    byte_reader expected = {start, in->next, false, in->allowance};
    if (!reader_claim(&expected, lk_summary_memory(timeline->empty))) return LK_ELIMIT;
    byte_writer out = {.write = matches, .context = &expected};
    lk_summary *fresh = NULL;
    lk_status status = lk_summary_new(&fresh, &timeline->config, &timeline->options, NULL);
    if (!status) status = lk__summary_encode(fresh, &out);
    lk_summary_free(fresh);
    writer_flush(&out);
    if (status == LK_ENOMEM) return status;
    return status || out.failed || reader_left(&expected) ? LK_ECORRUPT : LK_OK;
}

lk_status lk__timeline_decode(lk_timeline **out, byte_reader *in, const lk_options *options) {
    uint64_t period = read_varint(in);
    if (period < 1 || period > LK_PERIOD_MAX) return LK_ECORRUPT;
    if (!reader_claim(in, sizeof(lk_timeline))) return LK_ELIMIT;
    const uint8_t *start = in->next;
    lk_summary *empty = NULL;
    lk_timeline *timeline = NULL;
    lk_status status = lk__summary_decode(&empty, in, options);
    if (!status) status = lk__timeline_around(&timeline, (int64_t)period, empty);
    if (!status) status = check_empty(timeline, start, in);
    if (!status) status = decode_buckets(timeline, in);
    if (status)
        lk_timeline_free(timeline);
    else
        *out = timeline;
    return status;
}
