/* Integer arithmetic that the structures share. */
#ifndef LAKAR_CORE_ARITHMETIC_H
#define LAKAR_CORE_ARITHMETIC_H

#include <stdint.h>

/* For a loop or its body, to be compiled anew for each constant argument. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

__extension__ typedef unsigned __int128 uint128;

static inline uint64_t add_saturating(uint64_t a, uint64_t b) {
    uint64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? UINT64_MAX : sum;
}

static inline uint64_t multiply_saturating(uint64_t a, uint64_t b) {
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static inline uint64_t min_u64(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

/* A hash's top bits scaled to [0, range), without a division. */
static inline uint64_t scale_to(uint64_t hash, uint64_t range) {
    return (uint64_t)(((uint128)hash * range) >> 64);
}

/* 2^64 over the golden ratio: the step of splitmix64. */
#define GOLDEN_GAMMA UINT64_C(0x9e3779b97f4a7c15)

/* The splitmix64 finaliser, a bijection. */
static inline uint64_t mix64(uint64_t x) {
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

/* What a seed adds to an integer key before it is mixed. */
static inline uint64_t integer_salt(uint64_t seed) {
    return mix64(seed + GOLDEN_GAMMA);
}

/* h1 of an integer key. */
static inline uint64_t hash_integer(uint64_t key, uint64_t salt) {
    return mix64(key + salt);
}

/* h2, from h1. */
static inline uint64_t remix(uint64_t h1) {
    return mix64(h1 + GOLDEN_GAMMA);
}

#endif
