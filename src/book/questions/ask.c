/* Puts a question to each period of a measure. */
#include "book/questions/ask.h"

#include "book/questions/table.h"
#include "core/status.h"

#include <inttypes.h>
#include <math.h>

/* Each run of keys costs a walk over the buckets if they fade. */
enum { KEYS_AT_ONCE = 1024 };

static const struct {
    const char *name;
    unsigned answering, helping; /* traits */
} KINDS[] = {[LK_ASK_ANY] = {NULL, ~0U, 0},
             [LK_ASK_TOP] = {"top", LK_LISTS, LK_SUMS},
             [LK_ASK_COUNT] = {"count", LK_SUMS, 0},
             [LK_ASK_DISTINCT] = {"distinct", LK_COUNTS_KEYS, 0},
             [LK_ASK_SEEN] = {"seen", LK_RECOGNISES, 0},
             [LK_ASK_DIFF] = {"diff", LK_LISTS, LK_SUMS},
             [LK_ASK_OVERLAP] = {"overlap", LK_COUNTS_KEYS, 0}};

static bool is_kind(lk_question_kind kind) {
    return (size_t)kind < sizeof KINDS / sizeof *KINDS;
}

const char *lk_question_name(lk_question_kind kind) {
    return is_kind(kind) ? KINDS[kind].name : NULL;
}

lk_question_parts lk_parts_for(lk_question_kind kind) {
    if (!is_kind(kind)) return (lk_question_parts){0};
    unsigned answering = lk_parts_with(KINDS[kind].answering);
    unsigned useful = answering | lk_parts_with(KINDS[kind].helping);
    /* The default parts, if they can answer, and otherwise the first that can. */
    return (lk_question_parts){answering, useful,
                               answering & LK_DEFAULT_PARTS ? useful & LK_DEFAULT_PARTS
                                                            : answering & -answering};
}

typedef struct {
    const lk_measure *measure;
    const lk_question *question;
    lk_table *out;
    lk_table_row row; /* with what the rows of a period share */
} asking;

static lk_status add_row(const asking *state) {
    return lk__table_add(state->out, state->question->kind, &state->row,
                         lk__measure_options(state->measure)->allocator);
}

static lk_status answer_keys(asking *state, const lk_summary *summary, lk_keys keys,
                             lk_answer *out) {
    const lk_question *question = state->question;
    if (!summary)
        return lk_timeline_decayed_count_many(state->measure->timeline, span_asked(question),
                                              question->half_life, keys, out);
    if (question->kind == LK_ASK_COUNT) return lk_summary_count_many(summary, keys, out);
    bool seen[KEYS_AT_ONCE];
    lk_status status = lk_summary_may_contain_many(summary, keys, seen);
    for (size_t i = 0; !status && i < keys.count; i++)
        out[i] = (lk_answer){.upper = {.units = seen[i]}};
    return status;
}

/* Count and seen. `summary` is NULL for buckets that fade. */
static lk_status ask_keys(asking *state, const lk_summary *summary) {
    lk_keys keys = state->question->keys;
    lk_answer answers[KEYS_AT_ONCE];
    double rate = -1; /* of false positives; it may take a pass over a filter */
    lk_status status = LK_OK;
    for (size_t start = 0; !status && start < keys.count; start += KEYS_AT_ONCE) {
        lk_keys run = keys_slice(keys, start, min_u64(KEYS_AT_ONCE, keys.count - start));
        status = answer_keys(state, summary, run, answers);
        for (size_t i = 0; !status && i < run.count; i++) {
            char text[INT_TEXT_MAX];
            state->row.key = key_at(run, i, text);
            state->row.count = answers[i];
            if (state->question->kind == LK_ASK_SEEN && answers[i].upper.units) {
                if (rate < 0) rate = lk_summary_fp_rate(summary);
                state->row.count.lower.units = rate == 0;
                lk_remark *remark = rate > 0 ? lk__remark(state->out, LK_REMARK_PROBABLE) : NULL;
                if (remark) remark->rows++, remark->size = fmax(remark->size, rate);
            }
            status = add_row(state);
        }
    }
    state->row.key = (lk_key){"", 0};
    return status;
}

static lk_status ask_overlap(asking *state, const lk_summary *summary, lk_span span) {
    lk_bucket before;
    lk_overlap found = {0};
    lk_status status =
        lk_measure_sum(state->question->before, span, lk_parts_for(LK_ASK_OVERLAP).useful, &before);
    if (!status) status = lk_summary_overlap(before.summary, summary, &found);
    lk_bucket_free(&before);
    const struct {
        const char *name;
        lk_interval keys;
    } sets[] = {{"a", found.a},
                {"b", found.b},
                {"both", found.both},
                {"either", found.either},
                {"jaccard", found.jaccard}};
    for (size_t i = 0; !status && i < sizeof sets / sizeof *sets; i++) {
        state->row.key = (lk_key){sets[i].name, strlen(sets[i].name)};
        state->row.estimate = sets[i].keys;
        status = add_row(state);
    }
    return status;
}

static lk_status ask_period(asking *state, lk_span span) {
    lk_question_kind kind = state->question->kind;
    lk_bucket sum;
    lk_status status = lk_measure_sum(state->measure, span, lk_parts_for(kind).useful, &sum);
    if (status) return status;
    if (kind == LK_ASK_OVERLAP) {
        status = ask_overlap(state, sum.summary, span);
    } else if (kind == LK_ASK_DISTINCT) {
        status = lk_summary_distinct(sum.summary, &state->row.estimate);
        if (!status) status = add_row(state);
    } else {
        state->row.total = lk__total_for_shares(sum.summary);
        status = ask_keys(state, sum.summary);
    }
    lk_bucket_free(&sum);
    return status;
}

/* Also notes it if the span cuts through a bucket. */
static lk_status check_measure(const lk_measure *measure, const lk_question *question,
                               lk_table *out, lk_error *why) {
    lk_measure_info info = lk_measure_describe(measure);
    unsigned needed = lk_parts_for(question->kind).answering;
    if (!(info.config.parts & needed))
        return refuse(why, LK_EMISSING, "it holds %s, and this needs %s",
                      lk_name_parts(info.config.parts, ", ").text,
                      lk_name_parts(needed, " or ").text);
    if (!question->every && !question->span && !(question->half_life > 0)) return LK_OK;
    if (!info.period) return refuse(why, LK_EPERIOD, "it has no time buckets");
    if (question->half_life == 0 && question->every % info.period)
        return refuse(why, LK_EPERIOD,
                      "%" PRId64 " seconds are no multiple of its buckets' %" PRId64,
                      question->every, info.period);
    lk_span span = span_asked(question), answered = lk_span_widen(span, info.period);
    if (!same_span(span, answered)) lk__remark(out, LK_REMARK_WIDENED)->span = answered;
    return LK_OK;
}

static lk_status check_question(const lk_question *question, lk_error *why) {
    lk_question_kind kind = question->kind;
    if (!lk_question_name(kind)) return refuse(why, LK_ERANGE, "the question has no kind");
    if (question->every < 0 || question->every > LK_PERIOD_MAX || !(question->half_life >= 0))
        return refuse(why, LK_ERANGE, "a period or a half-life is out of range");
    if (question->half_life > 0 && kind != LK_ASK_TOP && kind != LK_ASK_COUNT)
        return refuse(why, LK_ERANGE, "only top and count have a half-life");
    bool compares = kind == LK_ASK_OVERLAP || (kind == LK_ASK_DIFF && !question->every);
    if (compares == !question->before || (question->before && question->every))
        return refuse(why, LK_ERANGE,
                      "only overlap and diff compare two measures, each as a whole");
    return LK_OK;
}

lk_status lk__ask(const lk_measure *measure, const lk_question *question, const second_pass *again,
                  lk_table *out, lk_error *why) {
    lk_status status = check_question(question, why);
    if (!status) status = check_measure(measure, question, out, why);
    if (!status && question->before) status = check_measure(question->before, question, out, why);
    if (status) return status;
    if (question->kind == LK_ASK_TOP || question->kind == LK_ASK_DIFF)
        return explained(why, lk__ask_leaders(measure, question, again, out));
    asking state = {measure, question, out, {.key = {"", 0}}};
    if (question->half_life > 0) return explained(why, ask_keys(&state, NULL));
    lk_span span = span_asked(question), period = LK__BEFORE_PERIODS;
    while (!status && lk__measure_next_period(measure, span, question->every, &period)) {
        state.row.time = period.since;
        status = ask_period(&state, span_common(period, span));
    }
    return explained(why, status);
}

lk_status lk_measure_ask(const lk_measure *measure, const lk_question *question, lk_table *out,
                         lk_error *why) {
    return lk__ask(measure, question, NULL, out, why);
}

lk_status lk_measure_comparable(const lk_measure *a, const lk_measure *b, lk_question_kind kind,
                                lk_error *why) {
    enum { KEY, WEIGHT };
    const lk_provenance *first = lk_measure_provenance(a), *second = lk_measure_provenance(b);
    bool matters = lk__subjects_differ(first, second) <= (kind == LK_ASK_OVERLAP ? KEY : WEIGHT);
    return matters ? lk__check_subjects(first, second, 0, why) : LK_OK;
}
