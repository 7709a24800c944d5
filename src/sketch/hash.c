/* The key hash: seeded XXH3-64, or a seeded splitmix64 finaliser for integers and their text. */
#include "sketch/arithmetic.h"
#include "sketch/batch.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static bool canonical_integer(const unsigned char *text, size_t size, uint64_t *out) {
    if (size == 0 || size > INT_TEXT_MAX || (text[0] == '0' && size > 1)) return false;
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) {
        unsigned digit = text[i] - (unsigned)'0';
        if (digit > 9 || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, digit, &value))
            return false;
    }
    *out = value;
    return true;
}

uint64_t lk_hash_int(uint64_t key, uint64_t seed) {
    return mix64(key + mix64(seed + GOLDEN_GAMMA));
}

uint64_t lk_hash(const void *key, size_t size, uint64_t seed) {
    uint64_t value;
    if (canonical_integer(key, size, &value)) return lk_hash_int(value, seed);
    return XXH3_64bits_withSeed(key, size, seed);
}

void lk_hash_many(lk_keys keys, uint64_t seed, uint64_t *out) {
    for (size_t i = 0; i < keys.count; i++) {
        char text[INT_TEXT_MAX];
        lk_key key = key_at(keys, i, text);
        out[i] = lk_hash(key.data, key.size, seed);
    }
}

lk_hash_pair lk_hash_expand(uint64_t h1) {
    return (lk_hash_pair){h1, remix(h1)};
}
