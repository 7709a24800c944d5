/* HyperLogLog's positions, and the loops that visit many of them. */
#ifndef LAKAR_SKETCH_HLL_KERNEL_H
#define LAKAR_SKETCH_HLL_KERNEL_H

#include <lakar/hll.h>

#include "simd/dispatch.h"

/* Slots of the exact list that are compared at once. */
enum { HLL_WINDOW = 4 };

static inline lk_hll_position hll_position(uint64_t hash, unsigned precision) {
    uint64_t rest = hash << precision | (uint64_t)1 << (precision - 1);
    return (lk_hll_position){(uint32_t)(hash >> (64 - precision)),
                             (unsigned)__builtin_clzll(rest) + 1};
}

static inline void hll_raise(uint8_t *registers, lk_hll_position at) {
    uint8_t old = registers[at.index];
    registers[at.index] = at.rank > old ? (uint8_t)at.rank : old;
}

/* Nearly every hash leaves its register alone, which shows without counting its zeros. */
static inline void hll_offer(uint8_t *registers, unsigned precision, uint64_t hash) {
    uint8_t rank = registers[hash >> (64 - precision)];
    if (__builtin_expect(hash << precision <= UINT64_MAX >> rank, 0))
        hll_raise(registers, hll_position(hash, precision));
}

/* Where the exact list would like to keep a hash. */
static inline size_t hll_home(uint64_t hash, unsigned precision) {
    return hash >> (66 - precision);
}

#ifdef __AVX2__
#include <immintrin.h>

static inline bool window_holds(const uint64_t *slots, uint64_t hash) {
    __m256i window = _mm256_loadu_si256((const __m256i *)slots);
    return _mm256_movemask_epi8(_mm256_cmpeq_epi64(window, _mm256_set1_epi64x((int64_t)hash)));
}
#else
static inline bool window_holds(const uint64_t *slots, uint64_t hash) {
    return (slots[0] == hash) | (slots[1] == hash) | (slots[2] == hash) | (slots[3] == hash);
}
#endif

/* False proves nothing: a listed hash can lie further off, and 0 would match an empty slot. */
static inline bool hll_plainly_listed(const uint64_t *slots, unsigned precision, uint64_t hash) {
    return hash && window_holds(slots + hll_home(hash, precision), hash);
}

typedef struct {
    void (*raise)(uint8_t *registers, unsigned precision, const uint64_t *hashes, size_t count);
    /* Copies out the hashes that are not plainly in the exact list, and returns how many. */
    size_t (*sift)(const uint64_t *slots, unsigned precision, const uint64_t *hashes, size_t count,
                   uint64_t *unsure);
    void (*merge)(uint8_t *into, const uint8_t *from, size_t count);
} hll_kernel;

DECLARE_KERNELS(hll_kernel, hll);

#endif
