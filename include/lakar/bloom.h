/* Bloom filter: whether a key was seen. No false negatives; false positives at or under the rate
 * asked, up to capacity. Past capacity it keeps working at a rising rate. */
#ifndef LAKAR_BLOOM_H
#define LAKAR_BLOOM_H

#include <lakar/common.h>

LK_BEGIN

typedef struct lk_bloom lk_bloom;

#define LK_DEFAULT_FP_RATE 0.01
enum { LK_BLOOM_MAX_BITS_PER_KEY = 24 };

/* The memory that such a filter takes; 0 if lk_bloom_new() would give LK_ERANGE. */
size_t lk_bloom_memory_for(uint64_t capacity, double fp_rate);

/* LK_ERANGE unless capacity >= 1 and 0 < fp_rate < 1, or if a 64-bit hash cannot meet the rate at
 * that capacity; LK_ENOMEM. Release with lk_bloom_free(). */
lk_status lk_bloom_new(lk_bloom **out, uint64_t capacity, double fp_rate,
                       const lk_options *options);
lk_status lk_bloom_copy(lk_bloom **out, const lk_bloom *bloom);
void lk_bloom_free(lk_bloom *bloom);

void lk_bloom_add(lk_bloom *bloom, const void *key, size_t size);
void lk_bloom_add_int(lk_bloom *bloom, uint64_t key);
void lk_bloom_add_many(lk_bloom *bloom, lk_keys keys);

bool lk_bloom_may_contain(const lk_bloom *bloom, const void *key, size_t size);
bool lk_bloom_may_contain_int(const lk_bloom *bloom, uint64_t key);
void lk_bloom_may_contain_many(const lk_bloom *bloom, lk_keys keys, bool *out);

/* The union: the bytes of one pass over both streams. LK_ESEED, LK_EGEOMETRY. */
lk_status lk_bloom_merge(lk_bloom *into, const lk_bloom *from, lk_error *why);

/* Bitwise AND. Keeps every key that is in both, but admits more than a filter built from the true
 * intersection. The result stays marked as such. LK_ESEED, LK_EGEOMETRY. */
lk_status lk_bloom_intersect_loosely(lk_bloom *into, const lk_bloom *from, lk_error *why);

/* Distinct keys, judged by the bits set. LK_EUNKNOWN after an intersection or when all are set. */
lk_status lk_bloom_count(const lk_bloom *bloom, double *out);

typedef struct {
    uint64_t capacity;
    double fp_rate; /* as asked */
    uint64_t seed;
    uint64_t bits, bits_set;
    unsigned blocks_per_key;
    double current_fp_rate; /* for a key in no stream, from the bits that are set now */
    bool over_capacity;     /* clearly more keys than that, or a rate above the one asked */
    bool intersected;
} lk_bloom_info;

/* Reads every bit. */
lk_bloom_info lk_bloom_describe(const lk_bloom *bloom);
size_t lk_bloom_memory(const lk_bloom *bloom);

/* The bits that a key sets; returns how many. */
unsigned lk_bloom_bits(const lk_bloom *bloom, const void *key, size_t size,
                       uint64_t bits[LK_BLOOM_MAX_BITS_PER_KEY]);

LK_END

#endif
