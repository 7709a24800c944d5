/* Filters given more keys than they were planned for: one by one, and by a merge.
 *
 * A cuckoo filter searches long before it refuses a key, so these filters are kept small. They get
 * the streams' keys first, and made-up ones if those run out. */
#include "pages/compare/experiments/experiments.h"

enum { MOST_CAPACITY = 4000, MOST_TYPED_CAPACITY = 50000, WELL_FILLED_PERCENT = 90 };

static uint64_t trial_capacity(const workbench *bench, const lk_config *config) {
    uint64_t most = bench->input->config.capacity ? MOST_TYPED_CAPACITY : MOST_CAPACITY;
    return config->capacity < most ? config->capacity : most;
}

/* Goes on after a refusal; returns how many there were. */
static uint64_t offer(lk_cuckoo *cuckoo, const key_walk *walk) {
    uint64_t refused = 0;
    for (size_t i = 0; i < walk->keys.count; i++) {
        lk_keys key = walk->keys.type == LK_KEYS_BYTES ? lk_byte_keys(&walk->texts[i], 1)
                                                       : lk_uint_keys(&walk->numbers[i], 1);
        refused += lk_cuckoo_add_many(cuckoo, key, NULL) == LK_EFULL;
    }
    return refused;
}

static void load_in_steps(const workbench *bench, lk_bloom *bloom, lk_cuckoo *cuckoo,
                          overload_result *out) {
    key_walk walk = walk_keys(bench->input, IN_ANY_OR_NONE, 0);
    proportion refused = {0};
    for (unsigned step = 0; step < LOAD_STEPS; step++) {
        walk.left = step * out->capacity / LOAD_STEPS_PER_CAPACITY - refused.tries;
        while (next_keys(&walk)) {
            lk_bloom_add_many(bloom, walk.keys);
            refused.hits += offer(cuckoo, &walk);
            refused.tries += walk.keys.count;
            if (walk.keys.type != LK_KEYS_BYTES) out->made_up += walk.keys.count;
        }
        out->steps[step] =
            (load_step){passed_strangers(bench, (any_filter){.bloom = bloom}),
                        passed_strangers(bench, (any_filter){.cuckoo = cuckoo}), refused};
    }
}

lk_status try_overloading(const workbench *bench, findings *out) {
    const lk_options *options = &bench->input->options;
    uint64_t capacity = out->overload.capacity = trial_capacity(bench, &out->config);
    lk_bloom *bloom = NULL;
    lk_cuckoo *cuckoo = NULL;
    lk_status status = lk_bloom_new(&bloom, capacity, out->config.fp_rate, options);
    if (!status) status = lk_cuckoo_new(&cuckoo, capacity, out->config.fp_rate, options);
    if (!status) load_in_steps(bench, bloom, cuckoo, &out->overload);
    lk_bloom_free(bloom);
    lk_cuckoo_free(cuckoo);
    return status;
}

static lk_status fill_and_merge(const workbench *bench, lk_cuckoo *shards[2], uint64_t keys_each,
                                cuckoo_merge_result *out) {
    key_walk walk = walk_keys(bench->input, IN_ANY_OR_NONE, 0);
    for (int i = 0; i < 2; i++) {
        walk.left = keys_each;
        if (fill_cuckoo(shards[i], &walk) < keys_each) return LK_EFULL;
        out->entries[i] = lk_cuckoo_describe(shards[i]).entries;
    }
    lk_error refusal = {0};
    lk_status status = lk_cuckoo_merge(shards[0], shards[1], &refusal);
    if (status && status != LK_EFULL) return status;
    out->merged = !status;
    out->did_not_fit = refusal.detail;
    uint64_t expected = out->merged ? 2 * keys_each : keys_each;
    walk = walk_keys(bench->input, IN_ANY_OR_NONE, expected);
    out->lost = expected - passed_keys((any_filter){.cuckoo = shards[0]}, &walk).hits;
    return LK_OK;
}

static lk_status merge_cuckoos(const workbench *bench, uint64_t capacity, double fp_rate,
                               uint64_t keys_each, cuckoo_merge_result *out) {
    lk_cuckoo *shards[2] = {NULL, NULL};
    out->capacity = capacity;
    lk_status status = lk_cuckoo_new(&shards[0], capacity, fp_rate, &bench->input->options);
    if (!status) status = lk_cuckoo_copy(&shards[1], shards[0]);
    if (!status) status = fill_and_merge(bench, shards, keys_each, out);
    lk_cuckoo_free(shards[0]);
    lk_cuckoo_free(shards[1]);
    return status;
}

lk_status try_merging_cuckoos(const workbench *bench, findings *out) {
    uint64_t capacity = trial_capacity(bench, &out->config);
    uint64_t keys_each = (capacity * WELL_FILLED_PERCENT + 99) / 100;
    double fp_rate = out->config.fp_rate;
    lk_status status = merge_cuckoos(bench, capacity, fp_rate, keys_each, &out->tight_cuckoos);
    return status ? status
                  : merge_cuckoos(bench, 2 * capacity, fp_rate, keys_each, &out->roomy_cuckoos);
}
