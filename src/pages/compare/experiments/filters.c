/* Filling the filters, and putting sets of keys to them. */
#include "pages/compare/experiments/experiments.h"

static void ask(any_filter filter, lk_keys keys, proportion *passed) {
    bool answers[BATCH_KEYS];
    if (filter.bloom)
        lk_bloom_may_contain_many(filter.bloom, keys, answers);
    else
        lk_cuckoo_may_contain_many(filter.cuckoo, keys, answers);
    for (size_t i = 0; i < keys.count; i++) passed->hits += answers[i];
    passed->tries += keys.count;
}

proportion passed_keys(any_filter filter, key_walk *walk) {
    proportion passed = {0};
    while (next_keys(walk)) ask(filter, walk->keys, &passed);
    return passed;
}

proportion passed_set(const workbench *bench, any_filter filter, key_set set) {
    key_walk walk = walk_keys(bench->input, set, ALL_KEYS);
    return passed_keys(filter, &walk);
}

proportion passed_strangers(const workbench *bench, any_filter filter) {
    proportion passed = {0};
    while (passed.tries < bench->stranger_count) {
        size_t left = bench->stranger_count - passed.tries;
        ask(filter,
            lk_uint_keys(bench->strangers + passed.tries, left < BATCH_KEYS ? left : BATCH_KEYS),
            &passed);
    }
    return passed;
}

void fill_bloom(const workbench *bench, lk_bloom *bloom, key_set set) {
    key_walk walk = walk_keys(bench->input, set, ALL_KEYS);
    while (next_keys(&walk)) lk_bloom_add_many(bloom, walk.keys);
}

uint64_t fill_cuckoo(lk_cuckoo *cuckoo, key_walk *walk) {
    uint64_t total = 0;
    for (lk_status status = LK_OK; !status && next_keys(walk);) {
        size_t added;
        status = lk_cuckoo_add_many(cuckoo, walk->keys, &added);
        total += added;
    }
    return total;
}
