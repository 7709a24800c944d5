/* Primitives over a stride of 64 bytes, for each instruction set. */
#ifndef LAKAR_SIMD_BYTES_H
#define LAKAR_SIMD_BYTES_H

#include "core/arithmetic.h"

#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

enum { STRIDE = 64 };

/* Bit i is set if at[i] is `byte`, for one stride. */
ALWAYS_INLINE uint64_t byte_mask(const char *at, char byte) {
    uint64_t mask = 0;
#if defined(__AVX2__)
    for (int i = 0; i < STRIDE; i += 32) {
        __m256i equal = _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)(at + i)),
                                          _mm256_set1_epi8(byte));
        mask |= (uint64_t)(uint32_t)_mm256_movemask_epi8(equal) << i;
    }
#elif defined(__SSE2__)
    for (int i = 0; i < STRIDE; i += 16) {
        __m128i equal =
            _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)(at + i)), _mm_set1_epi8(byte));
        mask |= (uint64_t)(uint32_t)_mm_movemask_epi8(equal) << i;
    }
#elif defined(__aarch64__)
    const uint8x16_t bits = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t parts[4];
    for (int i = 0; i < 4; i++)
        parts[i] = vandq_u8(
            vceqq_u8(vld1q_u8((const uint8_t *)at + 16 * i), vdupq_n_u8((uint8_t)byte)), bits);
    uint8x16_t sums = vpaddq_u8(vpaddq_u8(parts[0], parts[1]), vpaddq_u8(parts[2], parts[3]));
    mask = vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
#else
    for (int i = 0; i < STRIDE; i++) mask |= (uint64_t)(at[i] == byte) << i;
#endif
    return mask;
}

#endif
