/* Merging one summary into another, and taking one back out: every part or none.
 *
 * Where the two differ in scale, or only one has twins, the other side is first made to match in a
 * copy, so a structure only ever meets its like. */
#include "book/summary/summary.h"

#include "core/arithmetic.h"
#include "core/status.h"

static lk_status check_alike(const lk_summary *a, const lk_summary *b, unsigned parts_of_b,
                             lk_error *why) {
    if (a->parts != parts_of_b)
        return refuse(why, LK_EPARTS, "they hold different structures: %s and %s",
                      lk_name_parts(a->parts, ",").text, lk_name_parts(b->parts, ",").text);
    if (a->watching != b->watching)
        return refuse(why, LK_EPARTS, "one counts every key, the other only those it watches");
    return lk__check_seeds(a->options.seed, b->options.seed, why);
}

static void discard(const part_ops *ops, void *state) {
    if (state) ops->destroy(state);
}

/* Sets `*out` to a new state if the summary's own is missing or at a coarser scale. */
static lk_status match_scale(void **out, const lk_summary *summary, unsigned sign, unsigned index,
                             unsigned scale, lk_error *why) {
    const part_ops *ops = lk__parts[index];
    const void *state = summary->states[sign][index];
    if (!state) return explained(why, lk__summary_new_twin(out, summary, index));
    if (!(ops->traits & LK_SUMS) || scale == summary->scale) return LK_OK;
    uint64_t factor = power_of_ten(scale - summary->scale);
    if (ops->prepare_scale && ops->prepare_scale(state, factor))
        return refuse(why, LK_EOVERFLOW, "an exact count does not fit 64 bits at %u decimal places",
                      scale);
    lk_status status = ops->copy(out, state);
    if (!status) ops->scale(*out, factor);
    return explained(why, status);
}

static lk_status match_room(const part_ops *ops, void **replacement, const void *ours,
                            const void *theirs) {
    lk_top_shape shape;
    void *wider = NULL;
    if (!ops->must_widen || !ops->must_widen(ours, theirs, &shape)) return LK_OK;
    lk_status status = ops->reshape(&wider, ours, shape);
    if (status) return status;
    discard(ops, *replacement);
    *replacement = wider;
    return LK_OK;
}

static lk_status prepare_step(summary_merge *merge, unsigned sign, unsigned index, lk_error *why) {
    const part_ops *ops = lk__parts[index];
    part_merge *step = &merge->steps[sign][index];
    void *target = merge->into->states[sign][index];
    const void *source = merge->from->states[sign][index];
    if (!target && !source) return LK_OK;

    unsigned scale = (unsigned)max_u64(merge->into->scale, merge->from->scale);
    lk_status status = match_scale(&step->replacement, merge->into, sign, index, scale, why);
    if (!status) status = match_scale(&step->temporary, merge->from, sign, index, scale, why);
    if (step->temporary) source = step->temporary;
    if (!status)
        status = explained(why, match_room(ops, &step->replacement,
                                           step->replacement ? step->replacement : target, source));
    if (status) return status;
    if (step->replacement) target = step->replacement;

    void *staged = NULL;
    status = ops->prepare_merge(target, source, &staged, why);
    if (status) return status;
    if (staged) {
        discard(ops, step->replacement);
        step->replacement = staged;
    } else if (step->replacement) {
        ops->merge(target, source);
    } else {
        step->source = source;
    }
    return LK_OK;
}

void lk__summary_abandon_merge(summary_merge *merge) {
    lk__provenance_abandon_merge(&merge->ledger);
    for (unsigned sign = 0; sign < SIGNS; sign++)
        for (unsigned i = 0; i < LK_PART_COUNT; i++) {
            part_merge *step = &merge->steps[sign][i];
            discard(lk__parts[i], step->replacement);
            discard(lk__parts[i], step->temporary);
            *step = (part_merge){0};
        }
}

void lk__summary_commit_merge(summary_merge *merge) {
    lk_summary *into = merge->into;
    const lk_summary *from = merge->from;
    for (unsigned sign = 0; sign < SIGNS; sign++)
        for (unsigned i = 0; i < LK_PART_COUNT; i++) {
            part_merge *step = &merge->steps[sign][i];
            void *old = into->states[sign][i];
            if (step->source) lk__parts[i]->merge(old, step->source);
            if (!step->replacement) continue;
            into->states[sign][i] = step->replacement;
            step->replacement = old;
        }
    for (unsigned i = 0; i < LK_MAX_SCALE; i++)
        into->decimals[i] = add_saturating(into->decimals[i], from->decimals[i]);
    into->scale = (unsigned)max_u64(into->scale, from->scale);
    into->assumes_removals |= from->assumes_removals;
    lk__provenance_commit_merge(&merge->ledger);
    lk__summary_abandon_merge(merge);
}

lk_status lk__summary_prepare_merge(summary_merge *merge, lk_summary *into, const lk_summary *from,
                                    unsigned flags, lk_error *why) {
    *merge = (summary_merge){.into = into, .from = from};
    /* Parameters first: forcing its way past the provenance would not get a user past these. */
    lk_status status = check_alike(into, from, from->parts, why);
    for (unsigned sign = 0; sign < SIGNS; sign++)
        for (unsigned i = 0; i < LK_PART_COUNT && !status; i++)
            status = prepare_step(merge, sign, i, why);
    if (!status)
        status =
            lk__provenance_prepare_merge(&merge->ledger, &into->provenance, lk_all_time(),
                                         &from->provenance, lk_all_time(), into->parts, flags, why);
    if (status) lk__summary_abandon_merge(merge);
    return status;
}

lk_status lk_summary_merge(lk_summary *into, const lk_summary *from, unsigned flags,
                           lk_error *why) {
    summary_merge merge;
    lk_status status = lk__summary_prepare_merge(&merge, into, from, flags, why);
    if (!status) lk__summary_commit_merge(&merge);
    return status;
}

static lk_status check_forgets(const lk_summary *summary, lk_error *why) {
    unsigned able = lk_parts_with(LK_FORGETS), unable = summary->parts & ~able;
    if (!unable) return LK_OK;
    return refuse(why, LK_EFORGET, "%s cannot forget keys; only %s can",
                  lk_name_parts(unable, ",").text, lk_name_parts(able, ", ").text);
}

static lk_status subtract_state(lk_summary *rest, const lk_summary *part, unsigned sign,
                                unsigned index, lk_error *why) {
    const part_ops *ops = lk__parts[index];
    void **target = &rest->states[sign][index], *temporary = NULL, *staged = NULL;
    if (!part->states[sign][index]) return LK_OK;
    if (!*target) return refuse(why, LK_EABSENT, "no negative weight went in");
    lk_status status = match_scale(&temporary, part, sign, index, rest->scale, why);
    const void *source = temporary ? temporary : part->states[sign][index];
    if (!status) status = ops->prepare_subtract(*target, source, &staged, why);
    if (!status && !staged) ops->subtract(*target, source);
    if (staged) {
        ops->destroy(*target);
        *target = staged;
    }
    discard(ops, temporary);
    return status;
}

static lk_status refuse_places(lk_error *why, unsigned places) {
    return refuse(why, LK_EABSENT, "these weights with %u decimal place%s did not go in", places,
                  places == 1 ? "" : "s");
}

/* Back to the scale that the remaining weights need. */
static lk_status lower_scale(lk_summary *rest, lk_error *why) {
    unsigned scale = rest->scale;
    while (scale && !rest->decimals[scale - 1]) scale--;
    uint64_t factor = power_of_ten(rest->scale - scale);
    for (unsigned sign = 0; sign < SIGNS && factor > 1; sign++)
        for (unsigned left = rest->summing; left;) {
            unsigned i = next_part(&left);
            void *state = rest->states[sign][i];
            if (!state || lk__parts[i]->unscale(state, factor)) continue;
            bool saturated = lk__parts[i]->is_saturated && lk__parts[i]->is_saturated(state);
            return saturated ? explained(why, LK_ESATURATED) : refuse_places(why, rest->scale);
        }
    rest->scale = scale;
    return LK_OK;
}

/* May leave `rest` half changed. */
static lk_status subtract_parts(lk_summary *rest, const lk_summary *part, lk_error *why) {
    for (unsigned i = 0; i < LK_MAX_SCALE && rest->summing; i++) {
        if (part->decimals[i] > rest->decimals[i]) return refuse_places(why, i + 1);
        rest->decimals[i] -= part->decimals[i];
    }
    lk_status status = LK_OK;
    for (unsigned sign = 0; sign < SIGNS; sign++)
        for (unsigned left = rest->parts; left && !status;)
            status = subtract_state(rest, part, sign, next_part(&left), why);
    if (status) return status;
    if (!lk__summary_total(rest, NEGATIVE)) lk__summary_drop_twins(rest);
    return lower_scale(rest, why);
}

static bool holds_keys(const lk_summary *summary) {
    bool holds = lk__summary_total(summary, POSITIVE) || has_twins(summary) ||
                 (summary->listing && lk__summary_table(summary, POSITIVE)->keys);
    /* Only an empty filter never errs. */
    for (unsigned left = summary->filters; left && !holds;) {
        unsigned i = next_part(&left);
        holds = lk__parts[i]->ask.fp_rate(summary->states[POSITIVE][i]) > 0;
    }
    return holds;
}

/* It works on a copy: whether the scale can come down shows only once the counts are out. */
lk_status lk__summary_without(lk_summary **out, const lk_summary *from, const lk_summary *part,
                              unsigned flags, lk_error *why) {
    lk_summary *rest;
    lk_status status = check_forgets(from, why);
    if (!status) status = check_alike(from, part, from->parts & part->parts, why);
    if (!status)
        status = lk__provenance_check_subtract(&from->provenance, &part->provenance, flags, why);
    if (status) return status;
    if (lk_summary_copy(&rest, from)) return explained(why, LK_ENOMEM);

    status = subtract_parts(rest, part, why);
    rest->assumes_removals |=
        part->assumes_removals || (!part->provenance.count && holds_keys(part));
    lk__provenance_subtract(&rest->provenance, &part->provenance);
    return lk__summary_deliver(out, rest, status);
}

lk_status lk_summary_subtract(lk_summary *from, const lk_summary *part, unsigned flags,
                              lk_error *why) {
    lk_summary *rest = NULL;
    lk_status status = lk__summary_without(&rest, from, part, flags, why);
    if (!status) lk__summary_swap(from, rest);
    lk_summary_free(rest);
    return status;
}
