#include "engine/standings.h"

#include <stdlib.h>

/* Keys recounted beyond those asked for, since the first pass may have ranked them too low. */
enum { RUNNERS_UP = 1000 };

void standings_free(standings *lists) {
    for (unsigned side = 0; side < SIDES; side++) lk_ranking_free(&lists->sides[side]);
}

static lk_status list(comparison sides, size_t limit, bool drop_doubtful, standings *out) {
    *out = (standings){{{0}, {.complete = true}}};
    if (!sides.before) return lk_summary_top(sides.after, limit, drop_doubtful, &out->sides[RISES]);
    return lk_summary_diff(sides.before, sides.after, limit, &out->sides[RISES],
                           &out->sides[FALLS]);
}

lk_status first_standings(comparison sides, size_t limit, standings *out) {
    return list(sides, limit, true, out);
}

static lk_amount size_of(lk_amount amount) {
    amount.negative = false;
    return amount;
}

/* The least and the most that a row's figure may be; for a fall, its size. */
static lk_amount least(const lk_row *row, unsigned side) {
    return side == FALLS ? size_of(row->answer.upper) : row->answer.lower;
}

static lk_amount most(const lk_row *row, unsigned side) {
    return side == FALLS ? size_of(row->answer.lower) : row->answer.upper;
}

/* What a key must reach to be among the first `limit`, of which there are at least one. */
static lk_amount bar_of(const lk_ranking *ranking, unsigned side, size_t limit) {
    lk_amount bar = least(&ranking->rows[0], side);
    for (size_t i = 1; i < limit; i++)
        if (lk_amount_compare(least(&ranking->rows[i], side), bar) < 0)
            bar = least(&ranking->rows[i], side);
    return bar;
}

bool could_be_displaced(const standings *lists, unsigned side, size_t limit) {
    const lk_ranking *ranking = &lists->sides[side];
    if (ranking->complete) return false;
    return ranking->count < limit ||
           lk_amount_compare(ranking->ceiling, bar_of(ranking, side, limit)) > 0;
}

static bool any_could_be_displaced(const standings *lists, size_t limit) {
    return could_be_displaced(lists, RISES, limit) || could_be_displaced(lists, FALLS, limit);
}

static bool all_exact(const standings *lists) {
    for (unsigned side = 0; side < SIDES; side++)
        for (size_t i = 0; i < lists->sides[side].count; i++)
            if (!lk_answer_is_exact(&lists->sides[side].rows[i].answer)) return false;
    return true;
}

/* How many leading rows include all that could be among the first `limit`. */
static size_t count_contenders(const standings *lists, size_t limit) {
    size_t count = limit;
    for (unsigned side = 0; side < SIDES; side++) {
        const lk_ranking *ranking = &lists->sides[side];
        if (ranking->count <= count) continue;
        lk_amount bar = bar_of(ranking, side, limit);
        for (size_t i = count; i < ranking->count; i++)
            if (lk_amount_compare(most(&ranking->rows[i], side), bar) >= 0) count = i + 1;
    }
    return count;
}

lk_status find_contenders(comparison sides, size_t limit, standings *out, standings_state *state) {
    *state = STANDINGS_PROVEN;
    lk_status status = list(sides, limit, false, out);
    if (status || (all_exact(out) && !any_could_be_displaced(out, limit))) return status;
    standings_free(out);
    status = list(sides, limit > SIZE_MAX - RUNNERS_UP ? SIZE_MAX : limit + RUNNERS_UP, false, out);
    if (status) return status;
    size_t count = count_contenders(out, limit);
    standings_free(out);
    status = list(sides, count, false, out);
    *state = any_could_be_displaced(out, limit) ? STANDINGS_OPEN : STANDINGS_ENCLOSED;
    return status;
}

bool needs_recount(const standings *lists) {
    return !all_exact(lists);
}

lk_key *keys_of(const standings *lists, size_t *count) {
    lk_key *keys = calloc(lists->sides[RISES].count + lists->sides[FALLS].count + 1, sizeof *keys);
    *count = 0;
    for (unsigned side = 0; keys && side < SIDES; side++)
        for (size_t i = 0; i < lists->sides[side].count; i++)
            keys[(*count)++] = lists->sides[side].rows[i].key;
    return keys;
}

static void raise_ceiling(lk_ranking *ranking, lk_amount ceiling) {
    if (ranking->complete || lk_amount_compare(ceiling, ranking->ceiling) > 0)
        ranking->ceiling = ceiling;
    ranking->complete = false;
}

void cut_to_leaders(standings *lists, size_t limit) {
    for (unsigned side = 0; side < SIDES; side++)
        for (lk_ranking *ranking = &lists->sides[side]; ranking->count > limit;)
            raise_ceiling(ranking, most(&ranking->rows[--ranking->count], side));
}

lk_status settle_contenders(comparison exact, size_t limit, standings *lists) {
    size_t count = 0;
    lk_key *keys = keys_of(lists, &count);
    if (!keys) return LK_ENOMEM;
    standings settled = {0};
    lk_status status = exact.before
                           ? lk_summary_diff_keys(exact.before, exact.after, keys, count, limit,
                                                  &settled.sides[RISES], &settled.sides[FALLS])
                           : list(exact, limit, false, &settled);
    free(keys);
    if (status) return status;
    for (unsigned side = 0; side < SIDES; side++)
        if (!lists->sides[side].complete)
            raise_ceiling(&settled.sides[side], lists->sides[side].ceiling);
    standings_free(lists);
    *lists = settled;
    return LK_OK;
}

static bool recount_contenders(const job *work, const gathered *before, const gathered *after,
                               size_t limit, standings *lists, failure *why) {
    size_t count = 0;
    lk_key *keys = keys_of(lists, &count);
    if (!keys) return failed(why, "out of memory");
    lk_summary *early = NULL, *late = NULL;
    bool ok = (!before || recount(work, before, lk_byte_keys(keys, count), &early, why)) &&
              recount(work, after, lk_byte_keys(keys, count), &late, why) &&
              budget_check(work->budget, settle_contenders((comparison){early, late}, limit, lists),
                           NULL, 0, why);
    lk_summary_free(early);
    lk_summary_free(late);
    free(keys);
    return ok;
}

bool rank_inputs(const job *work, const gathered *before, const gathered *after, size_t limit,
                 standings *out, failure *why) {
    comparison sides = {before ? before->contents.summary : NULL, after->contents.summary};
    if (!can_recount(after) || (before && !can_recount(before)))
        return budget_check(work->budget, first_standings(sides, limit, out), NULL, 0, why);
    standings_state state;
    if (!budget_check(work->budget, find_contenders(sides, limit, out, &state), NULL, 0, why))
        return false;
    if (needs_recount(out)) return recount_contenders(work, before, after, limit, out, why);
    cut_to_leaders(out, limit);
    return true;
}

double total_for_shares(const lk_summary *summary) {
    lk_summary_info info = lk_summary_describe(summary);
    /* Weights of both signs cancel. */
    return info.has_negative || info.total.units == LK_UNBOUNDED ? 0 : lk_amount_value(info.total);
}
