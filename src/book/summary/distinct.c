/* How many keys a summary has seen, and how many two have in common. */
#include "book/summary/summary.h"

typedef struct {
    const lk_summary *other; /* if set, only keys that it keeps too are counted */
    uint64_t count;
} key_counter;

static void count_keys(void *context, lk_keys keys) {
    key_counter *counter = context;
    bool shared[BATCH_MAX];
    if (counter->other) lk__summary_keeps(counter->other, keys, shared);
    for (size_t i = 0; i < keys.count; i++) counter->count += !counter->other || shared[i];
}

static double count_kept(const lk_summary *summary, const lk_summary *other) {
    if (!other && !has_twins(summary))
        return (double)lk_exact_describe(lk_summary_exact(summary)).keys;
    key_counter counter = {other, 0};
    lk__summary_visit_runs(summary, count_keys, &counter);
    return (double)counter.count;
}

static bool keeps_every_key(const lk_summary *summary) {
    return summary->parts & LK_EXACT && !summary->watching;
}

static bool counts_distinct(const lk_summary *summary) {
    return keeps_every_key(summary) || summary->parts & LK_HLL;
}

static lk_interval exactly(double value) {
    return (lk_interval){value, value, value, true};
}

lk_status lk_summary_distinct(const lk_summary *summary, lk_interval *out) {
    if (!counts_distinct(summary)) return LK_EMISSING;
    *out = keeps_every_key(summary) ? exactly(count_kept(summary, NULL))
                                    : lk_hll_count(lk_summary_hll(summary));
    return LK_OK;
}

static lk_overlap exact_overlap(const lk_summary *a, const lk_summary *b) {
    double in_a = count_kept(a, NULL), in_b = count_kept(b, NULL);
    double both = in_a < in_b ? count_kept(a, b) : count_kept(b, a), either = in_a + in_b - both;
    return (lk_overlap){exactly(in_a), exactly(in_b), exactly(both), exactly(either),
                        exactly(either > 0 ? both / either : 1)};
}

static void add_to_hll(void *hll, lk_keys keys) {
    lk_hll_add_many(hll, keys);
}

/* Sketches the keys of the side that has them all, to match the other's HyperLogLog. */
static lk_status mixed_overlap(const lk_summary *a, const lk_summary *b, lk_overlap *out) {
    bool a_is_exact = keeps_every_key(a);
    const lk_summary *exact = a_is_exact ? a : b, *sketched = a_is_exact ? b : a;
    const lk_hll *theirs = lk_summary_hll(sketched);
    lk_hll *ours;
    lk_status status = lk_hll_new(&ours, lk_hll_describe(theirs).precision, &sketched->options);
    if (status) return status;
    lk__summary_visit_runs(exact, add_to_hll, ours);
    status = a_is_exact ? lk_hll_overlap(ours, theirs, out) : lk_hll_overlap(theirs, ours, out);
    lk_hll_free(ours);
    return status;
}

lk_status lk_summary_overlap(const lk_summary *a, const lk_summary *b, lk_overlap *out) {
    if (!counts_distinct(a) || !counts_distinct(b)) return LK_EMISSING;
    if (keeps_every_key(a) && keeps_every_key(b)) {
        *out = exact_overlap(a, b);
        return LK_OK;
    }
    if (keeps_every_key(a) || keeps_every_key(b)) return mixed_overlap(a, b, out);
    return lk_hll_overlap(lk_summary_hll(a), lk_summary_hll(b), out);
}
