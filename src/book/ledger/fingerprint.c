/* What identifies a shard: a hash of its name, and a sum over its records in any order. */
#include <lakar/provenance.h>

#include "core/arithmetic.h"
#include "core/batch.h"
#include "core/fixed.h"

uint64_t lk_shard_id(const void *name, size_t size) {
    return lk_hash(name, size, 0);
}

/* A record's weight and time as one number: 0 for a weight of 1 and no time, at any scale. */
static uint64_t record_detail(const lk_weights *weights, const int64_t *times, size_t index) {
    uint64_t detail = times ? mix64((uint64_t)times[index]) : 0;
    if (!weights) return detail;
    uint64_t millionths = weights->units[index] * power_of_ten(LK_MAX_SCALE - weights->scale);
    if (weights->negative && weights->negative[index]) millionths = 0 - millionths;
    return detail + (millionths - power_of_ten(LK_MAX_SCALE));
}

uint64_t lk_fingerprint(lk_keys keys, const lk_weights *weights, const int64_t *times,
                        uint64_t seed) {
    if (weights && !weights->units) weights = NULL;
    uint64_t sum = 0, scratch[BATCH_MAX];
    for (size_t start = 0; start < keys.count; start += BATCH_MAX) {
        lk_keys run = batch_at(keys, NULL, start, seed, scratch).keys;
        if (!weights && !times) {
            for (size_t i = 0; i < run.count; i++) sum += run.hashes[i];
            continue;
        }
        for (size_t i = 0; i < run.count; i++) {
            uint64_t detail = record_detail(weights, times, start + i);
            sum += detail ? mix64(run.hashes[i] ^ detail) : run.hashes[i];
        }
    }
    return sum;
}
