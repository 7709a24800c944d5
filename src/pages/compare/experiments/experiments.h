/* What the experiments share. Each fills its own part of a comparison. */
#ifndef LAKAR_PAGES_COMPARE_EXPERIMENTS_EXPERIMENTS_H
#define LAKAR_PAGES_COMPARE_EXPERIMENTS_EXPERIMENTS_H

#include "pages/compare/experiments/comparison.h"

/* Filters are sized from the data, so they are built afterwards, from the exact tables. */
typedef struct {
    const streams *input;
    lk_bloom *blooms[SOURCES];
    lk_cuckoo *cuckoo;   /* of one pass */
    uint64_t *strangers; /* keys in neither stream, for measuring false positives */
    size_t stranger_count;
} workbench;

/* One of the two is set. */
typedef struct {
    const lk_bloom *bloom;
    const lk_cuckoo *cuckoo;
} any_filter;

/* How many of these keys the filter says that it may hold. */
proportion passed_keys(any_filter filter, key_walk *walk);
proportion passed_set(const workbench *bench, any_filter filter, key_set set);
proportion passed_strangers(const workbench *bench, any_filter filter);

void fill_bloom(const workbench *bench, lk_bloom *bloom, key_set set);

/* Adds keys until the filter refuses one; returns how many went in. */
uint64_t fill_cuckoo(lk_cuckoo *cuckoo, key_walk *walk);

/* Save both and compare the files. */
lk_status same_bloom_bytes(const lk_bloom *a, const lk_bloom *b, bool *out);

void measure_accuracy(const workbench *bench, findings *out);
void locate_key(const workbench *bench, const lk_key *chosen, findings *out);
lk_status try_merging(const workbench *bench, findings *out);
lk_status try_intersecting(const workbench *bench, findings *out);
lk_status try_overloading(const workbench *bench, findings *out);
lk_status try_merging_cuckoos(const workbench *bench, findings *out);

#endif
