/* A merged with B, and one pass merged with itself: both are held against one pass, byte by byte.
 */
#include "pages/compare/experiments/experiments.h"

#include <string.h>

/* Those that merge without loss. */
typedef struct {
    lk_summary *sketches;
    lk_bloom *bloom;
} structures;

/* Compares two files, if they could be saved, and releases them. */
static lk_status same_files(lk_status saved, lk_buffer files[2], bool *out) {
    *out = !saved && files[0].size == files[1].size &&
           memcmp(files[0].data, files[1].data, files[0].size) == 0;
    lk_buffer_free(&files[0]);
    lk_buffer_free(&files[1]);
    return saved;
}

lk_status same_bloom_bytes(const lk_bloom *a, const lk_bloom *b, bool *out) {
    lk_buffer files[2] = {{0}};
    lk_status status = lk_bloom_save(a, &files[0]);
    return same_files(status ? status : lk_bloom_save(b, &files[1]), files, out);
}

static lk_status same_hll_bytes(const lk_summary *a, const lk_summary *b, bool *out) {
    lk_buffer files[2] = {{0}};
    lk_status status = lk_hll_save(lk_summary_hll(a), &files[0]);
    return same_files(status ? status : lk_hll_save(lk_summary_hll(b), &files[1]), files, out);
}

static lk_status same_cms_bytes(const lk_summary *a, const lk_summary *b, bool *out) {
    lk_buffer files[2] = {{0}};
    lk_status status = lk_cms_save(lk_summary_cms(a), &files[0]);
    return same_files(status ? status : lk_cms_save(lk_summary_cms(b), &files[1]), files, out);
}

static lk_status check_bytes(structures a, structures b, byte_checks *out) {
    lk_status status = same_bloom_bytes(a.bloom, b.bloom, &out->bloom);
    if (!status) status = same_hll_bytes(a.sketches, b.sketches, &out->hll);
    return status ? status : same_cms_bytes(a.sketches, b.sketches, &out->cms);
}

static structures built_from(const workbench *bench, stream_id from) {
    return (structures){bench->input->sketches[from], bench->blooms[from]};
}

static reading take_reading(structures built, lk_key key) {
    lk_summary_info info = lk_summary_describe(built.sketches);
    uint64_t estimate = lk_cms_estimate(lk_summary_cms(built.sketches), key.data, key.size);
    return (reading){.bloom_bits_set = lk_bloom_describe(built.bloom).bits_set,
                     .hll_count = lk_hll_count(lk_summary_hll(built.sketches)),
                     .cms_total = info.total,
                     .cms_estimate = {estimate, (uint8_t)info.scale, false}};
}

static lk_status merge_and_check(const workbench *bench, stream_id first, stream_id second,
                                 lk_key key, reading *figures, byte_checks *checks) {
    structures into = built_from(bench, first), from = built_from(bench, second), merged = {0};
    lk_status status = lk_summary_copy(&merged.sketches, into.sketches);
    if (!status) status = lk_bloom_copy(&merged.bloom, into.bloom);
    if (!status) status = lk_summary_merge(merged.sketches, from.sketches, 0, NULL);
    if (!status) status = lk_bloom_merge(merged.bloom, from.bloom, NULL);
    if (!status) status = check_bytes(merged, built_from(bench, ONE_PASS), checks);
    if (!status) *figures = take_reading(merged, key);
    lk_summary_free(merged.sketches);
    lk_bloom_free(merged.bloom);
    return status;
}

lk_status try_merging(const workbench *bench, findings *out) {
    merge_result *result = &out->merge;
    lk_key key = out->key.key;
    for (stream_id from = STREAM_A; from < SOURCES; from++)
        result->of[from] = take_reading(built_from(bench, from), key);
    lk_status status =
        merge_and_check(bench, STREAM_A, STREAM_B, key, &result->merged, &result->equals_one_pass);
    return status ? status
                  : merge_and_check(bench, ONE_PASS, ONE_PASS, key, &result->twice,
                                    &result->twice_equals_once);
}
