/* Sets up the workbench and runs the experiments in turn. */
#include "pages/compare/experiments/experiments.h"

#include <math.h>
#include <string.h>

enum {
    LEAST_CAPACITY = 100,
    /* Enough strangers to expect a hundred false positives, within these limits. */
    EXPECTED_FALSE_POSITIVES = 100,
    FEWEST_STRANGERS = 200000,
    MOST_STRANGERS = 1000000,
};

static key_census take_census(const streams *input) {
    key_census keys = {0};
    for (int stream = 0; stream < STREAMS; stream++)
        keys.in[stream] = lk_exact_describe(lk_summary_exact(input->exact[stream])).keys;
    key_walk walk = walk_keys(input, IN_BOTH, ALL_KEYS);
    while (next_keys(&walk)) keys.in_both += walk.keys.count;
    keys.in[ONE_PASS] = keys.in[STREAM_A] + keys.in[STREAM_B] - keys.in_both;
    return keys;
}

/* Rounded up to two digits, as a person would plan it. */
static uint64_t capacity_for(uint64_t keys) {
    if (keys < LEAST_CAPACITY) return LEAST_CAPACITY;
    uint64_t unit = 1;
    while (keys > 100 * unit) unit *= 10;
    return (keys + unit - 1) / unit * unit;
}

static lk_status gather_strangers(workbench *bench, double fp_rate) {
    const lk_allocator *memory = bench->input->options.allocator;
    size_t count =
        (size_t)fmin(fmax(EXPECTED_FALSE_POSITIVES / fp_rate, FEWEST_STRANGERS), MOST_STRANGERS);
    bench->strangers = memory->allocate(memory->context, count * sizeof *bench->strangers);
    if (!bench->strangers) return LK_ENOMEM;
    key_walk walk = walk_strangers(bench->input, count);
    for (; next_keys(&walk); bench->stranger_count += walk.keys.count)
        memcpy(bench->strangers + bench->stranger_count, walk.numbers,
               walk.keys.count * sizeof *walk.numbers);
    return LK_OK;
}

static lk_status build_filters(workbench *bench, findings *out) {
    const lk_config *config = &out->config;
    const lk_options *options = &bench->input->options;
    lk_status status = lk_cuckoo_new(&bench->cuckoo, config->capacity, config->fp_rate, options);
    for (int from = 0; from < SOURCES && !status; from++)
        status = lk_bloom_new(&bench->blooms[from], config->capacity, config->fp_rate, options);
    if (status) return status;
    fill_bloom(bench, bench->blooms[STREAM_A], IN_A);
    fill_bloom(bench, bench->blooms[STREAM_B], IN_B);
    fill_bloom(bench, bench->blooms[ONE_PASS], IN_A);
    fill_bloom(bench, bench->blooms[ONE_PASS], IN_B);
    key_walk walk = walk_keys(bench->input, IN_EITHER, ALL_KEYS);
    out->accuracy.cuckoo_left_out = out->keys.in[ONE_PASS] - fill_cuckoo(bench->cuckoo, &walk);
    return LK_OK;
}

static void clear(workbench *bench) {
    const lk_allocator *memory = bench->input->options.allocator;
    if (bench->strangers)
        memory->release(memory->context, bench->strangers,
                        bench->stranger_count * sizeof *bench->strangers);
    for (int from = 0; from < SOURCES; from++) lk_bloom_free(bench->blooms[from]);
    lk_cuckoo_free(bench->cuckoo);
}

static lk_status run_experiments(const workbench *bench, const lk_key *key, findings *out) {
    measure_accuracy(bench, out);
    locate_key(bench, key, out);
    lk_status status = try_merging(bench, out);
    if (!status) status = try_intersecting(bench, out);
    if (!status) status = try_overloading(bench, out);
    return status ? status : try_merging_cuckoos(bench, out);
}

lk_status compare_streams(const streams *input, const lk_key *key, findings *out) {
    /* Past this, true counts could not be told from saturated ones. */
    if (lk_summary_describe(input->sketches[ONE_PASS]).total.units == LK_UNBOUNDED)
        return LK_EOVERFLOW;
    *out = (findings){.config = input->config,
                      .seed = input->options.seed,
                      .records = {input->records[STREAM_A], input->records[STREAM_B]},
                      .keys = take_census(input)};
    if (!out->config.capacity) out->config.capacity = capacity_for(out->keys.in[ONE_PASS]);
    workbench bench = {.input = input};
    lk_status status = build_filters(&bench, out);
    if (!status) status = gather_strangers(&bench, out->config.fp_rate);
    if (!status) status = run_experiments(&bench, key, out);
    clear(&bench);
    return status;
}
