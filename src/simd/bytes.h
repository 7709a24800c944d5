/* Primitives over a stride of 64 bytes, for each instruction set. */
#ifndef LAKAR_SIMD_BYTES_H
#define LAKAR_SIMD_BYTES_H

#include "core/arithmetic.h"

#include <stdbool.h>

#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

enum { STRIDE = 64 };

/* Bit i is set if at[i] is other[i] or, unless `pairwise`, `byte`. */
ALWAYS_INLINE uint64_t equal_mask(const char *at, bool pairwise, const char *other, char byte) {
    uint64_t mask = 0;
#if defined(__AVX2__)
    for (int i = 0; i < STRIDE; i += 32) {
        __m256i wanted =
            pairwise ? _mm256_loadu_si256((const __m256i *)(other + i)) : _mm256_set1_epi8(byte);
        __m256i equal = _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)(at + i)), wanted);
        mask |= (uint64_t)(uint32_t)_mm256_movemask_epi8(equal) << i;
    }
#elif defined(__SSE2__)
    for (int i = 0; i < STRIDE; i += 16) {
        __m128i wanted =
            pairwise ? _mm_loadu_si128((const __m128i *)(other + i)) : _mm_set1_epi8(byte);
        __m128i equal = _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)(at + i)), wanted);
        mask |= (uint64_t)(uint32_t)_mm_movemask_epi8(equal) << i;
    }
#elif defined(__aarch64__)
    const uint8x16_t bits = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t parts[4];
    for (int i = 0; i < 4; i++) {
        uint8x16_t wanted =
            pairwise ? vld1q_u8((const uint8_t *)other + 16 * i) : vdupq_n_u8((uint8_t)byte);
        parts[i] = vandq_u8(vceqq_u8(vld1q_u8((const uint8_t *)at + 16 * i), wanted), bits);
    }
    uint8x16_t sums = vpaddq_u8(vpaddq_u8(parts[0], parts[1]), vpaddq_u8(parts[2], parts[3]));
    mask = vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
#else
    for (int i = 0; i < STRIDE; i++) mask |= (uint64_t)(at[i] == (pairwise ? other[i] : byte)) << i;
#endif
    return mask;
}

ALWAYS_INLINE uint64_t byte_mask(const char *at, char byte) {
    return equal_mask(at, false, at, byte);
}

ALWAYS_INLINE uint64_t same_mask(const char *a, const char *b) {
    return equal_mask(a, true, b, 0);
}

#endif
