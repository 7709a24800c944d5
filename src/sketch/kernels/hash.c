/* Hashing many keys. XXH3 takes a different path for each range of sizes, and on keys of mixed
 * sizes the wrong guesses cost more than the hashing. So a group of keys is first split by size
 * into bit masks, and each range then has its own loop, from which the compiler drops the other
 * paths. */
#include "sketch/kernels/hash.h"
#include "sketch/key_hash.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

enum { GROUP = 64, LONG_KEY = 127 };

/* Bit i is set if sizes[i] > limit; all are at most LONG_KEY. */
static inline uint64_t longer_than(const uint8_t sizes[GROUP], unsigned limit) {
    uint64_t mask = 0;
#ifdef __AVX2__
    for (unsigned i = 0; i < GROUP; i += 32) {
        __m256i some = _mm256_loadu_si256((const __m256i *)(sizes + i));
        __m256i longer = _mm256_cmpgt_epi8(some, _mm256_set1_epi8((char)limit));
        mask |= (uint64_t)(uint32_t)_mm256_movemask_epi8(longer) << i;
    }
#else
    for (unsigned i = 0; i < GROUP; i += 8) {
        uint64_t some;
        memcpy(&some, sizes + i, sizeof some);
        uint64_t longer = (some + EVERY_BYTE(LONG_KEY - limit)) & EVERY_BYTE(0x80);
        /* The product gathers each byte's top bit in the highest byte. */
        mask |= (longer * UINT64_C(0x0002040810204081)) >> 56 << i;
    }
#endif
    return mask;
}

typedef struct {
    const lk_key *keys;
    uint64_t *out;
    uint64_t seed, salt;
    uint64_t waiting; /* a bit for each key not yet hashed */
} key_group;

/* Hashes the waiting keys of up to `longest` bytes; none is under `shortest`. */
ALWAYS_INLINE void hash_range(key_group *group, const uint8_t sizes[GROUP], size_t shortest,
                              size_t longest) {
    if (!group->waiting) return;
    uint64_t later = longest < LONG_KEY ? longer_than(sizes, (unsigned)longest) : 0;
    for (uint64_t now = group->waiting & ~later; now; now &= now - 1) {
        size_t i = (size_t)__builtin_ctzll(now);
        lk_key key = group->keys[i];
        if (key.size < shortest || key.size > longest) __builtin_unreachable();
        group->out[i] = hash_bytes(key.data, key.size, group->seed, group->salt);
    }
    group->waiting &= later;
}

ALWAYS_INLINE void hash_groups(const lk_key *keys, size_t count, uint64_t seed, uint64_t *out) {
    uint64_t salt = integer_salt(seed);
    uint8_t sizes[GROUP] = {0};
    for (size_t start = 0; start < count; start += GROUP) {
        size_t size = min_u64(GROUP, count - start);
#pragma GCC unroll 4
        for (size_t i = 0; i < size; i++)
            sizes[i] = (uint8_t)min_u64(keys[start + i].size, LONG_KEY);
        key_group group = {keys + start, out + start, seed, salt, UINT64_MAX >> (GROUP - size)};
        hash_range(&group, sizes, 0, 3);
        hash_range(&group, sizes, 4, 8);
        hash_range(&group, sizes, 9, 16);
        hash_range(&group, sizes, 17, INT_TEXT_MAX);
        hash_range(&group, sizes, INT_TEXT_MAX + 1, 32);
        hash_range(&group, sizes, 33, 64);
        hash_range(&group, sizes, 65, 96);
        hash_range(&group, sizes, 97, SIZE_MAX);
    }
}

__attribute__((flatten)) static void hash_texts(const lk_key *keys, size_t count, uint64_t seed,
                                                uint64_t *out) {
    /* With the default seed, XXH3's keys are constants. */
    if (seed == 0)
        hash_groups(keys, count, 0, out);
    else
        hash_groups(keys, count, seed, out);
}

static void hash_integers(const uint64_t *keys, size_t count, uint64_t seed, uint64_t *out) {
    uint64_t salt = integer_salt(seed);
    for (size_t i = 0; i < count; i++) out[i] = hash_integer(keys[i], salt);
}

static void hash_signed(const uint64_t *keys, size_t count, uint64_t seed, uint64_t *out) {
    uint64_t signs = 0;
    for (size_t i = 0; i < count; i++) signs |= keys[i];
    if (!(signs >> 63)) {
        hash_integers(keys, count, seed, out);
        return;
    }
    uint64_t salt = integer_salt(seed);
    for (size_t i = 0; i < count; i++) {
        if (keys[i] >> 63) {
            char text[INT_TEXT_MAX];
            lk_key key = integer_text(keys[i], true, text);
            out[i] = XXH3_64bits_withSeed(key.data, key.size, seed);
        } else {
            out[i] = hash_integer(keys[i], salt);
        }
    }
}

const hash_kernel THIS_KERNEL(hash) = {hash_texts, hash_integers, hash_signed};
