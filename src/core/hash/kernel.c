/* Hashing many keys. XXH3 takes a different path for each range of sizes, and on keys of mixed
 * sizes the wrong guesses cost more than the hashing. So a group of keys is first split by size
 * into bit masks, and each range then has its own loop, from which the compiler drops the other
 * paths. */
#include "core/hash/kernel.h"
#include "core/hash/key.h"

enum { GROUP = 64, LONG_KEY = 127 };

/* A byte for each key's size, which stops at LONG_KEY. */
static inline void measure_each(const lk_key *keys, size_t count, uint8_t sizes[GROUP]) {
    for (size_t i = 0; i < count; i++) sizes[i] = (uint8_t)min_u64(keys[i].size, LONG_KEY);
}

#ifdef __AVX2__
#include <immintrin.h>

static inline __m256i four_sizes(const lk_key *keys, __m256i *all) {
    const __m256i *pairs = (const __m256i *)keys;
    __m256i sizes = _mm256_unpackhi_epi64(_mm256_loadu_si256(pairs), _mm256_loadu_si256(pairs + 1));
    *all = _mm256_or_si256(*all, sizes);
    return sizes;
}

static inline __m256i sixteen_sizes(const lk_key *keys, __m256i *all) {
    __m256i low = _mm256_packs_epi32(four_sizes(keys, all), four_sizes(keys + 4, all));
    __m256i high = _mm256_packs_epi32(four_sizes(keys + 8, all), four_sizes(keys + 12, all));
    return _mm256_packs_epi32(low, high);
}

static inline void measure_group(const lk_key *keys, uint8_t sizes[GROUP]) {
    __m256i all = _mm256_setzero_si256();
    for (unsigned i = 0; i < GROUP; i += 32) {
        __m256i bytes =
            _mm256_packs_epi16(sixteen_sizes(keys + i, &all), sixteen_sizes(keys + i + 16, &all));
        /* Packing leaves the even keys in the low half and the odd ones in the high. */
        __m128i even = _mm256_castsi256_si128(bytes), odd = _mm256_extracti128_si256(bytes, 1);
        bytes = _mm256_set_m128i(_mm_unpackhi_epi8(even, odd), _mm_unpacklo_epi8(even, odd));
        _mm256_storeu_si256((__m256i *)(sizes + i), bytes);
    }
    /* Packing saturates only what fits 31 bits. */
    if (!_mm256_testz_si256(all, _mm256_set1_epi64x(INT32_MIN))) measure_each(keys, GROUP, sizes);
}

/* Bit i is set if sizes[i] > limit. */
static inline uint64_t longer_than(const uint8_t sizes[GROUP], unsigned limit) {
    uint64_t mask = 0;
    for (unsigned i = 0; i < GROUP; i += 32) {
        __m256i some = _mm256_loadu_si256((const __m256i *)(sizes + i));
        __m256i longer = _mm256_cmpgt_epi8(some, _mm256_set1_epi8((char)limit));
        mask |= (uint64_t)(uint32_t)_mm256_movemask_epi8(longer) << i;
    }
    return mask;
}
#else
static inline void measure_group(const lk_key *keys, uint8_t sizes[GROUP]) {
    measure_each(keys, GROUP, sizes);
}

static inline uint64_t longer_than(const uint8_t sizes[GROUP], unsigned limit) {
    uint64_t mask = 0;
    for (unsigned i = 0; i < GROUP; i += 8) {
        uint64_t some;
        memcpy(&some, sizes + i, sizeof some);
        uint64_t longer = (some + EVERY_BYTE(LONG_KEY - limit)) & EVERY_BYTE(0x80);
        /* The product gathers each byte's top bit in the highest byte. */
        mask |= (longer * UINT64_C(0x0002040810204081)) >> 56 << i;
    }
    return mask;
}
#endif

/* Hashes the keys whose bits are set in `chosen`. */
typedef void range_fn(const lk_key *keys, uint64_t chosen, uint64_t seed, uint64_t *out);

ALWAYS_INLINE void hash_range(const lk_key *keys, uint64_t chosen, uint64_t seed, uint64_t *out,
                              size_t shortest, size_t longest) {
    uint64_t salt = integer_salt(seed);
    for (; chosen; chosen &= chosen - 1) {
        size_t i = (unsigned)__builtin_ctzll(chosen);
        lk_key key = keys[i];
        if (key.size < shortest || key.size > longest) __builtin_unreachable();
        out[i] = hash_bytes(key.data, key.size, seed, salt);
    }
}

/* A function each, or the loops would compete for registers. With the default seed, XXH3's keys are
 * constants. */
#define DEFINE_RANGE(name, shortest, longest)                                                      \
    __attribute__((noinline, flatten)) static void name(const lk_key *keys, uint64_t chosen,       \
                                                        uint64_t seed, uint64_t *out) {            \
        if (seed)                                                                                  \
            hash_range(keys, chosen, seed, out, shortest, longest);                                \
        else                                                                                       \
            hash_range(keys, chosen, 0, out, shortest, longest);                                   \
    }

DEFINE_RANGE(hash_to_3, 0, 3)
DEFINE_RANGE(hash_to_8, 4, 8)
DEFINE_RANGE(hash_to_16, 9, 16)
DEFINE_RANGE(hash_to_32, 17, 32)
DEFINE_RANGE(hash_to_64, 33, 64)
DEFINE_RANGE(hash_to_96, 65, 96)
DEFINE_RANGE(hash_longer, 97, SIZE_MAX)

static const struct {
    range_fn *hash;
    unsigned longest;
} ranges[] = {{hash_to_3, 3},   {hash_to_8, 8},   {hash_to_16, 16},       {hash_to_32, 32},
              {hash_to_64, 64}, {hash_to_96, 96}, {hash_longer, LONG_KEY}};

static void hash_texts(const lk_key *keys, size_t count, uint64_t seed, uint64_t *out) {
    uint8_t sizes[GROUP] = {0};
    for (size_t start = 0; start < count; start += GROUP) {
        size_t size = min_u64(GROUP, count - start);
        if (size == GROUP)
            measure_group(keys + start, sizes);
        else
            measure_each(keys + start, size, sizes);
        uint64_t waiting = UINT64_MAX >> (GROUP - size);
#pragma GCC unroll 8
        for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
            uint64_t longer = longer_than(sizes, ranges[i].longest);
            uint64_t chosen = waiting & ~longer;
            if (!chosen) continue;
            ranges[i].hash(keys + start, chosen, seed, out + start);
            waiting &= longer;
        }
    }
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
