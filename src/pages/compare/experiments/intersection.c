/* Two Bloom filters ANDed, beside one that holds just the keys that are truly in both streams. */
#include "pages/compare/experiments/experiments.h"

static intersection_filter examine(const workbench *bench, const lk_bloom *bloom) {
    any_filter filter = {.bloom = bloom};
    proportion shared = passed_set(bench, filter, IN_BOTH);
    return (intersection_filter){.bits_set = lk_bloom_describe(bloom).bits_set,
                                 .lost = shared.tries - shared.hits,
                                 .passed_in_one = passed_set(bench, filter, IN_ONE),
                                 .passed_in_neither = passed_strangers(bench, filter)};
}

static lk_status build_truly(const workbench *bench, const lk_config *config, lk_bloom **out) {
    lk_status status = lk_bloom_new(out, config->capacity, config->fp_rate, &bench->input->options);
    if (status) return status;
    fill_bloom(bench, *out, IN_BOTH);
    /* A file records that its filter was intersected, so the byte check would fail on that mark
     * alone. This sets the mark and changes no bit. */
    return lk_bloom_intersect_loosely(*out, *out, NULL);
}

lk_status try_intersecting(const workbench *bench, findings *out) {
    intersection_result *result = &out->intersection;
    lk_bloom *anded = NULL, *built = NULL;
    lk_status status = lk_bloom_copy(&anded, bench->blooms[STREAM_A]);
    if (!status) status = lk_bloom_intersect_loosely(anded, bench->blooms[STREAM_B], NULL);
    if (!status) status = build_truly(bench, &out->config, &built);
    if (!status) status = same_bloom_bytes(anded, built, &result->same_bytes);
    if (!status) {
        result->anded = examine(bench, anded);
        result->built = examine(bench, built);
    }
    lk_bloom_free(anded);
    lk_bloom_free(built);
    return status;
}
