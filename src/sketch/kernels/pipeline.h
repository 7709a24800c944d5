/* The loop behind the filters' batch calls. A key is handled in two steps some keys apart: `fetch`
 * works out where it goes and asks for that memory, and `apply` uses it once it has arrived. Keys
 * are applied in their order, so the result is that of single calls. */
#ifndef LAKAR_SKETCH_KERNELS_PIPELINE_H
#define LAKAR_SKETCH_KERNELS_PIPELINE_H

#include "sketch/arithmetic.h"
#include "sketch/batch.h"

/* The steps are passed as constants, so forced inlining leaves one loop without calls. */
#define INLINED static inline __attribute__((always_inline))

enum { PIPELINE_DEPTH = 32 };

/* `lane` is below PIPELINE_DEPTH, and tells the job where to keep what it needs between the steps.
 * `index` is the key's; false stops the batch. */
typedef void fetch_fn(void *job, size_t lane, uint64_t hash);
typedef bool apply_fn(void *job, size_t lane, size_t index);

/* Returns how many keys were applied. */
INLINED size_t run_pipeline(lk_keys keys, uint64_t seed, void *job, fetch_fn *fetch,
                            apply_fn *apply) {
    uint64_t scratch[BATCH_MAX];
    size_t fetched = 0, applied = 0;
    if (keys.type == LK_KEYS_UINT64 && !keys.hashes) {
        const uint64_t *items = keys.items;
        uint64_t salt = mix64(seed + GOLDEN_GAMMA);
        for (; fetched < keys.count && fetched < PIPELINE_DEPTH; fetched++)
            fetch(job, fetched, mix64(items[fetched] + salt));
        for (; keys.count - fetched >= PIPELINE_DEPTH;
             fetched += PIPELINE_DEPTH, applied += PIPELINE_DEPTH) {
#pragma GCC unroll 4
            for (size_t lane = 0; lane < PIPELINE_DEPTH; lane++) {
                if (!apply(job, lane, applied + lane)) return applied + lane;
                fetch(job, lane, mix64(items[fetched + lane] + salt));
            }
        }
    }
    while (fetched < keys.count) {
        lk_keys run = batch_at(keys, NULL, fetched, seed, scratch).keys;
        for (size_t i = 0; i < run.count; i++, fetched++) {
            size_t lane = fetched % PIPELINE_DEPTH;
            if (fetched >= PIPELINE_DEPTH) {
                if (!apply(job, lane, applied)) return applied;
                applied++;
            }
            fetch(job, lane, run.hashes[i]);
        }
    }
    while (applied < keys.count && apply(job, applied % PIPELINE_DEPTH, applied)) applied++;
    return applied;
}

#endif
