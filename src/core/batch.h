/* A caller's array of keys, cut into hashed runs short enough to stay in the first-level cache. */
#ifndef LAKAR_CORE_BATCH_H
#define LAKAR_CORE_BATCH_H

#include <lakar/hash.h>

#include <string.h>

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

/* The digits of a number below 10^8, a byte each, the first lowest. Each step splits every lane in
 * two, dividing by multiplication. */
static inline uint64_t spell_eight(uint64_t value) {
    uint64_t fours = value / 10000 | value % 10000 << 32;
    uint64_t hundreds = fours * 10486 >> 20 & UINT64_C(0x0000007f0000007f);
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = twos * 103 >> 10 & UINT64_C(0x000f000f000f000f);
    return tens | (twos - 10 * tens) << 8;
}

/* Writes an integer at the end of `text`. */
static inline lk_key integer_text(uint64_t value, bool is_signed, char text[INT_TEXT_MAX]) {
    const uint64_t group = 100000000, zeros = UINT64_C(0x3030303030303030);
    bool negative = is_signed && value >> 63;
    uint64_t rest = negative ? 0 - value : value;
    uint64_t high = spell_eight(rest / group / group) >> 32;
    uint64_t middle = spell_eight(rest / group % group), low = spell_eight(rest % group);
    memcpy(text, &(uint64_t){high | zeros}, 4);
    memcpy(text + 4, &(uint64_t){middle | zeros}, 8);
    memcpy(text + 12, &(uint64_t){low | zeros}, 8);
    int start = high     ? __builtin_ctzll(high) / 8
                : middle ? 4 + __builtin_ctzll(middle) / 8
                         : 12 + __builtin_ctzll(low | UINT64_C(1) << 56) / 8;
    if (negative) text[--start] = '-';
    return (lk_key){text + start, (size_t)(INT_TEXT_MAX - start)};
}

/* The bytes of one key; `text` holds them if it is an integer. */
static inline lk_key key_at(lk_keys keys, size_t index, char text[INT_TEXT_MAX]) {
    if (keys.type == LK_KEYS_BYTES) return ((const lk_key *)keys.items)[index];
    return integer_text(((const uint64_t *)keys.items)[index], keys.type == LK_KEYS_INT64, text);
}

#endif
