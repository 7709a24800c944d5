/* HyperLogLog's batch loops. None branches on a hash, so speed does not depend on how many of the
 * keys are new. */
#include "sketch/kernels/hll.h"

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

static void raise_registers(uint8_t *registers, unsigned precision, const uint64_t *hashes,
                            size_t count) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) hll_raise(registers, hll_position(hashes[i], precision));
}

static size_t sift(const uint64_t *slots, unsigned precision, const uint64_t *hashes, size_t count,
                   uint64_t *unsure) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = hashes[i];
        /* The hash 0 would match an empty slot. */
        if (!hash || !window_holds(slots + hll_home(hash, precision), hash)) unsure[kept++] = hash;
    }
    return kept;
}

static void merge(uint8_t *into, const uint8_t *from, size_t count) {
    for (size_t i = 0; i < count; i++) into[i] = from[i] > into[i] ? from[i] : into[i];
}

const hll_kernel THIS_KERNEL(hll) = {raise_registers, sift, merge};
