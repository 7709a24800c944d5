/* Feeding a summary. Keys are hashed once, a run at a time, and each run goes to every part.
 *
 * Every part first says how much of the run it can take, and all are then given that much, so a
 * batch that stops has stopped at the same key in each. The scale grows, and twins appear, only
 * with a key that needs it and goes in: the state then owes nothing to how a stream was batched. */
#include "book/summary/summary.h"

#include "core/arithmetic.h"

/* Shortens the run to what all of these parts can take. */
static inline lk_status prepare_parts(void *const states[LK_PART_COUNT], unsigned parts,
                                      hashed_batch *run) {
    lk_status status = LK_OK;
    while (parts && run->keys.count) {
        unsigned i = next_part(&parts);
        if (!lk__parts[i]->prepare_add) continue;
        size_t fits = 0;
        lk_status refusal = lk__parts[i]->prepare_add(states[i], run, &fits);
        if (!refusal) continue;
        status = refusal;
        run->keys.count = fits;
    }
    return status;
}

static inline void feed_parts(void *const states[LK_PART_COUNT], unsigned parts,
                              const hashed_batch *run) {
    while (parts && run->keys.count) {
        unsigned i = next_part(&parts);
        lk__parts[i]->add(states[i], run);
    }
}

/* The last step that can fail: this part finds out only by trying. */
static inline lk_status feed_first(lk_summary *summary, hashed_batch *run, lk_status status) {
    if (!summary->fed_first || !run->keys.count) return status;
    size_t offered = run->keys.count;
    int i = __builtin_ctz(summary->fed_first);
    run->keys.count = lk__parts[i]->add(summary->states[POSITIVE][i], run);
    return run->keys.count < offered ? LK_EFULL : status;
}

/* For positive weights at the summary's scale. Leaves in `run` the keys that went in. */
static inline lk_status add_plain(lk_summary *summary, hashed_batch *run) {
    lk_status status = prepare_parts(summary->states[POSITIVE], summary->parts, run);
    status = feed_first(summary, run, status);
    feed_parts(summary->states[POSITIVE], summary->parts & ~summary->fed_first, run);
    return status;
}

/* The keys of a run that have one sign, and where they stand in it. */
typedef struct {
    hashed_batch run;
    union {
        lk_key texts[BATCH_MAX];
        uint64_t integers[BATCH_MAX];
    } items;
    uint64_t hashes[BATCH_MAX], weights[BATCH_MAX];
    uint16_t places[BATCH_MAX];
} side;

static void split_by_sign(side sides[SIGNS], const hashed_batch *run, const bool *negative) {
    size_t counts[SIGNS] = {0, 0};
    for (size_t i = 0; i < run->keys.count; i++) {
        unsigned sign = negative && negative[i] & (run->weights[i] != 0);
        side *half = &sides[sign];
        size_t at = counts[sign]++;
        if (run->keys.type == LK_KEYS_BYTES)
            half->items.texts[at] = ((const lk_key *)run->keys.items)[i];
        else
            half->items.integers[at] = ((const uint64_t *)run->keys.items)[i];
        half->hashes[at] = run->keys.hashes[i];
        half->weights[at] = run->weights[i];
        half->places[at] = (uint16_t)i;
    }
    for (unsigned sign = 0; sign < SIGNS; sign++) {
        side *half = &sides[sign];
        lk_keys keys = {run->keys.type, &half->items, counts[sign], half->hashes};
        half->run = (hashed_batch){keys, half->weights};
    }
}

static void cut_side(side *half, size_t end) {
    size_t *count = &half->run.keys.count;
    while (*count && half->places[*count - 1] >= end) --*count;
}

static lk_status make_twins(lk_summary *summary) {
    lk_status status = LK_OK;
    for (unsigned left = summary->summing; left && !status;) {
        unsigned i = next_part(&left);
        status = lk__summary_new_twin(&summary->states[NEGATIVE][i], summary, i);
    }
    return status;
}

static lk_status prepare_side(lk_summary *summary, unsigned sign, side *half, hashed_batch *run) {
    cut_side(half, run->keys.count);
    size_t offered = half->run.keys.count;
    lk_status status = LK_OK;
    if (offered && sign == NEGATIVE && !has_twins(summary)) status = make_twins(summary);
    if (status)
        half->run.keys.count = 0;
    else
        status = prepare_parts(summary->states[sign], summary->summing, &half->run);
    if (half->run.keys.count < offered) run->keys.count = half->places[half->run.keys.count];
    return status;
}

static void raise_scale(lk_summary *summary, unsigned scale) {
    for (unsigned sign = 0; sign < SIGNS; sign++)
        for (unsigned left = summary->summing; left;) {
            unsigned i = next_part(&left);
            if (summary->states[sign][i])
                lk__parts[i]->scale(summary->states[sign][i], power_of_ten(scale - summary->scale));
        }
    summary->scale = scale;
}

/* As add_plain(), for weights of either sign in units of 10^-scale. */
static lk_status add_signed(lk_summary *summary, hashed_batch *run, const bool *negative,
                            unsigned scale) {
    side sides[SIGNS];
    split_by_sign(sides, run, negative);
    bool had_twins = has_twins(summary);
    unsigned unweighted = summary->parts & ~summary->summing;
    lk_status status = prepare_parts(summary->states[POSITIVE], unweighted, run);
    for (unsigned sign = 0; sign < SIGNS; sign++) {
        lk_status refusal = prepare_side(summary, sign, &sides[sign], run);
        if (refusal) status = refusal;
    }
    status = feed_first(summary, run, status);

    for (unsigned sign = 0; sign < SIGNS; sign++) cut_side(&sides[sign], run->keys.count);
    if (!had_twins && !sides[NEGATIVE].run.keys.count) lk__summary_drop_twins(summary);
    if (scale > summary->scale && run->keys.count) raise_scale(summary, scale);
    feed_parts(summary->states[POSITIVE], unweighted & ~summary->fed_first, run);
    for (unsigned sign = 0; sign < SIGNS; sign++)
        feed_parts(summary->states[sign], summary->summing, &sides[sign].run);
    return status;
}

/* Whether exact counts still fit at a finer scale, with `units` more of one sign. */
static bool exact_fits(const lk_summary *summary, unsigned scale, uint64_t units, bool negative) {
    uint128 factor = power_of_ten(scale - summary->scale);
    return lk__summary_total(summary, negative) * factor + units < LK_UNBOUNDED &&
           lk__summary_total(summary, !negative) * factor < LK_UNBOUNDED;
}

static inline unsigned places_needed(uint64_t units, unsigned scale) {
    for (; scale && units % 10 == 0; scale--) units /= 10;
    return scale;
}

static inline uint64_t convert(uint64_t units, unsigned from, unsigned to) {
    return from > to ? drop_places(units, from - to)
                     : multiply_saturating(units, power_of_ten(to - from));
}

static bool any_negative(const bool *negative, size_t count) {
    return negative && memchr(negative, true, count);
}

/* Converts weights up to the first that needs a finer scale or saturates. That one then makes a
 * run of its own. */
static lk_status add_decimal(lk_summary *summary, hashed_batch *run, lk_weights weights) {
    uint64_t units[BATCH_MAX];
    uint8_t places[BATCH_MAX];
    unsigned scale = summary->scale;
    size_t count = 0;
    bool alone = false;
    for (; count < run->keys.count && !alone; count++) {
        uint64_t given = weights.units ? weights.units[count] : 1;
        unsigned needed = places_needed(given, weights.scale);
        if (needed > scale && !count) scale = needed;
        places[count] = (uint8_t)needed;
        units[count] = convert(given, weights.scale, scale);
        alone = needed > summary->scale || units[count] == LK_UNBOUNDED;
        if (alone && count) break;
    }
    run->keys.count = count;
    bool finer = scale > summary->scale, negative = any_negative(weights.negative, count);
    if (alone && count == 1 && summary->parts & lk_parts_with(LK_GROWS) &&
        !exact_fits(summary, scale, units[0], negative)) {
        run->keys.count = 0;
        return LK_EOVERFLOW;
    }
    hashed_batch converted = {run->keys, units};
    lk_status status = finer || negative ? add_signed(summary, &converted, weights.negative, scale)
                                         : add_plain(summary, &converted);
    run->keys.count = converted.keys.count;
    for (size_t i = 0; weights.scale && i < min_u64(count, run->keys.count); i++)
        if (places[i] && summary->decimals[places[i] - 1] < UINT64_MAX)
            summary->decimals[places[i] - 1]++;
    return status;
}

static inline lk_status add_run(lk_summary *summary, hashed_batch *run, lk_weights weights) {
    if (!summary->summing) return add_plain(summary, run);
    if (summary->scale || weights.scale) return add_decimal(summary, run, weights);
    if (run->weights && any_negative(weights.negative, run->keys.count))
        return add_signed(summary, run, weights.negative, 0);
    return add_plain(summary, run);
}

lk_status lk_summary_reserve(lk_summary *summary, size_t keys, size_t bytes) {
    if (summary->parts & lk_parts_with(LK_FILLS_UP)) return LK_EUNKNOWN;
    lk_status status = LK_OK;
    for (unsigned left = summary->parts; left && !status;) {
        unsigned i = next_part(&left);
        if (lk__parts[i]->reserve)
            status = lk__parts[i]->reserve(summary->states[POSITIVE][i], keys, bytes);
    }
    return status;
}

lk_status lk_summary_add_many(lk_summary *summary, lk_keys keys, const lk_weights *weights,
                              size_t *added) {
    lk_weights all = weights && weights->units ? *weights : (lk_weights){0};
    lk_status status = all.scale > LK_MAX_SCALE ? LK_ERANGE : LK_OK;
    uint64_t scratch[BATCH_MAX];
    size_t done = 0;
    while (done < keys.count && !status) {
        hashed_batch run = batch_at(keys, all.units, done, summary->options.seed, scratch);
        lk_weights these = {run.weights, all.negative ? all.negative + done : NULL, all.scale};
        status = add_run(summary, &run, these);
        done += run.keys.count;
    }
    if (added) *added = done;
    return status;
}

static inline lk_status add_one(lk_summary *summary, lk_keys key, uint64_t hash, uint64_t weight) {
    key.hashes = &hash;
    hashed_batch run = {key, weight == 1 ? NULL : &weight};
    return add_run(summary, &run, (lk_weights){.units = run.weights});
}

lk_status lk_summary_add(lk_summary *summary, const void *key, size_t size, uint64_t weight) {
    lk_key item = {key, size};
    uint64_t hash = lk_hash(key, size, summary->options.seed);
    return add_one(summary, lk_byte_keys(&item, 1), hash, weight);
}

lk_status lk_summary_add_int(lk_summary *summary, uint64_t key, uint64_t weight) {
    return add_one(summary, lk_uint_keys(&key, 1), lk_hash_int(key, summary->options.seed), weight);
}
