/* Where one key's hash leads in each structure. */
#include "pages/compare/experiments/experiments.h"

static lk_key heaviest_key(const lk_summary *summary) {
    lk_entry first = {.key = {"", 0}};
    lk_top_list(lk_summary_top_keys(summary), &first, 1);
    return first.key;
}

void locate_key(const workbench *bench, const lk_key *chosen, findings *out) {
    const lk_summary *sketches = bench->input->sketches[ONE_PASS];
    const lk_bloom *bloom = bench->blooms[ONE_PASS];
    lk_key key = chosen ? *chosen : heaviest_key(sketches);
    uint64_t count;
    count_truly(bench->input, lk_byte_keys(&key, 1), &count);
    lk_hll_position hll = lk_hll_register(lk_summary_hll(sketches), key.data, key.size);
    lk_cuckoo_position cuckoo = lk_cuckoo_buckets(bench->cuckoo, key.data, key.size);
    key_result *result = &out->key;
    *result = (key_result){
        .key = key,
        .hash = lk_hash_expand(lk_hash(key.data, key.size, out->seed)),
        .true_count = amount_in(bench->input, ONE_PASS, count),
        .bloom_bits = {.range = lk_bloom_describe(bloom).bits},
        .cms_columns = {.range = out->config.cms.width},
        .hll_register = {{hll.index}, 1, UINT64_C(1) << out->config.precision},
        .cuckoo_buckets = {{cuckoo.buckets[0], cuckoo.buckets[1]},
                           2,
                           lk_cuckoo_describe(bench->cuckoo).buckets},
        .hll_rank = hll.rank,
        .cuckoo_fingerprint = cuckoo.fingerprint,
        .in_bloom = lk_bloom_may_contain(bloom, key.data, key.size),
        .in_cuckoo = lk_cuckoo_may_contain(bench->cuckoo, key.data, key.size),
    };
    result->bloom_bits.count = lk_bloom_bits(bloom, key.data, key.size, result->bloom_bits.at);
    result->cms_columns.count =
        lk_cms_columns(lk_summary_cms(sketches), key.data, key.size, result->cms_columns.at);
}
