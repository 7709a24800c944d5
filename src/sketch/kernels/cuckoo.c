/* The cuckoo filter's loops. */
#include "sketch/kernels/cuckoo.h"

#include "sketch/batch.h"

static bool add(lk_cuckoo *cuckoo, uint64_t hash) {
    lk_cuckoo_position position = position_of_hash(cuckoo->table, hash);
    return lk__cuckoo_insert(cuckoo, (cuckoo_entry){position.buckets[0], position.fingerprint},
                             true);
}

static bool may_contain(const lk_cuckoo *cuckoo, uint64_t hash) {
    lk_cuckoo_position position = position_of_hash(cuckoo->table, hash);
    cuckoo_place place;
    return lk__cuckoo_find(cuckoo, &position, &place);
}

static size_t add_many(lk_cuckoo *cuckoo, lk_keys keys) {
    uint64_t scratch[BATCH_MAX];
    for (size_t start = 0; start < keys.count; start += BATCH_MAX) {
        lk_keys run = batch_at(keys, NULL, start, cuckoo->seed, scratch).keys;
        for (size_t i = 0; i < run.count; i++)
            if (!add(cuckoo, run.hashes[i])) return start + i;
    }
    return keys.count;
}

static void may_contain_many(const lk_cuckoo *cuckoo, lk_keys keys, bool *out) {
    uint64_t scratch[BATCH_MAX];
    for (size_t start = 0; start < keys.count; start += BATCH_MAX) {
        lk_keys run = batch_at(keys, NULL, start, cuckoo->seed, scratch).keys;
        for (size_t i = 0; i < run.count; i++) out[start + i] = may_contain(cuckoo, run.hashes[i]);
    }
}

const cuckoo_kernel THIS_KERNEL(cuckoo) = {add, may_contain, add_many, may_contain_many};
