/* The loop behind the filters' batch calls. A key is handled in two steps, PIPELINE_DEPTH keys
 * apart: `locate` works out where it goes, and `apply` uses that memory once it has been
 * prefetched. Keys are applied in their order, so the result is that of single calls. */
#ifndef LAKAR_CORE_HASH_PIPELINE_H
#define LAKAR_CORE_HASH_PIPELINE_H

#include "core/arithmetic.h"
#include "core/batch.h"
#include "core/hash/kernel.h"

/* As many keys as are hashed at once. Prefetches go out in one burst: spread through the hashing,
 * too few of their page walks are under way together. */
enum { PIPELINE_DEPTH = 128 };

/* `lane` is below PIPELINE_DEPTH, and tells the job where to keep what it needs between the steps.
 * `locate` prefetches what `apply` will touch. `index` is the key's, and false stops the batch.
 * Steps are passed as constants, and so are inlined. */
typedef void locate_fn(void *job, size_t lane, uint64_t hash);
typedef bool apply_fn(void *job, size_t lane, size_t index);

typedef struct {
    void *job;
    locate_fn *locate;
    apply_fn *apply;
} pipeline_steps;

ALWAYS_INLINE const uint64_t *hashes_of(const lk_keys *keys, size_t start, size_t count,
                                        uint64_t seed, uint64_t scratch[PIPELINE_DEPTH]) {
    if (keys->hashes) return keys->hashes + start;
    if (keys->type == LK_KEYS_UINT64)
        THIS_KERNEL(hash).integers((const uint64_t *)keys->items + start, count, seed, scratch);
    else
        lk_hash_many(keys_slice(*keys, start, count), seed, scratch);
    return scratch;
}

/* Returns how many keys were applied. */
ALWAYS_INLINE size_t run_pipeline(lk_keys keys, uint64_t seed, pipeline_steps steps) {
    if (!keys.count) return 0;
    uint64_t scratch[PIPELINE_DEPTH];
    size_t start = min_u64(keys.count, PIPELINE_DEPTH), applied = 0;
    const uint64_t *hashes = hashes_of(&keys, 0, start, seed, scratch);
    for (size_t lane = 0; lane < start; lane++) steps.locate(steps.job, lane, hashes[lane]);

    for (size_t count; start < keys.count; start += count, applied += count) {
        count = min_u64(keys.count - start, PIPELINE_DEPTH);
        hashes = hashes_of(&keys, start, count, seed, scratch);
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++) {
            uint64_t hash = hashes[i];
            if (!steps.apply(steps.job, i, applied + i)) return applied + i;
            steps.locate(steps.job, i, hash);
        }
    }
    while (applied < keys.count && steps.apply(steps.job, applied % PIPELINE_DEPTH, applied))
        applied++;
    return applied;
}

#endif
