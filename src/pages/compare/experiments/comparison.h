/* The experiments behind `lakar compare`, and their results. Each figure is read from a structure
 * that was really built, and each check compares what such structures hold. */
#ifndef LAKAR_PAGES_COMPARE_EXPERIMENTS_COMPARISON_H
#define LAKAR_PAGES_COMPARE_EXPERIMENTS_COMPARISON_H

#include "pages/compare/experiments/streams.h"

typedef struct {
    uint64_t hits, tries;
} proportion;

/* Not a number if nothing was tried. */
static inline double rate_of(proportion part) {
    return (double)part.hits / (double)part.tries;
}

/* Distinct keys, exactly. */
typedef struct {
    uint64_t in[SOURCES]; /* ONE_PASS: the union */
    uint64_t in_both;
} key_census;

typedef struct {
    size_t memory;
    proportion false_positives;
    uint64_t lost; /* keys that it took and then denied */
} filter_accuracy;

typedef struct {
    struct {
        lk_cms_info info;
        size_t memory;
        lk_amount bound, worst_overcount;
        proportion over_bound;
        uint64_t undercounted;
    } cms;
    struct {
        size_t memory;
        lk_interval count;
    } hll;
    struct {
        lk_top_info info;
        size_t memory;
        uint64_t outside_bounds;
        size_t leaders; /* the first keys of its list, of which the next two speak */
        lk_amount worst_overcount, widest_range;
    } top;
    filter_accuracy bloom, cuckoo;
    uint64_t cuckoo_left_out; /* keys from its first refusal on */
    size_t exact_memory;
} accuracy_result;

/* One figure from each structure that merges without loss. */
typedef struct {
    uint64_t bloom_bits_set;
    lk_interval hll_count;
    lk_amount cms_total, cms_estimate; /* of the chosen key */
} reading;

typedef struct {
    bool bloom, hll, cms;
} byte_checks;

typedef struct {
    reading of[SOURCES], merged;
    byte_checks equals_one_pass;
    reading twice; /* one pass merged with itself */
    byte_checks twice_equals_once;
} merge_result;

typedef struct {
    uint64_t bits_set;
    uint64_t lost; /* shared keys that it denies */
    proportion passed_in_one, passed_in_neither;
} intersection_filter;

typedef struct {
    intersection_filter anded, built; /* A AND B; a filter of the keys truly in both */
    bool same_bytes;
} intersection_result;

/* The cells that a key selects, among `range`. */
typedef struct {
    uint64_t at[LK_CMS_MAX_DEPTH];
    unsigned count;
    uint64_t range;
} positions;

typedef struct {
    lk_key key; /* borrowed from the caller or the streams */
    lk_hash_pair hash;
    lk_amount true_count;
    positions bloom_bits, cms_columns, hll_register, cuckoo_buckets;
    unsigned hll_rank;
    uint64_t cuckoo_fingerprint;
    bool in_bloom, in_cuckoo;
} key_result;

enum { LOAD_STEPS_PER_CAPACITY = 2, LOAD_STEPS = 5 * LOAD_STEPS_PER_CAPACITY + 1 };

typedef struct {
    proportion bloom_false_positives, cuckoo_false_positives;
    proportion cuckoo_refused; /* of the keys offered so far */
} load_step;

typedef struct {
    uint64_t capacity;
    uint64_t made_up; /* keys offered after the streams' own ran out */
    load_step steps[LOAD_STEPS];
} overload_result;

typedef struct {
    uint64_t capacity, entries[2], did_not_fit;
    bool merged;
    uint64_t lost; /* keys that the receiving filter should hold afterwards, but denies */
} cuckoo_merge_result;

typedef struct {
    lk_config config; /* with the capacity that was used */
    uint64_t seed, records[STREAMS];
    key_census keys;
    accuracy_result accuracy;
    merge_result merge;
    intersection_result intersection;
    key_result key;
    overload_result overload;
    cuckoo_merge_result tight_cuckoos, roomy_cuckoos; /* sized for one shard, and for both */
} findings;

/* Without `key`, the heaviest is taken. Without a capacity in the streams' config, the filters are
 * sized for the union. LK_ERANGE if no filter has those sizes; LK_EOVERFLOW, LK_ENOMEM. */
lk_status compare_streams(const streams *input, const lk_key *key, findings *out);

#endif
