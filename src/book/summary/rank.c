/* Rankings: the heaviest keys of a summary, and those that changed most between two. */
#include "book/summary/summary.h"

#include "core/keys/list.h"
#include "core/memory.h"

typedef struct {
    const lk_summary *summary;
    bool drop_doubtful;
    ranker ranking;
} top_search;

static void consider_count(void *context, lk_key key, fixed upper) {
    top_search *search = context;
    if (!lk__ranker_wants(&search->ranking, upper, key)) return;
    estimate figure;
    lk__summary_estimate(search->summary, lk_byte_keys(&key, 1), &figure);
    if (search->drop_doubtful && is_doubtful(&figure))
        lk__ranker_leave_out(&search->ranking, figure.upper);
    else
        lk__ranker_offer(&search->ranking, &(candidate){figure.upper, key, figure});
}

/* Whether the table's counts are the answers as they stand, so that its own order is the ranking.
 */
static bool table_says_all(const lk_summary *summary) {
    estimate others;
    return !has_twins(summary) && !lk__summary_unkept(summary, &others) &&
           lk__summary_total(summary, POSITIVE) != LK_UNBOUNDED;
}

/* `items` go on for one past `limit` if any key is left out. */
static lk_status list_counts(const lk_summary *summary, const ranked *items, size_t count,
                             size_t limit, lk_ranking *out) {
    enum { LOOK_AHEAD = 16 };
    bool has_likely = lk__summary_gives_likely(summary);
    size_t rows = min_u64(count, limit), text = 0;
    for (size_t i = 0; i < rows; i++) text += items[i].entry->size;
    if (lk__ranking_new(out, summary->options.allocator, rows, text)) return LK_ENOMEM;
    for (size_t i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count) __builtin_prefetch(items[i + LOOK_AHEAD].entry);
        lk_amount figure = {items[i].entry->count, (uint8_t)summary->scale, false};
        lk_answer answer = {figure, figure, figure, has_likely};
        if (i < rows)
            lk__ranking_append(out, record_key(items[i].entry), answer);
        else
            out->ceiling = figure;
    }
    out->complete = rows == count;
    return LK_OK;
}

static lk_status rank_table(const lk_summary *summary, size_t limit, lk_ranking *out) {
    const key_table *table = lk__summary_table(summary, POSITIVE);
    size_t wanted = min_u64(limit, table->keys) + 1;
    size_t room = ranking_room(table->keys, wanted) * sizeof(ranked);
    ranked *items = allocate(summary->options.allocator, room);
    if (!items) return LK_ENOMEM;
    size_t count = lk__rank_records(table, summary->watching ? was_added : NULL, wanted, items);
    lk_status status = list_counts(summary, items, count, limit, out);
    release(summary->options.allocator, items, room);
    return status;
}

lk_status lk_summary_top(const lk_summary *summary, size_t limit, bool drop_doubtful,
                         lk_ranking *out) {
    if (!summary->listing) return LK_EMISSING;
    if (table_says_all(summary)) return rank_table(summary, limit, out);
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
    if (change.upper <= 0) return;
    if (change.lower <= 0) {
        lk__ranker_leave_out(ranking, change.upper);
        return;
    }
    lk_answer answer = lk__answer_of(&change, scale);
    lk__ranker_offer(ranking, &(candidate){fixed_of(lk_answer_middle(&answer)), key, change});
}

static void consider_changes(void *context, lk_keys keys) {
    diff_search *search = context;
    estimate before[BATCH_MAX], after[BATCH_MAX];
    lk__summary_estimate(search->before, keys, before);
    lk__summary_estimate(search->after, keys, after);
    for (size_t i = 0; i < keys.count; i++) {
        lk_key key = ((const lk_key *)keys.items)[i];
        offer_rise(&search->rises, key, change_between(&before[i], &after[i]), search->scale);
        offer_rise(&search->falls, key, change_between(&after[i], &before[i]), search->scale);
    }
}

static void consider_vanished(void *context, lk_keys keys) {
    const diff_search *search = context;
    bool considered[BATCH_MAX];
    lk_key vanished[BATCH_MAX];
    size_t count = 0;
    lk__summary_keeps(search->after, keys, considered);
    for (size_t i = 0; i < keys.count; i++)
        if (!considered[i]) vanished[count++] = ((const lk_key *)keys.items)[i];
    if (count) consider_changes(context, lk_byte_keys(vanished, count));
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

/* With `only` NULL, it looks at every key that either side keeps. */
static lk_status diff(const lk_summary *before, const lk_summary *after, const lk_keys *only,
                      size_t limit, lk_ranking *rose, lk_ranking *fell) {
    if (!before->listing || !after->listing) return LK_EMISSING;
    ranker empty = start_ranking(limit, after->options.allocator);
    diff_search search = {before, after, (unsigned)max_u64(before->scale, after->scale), empty,
                          empty};
    if (only) {
        for (size_t at = 0; at < only->count; at += BATCH_MAX)
            consider_changes(&search, keys_slice(*only, at, min_u64(BATCH_MAX, only->count - at)));
    } else {
        leave_out_unkept(&search);
        lk__summary_visit_runs(after, consider_changes, &search);
        lk__summary_visit_runs(before, consider_vanished, &search);
    }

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

lk_status lk_summary_diff(const lk_summary *before, const lk_summary *after, size_t limit,
                          lk_ranking *rose, lk_ranking *fell) {
    return diff(before, after, NULL, limit, rose, fell);
}

lk_status lk_summary_diff_keys(const lk_summary *before, const lk_summary *after,
                               const lk_key *keys, size_t count, size_t limit, lk_ranking *rose,
                               lk_ranking *fell) {
    lk_keys only = lk_byte_keys(keys, count);
    return diff(before, after, &only, limit, rose, fell);
}
