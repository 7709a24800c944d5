#include "run/rank.h"

#include <stdlib.h>

/* Keys recounted beyond those asked for, since the first pass may have ranked them too low. */
enum { RUNNERS_UP = 1000 };

static bool list(const job *work, const lk_summary *summary, size_t limit, bool drop_doubtful,
                 lk_ranking *out, failure *why) {
    return budget_check(work->budget, lk_summary_top(summary, limit, drop_doubtful, out), NULL, 0,
                        why);
}

static bool all_exact(const lk_ranking *ranking) {
    for (size_t i = 0; i < ranking->count; i++)
        if (!lk_answer_is_exact(&ranking->rows[i].answer)) return false;
    return true;
}

/* How many leading rows could be among the `limit` heaviest. */
static size_t count_contenders(const lk_ranking *ranking, size_t limit) {
    if (ranking->count <= limit) return ranking->count;
    lk_amount bar = ranking->rows[0].answer.lower;
    for (size_t i = 1; i < limit; i++)
        if (lk_amount_compare(ranking->rows[i].answer.lower, bar) < 0)
            bar = ranking->rows[i].answer.lower;
    size_t count = limit;
    while (count < ranking->count && lk_amount_compare(ranking->rows[count].answer.upper, bar) >= 0)
        count++;
    return count;
}

static void raise_ceiling(lk_ranking *ranking, lk_amount ceiling) {
    if (ranking->complete || lk_amount_compare(ceiling, ranking->ceiling) > 0)
        ranking->ceiling = ceiling;
    ranking->complete = false;
}

static bool recount_contenders(const job *work, const gathered *inputs, const lk_ranking *first,
                               size_t limit, lk_ranking *out, failure *why) {
    size_t count = count_contenders(first, limit);
    lk_key *keys = calloc(count + 1, sizeof *keys);
    if (!keys) return failed(why, "out of memory");
    for (size_t i = 0; i < count; i++) keys[i] = first->rows[i].key;
    lk_summary *exact = NULL;
    bool ok = recount(work, inputs, lk_byte_keys(keys, count), &exact, why) &&
              list(work, exact, limit, false, out, why);
    if (ok && count < first->count) raise_ceiling(out, first->rows[count].answer.upper);
    if (ok && !first->complete) raise_ceiling(out, first->ceiling);
    lk_summary_free(exact);
    free(keys);
    return ok;
}

bool rank_keys(const job *work, const gathered *inputs, size_t limit, lk_ranking *out,
               failure *why) {
    const lk_summary *summary = inputs->contents.summary;
    bool repeatable = can_recount(inputs);
    if (!list(work, summary, limit, !repeatable, out, why)) return false;
    if (!repeatable || all_exact(out)) return true;
    lk_ranking_free(out);
    lk_ranking first = {0};
    size_t wider = limit > SIZE_MAX - RUNNERS_UP ? SIZE_MAX : limit + RUNNERS_UP;
    bool ok = list(work, summary, wider, false, &first, why) &&
              recount_contenders(work, inputs, &first, limit, out, why);
    lk_ranking_free(&first);
    return ok;
}
