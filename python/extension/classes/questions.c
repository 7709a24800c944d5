/* Questions to a measure, whichever class holds it. */
#include "classes/measures.h"

static PyObject *edge_object(int64_t time) {
    return is_valid_time(time) ? time_object(time) : Py_NewRef(Py_None);
}

bool check_span(sketch *self, scope over) {
    if (!needs_buckets(over)) return true;
    if (over.span.since > over.span.until)
        return fail(PyExc_ValueError, "since is later than until");
    int64_t period = lk_measure_describe(idle_target(self, over.measure)).period;
    if (!period) return raise_error("UnanswerableError", "the measure has no time buckets") != NULL;
    lk_span answered = lk_span_widen(over.span, period);
    if (answered.since == over.span.since && answered.until == over.span.until) return true;
    PyObject *warned = call_python("lakar._times", "warn_widened", "(NN)",
                                   edge_object(answered.since), edge_object(answered.until));
    Py_XDECREF(warned);
    return warned != NULL;
}

static lk_status sum_for(lk_question_kind kind, sketch *self, scope over, lk_bucket *out) {
    return lk_measure_sum(idle_target(self, over.measure), over.span, lk_parts_for(kind).useful,
                          out);
}

PyObject *answer_top(sketch *self, scope over, size_t limit, bool doubtful) {
    if (!check_span(self, over)) return NULL;
    lk_ranking ranking = {0};
    lk_bucket sum = {0};
    lk_status status =
        over.half_life > 0
            ? lk_timeline_decayed_top(lk_measure_timeline(idle_target(self, over.measure)),
                                      over.span, over.half_life, limit, !doubtful, &ranking)
            : sum_for(LK_ASK_TOP, self, over, &sum);
    if (!status && sum.summary) status = lk_summary_top(sum.summary, limit, !doubtful, &ranking);
    lk_bucket_free(&sum);
    return take_ranking(status, &ranking);
}

PyObject *answer_distinct(sketch *self, scope over) {
    if (!check_span(self, over)) return NULL;
    lk_interval interval = {0};
    lk_bucket sum;
    lk_status status = sum_for(LK_ASK_DISTINCT, self, over, &sum);
    if (!status) status = lk_summary_distinct(sum.summary, &interval);
    lk_bucket_free(&sum);
    return status ? raise_unanswered(status, LK_ASK_DISTINCT) : distinct_object(interval);
}

static lk_status look_up_counts(const void *measure, const void *context, lk_keys keys, void *out) {
    const scope *over = context;
    if (over && over->half_life > 0)
        return lk_timeline_decayed_count_many(lk_measure_timeline(measure), over->span,
                                              over->half_life, keys, out);
    return lk_summary_count_certain(lk_measure_summary(measure), keys, out);
}

static lk_status look_up_seen(const void *measure, const void *context UNUSED, lk_keys keys,
                              void *out) {
    return lk_summary_may_contain_many(lk_measure_summary(measure), keys, out);
}

const lookup certain_counts = {LK_ASK_COUNT, &full_answers, look_up_counts, NULL, 0};
const lookup seen_keys = {LK_ASK_SEEN, &bool_answers, look_up_seen, NULL, 0};

PyObject *answer_keys(sketch *self, scope over, lk_question_kind kind, ask_fn *ask,
                      PyObject *keys) {
    lookup asked = kind == LK_ASK_COUNT ? certain_counts : seen_keys;
    asked.context = &over;
    asked.target = over.measure;
    if (!check_span(self, over)) return NULL;
    if (over.half_life > 0 || lk_measure_summary(idle_target(self, over.measure)))
        return ask(self, &asked, keys);

    /* The buckets are summed once, into a copy: other threads may add between blocks of keys. */
    lk_bucket sum;
    lk_summary *copy = NULL;
    lk_status status = sum_for(kind, self, over, &sum);
    if (!status) status = lk_summary_copy(&copy, sum.summary);
    lk_bucket_free(&sum);
    sketch *summary = status ? raise_unanswered(status, kind) : take_summary(LK_OK, copy);
    asked.target = 0;
    PyObject *answers = summary ? ask(summary, &asked, keys) : NULL;
    Py_XDECREF(summary);
    return answers;
}
