/* The loop of repeats.h. Nothing in it branches on a key's size. */
#include "engine/count/repeats.h"

#include <lakar/hash.h>

ALWAYS_INLINE uint64_t word_at(const void *text, size_t size) {
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return word & (size < 8 ? ((uint64_t)1 << 8 * size) - 1 : UINT64_MAX);
}

/* `brief` says that no listed key is longer than a word, which makes these two quicker. */
ALWAYS_INLINE size_t slot_of(lk_key key, bool brief) {
    uint64_t first = word_at(key.data, key.size),
             last = brief ? first : word_at(begin_of(key) + max_u64(key.size, 8) - 8, key.size);
    uint64_t ends = first * UINT64_C(0x9e3779b97f4a7c15) + last + key.size;
    return (ends * UINT64_C(0xd6e8feb86659fd93)) >> (64 - REPEAT_SLOT_BITS);
}

ALWAYS_INLINE bool is_listed_as(const repeats *known, size_t number, lk_key key, bool brief) {
    const char *text = known->texts[number];
    bool same_size = known->sizes[number] == key.size + 1;
    if (brief)
        return same_size & (key.size <= 8) & (word_at(key.data, key.size) == word_at(text, 8));
    size_t size = min_u64(key.size, LONGEST_REPEAT), back = max_u64(size, STRIDE) - STRIDE;
    uint64_t same = same_mask(key.data, text) & same_mask(begin_of(key) + back, text + back);
    return same_size & !(~same & within(size));
}

/* 0 if there is no room for it. */
__attribute__((noinline)) static size_t find_or_list(repeats *known, lk_key key, size_t most,
                                                     uint64_t seed) {
    size_t number = 1;
    while (number <= known->count && !is_listed_as(known, number, key, false)) number++;
    if (number > known->count) {
        if (number > most || key.size > LONGEST_REPEAT) return 0;
        memcpy(known->texts[++known->count], key.data, key.size);
        known->sizes[number] = (uint32_t)key.size + 1;
        known->longest = max_u64(known->longest, key.size);
        known->hashes[number] = lk_hash(key.data, key.size, seed);
    }
    known->slots[slot_of(key, false)] = (uint8_t)number;
    return number;
}

ALWAYS_INLINE bool hash_all(repeats *known, const lk_key *keys, size_t count, size_t most,
                            uint64_t seed, uint64_t *out, bool brief) {
    /* Keys that share a slot keep taking it from each other, and then this is no short cut. */
    enum { MOST_CLASHES = 32 };
    size_t listed = known->count, searches = 0;
    memset(known->times_met, 0, sizeof known->times_met);
    for (size_t i = 0; i < count; i++) {
        size_t number = known->slots[slot_of(keys[i], brief)];
        if (__builtin_expect(!is_listed_as(known, number, keys[i], brief), 0)) {
            number = find_or_list(known, keys[i], min_u64(most, MOST_REPEATS), seed);
            known->is_given_up = !number || ++searches > known->count - listed + MOST_CLASHES;
            if (known->is_given_up) return false;
        }
        known->times_met[number]++;
        out[i] = known->hashes[number];
    }
    return true;
}

static bool hash(repeats *known, const lk_key *keys, size_t count, size_t most, uint64_t seed,
                 uint64_t *out) {
    return known->count && known->longest <= 8
               ? hash_all(known, keys, count, most, seed, out, true)
               : hash_all(known, keys, count, most, seed, out, false);
}

const repeats_kernel THIS_KERNEL(repeats) = {hash};
