#include "book/questions/contenders.h"

#include "core/memory.h"

/* Keys recounted beyond those asked for, since the first pass may have ranked them too low. */
enum { RUNNERS_UP = 1000 };

void lk__leaders_free(leaders *found) {
    for (unsigned direction = 0; direction < DIRECTIONS; direction++)
        lk_ranking_free(&found->lists[direction]);
}

lk_status lk__list_leaders(summary_pair sides, size_t limit, bool drop_doubtful, leaders *out) {
    *out = (leaders){{{0}, {.complete = true}}};
    if (!sides.before) return lk_summary_top(sides.after, limit, drop_doubtful, &out->lists[RISES]);
    return lk_summary_diff(sides.before, sides.after, limit, &out->lists[RISES],
                           &out->lists[FALLS]);
}

static lk_amount size_of(lk_amount amount) {
    amount.negative = false;
    return amount;
}

/* The least and the most that a row's figure may be; for a fall, its size. */
static lk_amount least(const lk_row *row, unsigned direction) {
    return direction == FALLS ? size_of(row->answer.upper) : row->answer.lower;
}

static lk_amount most(const lk_row *row, unsigned direction) {
    return direction == FALLS ? size_of(row->answer.lower) : row->answer.upper;
}

/* What a key must reach to be among the first `limit`, of which there are at least one. */
static lk_amount bar_of(const lk_ranking *ranking, unsigned direction, size_t limit) {
    lk_amount bar = least(&ranking->rows[0], direction);
    for (size_t i = 1; i < limit; i++)
        if (lk_amount_compare(least(&ranking->rows[i], direction), bar) < 0)
            bar = least(&ranking->rows[i], direction);
    return bar;
}

bool lk__could_be_displaced(const leaders *found, unsigned direction, size_t limit) {
    const lk_ranking *ranking = &found->lists[direction];
    if (ranking->complete) return false;
    return ranking->count < limit ||
           lk_amount_compare(ranking->ceiling, bar_of(ranking, direction, limit)) > 0;
}

bool lk__leaders_are_exact(const leaders *found) {
    for (unsigned direction = 0; direction < DIRECTIONS; direction++)
        for (size_t i = 0; i < found->lists[direction].count; i++)
            if (!lk_answer_is_exact(&found->lists[direction].rows[i].answer)) return false;
    return true;
}

/* How many leading rows include all that could be among the first `limit`. */
static size_t count_contenders(const leaders *found, size_t limit) {
    size_t count = limit;
    for (unsigned direction = 0; direction < DIRECTIONS; direction++) {
        const lk_ranking *ranking = &found->lists[direction];
        if (ranking->count <= count) continue;
        lk_amount bar = bar_of(ranking, direction, limit);
        for (size_t i = count; i < ranking->count; i++)
            if (lk_amount_compare(most(&ranking->rows[i], direction), bar) >= 0) count = i + 1;
    }
    return count;
}

lk_status lk__find_contenders(summary_pair sides, size_t limit, leaders *out) {
    lk_status status = lk__list_leaders(sides, limit, false, out);
    if (status || (lk__leaders_are_exact(out) && !leaders_are_open(out, limit))) return status;
    lk__leaders_free(out);
    status = lk__list_leaders(sides, add_saturating(limit, RUNNERS_UP), false, out);
    if (status) return status;
    size_t count = count_contenders(out, limit);
    lk__leaders_free(out);
    return lk__list_leaders(sides, count, false, out);
}

static void raise_ceiling(lk_ranking *ranking, lk_amount ceiling) {
    if (ranking->complete || lk_amount_compare(ceiling, ranking->ceiling) > 0)
        ranking->ceiling = ceiling;
    ranking->complete = false;
}

void lk__cut_to_leaders(leaders *found, size_t limit) {
    for (unsigned direction = 0; direction < DIRECTIONS; direction++)
        for (lk_ranking *ranking = &found->lists[direction]; ranking->count > limit;)
            raise_ceiling(ranking, most(&ranking->rows[--ranking->count], direction));
}

/* A key of one period may have been counted in another too, for that one's sake. */
static lk_status diff_contenders(summary_pair exact, size_t limit, const leaders *found,
                                 leaders *out) {
    const lk_allocator *allocator = exact.after->options.allocator;
    size_t count = 0,
           size = (found->lists[RISES].count + found->lists[FALLS].count) * sizeof(lk_key);
    lk_key *keys = allocate(allocator, size);
    if (!keys) return LK_ENOMEM;
    for (unsigned direction = 0; direction < DIRECTIONS; direction++)
        for (size_t i = 0; i < found->lists[direction].count; i++)
            keys[count++] = found->lists[direction].rows[i].key;
    lk_status status = lk_summary_diff_keys(exact.before, exact.after, keys, count, limit,
                                            &out->lists[RISES], &out->lists[FALLS]);
    release(allocator, keys, size);
    return status;
}

lk_status lk__settle_contenders(summary_pair exact, size_t limit, leaders *found) {
    leaders settled = {0};
    lk_status status = exact.before ? diff_contenders(exact, limit, found, &settled)
                                    : lk__list_leaders(exact, limit, false, &settled);
    if (status) return status;
    for (unsigned direction = 0; direction < DIRECTIONS; direction++)
        if (!found->lists[direction].complete)
            raise_ceiling(&settled.lists[direction], found->lists[direction].ceiling);
    lk__leaders_free(found);
    *found = settled;
    return LK_OK;
}
