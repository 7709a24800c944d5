/* A caller's array of keys, cut into hashed runs short enough to stay in the first-level cache. */
#ifndef LAKAR_SKETCH_BATCH_H
#define LAKAR_SKETCH_BATCH_H

#include <lakar/hash.h>

enum { BATCH_MAX = 256, INT_TEXT_MAX = 20 };

typedef struct {
    lk_keys keys;            /* at most BATCH_MAX, with `hashes` set */
    const uint64_t *weights; /* NULL for 1 each */
} hashed_batch;

static inline lk_keys keys_slice(lk_keys keys, size_t start, size_t count) {
    size_t stride = keys.type == LK_KEYS_BYTES ? sizeof(lk_key) : sizeof(uint64_t);
    keys.items = (const char *)keys.items + start * stride;
    if (keys.hashes) keys.hashes += start;
    keys.count = count;
    return keys;
}

/* The run that begins at `start`, hashed into `scratch` unless the caller brought hashes. */
static inline hashed_batch batch_at(lk_keys keys, const uint64_t *weights, size_t start,
                                    uint64_t seed, uint64_t scratch[BATCH_MAX]) {
    size_t left = keys.count - start;
    hashed_batch batch = {keys_slice(keys, start, left < BATCH_MAX ? left : BATCH_MAX),
                          weights ? weights + start : NULL};
    if (!batch.keys.hashes) {
        lk_hash_many(batch.keys, seed, scratch);
        batch.keys.hashes = scratch;
    }
    return batch;
}

/* Writes an integer at the end of `text`. */
static inline lk_key integer_text(uint64_t value, bool is_signed, char text[INT_TEXT_MAX]) {
    bool negative = is_signed && value >> 63;
    uint64_t rest = negative ? 0 - value : value;
    char *first = text + INT_TEXT_MAX;
    do {
        *--first = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (negative) *--first = '-';
    return (lk_key){first, (size_t)(text + INT_TEXT_MAX - first)};
}

/* The bytes of one key; `text` holds them if it is an integer. */
static inline lk_key key_at(lk_keys keys, size_t index, char text[INT_TEXT_MAX]) {
    if (keys.type == LK_KEYS_BYTES) return ((const lk_key *)keys.items)[index];
    return integer_text(((const uint64_t *)keys.items)[index], keys.type == LK_KEYS_INT64, text);
}

#endif
