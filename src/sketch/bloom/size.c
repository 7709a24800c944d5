/* How many blocks a Bloom filter needs.
 *
 * Filters merge only at equal size, so the answer must be the same everywhere. Only + - * / and
 * rounding are used: IEEE 754 fixes their results, which it does not for exp, log or pow. */
#include "sketch/bloom/state.h"

#include <math.h>

/* The lowest rates served by one and by two blocks per key. Each further block is a further cache
 * miss, so it is taken only where it saves more than a twentieth of the space. */
static const double LOWEST_RATE[BLOOM_MAX_BLOCKS_PER_KEY - 1] = {1e-3, 1e-6};

static double power(double base, unsigned exponent) {
    double result = 1;
    while (exponent--) result *= base;
    return result;
}

/* The chance that a block passes a stranger, if the keys in it are Poisson with mean `load`. */
static double block_pass_rate(double load) {
    double weight = 1, total = 1, passed = 0, bit_clear = 1;
    for (unsigned keys = 1; keys < 2 * load + 32; keys++) {
        weight *= load / keys;
        bit_clear *= 1 - 1.0 / BLOOM_LANE_BITS;
        total += weight;
        passed += weight * power(1 - bit_clear, BLOOM_LANES);
    }
    return passed / total;
}

/* The most keys per block, at most one per bit, that keep to `rate`. */
static double greatest_load(double rate, unsigned blocks_per_key) {
    double load = 0, step = BLOOM_BLOCK_BITS;
    for (int halvings = 0; halvings < 24; halvings++) {
        step /= 2;
        if (power(block_pass_rate(load + step), blocks_per_key) <= rate) load += step;
    }
    return load;
}

static double blocks_needed(uint64_t capacity, double rate, unsigned blocks_per_key) {
    /* The rate is promised of each filter, not of the average one. The constant covers a small
     * filter's unevenly filled blocks, and the share keeps a large one far enough under the rate
     * for a sample to show it. Together they are never less than 3 sqrt(capacity). */
    double keys = (double)capacity * (1 + 1.0 / 64) + 200;
    double load = greatest_load(rate - bloom_equal_hash_rate((double)capacity), blocks_per_key);
    return ceil(keys * blocks_per_key / load);
}

lk_status lk__bloom_shape_for(bloom_shape *out, filter_request request, lk_error *why) {
    lk_status status = lk__filter_check("Bloom", request, why);
    if (status) return status;
    if (request.capacity > BLOOM_MAX_BLOCKS * BLOOM_BLOCK_BITS)
        return lk__filter_too_large("Bloom", request, why);
    if (request.fp_rate < 2 * bloom_equal_hash_rate((double)request.capacity))
        return lk__filter_too_fine("Bloom", request, why);

    /* Sized for each threshold on the way too, so that a lower rate never gives a smaller filter.
     */
    double blocks = 1;
    unsigned per_key = 1;
    for (; per_key < BLOOM_MAX_BLOCKS_PER_KEY && request.fp_rate < LOWEST_RATE[per_key - 1];
         per_key++)
        blocks = fmax(blocks, blocks_needed(request.capacity, LOWEST_RATE[per_key - 1], per_key));
    blocks = fmax(blocks, blocks_needed(request.capacity, request.fp_rate, per_key));

    const uint64_t most = BLOOM_MAX_BLOCKS;
    if (blocks > (double)most) return lk__filter_too_large("Bloom", request, why);
    *out = (bloom_shape){request, (uint64_t)blocks, per_key};
    return LK_OK;
}
