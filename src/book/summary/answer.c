/* Answers, from whichever parts know best.
 *
 * Each sign is bounded on its own, by the tightest of its parts, and then a key's figure lies in
 * [positive.lower - negative.upper, positive.upper - negative.lower]. */
#include "book/summary/summary.h"

#include "sketch/exact/state.h"

/* What one sign knows of a key, in units. */
typedef struct {
    uint64_t lower, upper, likely_lower;
} tally;

static void ask_exact(const lk_exact *exact, lk_keys keys, tally *out) {
    uint64_t counts[BATCH_MAX];
    bool known[BATCH_MAX];
    lk_exact_count_many(exact, keys, counts);
    if (exact->frozen) lk__exact_knows_many(exact, keys, known);
    for (size_t i = 0; i < keys.count; i++)
        if (!exact->frozen || known[i]) out[i] = (tally){counts[i], counts[i], counts[i]};
}

static void ask_top(const lk_top *top, lk_keys keys, tally *out) {
    lk_bounds bounds[BATCH_MAX];
    lk_top_estimate_many(top, keys, bounds);
    for (size_t i = 0; i < keys.count; i++)
        out[i] = (tally){bounds[i].lower, bounds[i].upper, bounds[i].lower};
}

static void ask_cms_upper(const lk_cms *cms, lk_keys keys, lk_cms_range *out) {
    uint64_t uppers[BATCH_MAX];
    lk_cms_estimate_many(cms, keys, uppers);
    for (size_t i = 0; i < keys.count; i++) out[i] = (lk_cms_range){.upper = uppers[i]};
}

static void ask_cms(const lk_cms *cms, lk_keys keys, bool likely, tally *out) {
    lk_cms_range ranges[BATCH_MAX];
    (likely ? lk_cms_bounds_many : ask_cms_upper)(cms, keys, ranges);
    for (size_t i = 0; i < keys.count; i++) {
        /* The parts of a forged file may contradict each other; bounds still come in order. */
        out[i].upper = max_u64(out[i].lower, min_u64(out[i].upper, ranges[i].upper));
        out[i].likely_lower = max_u64(out[i].lower, min_u64(ranges[i].likely_lower, out[i].upper));
    }
}

static bool all_exact(const tally *tallies, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (tallies[i].lower != tallies[i].upper) return false;
    return true;
}

static void ask_sign(const lk_summary *summary, unsigned sign, lk_keys keys, bool likely,
                     tally *out) {
    void *const *states = summary->states[sign];
    tally unknown = {.upper = lk__summary_total(summary, sign)};
    for (size_t i = 0; i < keys.count; i++) out[i] = unknown;
    if (states[PART_EXACT])
        ask_exact(states[PART_EXACT], keys, out);
    else if (states[PART_TOP])
        ask_top(states[PART_TOP], keys, out);
    /* Count-Min's first answer reads every counter, so it is asked only if it could help. */
    if (states[PART_CMS] && !all_exact(out, keys.count))
        ask_cms(states[PART_CMS], keys, likely, out);
}

static estimate net_of(const lk_summary *summary, tally positive, tally negative) {
    unsigned scale = summary->scale;
    fixed most_taken = fixed_of_units(negative.upper, scale);
    return (estimate){.lower = fixed_add(fixed_at_least(positive.lower, scale), -most_taken),
                      .upper = fixed_add(fixed_of_units(positive.upper, scale),
                                         -fixed_at_least(negative.lower, scale)),
                      .likely_lower =
                          fixed_add(fixed_at_least(positive.likely_lower, scale), -most_taken),
                      .has_likely_lower = summary->parts & LK_CMS};
}

static void ask_filters(const lk_summary *summary, lk_keys keys, bool *out) {
    const lk_bloom *bloom = lk_summary_bloom(summary);
    const lk_cuckoo *cuckoo = lk_summary_cuckoo(summary);
    bool also[BATCH_MAX];
    if (bloom) lk_bloom_may_contain_many(bloom, keys, out);
    if (cuckoo) lk_cuckoo_may_contain_many(cuckoo, keys, bloom ? also : out);
    for (size_t i = 0; bloom && cuckoo && i < keys.count; i++) out[i] &= also[i];
}

static void ask_parts(const lk_summary *summary, lk_keys keys, bool likely,
                      tally tallies[SIGNS][BATCH_MAX]) {
    uint64_t hashes[BATCH_MAX];
    keys = batch_at(keys, NULL, 0, summary->options.seed, hashes).keys;
    for (unsigned sign = 0; sign < SIGNS; sign++)
        ask_sign(summary, sign, keys, likely, tallies[sign]);
    if (!(summary->parts & FILTER_PARTS)) return;
    bool seen[BATCH_MAX];
    ask_filters(summary, keys, seen);
    for (unsigned sign = 0; sign < SIGNS; sign++)
        for (size_t i = 0; i < keys.count; i++)
            if (!seen[i] && !tallies[sign][i].lower) tallies[sign][i] = (tally){0};
}

void lk__summary_estimate(const lk_summary *summary, lk_keys keys, estimate *out) {
    tally tallies[SIGNS][BATCH_MAX];
    ask_parts(summary, keys, true, tallies);
    for (size_t i = 0; i < keys.count; i++)
        out[i] = net_of(summary, tallies[POSITIVE][i], tallies[NEGATIVE][i]);
}

static void answer_key(const lk_summary *summary, tally positive, tally negative, lk_answer *out) {
    uint8_t scale = (uint8_t)summary->scale;
    if (negative.upper || positive.upper == LK_UNBOUNDED) {
        estimate figure = net_of(summary, positive, negative);
        *out = lk__answer_of(&figure, scale);
        return;
    }
    /* Nothing to subtract or round, which is most of the work. */
    out->lower = (lk_amount){positive.lower, scale, false};
    out->upper = (lk_amount){positive.upper, scale, false};
    out->likely_lower = (lk_amount){positive.likely_lower, scale, false};
    out->has_likely_lower = summary->parts & LK_CMS;
}

static lk_status count_keys(const lk_summary *summary, lk_keys keys, bool likely, lk_answer *out) {
    if (!(summary->parts & SUMMING_PARTS)) return LK_EMISSING;
    tally tallies[SIGNS][BATCH_MAX];
    for (size_t start = 0; start < keys.count; start += BATCH_MAX) {
        size_t count = min_u64(BATCH_MAX, keys.count - start);
        ask_parts(summary, keys_slice(keys, start, count), likely, tallies);
        for (size_t i = 0; i < count; i++) {
            answer_key(summary, tallies[POSITIVE][i], tallies[NEGATIVE][i], &out[start + i]);
            out[start + i].has_likely_lower &= likely;
        }
    }
    return LK_OK;
}

lk_status lk_summary_count_many(const lk_summary *summary, lk_keys keys, lk_answer *out) {
    return count_keys(summary, keys, true, out);
}

lk_status lk_summary_count_certain(const lk_summary *summary, lk_keys keys, lk_answer *out) {
    return count_keys(summary, keys, false, out);
}

lk_status lk_summary_count(const lk_summary *summary, const void *key, size_t size,
                           lk_answer *out) {
    lk_key item = {key, size};
    return lk_summary_count_many(summary, lk_byte_keys(&item, 1), out);
}

lk_status lk_summary_count_int(const lk_summary *summary, uint64_t key, lk_answer *out) {
    return lk_summary_count_many(summary, lk_uint_keys(&key, 1), out);
}

static void ask_exact_tables(const lk_summary *summary, lk_keys keys, bool *out) {
    lk__summary_keeps(summary, keys, out);
    if (!summary->watching) return;
    bool known[BATCH_MAX];
    lk__exact_knows_many(lk_summary_exact(summary), keys, known);
    for (size_t i = 0; i < keys.count; i++) out[i] |= !known[i];
}

lk_status lk_summary_may_contain_many(const lk_summary *summary, lk_keys keys, bool *out) {
    if (!(summary->parts & (FILTER_PARTS | LK_EXACT))) return LK_EMISSING;
    uint64_t hashes[BATCH_MAX];
    for (size_t start = 0; start < keys.count; start += BATCH_MAX) {
        lk_keys run = batch_at(keys, NULL, start, summary->options.seed, hashes).keys;
        if (summary->parts & LK_EXACT)
            ask_exact_tables(summary, run, out + start);
        else
            ask_filters(summary, run, out + start);
    }
    return LK_OK;
}

/* Two filters share a hash, so their errors are not taken to be independent. */
double lk_summary_fp_rate(const lk_summary *summary) {
    const lk_bloom *bloom = lk_summary_bloom(summary);
    const lk_cuckoo *cuckoo = lk_summary_cuckoo(summary);
    if (summary->parts & LK_EXACT) return 0;
    double first = bloom ? lk_bloom_describe(bloom).current_fp_rate : 1;
    double second = cuckoo ? lk_cuckoo_describe(cuckoo).current_fp_rate : 1;
    return first < second ? first : second;
}
