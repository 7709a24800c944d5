/* The adds that a bucket holds back. Each is a header, its weight if the batch had any, and the
 * key's bytes. This never leaves memory. */
#include "book/timeline/timeline.h"

#include "core/memory.h"

/* A header: the key's size above these bits. */
enum { SCALE_BITS = 7, IS_NEGATIVE = 8, HAS_WEIGHT = 16, SIZE_SHIFT = 5 };
typedef uint32_t header;

static inline void put(lk_buffer *list, const void *data, size_t size) {
    if (size) memcpy(list->data + list->size, data, size);
    list->size += size;
}

size_t lk__backlog_size(lk_keys keys, const lk_weights *weights) {
    size_t size = keys.count * (sizeof(header) + (weights ? sizeof(uint64_t) : 0));
    if (keys.type != LK_KEYS_BYTES) return size + keys.count * INT_TEXT_MAX;
    for (size_t i = 0; i < keys.count; i++) size += ((const lk_key *)keys.items)[i].size;
    return size;
}

bool lk__backlog_append(lk_buffer *backlog, lk_keys keys, const lk_weights *weights, size_t size) {
    if (!lk__buffer_reserve(backlog, size)) return false;
    for (size_t i = 0; i < keys.count; i++) {
        char text[INT_TEXT_MAX];
        lk_key key = key_at(keys, i, text);
        header head = (header)key.size << SIZE_SHIFT;
        if (weights) head |= HAS_WEIGHT | weights->scale;
        if (weights && weights->negative && weights->negative[i]) head |= IS_NEGATIVE;
        put(backlog, &head, sizeof head);
        if (weights) put(backlog, &weights->units[i], sizeof(uint64_t));
        put(backlog, key.data, key.size);
    }
    return true;
}

typedef struct {
    size_t count;
    lk_key keys[BATCH_MAX];
    uint64_t units[BATCH_MAX];
    bool negative[BATCH_MAX];
    size_t starts[BATCH_MAX + 1]; /* of each add in the backlog, and of the next */
    header kind;                  /* what they share: whether they have weights, and the scale */
} replayed_batch;

static void read_batch(const lk_buffer *backlog, size_t at, replayed_batch *out) {
    out->kind = 0;
    for (out->count = 0; out->count < BATCH_MAX && at < backlog->size; out->count++) {
        header head;
        memcpy(&head, backlog->data + at, sizeof head);
        header kind = head & (HAS_WEIGHT | SCALE_BITS);
        if (out->count && kind != out->kind) break;
        out->kind = kind;
        out->starts[out->count] = at;
        at += sizeof head;
        if (head & HAS_WEIGHT) {
            memcpy(&out->units[out->count], backlog->data + at, sizeof(uint64_t));
            out->negative[out->count] = head & IS_NEGATIVE;
            at += sizeof(uint64_t);
        }
        out->keys[out->count] = (lk_key){backlog->data + at, head >> SIZE_SHIFT};
        at += head >> SIZE_SHIFT;
    }
    out->starts[out->count] = at;
}

lk_status lk__backlog_replay(const lk_buffer *backlog, lk_summary *into, size_t *done) {
    lk_status status = LK_OK;
    size_t at = 0;
    while (at < backlog->size && !status) {
        replayed_batch batch;
        read_batch(backlog, at, &batch);
        lk_weights weights = {batch.units, batch.negative, batch.kind & SCALE_BITS};
        size_t added = 0;
        status = lk_summary_add_many(into, lk_byte_keys(batch.keys, batch.count),
                                     batch.kind ? &weights : NULL, &added);
        at = batch.starts[added];
    }
    if (done) *done = at;
    return status;
}
