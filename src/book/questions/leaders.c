/* Top and diff for every period, with exact figures wherever they can be had.
 *
 * One pass usually proves the leaders. Where it does not and the records can be counted again,
 * periods whose buckets kept too few keys are counted in wide tables, and then the contenders that
 * still lack exact figures are counted alone. */
#include "book/questions/ask.h"

#include "book/questions/contenders.h"
#include "book/questions/table.h"
#include "core/memory.h"

typedef struct {
    lk_span span;
    double total;
    leaders found;
} period_leaders;

typedef struct {
    const lk_question *question;
    size_t limit;
    const second_pass *again;
    lk_options options;
    lk_buffer periods;
} contest;

#define EACH_PERIOD(period, state)                                                                 \
    for (period_leaders * (period) = (period_leaders *)(state)->periods.data;                      \
         (state)->periods.size &&                                                                  \
         (uint8_t *)(period) < (state)->periods.data + (state)->periods.size;                      \
         (period)++)

static bool compares_periods(const contest *state) {
    return state->question->kind == LK_ASK_DIFF && state->question->every;
}

static lk_span period_before(const contest *state, lk_span period) {
    return (lk_span){period.since - state->question->every, period.since};
}

static bool add_period(contest *state, lk_span span) {
    return lk__buffer_append(&state->periods, &(period_leaders){.span = span},
                             sizeof(period_leaders));
}

/* The first period has nothing to be compared with. One without records that follows another has
 * changes too. */
static lk_status list_periods(contest *state, const lk_measure *measure) {
    const lk_question *question = state->question;
    lk_span period = LK__BEFORE_PERIODS;
    bool ok = true, compares = compares_periods(state);
    for (int64_t end = INT64_MIN;
         ok && lk__measure_next_period(measure, span_asked(question), question->every, &period);
         end = period.until) {
        if (compares && end == INT64_MIN) continue;
        if (compares && end < period.since)
            ok = add_period(state, (lk_span){end, end + question->every});
        ok = ok && add_period(state, period);
    }
    return ok ? LK_OK : LK_ENOMEM;
}

typedef bool period_test(const contest *state, const period_leaders *period);
typedef lk_status period_step(const contest *state, summary_pair sides, period_leaders *period);

/* Takes the step for each period that is `wanted`, or for all. `before` may be NULL. */
static lk_status take_step(const contest *state, const lk_measure *before, const lk_measure *after,
                           period_test *wanted, period_step *step) {
    unsigned parts = lk_parts_for(state->question->kind).useful;
    lk_span asked = span_asked(state->question);
    EACH_PERIOD(period, state) {
        if (wanted && !wanted(state, period)) continue;
        lk_bucket early = {0}, late = {0};
        lk_status status = lk_measure_sum(after, span_common(period->span, asked), parts, &late);
        if (!status && before) status = lk_measure_sum(before, asked, parts, &early);
        if (!status && compares_periods(state))
            status = lk_measure_sum(after, span_common(period_before(state, period->span), asked),
                                    parts, &early);
        if (!status) status = step(state, (summary_pair){early.summary, late.summary}, period);
        lk_bucket_free(&early);
        lk_bucket_free(&late);
        if (status) return status;
    }
    return LK_OK;
}

static lk_status rank(const contest *state, summary_pair sides, period_leaders *period) {
    period->total = sides.before ? 0 : lk__total_for_shares(sides.after);
    lk__leaders_free(&period->found);
    if (state->again) return lk__find_contenders(sides, state->limit, &period->found);
    return lk__list_leaders(sides, state->limit, !state->question->doubtful, &period->found);
}

static lk_status settle(const contest *state, summary_pair sides, period_leaders *period) {
    return lk__settle_contenders(sides, state->limit, &period->found);
}

static bool is_open(const contest *state, const period_leaders *period) {
    return leaders_are_open(&period->found, state->limit);
}

static bool is_inexact(const contest *state, const period_leaders *period) {
    (void)state;
    return !lk__leaders_are_exact(&period->found);
}

/* Lets a key through, or with NULL all keys, in a period and in any that it is compared with. */
static lk_status admit(const contest *state, watch *only, lk_span period, const lk_key *key) {
    lk_status status = lk__watch_admit(only, period.since, key);
    if (status || !compares_periods(state)) return status;
    return lk__watch_admit(only, period_before(state, period).since, key);
}

static lk_status admit_contenders(const contest *state, watch *only, const period_leaders *period) {
    lk_status status = LK_OK;
    for (const lk_ranking *list = period->found.lists; list < period->found.lists + DIRECTIONS;
         list++)
        for (size_t i = 0; !status && i < list->count; i++)
            status = admit(state, only, period->span, &list->rows[i].key);
    return status;
}

/* Counts again if any period calls for it: all its keys in `wide` parts or, with NULL, its
 * contenders alone. */
static lk_status count_again(const contest *state, const lk_config *wide) {
    period_test *wanted = wide ? is_open : is_inexact;
    watch *only = NULL;
    lk_status status = LK_OK;
    EACH_PERIOD(period, state) {
        if (status || !wanted(state, period)) continue;
        if (!only) status = lk__watch_new(&only, state->question->every, wide, &state->options);
        if (!status)
            status = wide ? admit(state, only, period->span, NULL)
                          : admit_contenders(state, only, period);
    }
    lk_measure *before = NULL, *after = NULL;
    if (only && !status && state->question->before)
        status = state->again->count(state->again->context, true, only, &before);
    if (only && !status) status = state->again->count(state->again->context, false, only, &after);
    if (only && !status) status = take_step(state, before, after, wanted, wide ? rank : settle);
    lk_measure_free(before);
    lk_measure_free(after);
    lk__watch_free(only);
    return status;
}

static lk_status rank_periods(contest *state, const lk_measure *measure) {
    const lk_question *question = state->question;
    if (question->half_life > 0) {
        if (!add_period(state, span_asked(question))) return LK_ENOMEM;
        leaders *found = &((period_leaders *)state->periods.data)->found;
        found->lists[FALLS].complete = true;
        return lk_timeline_decayed_top(measure->timeline, span_asked(question), question->half_life,
                                       state->limit, !question->doubtful, &found->lists[RISES]);
    }
    lk_measure_info info = lk_measure_describe(measure);
    info.config.parts &= lk_parts_for(question->kind).useful;
    lk_status status = list_periods(state, measure);
    if (!status) status = take_step(state, question->before, measure, NULL, rank);
    /* An endless bucket had the widest table that memory allows already. */
    if (!status && state->again && info.period) status = count_again(state, &info.config);
    if (!status && state->again) status = count_again(state, NULL);
    return status;
}

static lk_remark *note_ceiling(lk_table *table, lk_remark_kind kind, lk_amount ceiling) {
    bool is_first = !lk_table_remark(table, kind);
    lk_remark *remark = lk__remark(table, kind);
    if (is_first || lk_amount_compare(ceiling, remark->ceiling) > 0) remark->ceiling = ceiling;
    return remark;
}

static lk_status add_rows(const contest *state, period_leaders *period, lk_table *out) {
    lk__cut_to_leaders(&period->found, state->limit);
    lk_table_row row = {.time = period->span.since, .total = period->total};
    lk_status status = LK_OK;
    for (unsigned direction = 0; direction < DIRECTIONS; direction++) {
        const lk_ranking *list = &period->found.lists[direction];
        for (size_t i = 0; !status && i < list->count; i++) {
            row.key = list->rows[i].key;
            row.count = list->rows[i].answer;
            status = lk__table_add(out, state->question->kind, &row, state->options.allocator);
        }
        if (!list->complete) note_ceiling(out, LK_REMARK_LEFT_OUT, list->ceiling);
        if (lk__could_be_displaced(&period->found, direction, state->limit))
            note_ceiling(out, LK_REMARK_DISPLACED, list->ceiling)->rows +=
                list->count < state->limit;
    }
    return status;
}

lk_status lk__ask_leaders(const lk_measure *measure, const lk_question *question,
                          const second_pass *again, lk_table *out) {
    lk_options options = *lk__measure_options(measure);
    contest state = {question,
                     question->limit ? question->limit : LK_DEFAULT_ROWS,
                     again,
                     options,
                     {.allocator = options.allocator}};
    lk_status status = rank_periods(&state, measure);
    EACH_PERIOD(period, &state) {
        if (!status) status = add_rows(&state, period, out);
        lk__leaders_free(&period->found);
    }
    lk_buffer_free(&state.periods);
    return status;
}
