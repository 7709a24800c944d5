/* The Bloom filter's loops, over two primitives: set a hash's bits in a block, and test them. */
#include "sketch/bloom/kernel.h"

#include "core/hash/pipeline.h"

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

/* A key's blocks, each with the hash that picks its bits. */
typedef struct {
    bloom_block *block;
    uint64_t hash;
} probe;

typedef struct {
    bloom_block *table;
    uint64_t blocks;
    unsigned per_key;
    probe *probes; /* per_key for each lane */
    bool *out;
} job;

ALWAYS_INLINE void locate(void *context, size_t lane, uint64_t hash) {
    const job *work = context;
    for (unsigned i = 0; i < work->per_key; i++, hash = remix(hash)) {
        bloom_block *block = work->table + scale_to(hash, work->blocks);
        __builtin_prefetch(block);
        work->probes[lane * work->per_key + i] = (probe){block, hash};
    }
}

ALWAYS_INLINE bool set_bits(void *context, size_t lane, size_t index) {
    (void)index;
    const job *work = context;
    const probe *probes = work->probes + lane * work->per_key;
    for (unsigned i = 0; i < work->per_key; i++) block_set(probes[i].block, probes[i].hash);
    return true;
}

ALWAYS_INLINE bool test_bits(void *context, size_t lane, size_t index) {
    const job *work = context;
    const probe *probes = work->probes + lane * work->per_key;
    bool found = true;
    for (unsigned i = 0; i < work->per_key; i++)
        found &= block_has(probes[i].block, probes[i].hash);
    work->out[index] = found;
    return true;
}

ALWAYS_INLINE void run_with(const lk_bloom *bloom, unsigned per_key, lk_keys keys, apply_fn *apply,
                            bool *out) {
    probe probes[PIPELINE_DEPTH * BLOOM_MAX_BLOCKS_PER_KEY];
    job work = {bloom->table, bloom->shape.blocks, per_key, probes, out};
    run_pipeline(keys, bloom->seed, (pipeline_steps){&work, locate, apply});
}

/* A loop for each number of blocks. */
ALWAYS_INLINE void run_many(const lk_bloom *bloom, lk_keys keys, apply_fn *apply, bool *out) {
    switch (bloom->shape.blocks_per_key) {
    case 1: run_with(bloom, 1, keys, apply, out); break;
    case 2: run_with(bloom, 2, keys, apply, out); break;
    default: run_with(bloom, BLOOM_MAX_BLOCKS_PER_KEY, keys, apply, out);
    }
}

static void add(lk_bloom *bloom, uint64_t hash) {
    for (unsigned left = bloom->shape.blocks_per_key;; hash = remix(hash)) {
        block_set(bloom->table + scale_to(hash, bloom->shape.blocks), hash);
        if (!--left) return;
    }
}

static bool may_contain(const lk_bloom *bloom, uint64_t hash) {
    bool found = true;
    for (unsigned left = bloom->shape.blocks_per_key;; hash = remix(hash)) {
        found &= block_has(bloom->table + scale_to(hash, bloom->shape.blocks), hash);
        if (!--left) return found;
    }
}

static void add_many(lk_bloom *bloom, lk_keys keys) {
    run_many(bloom, keys, set_bits, NULL);
}

static void may_contain_many(const lk_bloom *bloom, lk_keys keys, bool *out) {
    run_many(bloom, keys, test_bits, out);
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
