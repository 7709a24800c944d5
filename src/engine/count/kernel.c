/* The loop of repeats.h. Nothing in it branches on a key's size. */
#include "engine/count/repeats.h"

#include <lakar/hash.h>

ALWAYS_INLINE size_t slot_of(lk_key key) {
    uint64_t first, last, mask = key.size < 8 ? ((uint64_t)1 << 8 * key.size) - 1 : UINT64_MAX;
    memcpy(&first, key.data, sizeof first);
    memcpy(&last, begin_of(key) + max_u64(key.size, 8) - 8, sizeof last);
    uint64_t ends = (first & mask) * UINT64_C(0x9e3779b97f4a7c15) + (last & mask) + key.size;
    return (ends * UINT64_C(0xd6e8feb86659fd93)) >> (64 - REPEAT_SLOT_BITS);
}

ALWAYS_INLINE bool is_listed_as(const repeats *known, size_t number, lk_key key) {
    size_t size = min_u64(key.size, LONGEST_REPEAT), back = max_u64(size, STRIDE) - STRIDE;
    const char *text = known->texts[number];
    uint64_t same = same_mask(key.data, text) & same_mask(begin_of(key) + back, text + back);
    return (known->sizes[number] == key.size + 1) & !(~same & within(size));
}

/* 0 if there is no room for it. */
__attribute__((noinline)) static size_t find_or_list(repeats *known, lk_key key, size_t most,
                                                     uint64_t seed) {
    size_t number = 1;
    while (number <= known->count && !is_listed_as(known, number, key)) number++;
    if (number > known->count) {
        if (number > most || key.size > LONGEST_REPEAT) return 0;
        memcpy(known->texts[++known->count], key.data, key.size);
        known->sizes[number] = (uint32_t)key.size + 1;
        known->hashes[number] = lk_hash(key.data, key.size, seed);
    }
    known->slots[slot_of(key)] = (uint8_t)number;
    return number;
}

static bool hash(repeats *known, const lk_key *keys, size_t count, size_t most, uint64_t seed,
                 uint64_t *out) {
    /* Keys that share a slot keep taking it from each other, and then this is no short cut. */
    enum { MOST_CLASHES = 32 };
    size_t listed = known->count, searches = 0;
    memset(known->times_met, 0, sizeof known->times_met);
    for (size_t i = 0; i < count; i++) {
        size_t number = known->slots[slot_of(keys[i])];
        if (__builtin_expect(!is_listed_as(known, number, keys[i]), 0)) {
            number = find_or_list(known, keys[i], min_u64(most, MOST_REPEATS), seed);
            known->is_given_up = !number || ++searches > known->count - listed + MOST_CLASHES;
            if (known->is_given_up) return false;
        }
        known->times_met[number]++;
        out[i] = known->hashes[number];
    }
    return true;
}

const repeats_kernel THIS_KERNEL(repeats) = {hash};
