#include "pages/report/history.h"

#include <stdlib.h>
#include <string.h>

enum {
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    DAY = 24 * HOUR,
    /* More empty steps than this become one gap, so that a wild date cannot flatten the chart. */
    LONGEST_PAUSE = 24,
};

static bool add_step(history *past, int64_t since, int64_t until, bool is_gap) {
    if (past->steps == MOST_POINTS) return false;
    past->step[past->steps++] = (history_step){{since, until}, is_gap, .distinct = {.exact = true}};
    return true;
}

/* False if steps of this length are too many. */
static bool lay_out(const lk_timeline *timeline, int64_t length, history *past) {
    past->steps = 0;
    past->step_length = length;
    for (size_t i = 0; i < past->buckets; i++) {
        int64_t start = lk_span_at(lk_timeline_bucket_span(timeline, i).since, length).since;
        int64_t next = past->steps ? past->step[past->steps - 1].span.until : start;
        if (start / length - next / length > LONGEST_PAUSE) {
            if (!add_step(past, next, start, true)) return false;
            next = start;
        }
        for (; next <= start; next += length)
            if (!add_step(past, next, next + length, false)) return false;
    }
    return true;
}

int64_t longer_step(int64_t length, int64_t period) {
    static const int ROUND[] = {5,          10,         15,          30,          MINUTE,
                                2 * MINUTE, 5 * MINUTE, 10 * MINUTE, 15 * MINUTE, 30 * MINUTE,
                                HOUR,       2 * HOUR,   3 * HOUR,    6 * HOUR,    12 * HOUR,
                                DAY,        2 * DAY,    7 * DAY};
    for (size_t i = 0; i < sizeof ROUND / sizeof *ROUND; i++)
        if (ROUND[i] > length && ROUND[i] % period == 0) return ROUND[i];
    return 2 * length;
}

static lk_amount size_of(lk_amount change) {
    change.negative = false;
    return change;
}

static int compare_sizes(const lk_answer *a, const lk_answer *b) {
    return lk_amount_compare(size_of(lk_answer_middle(a)), size_of(lk_answer_middle(b)));
}

static void raise_ceiling(mover_list *list, lk_amount change) {
    if (lk_amount_compare(size_of(change), list->ceiling) > 0) list->ceiling = size_of(change);
}

static void leave_out(mover_list *list, const lk_answer *change) {
    raise_ceiling(list, change->lower);
    raise_ceiling(list, change->upper);
}

static bool is_same_key(lk_key a, lk_key b) {
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

/* A change competes with its key's own entry, if there is one, and otherwise with the last. */
static lk_status offer_mover(mover_list *list, const lk_row *row, int64_t time) {
    size_t at = 0;
    while (at < list->count && !is_same_key(list->items[at].row.key, row->key)) at++;
    bool is_crowded = at == MOVERS;
    at -= is_crowded;
    bool loses = at < list->count && compare_sizes(&row->answer, &list->items[at].row.answer) <= 0;
    if (is_crowded) leave_out(list, loses ? &row->answer : &list->items[at].row.answer);
    if (loses) return LK_OK;
    void *text = malloc(row->key.size + 1);
    if (!text) return LK_ENOMEM;
    memcpy(text, row->key.data, row->key.size);
    if (at < list->count)
        free((void *)list->items[at].row.key.data);
    else
        list->count++;
    for (; at > 0 && compare_sizes(&row->answer, &list->items[at - 1].row.answer) > 0; at--)
        list->items[at] = list->items[at - 1];
    list->items[at] = (mover){{{text, row->key.size}, row->answer}, time};
    return LK_OK;
}

static lk_status offer_movers(mover_list *list, const lk_ranking *changes, int64_t time) {
    if (!changes->complete) raise_ceiling(list, changes->ceiling);
    lk_status status = LK_OK;
    for (size_t i = 0; !status && i < changes->count; i++)
        status = offer_mover(list, &changes->rows[i], time);
    return status;
}

static lk_status find_movers(const lk_summary *before, const lk_summary *after, int64_t time,
                             history *past) {
    lk_ranking rose = {0}, fell = {0};
    lk_status status = lk_summary_diff(before, after, MOVERS, &rose, &fell);
    if (!status) status = offer_movers(&past->rose, &rose, time);
    if (!status) status = offer_movers(&past->fell, &fell, time);
    lk_ranking_free(&rose);
    lk_ranking_free(&fell);
    return status;
}

static lk_status measure_step(const lk_summary *summary, const lk_table *heaviest, size_t index,
                              history *past) {
    history_step *step = &past->step[index];
    lk_summary_info info = lk_summary_describe(summary);
    past->has_totals = info.has_total;
    step->total = info.total;
    past->has_distinct = lk_summary_distinct(summary, &step->distinct) == LK_OK;
    lk_status status = LK_OK;
    for (size_t i = 0; heaviest && i < heaviest->count && !status; i++) {
        lk_key key = heaviest->rows[i].key;
        status = lk_summary_count(summary, key.data, key.size, &curve_of(past, i)[index]);
    }
    return status;
}

lk_status trace_history(const lk_measure *measure, const lk_survey *survey,
                        const lk_table *heaviest, history *out) {
    lk_measure_info held = lk_measure_describe(measure);
    *out = (history){.period = held.period, .buckets = held.buckets};
    if (!held.period || !held.buckets || !(survey->sum.has_total || survey->has_distinct))
        return LK_OK;
    for (int64_t length = out->period; !lay_out(lk_measure_timeline(measure), length, out);)
        length = longer_step(length, out->period);
    out->curves = calloc((heaviest ? heaviest->count : 0) * out->steps + 1, sizeof *out->curves);
    lk_status status = out->curves ? LK_OK : LK_ENOMEM;

    lk_bucket before = {0};
    for (size_t i = 0; i < out->steps && !status; i++) {
        lk_span span = out->step[i].span;
        lk_bucket now = {0};
        if (!out->step[i].is_gap)
            status = lk_measure_sum(measure, span, LK_ALL_PARTS & ~survey->from_fullest, &now);
        if (!status && now.summary) status = measure_step(now.summary, heaviest, i, out);
        if (!status && now.summary && before.summary && heaviest)
            status = find_movers(before.summary, now.summary, span.since, out);
        lk_bucket_free(&before);
        before = now;
    }
    lk_bucket_free(&before);
    return status;
}

void history_free(history *past) {
    for (size_t i = 0; i < past->rose.count; i++) free((void *)past->rose.items[i].row.key.data);
    for (size_t i = 0; i < past->fell.count; i++) free((void *)past->fell.items[i].row.key.data);
    free(past->curves);
}
