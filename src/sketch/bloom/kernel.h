/* The Bloom filter's loops. */
#ifndef LAKAR_SKETCH_BLOOM_KERNEL_H
#define LAKAR_SKETCH_BLOOM_KERNEL_H

#include "simd/dispatch.h"
#include "sketch/bloom/state.h"

typedef struct {
    uint64_t bits_set;
    double pass_rate; /* the chance that one block, picked at random, passes a stranger */
} bloom_fill;

typedef struct {
    void (*add)(lk_bloom *bloom, uint64_t hash);
    bool (*may_contain)(const lk_bloom *bloom, uint64_t hash);
    void (*add_many)(lk_bloom *bloom, lk_keys keys);
    void (*may_contain_many)(const lk_bloom *bloom, lk_keys keys, bool *out);
    /* `from` may be `into`. */
    void (*unite)(lk_bloom *into, const lk_bloom *from);
    void (*intersect)(lk_bloom *into, const lk_bloom *from);
    /* The bits set; it stops counting once it has reached `enough`. */
    uint64_t (*count_bits)(const lk_bloom *bloom, uint64_t enough);
    bloom_fill (*measure)(const lk_bloom *bloom);
} bloom_kernel;

DECLARE_KERNELS(bloom_kernel, bloom);

#endif
