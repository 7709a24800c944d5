/* The Bloom filter's loops, over two primitives: set a hash's bits in a block, and test them. */
#include "sketch/kernels/bloom.h"

#include "sketch/batch.h"

#ifdef __AVX2__
#include <immintrin.h>

static inline __m256i load_block(const bloom_block *block) {
    return _mm256_load_si256((const __m256i *)block);
}

static inline __m256i bits_of(uint64_t hash) {
    __m256i salted = _mm256_mullo_epi32(_mm256_set1_epi32((int)hash), load_block(&BLOOM_SALTS));
    return _mm256_sllv_epi32(_mm256_set1_epi32(1), _mm256_srli_epi32(salted, BLOOM_SALT_SHIFT));
}

static inline void block_set(bloom_block *block, uint64_t hash) {
    _mm256_store_si256((__m256i *)block, _mm256_or_si256(load_block(block), bits_of(hash)));
}

static inline bool block_has(const bloom_block *block, uint64_t hash) {
    return _mm256_testc_si256(load_block(block), bits_of(hash));
}
#else
static inline void block_set(bloom_block *block, uint64_t hash) {
    for (unsigned lane = 0; lane < BLOOM_LANES; lane++)
        block->lanes[lane] |= 1U << bloom_lane_bit(hash, lane);
}

static inline bool block_has(const bloom_block *block, uint64_t hash) {
    uint32_t all = 1;
    for (unsigned lane = 0; lane < BLOOM_LANES; lane++)
        all &= block->lanes[lane] >> bloom_lane_bit(hash, lane);
    return all;
}
#endif

static inline bloom_block *block_of(const lk_bloom *bloom, uint64_t hash) {
    return bloom->table + scale_to(hash, bloom->shape.blocks);
}

static void add(lk_bloom *bloom, uint64_t hash) {
    block_set(block_of(bloom, hash), hash);
    for (unsigned i = 1; i < bloom->shape.blocks_per_key; i++) {
        hash = remix(hash);
        block_set(block_of(bloom, hash), hash);
    }
}

static bool may_contain(const lk_bloom *bloom, uint64_t hash) {
    bool found = block_has(block_of(bloom, hash), hash);
    for (unsigned i = 1; i < bloom->shape.blocks_per_key && found; i++) {
        hash = remix(hash);
        found = block_has(block_of(bloom, hash), hash);
    }
    return found;
}

static void add_many(lk_bloom *bloom, lk_keys keys) {
    uint64_t scratch[BATCH_MAX];
    for (size_t start = 0; start < keys.count; start += BATCH_MAX) {
        lk_keys run = batch_at(keys, NULL, start, bloom->seed, scratch).keys;
        for (size_t i = 0; i < run.count; i++) add(bloom, run.hashes[i]);
    }
}

static void may_contain_many(const lk_bloom *bloom, lk_keys keys, bool *out) {
    uint64_t scratch[BATCH_MAX];
    for (size_t start = 0; start < keys.count; start += BATCH_MAX) {
        lk_keys run = batch_at(keys, NULL, start, bloom->seed, scratch).keys;
        for (size_t i = 0; i < run.count; i++) out[start + i] = may_contain(bloom, run.hashes[i]);
    }
}

static inline void combine(lk_bloom *into, const lk_bloom *from, bool either) {
    bloom_block *ours = into->table;
    const bloom_block *theirs = from->table;
    for (uint64_t i = 0, blocks = into->shape.blocks; i < blocks; i++) {
        bloom_block other = theirs[i];
        for (unsigned lane = 0; lane < BLOOM_LANES; lane++) {
            uint32_t a = ours[i].lanes[lane], b = other.lanes[lane];
            ours[i].lanes[lane] = either ? a | b : a & b;
        }
    }
}

static void unite(lk_bloom *into, const lk_bloom *from) {
    combine(into, from, true);
}

static void intersect(lk_bloom *into, const lk_bloom *from) {
    combine(into, from, false);
}

static uint64_t count_bits(const lk_bloom *bloom, uint64_t enough) {
    uint64_t count = 0;
    for (uint64_t i = 0; i < bloom->shape.blocks && count < enough; i++) {
        uint64_t words[sizeof(bloom_block) / sizeof(uint64_t)];
        memcpy(words, &bloom->table[i], sizeof words);
        for (size_t w = 0; w < sizeof words / sizeof *words; w++)
            count += (uint64_t)__builtin_popcountll(words[w]);
    }
    return count;
}

/* A block passes as many of the 32^8 patterns as the product of its lanes' counts. */
static bloom_fill measure(const lk_bloom *bloom) {
    uint64_t bits_set = 0;
    uint128 patterns = 0;
    for (uint64_t i = 0; i < bloom->shape.blocks; i++) {
        uint64_t product = 1;
        for (unsigned lane = 0; lane < BLOOM_LANES; lane++) {
            uint64_t count = (uint64_t)__builtin_popcount(bloom->table[i].lanes[lane]);
            bits_set += count;
            product *= count;
        }
        patterns += product;
    }
    return (bloom_fill){bits_set, (double)patterns * 0x1p-40 / (double)bloom->shape.blocks};
}

const bloom_kernel THIS_KERNEL(bloom) = {add,   may_contain, add_many,   may_contain_many,
                                         unite, intersect,   count_bits, measure};
