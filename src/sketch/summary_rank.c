/* Rankings: the heaviest keys of a summary, and those that changed most between two. */
#include "sketch/summary.h"

#include "sketch/arithmetic.h"

static bool keeps_keys(const lk_summary *summary) {
    return summary->parts & (LK_TOP | LK_EXACT);
}

static estimate estimate_key(const lk_summary *summary, lk_key key) {
    estimate figure;
    lk__summary_estimate(summary, lk_byte_keys(&key, 1), &figure);
    return figure;
}

typedef struct {
    const lk_summary *summary;
    bool drop_doubtful;
    ranker ranking;
} top_search;

static void consider_count(void *context, lk_key key, fixed upper) {
    top_search *search = context;
    if (!lk__ranker_wants(&search->ranking, upper, key)) return;
    estimate figure = estimate_key(search->summary, key);
    if (search->drop_doubtful && is_doubtful(&figure))
        lk__ranker_leave_out(&search->ranking, figure.upper);
    else
        lk__ranker_offer(&search->ranking, &(candidate){figure.upper, key, figure});
}

lk_status lk_summary_top(const lk_summary *summary, size_t limit, bool drop_doubtful,
                         lk_ranking *out) {
    if (!keeps_keys(summary)) return LK_EMISSING;
    top_search search = {summary, drop_doubtful, start_ranking(limit, summary->options.allocator)};
    estimate others;
    if (lk__summary_unkept(summary, &others)) lk__ranker_leave_out(&search.ranking, others.upper);
    lk__summary_visit(summary, consider_count, &search);
    return lk__ranker_finish(&search.ranking, summary->scale, out);
}

/* Falls are ranked as the rises of the reverse change, and turned round at the end. */
typedef struct {
    const lk_summary *before, *after;
    unsigned scale;
    ranker rises, falls;
} diff_search;

static estimate change_between(const estimate *before, const estimate *after) {
    return (estimate){.lower = fixed_add(after->lower, -before->upper),
                      .upper = fixed_add(after->upper, -before->lower)};
}

static void offer_rise(ranker *ranking, lk_key key, estimate change, unsigned scale) {
    if (change.lower > 0) {
        lk_answer answer = lk__answer_of(&change, scale);
        lk__ranker_offer(ranking, &(candidate){fixed_of(lk_answer_middle(&answer)), key, change});
    } else if (change.upper > 0) {
        lk__ranker_leave_out(ranking, change.upper);
    }
}

static void consider_change(void *context, lk_key key, fixed upper) {
    (void)upper;
    diff_search *search = context;
    estimate before = estimate_key(search->before, key), after = estimate_key(search->after, key);
    offer_rise(&search->rises, key, change_between(&before, &after), search->scale);
    offer_rise(&search->falls, key, change_between(&after, &before), search->scale);
}

static void consider_vanished(void *context, lk_key key, fixed upper) {
    const diff_search *search = context;
    if (!lk__summary_keeps(search->after, key)) consider_change(context, key, upper);
}

static void leave_out_unkept(diff_search *search) {
    estimate before = {0}, after = {0};
    lk__summary_unkept(search->before, &before);
    lk__summary_unkept(search->after, &after);
    fixed rise = change_between(&before, &after).upper,
          fall = change_between(&after, &before).upper;
    if (rise > 0) lk__ranker_leave_out(&search->rises, rise);
    if (fall > 0) lk__ranker_leave_out(&search->falls, fall);
}

static void turn_round(lk_ranking *falls) {
    for (size_t i = 0; i < falls->count; i++) {
        lk_answer *answer = &falls->rows[i].answer;
        lk_amount lower = answer->upper, upper = answer->lower;
        lower.negative = upper.negative = true;
        *answer = (lk_answer){.lower = lower, .upper = upper, .likely_lower = lower};
    }
}

lk_status lk_summary_diff(const lk_summary *before, const lk_summary *after, size_t limit,
                          lk_ranking *rose, lk_ranking *fell) {
    if (!keeps_keys(before) || !keeps_keys(after)) return LK_EMISSING;
    ranker empty = start_ranking(limit, after->options.allocator);
    diff_search search = {before, after, (unsigned)max_u64(before->scale, after->scale), empty,
                          empty};
    leave_out_unkept(&search);
    lk__summary_visit(after, consider_change, &search);
    lk__summary_visit(before, consider_vanished, &search);

    lk_ranking rises = {0}, falls = {0};
    lk_status first = lk__ranker_finish(&search.rises, search.scale, &rises);
    lk_status second = lk__ranker_finish(&search.falls, search.scale, &falls);
    if (first || second) {
        lk_ranking_free(&rises);
        lk_ranking_free(&falls);
        return LK_ENOMEM;
    }
    turn_round(&falls);
    *rose = rises;
    *fell = falls;
    return LK_OK;
}
