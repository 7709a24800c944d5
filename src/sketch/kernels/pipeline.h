/* The loop behind the filters' batch calls. A key is handled in two steps, a round of keys apart:
 * `locate` works out where it goes, and `apply` uses that memory once it has been prefetched. Keys
 * are applied in their order, so the result is that of single calls.
 *
 * Text keys take about as long to hash as a cache miss does, so a round's prefetches are left to
 * the loop that hashes the next, and the two overlap. Beyond the cache half are issued at once,
 * which keeps memory busy in both loops. */
#ifndef LAKAR_SKETCH_KERNELS_PIPELINE_H
#define LAKAR_SKETCH_KERNELS_PIPELINE_H

#include "sketch/arithmetic.h"
#include "sketch/batch.h"
#include "sketch/kernels/hash.h"

/* As many keys as are hashed at once. */
enum { PIPELINE_DEPTH = 64 };

/* The share of the last-level cache that one thread can count on. */
enum { CACHE_BYTES = 8 << 20 };

/* `lane` is below PIPELINE_DEPTH, and tells the job where to keep what it needs between the steps.
 * `locate` returns an address to prefetch, and itself prefetches any others. `index` is the key's,
 * and false stops the batch. Steps are passed as constants, and so are inlined. */
typedef const void *locate_fn(void *job, size_t lane, uint64_t hash);
typedef bool apply_fn(void *job, size_t lane, size_t index);

typedef struct {
    void *job;
    locate_fn *locate;
    apply_fn *apply;
    size_t table_bytes;
} pipeline_steps;

/* What a round of text keys shares with the hashing that follows it. */
typedef struct {
    const void **addresses; /* for the hash loop to prefetch */
    const lk_key *next_keys;
} handover;

/* Applies `count` keys from `index` on, and locates as many new ones in their lanes. Returns how
 * many were applied. */
ALWAYS_INLINE size_t run_round(pipeline_steps steps, size_t index, const uint64_t *hashes,
                               size_t count, const handover *to_hashing) {
#pragma GCC unroll 4
    for (size_t lane = 0; lane < count; lane++) {
        uint64_t hash = hashes[lane];
        if (!steps.apply(steps.job, lane, index + lane)) return lane;
        const void *address = steps.locate(steps.job, lane, hash);
        if (!to_hashing || (lane % 2 == 0 && steps.table_bytes > CACHE_BYTES))
            __builtin_prefetch(address);
        if (!to_hashing) continue;
        to_hashing->addresses[lane] = address;
        /* Keys are hashed in order of size, which the CPU's own prefetcher cannot follow. */
        __builtin_prefetch(to_hashing->next_keys[lane].data);
    }
    return count;
}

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
    const void *deferred[PIPELINE_DEPTH];
    size_t start = min_u64(keys.count, PIPELINE_DEPTH), applied = 0;
    const uint64_t *hashes = hashes_of(&keys, 0, start, seed, scratch);
    for (size_t lane = 0; lane < start; lane++)
        __builtin_prefetch(deferred[lane] = steps.locate(steps.job, lane, hashes[lane]));

    if (keys.type == LK_KEYS_BYTES && !keys.hashes && keys.count - start >= PIPELINE_DEPTH) {
        for (; keys.count - start >= PIPELINE_DEPTH; start += PIPELINE_DEPTH) {
            const lk_key *texts = (const lk_key *)keys.items + start;
            THIS_KERNEL(hash).bytes(texts, PIPELINE_DEPTH, seed, scratch, deferred);
            bool is_last = keys.count - start < 2 * (size_t)PIPELINE_DEPTH;
            handover to_hashing = {deferred, is_last ? texts : texts + PIPELINE_DEPTH};
            applied += run_round(steps, applied, scratch, PIPELINE_DEPTH, &to_hashing);
            if (applied < start) return applied;
        }
        for (size_t lane = 0; lane < PIPELINE_DEPTH; lane++) __builtin_prefetch(deferred[lane]);
    }
    for (size_t count; start < keys.count; start += count) {
        count = min_u64(keys.count - start, PIPELINE_DEPTH);
        size_t done =
            run_round(steps, applied, hashes_of(&keys, start, count, seed, scratch), count, NULL);
        applied += done;
        if (done < count) return applied;
    }
    while (applied < keys.count && steps.apply(steps.job, applied % PIPELINE_DEPTH, applied))
        applied++;
    return applied;
}

#endif
