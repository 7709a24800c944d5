/* Answers, from whichever parts know best.
 *
 * Each sign is bounded on its own, by the tightest of its parts, and then a key's figure lies in
 * [positive.lower - negative.upper, positive.upper - negative.lower]. */
#include "book/summary/summary.h"

static bool all_exact(const count_bounds *known, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (known[i].lower != known[i].upper) return false;
    return true;
}

static void ask_sign(const lk_summary *summary, unsigned sign, const lk_keys *keys, bool likely,
                     count_bounds *out) {
    count_bounds unknown = {.upper = lk__summary_total(summary, sign)};
    for (size_t i = 0; i < keys->count; i++) out[i] = unknown;
    /* Count-Min's first answer reads every counter, so a part is asked only if it could help. */
    for (unsigned left = summary->summing; left && !all_exact(out, keys->count);) {
        unsigned i = last_part(&left);
        lk__parts[i]->ask.count(summary->states[sign][i], *keys, likely, out);
    }
}

bool lk__summary_gives_likely(const lk_summary *summary) {
    for (unsigned left = summary->summing; left;)
        if (lk__parts[next_part(&left)]->ask.gives_likely_lower) return true;
    return false;
}

static estimate net_of(const lk_summary *summary, count_bounds positive, count_bounds negative) {
    unsigned scale = summary->scale;
    fixed most_taken = fixed_of_units(negative.upper, scale);
    return (estimate){.lower = fixed_add(fixed_at_least(positive.lower, scale), -most_taken),
                      .upper = fixed_add(fixed_of_units(positive.upper, scale),
                                         -fixed_at_least(negative.lower, scale)),
                      .likely_lower =
                          fixed_add(fixed_at_least(positive.likely_lower, scale), -most_taken),
                      .has_likely_lower = lk__summary_gives_likely(summary)};
}

/* Whether each of these parts may have seen a key, with either sign. */
static void ask_sets(const lk_summary *summary, unsigned parts, lk_keys keys, bool *out) {
    for (bool is_first = true; parts; is_first = false) {
        unsigned part = last_part(&parts);
        bool own[BATCH_MAX], in_twin[BATCH_MAX], *seen = is_first ? out : own;
        lk__parts[part]->ask.may_contain(summary->states[POSITIVE][part], keys, seen);
        if (summary->states[NEGATIVE][part]) {
            lk__parts[part]->ask.may_contain(summary->states[NEGATIVE][part], keys, in_twin);
            for (size_t i = 0; i < keys.count; i++) seen[i] |= in_twin[i];
        }
        for (size_t i = 0; !is_first && i < keys.count; i++) out[i] &= own[i];
    }
}

static void ask_parts(const lk_summary *summary, lk_keys keys, bool likely,
                      count_bounds known[SIGNS][BATCH_MAX]) {
    uint64_t hashes[BATCH_MAX];
    keys = batch_at(keys, NULL, 0, summary->options.seed, hashes).keys;
    for (unsigned sign = 0; sign < SIGNS; sign++)
        ask_sign(summary, sign, &keys, likely, known[sign]);
    if (!summary->filters) return;
    bool seen[BATCH_MAX];
    ask_sets(summary, summary->filters, keys, seen);
    for (unsigned sign = 0; sign < SIGNS; sign++)
        for (size_t i = 0; i < keys.count; i++)
            if (!seen[i] && !known[sign][i].lower) known[sign][i] = (count_bounds){0};
}

void lk__summary_estimate(const lk_summary *summary, lk_keys keys, estimate *out) {
    count_bounds known[SIGNS][BATCH_MAX];
    ask_parts(summary, keys, true, known);
    for (size_t i = 0; i < keys.count; i++)
        out[i] = net_of(summary, known[POSITIVE][i], known[NEGATIVE][i]);
}

static void answer_key(const lk_summary *summary, count_bounds positive, count_bounds negative,
                       lk_answer *out) {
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
}

static lk_status count_keys(const lk_summary *summary, lk_keys keys, bool likely, lk_answer *out) {
    if (!summary->summing) return LK_EMISSING;
    bool has_likely = likely && lk__summary_gives_likely(summary);
    count_bounds known[SIGNS][BATCH_MAX];
    for (size_t start = 0; start < keys.count; start += BATCH_MAX) {
        size_t count = min_u64(BATCH_MAX, keys.count - start);
        ask_parts(summary, keys_slice(keys, start, count), likely, known);
        for (size_t i = 0; i < count; i++) {
            answer_key(summary, known[POSITIVE][i], known[NEGATIVE][i], &out[start + i]);
            out[start + i].has_likely_lower = has_likely;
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

/* A table of every key needs no filter's help. */
static unsigned best_sets(const lk_summary *summary) {
    bool lists_all = summary->listing && lk__parts[lister_of(summary)]->ask.may_contain;
    return lists_all ? 1U << lister_of(summary) : summary->filters;
}

lk_status lk_summary_may_contain_many(const lk_summary *summary, lk_keys keys, bool *out) {
    unsigned sets = best_sets(summary);
    if (!sets) return LK_EMISSING;
    uint64_t hashes[BATCH_MAX];
    for (size_t start = 0; start < keys.count; start += BATCH_MAX)
        ask_sets(summary, sets, batch_at(keys, NULL, start, summary->options.seed, hashes).keys,
                 out + start);
    return LK_OK;
}

/* Two filters share a hash, so their errors are not taken to be independent. */
double lk_summary_fp_rate(const lk_summary *summary) {
    double least = 1;
    for (unsigned left = best_sets(summary); left;) {
        unsigned i = next_part(&left);
        double rate =
            lk__parts[i]->ask.fp_rate ? lk__parts[i]->ask.fp_rate(summary->states[POSITIVE][i]) : 0;
        if (rate < least) least = rate;
    }
    return least;
}
