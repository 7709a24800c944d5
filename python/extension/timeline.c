/* lakar.Timeline. */
#include "composite.h"

DEFINE_HANDLE(timeline)
DEFINE_COMPOSITE(timeline)

static bool read_duration(PyObject *object, double *seconds) {
    PyObject *number = call_python("lakar._times", "duration", "(O)", object);
    if (!number) return false;
    *seconds = PyFloat_AsDouble(number);
    Py_DECREF(number);
    return true;
}

static PyObject *create(PyTypeObject *type UNUSED, PyObject *arguments, PyObject *keywords) {
    settings given = {.config = lk_default_bucket_config()};
    double period;
    if (!read_settings(arguments, keywords, true, &given) || !read_duration(given.every, &period))
        return NULL;
    if (period != (double)(int64_t)period)
        return PyErr_Format(PyExc_ValueError, "a bucket must be a whole number of seconds");
    lk_timeline *timeline;
    lk_error why = {0};
    lk_status status =
        lk_timeline_new(&timeline, (int64_t)period, &given.config, &given.options, &why);
    if (status) return raise_status(status, why.message);
    return wrap_with_settings(&timeline_kind, timeline, &given);
}

static lk_status add_rows(sketch *self, const rows *batch, size_t *done) {
    return lk_timeline_add_many(self->state, batch->times, batch->keys, batch->weights, done);
}

static PyObject *update(sketch *self, PyObject *arguments, PyObject *keywords) {
    PyObject *keys, *times, *weights = Py_None;
    if (!parse_arguments(arguments, keywords, "OO|O:update", NAMES("keys", "times", "weights"),
                         &keys, &times, &weights))
        return NULL;
    return batch_apply(self, add_rows, keys, weights, times);
}

/* Which buckets a question is about, and how they weigh. */
typedef struct {
    lk_span span;
    double half_life; /* 0 for no decay */
} window;

static int to_time(PyObject *object, void *out) {
    return object == Py_None || read_time(object, out);
}

/* Rounds up: an end within a second must not leave out what came earlier in that second. */
static int to_end(PyObject *object, void *out) {
    if (object == Py_None) return true;
    PyObject *late =
        read_time(object, out) ? call_python("lakar._times", "has_fraction", "(O)", object) : NULL;
    if (!late) return false;
    *(int64_t *)out += late == Py_True;
    Py_DECREF(late);
    return true;
}

static int to_half_life(PyObject *object, void *out) {
    return object == Py_None || read_duration(object, out);
}

#define SPAN_FIELDS(span) to_time, &(span).since, to_end, &(span).until

static PyObject *edge_object(int64_t time) {
    return is_valid_time(time) ? time_object(time) : Py_NewRef(Py_None);
}

/* Refuses a span that runs backwards, and warns of one that cuts through a bucket. */
static bool check_span(sketch *self, lk_span span) {
    if (span.since > span.until) {
        PyErr_SetString(PyExc_ValueError, "since is later than until");
        return false;
    }
    lk_span answered = lk_span_widen(span, lk_timeline_describe(idle_state(self)).period);
    if (answered.since == span.since && answered.until == span.until) return true;
    PyObject *warned = call_python("lakar._times", "warn_widened", "(NN)",
                                   edge_object(answered.since), edge_object(answered.until));
    Py_XDECREF(warned);
    return warned != NULL;
}

static PyObject *summary_of(sketch *self, lk_span span) {
    lk_summary *summary;
    lk_status status = lk_timeline_range(idle_state(self), span, &summary, NULL);
    return status ? raise_status(status, NULL) : sketch_wrap(&summary_kind, summary);
}

static PyObject *range(sketch *self, PyObject *arguments, PyObject *keywords) {
    lk_span span = lk_all_time();
    if (!parse_arguments(arguments, keywords, "|O&O&", NAMES("since", "until"),
                         SPAN_FIELDS(span)) ||
        !check_span(self, span))
        return NULL;
    return summary_of(self, span);
}

static PyObject *distinct(sketch *self, PyObject *arguments, PyObject *keywords) {
    PyObject *summary = range(self, arguments, keywords);
    if (summary) Py_SETREF(summary, PyObject_CallMethod(summary, "distinct", NULL));
    return summary;
}

static PyObject *top(sketch *self, PyObject *arguments, PyObject *keywords) {
    size_t limit = DEFAULT_TOP;
    window over = {lk_all_time(), 0};
    int doubtful = false;
    if (!parse_arguments(arguments, keywords, "|O&$O&O&O&p:top",
                         NAMES("n", "since", "until", "half_life", "doubtful"), to_limit, &limit,
                         SPAN_FIELDS(over.span), to_half_life, &over.half_life, &doubtful) ||
        !check_span(self, over.span))
        return NULL;
    lk_ranking ranking = {0};
    if (over.half_life > 0)
        return take_ranking(lk_timeline_decayed_top(idle_state(self), over.span, over.half_life,
                                                    limit, !doubtful, &ranking),
                            &ranking);
    sketch *summary = (sketch *)summary_of(self, over.span);
    if (!summary) return NULL;
    lk_status status = lk_summary_top(summary->state, limit, !doubtful, &ranking);
    Py_DECREF(summary);
    return take_ranking(status, &ranking);
}

static lk_status ask_decayed(const void *state, const void *context, lk_keys keys, void *out) {
    const window *over = context;
    return lk_timeline_decayed_count_many(state, over->span, over->half_life, keys, out);
}

static PyObject *count(sketch *self, PyObject *arguments, PyObject *keywords, bool many) {
    static const question decayed = {&full_answers, ask_decayed, NEEDS_COUNTS};
    PyObject *keys;
    window over = {lk_all_time(), 0};
    if (!parse_arguments(arguments, keywords, "O|$O&O&O&", NAMES("", "since", "until", "half_life"),
                         &keys, SPAN_FIELDS(over.span), to_half_life, &over.half_life) ||
        !check_span(self, over.span))
        return NULL;
    if (over.half_life > 0) return (many ? batch_ask : ask_one)(self, &decayed, &over, keys);
    PyObject *summary = summary_of(self, over.span);
    if (summary)
        Py_SETREF(summary,
                  PyObject_CallMethod(summary, many ? "estimate_many" : "estimate", "(O)", keys));
    return summary;
}

static PyObject *estimate(sketch *self, PyObject *arguments, PyObject *keywords) {
    return count(self, arguments, keywords, false);
}

static PyObject *estimate_many(sketch *self, PyObject *arguments, PyObject *keywords) {
    return count(self, arguments, keywords, true);
}

static PyObject *starts(sketch *self) {
    PyObject *times = PyList_New(0);
    for (size_t i = 0; times && i < lk_timeline_bucket_count(idle_state(self)); i++) {
        PyObject *start = PyLong_FromLongLong(lk_timeline_bucket_span(self->state, i).since);
        if (!start || PyList_Append(times, start)) Py_CLEAR(times);
        Py_XDECREF(start);
    }
    return times;
}

/* By seconds, since a bucket at either end of the calendar has an edge that is no datetime. */
static PyObject *bucket_at(PyObject *object, PyObject *start) {
    sketch *self = (sketch *)object;
    int64_t time = PyLong_AsLongLong(start);
    return PyErr_Occurred() ? NULL : summary_of(self, (lk_span){time, time + 1});
}

static PyObject *buckets(sketch *self, PyObject *unused UNUSED) {
    static PyMethodDef reader = {"bucket_at", bucket_at, METH_O, NULL};
    PyObject *times = starts(self);
    if (!times) return NULL;
    return call_python("lakar._times", "buckets", "(NN)",
                       PyCFunction_New(&reader, (PyObject *)self), times);
}

static PyObject *expire(sketch *self, PyObject *argument) {
    int64_t time;
    if (!read_time(argument, &time)) return NULL;
    lk_timeline_expire(idle_state(self), time);
    Py_RETURN_NONE;
}

static PyObject *get_every(PyObject *self, void *unused UNUSED) {
    int64_t period = lk_timeline_describe(idle_state((sketch *)self)).period;
    return call_python("datetime", "timedelta", "(iL)", 0, period);
}

static PyObject *describe(sketch *self) {
    lk_timeline_info info = lk_timeline_describe(idle_state(self));
    size_t filled = lk_timeline_bucket_count(self->state);
    PyObject *fields =
        Py_BuildValue("{sN sn}", "every", get_every((PyObject *)self, NULL), "buckets", filled);
    return describe_composite(self, fields, &info.config, info.seed);
}

#define WINDOW "since=None, until=None, half_life=None"
#define WINDOW_DOC "\n\nOver a range of time; with half_life, buckets weigh less as they age."

static PyMethodDef methods[] = {
    METHOD("add", add_timed, FAST_KEYWORDS, "($self, key, time, weight=1)",
           "Add a key at a time: a datetime (UTC if naive), ISO 8601 text or seconds since 1970."),
    METHOD("update", update, KEYWORDS, "($self, keys, times, weights=None)",
           UPDATE_DOC "\n`times` is a column, or one time for all."),
    METHOD("range", range, KEYWORDS, "($self, since=None, until=None)",
           "A Summary of the buckets from `since` up to but not including `until`.\n\n"
           "A range that cuts through a bucket is widened, with a RangeWarning."),
    METHOD("buckets", buckets, METH_NOARGS, "($self, /)",
           "Iterate over (start, Summary) for the buckets that hold something, oldest first."),
    METHOD("top", top, KEYWORDS, "($self, n=10, *, " WINDOW ", doubtful=False)",
           TOP_DOC WINDOW_DOC),
    METHOD("estimate", estimate, KEYWORDS, "($self, key, /, *, " WINDOW ")",
           ESTIMATE_DOC WINDOW_DOC),
    METHOD("estimate_many", estimate_many, KEYWORDS, "($self, keys, /, *, " WINDOW ")",
           ESTIMATE_MANY_DOC WINDOW_DOC),
    METHOD("distinct", distinct, KEYWORDS, "($self, since=None, until=None)", DISTINCT_DOC),
    COLLAPSE_SHARDS,
    METHOD("expire", expire, METH_O, "($self, time, /)",
           "Drop the buckets that end at or before this time. Nothing else ever drops one."),
    {0},
};

static PyGetSetDef attributes[] = {
    COMPOSITE_FIELDS,
    {"every", get_every, NULL, "The length of a bucket.", NULL},
    {0},
};

static PyTypeObject type = {
    SKETCH_CLASS("Timeline"),
    .tp_doc =
        "Timeline(every, " SETTINGS_SIGNATURE
        "A Summary for each bucket of time. `every` is a timedelta, seconds, or text such as\n"
        "'5m'; buckets are aligned in UTC. Defaults: epsilon 1e-3, precision 14, keep 1000.\n"
        "Merges with +, bucket by bucket.",
    .tp_new = create,
    .tp_as_number = &sum_operators,
    .tp_methods = methods,
    .tp_getset = attributes,
};

const sketch_kind timeline_kind = {
    .type = &type,
    COMPOSITE_OPERATIONS,
    .add = add_rows,
    .describe = describe,
    .shown = SHOWN("every", "parts", "buckets"),
};
