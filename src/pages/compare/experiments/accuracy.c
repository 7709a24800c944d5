/* Every key is put to every structure, and the answer is held against the exact tables. */
#include "pages/compare/experiments/experiments.h"

enum { LEADERS = 100 };

static void raise_to(lk_amount *largest, uint64_t high, uint64_t low) {
    if (high > low && high - low > largest->units) largest->units = high - low;
}

static void check_cms(const lk_cms *cms, lk_keys keys, const uint64_t *truth,
                      accuracy_result *out) {
    uint64_t estimates[BATCH_KEYS];
    lk_cms_estimate_many(cms, keys, estimates);
    for (size_t i = 0; i < keys.count; i++) {
        raise_to(&out->cms.worst_overcount, estimates[i], truth[i]);
        out->cms.undercounted += estimates[i] < truth[i];
        out->cms.over_bound.hits +=
            estimates[i] > truth[i] && estimates[i] - truth[i] > out->cms.bound.units;
    }
    out->cms.over_bound.tries += keys.count;
}

static void check_top(const lk_top *top, lk_keys keys, const uint64_t *truth,
                      accuracy_result *out) {
    lk_bounds bounds[BATCH_KEYS];
    lk_top_estimate_many(top, keys, bounds);
    for (size_t i = 0; i < keys.count; i++)
        out->top.outside_bounds += truth[i] < bounds[i].lower || truth[i] > bounds[i].upper;
}

static void check_leaders(const streams *input, const lk_top *top, accuracy_result *out) {
    lk_entry leaders[LEADERS];
    out->top.leaders = lk_top_list(top, leaders, LEADERS);
    for (const lk_entry *entry = leaders; entry < leaders + out->top.leaders; entry++) {
        uint64_t truth;
        count_truly(input, lk_byte_keys(&entry->key, 1), &truth);
        raise_to(&out->top.worst_overcount, entry->count.upper, truth);
        raise_to(&out->top.widest_range, entry->count.upper, entry->count.lower);
    }
}

static void check_counts(const streams *input, accuracy_result *out) {
    const lk_cms *cms = lk_summary_cms(input->sketches[ONE_PASS]);
    const lk_top *top = lk_summary_top_keys(input->sketches[ONE_PASS]);
    out->cms.info = lk_cms_describe(cms);
    out->cms.memory = lk_cms_memory(cms);
    out->cms.bound = amount_in(input, ONE_PASS, out->cms.info.error_bound);
    out->top.info = lk_top_describe(top);
    out->top.memory = lk_top_memory(top);
    out->cms.worst_overcount = out->top.worst_overcount = out->top.widest_range =
        amount_in(input, ONE_PASS, 0);
    key_walk walk = walk_keys(input, IN_EITHER, ALL_KEYS);
    while (next_keys(&walk)) {
        uint64_t truth[BATCH_KEYS];
        count_truly(input, walk.keys, truth);
        check_cms(cms, walk.keys, truth, out);
        check_top(top, walk.keys, truth, out);
    }
    check_leaders(input, top, out);
}

static filter_accuracy check_filter(const workbench *bench, any_filter filter, size_t memory,
                                    uint64_t keys_taken) {
    key_walk walk = walk_keys(bench->input, IN_EITHER, keys_taken);
    return (filter_accuracy){memory, passed_strangers(bench, filter),
                             keys_taken - passed_keys(filter, &walk).hits};
}

void measure_accuracy(const workbench *bench, findings *out) {
    const streams *input = bench->input;
    accuracy_result *result = &out->accuracy;
    check_counts(input, result);
    const lk_hll *hll = lk_summary_hll(input->sketches[ONE_PASS]);
    result->hll.memory = lk_hll_memory(hll);
    result->hll.count = lk_hll_count(hll);

    uint64_t keys = out->keys.in[ONE_PASS];
    const lk_bloom *bloom = bench->blooms[ONE_PASS];
    result->bloom = check_filter(bench, (any_filter){.bloom = bloom}, lk_bloom_memory(bloom), keys);
    result->cuckoo = check_filter(bench, (any_filter){.cuckoo = bench->cuckoo},
                                  lk_cuckoo_memory(bench->cuckoo), keys - result->cuckoo_left_out);
    for (int stream = 0; stream < STREAMS; stream++)
        result->exact_memory += lk_exact_memory(lk_summary_exact(input->exact[stream]));
}
