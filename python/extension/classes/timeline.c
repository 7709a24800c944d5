/* lakar.Timeline. */
#include "classes/measures.h"

static PyObject *update(sketch *self, PyObject *arguments, PyObject *keywords) {
    PyObject *keys, *times, *weights = Py_None;
    if (!parse_arguments(arguments, keywords, "OO|O:update", NAMES("keys", "times", "weights"),
                         &keys, &times, &weights))
        return NULL;
    return batch_apply(self, add_rows, keys, weights, times);
}

static PyObject *summary_of(sketch *self, lk_span span) {
    lk_summary *summary = NULL;
    lk_status status =
        lk_timeline_range(lk_measure_timeline(idle_target(self, 0)), span, &summary, NULL);
    return (PyObject *)take_summary(status, summary);
}

static bool read_span(PyObject *arguments, PyObject *keywords, scope *over) {
    *over = WHOLE_MEASURE;
    return parse_arguments(arguments, keywords, "|O&O&", NAMES("since", "until"),
                           SPAN_FIELDS(*over));
}

static PyObject *range(sketch *self, PyObject *arguments, PyObject *keywords) {
    scope over;
    if (!read_span(arguments, keywords, &over) || !check_span(self, over)) return NULL;
    return summary_of(self, over.span);
}

static PyObject *distinct(sketch *self, PyObject *arguments, PyObject *keywords) {
    scope over;
    return read_span(arguments, keywords, &over) ? answer_distinct(self, over) : NULL;
}

static PyObject *top(sketch *self, PyObject *arguments, PyObject *keywords) {
    size_t limit = DEFAULT_TOP;
    scope over = WHOLE_MEASURE;
    int doubtful = false;
    if (!parse_arguments(arguments, keywords, "|O&$O&O&O&p:top",
                         NAMES("n", "since", "until", "half_life", "doubtful"), to_limit, &limit,
                         WINDOW_FIELDS(over), &doubtful))
        return NULL;
    return answer_top(self, over, limit, doubtful);
}

static PyObject *count(sketch *self, PyObject *arguments, PyObject *keywords, ask_fn *ask) {
    PyObject *keys;
    scope over = WHOLE_MEASURE;
    if (!parse_arguments(arguments, keywords, "O|$O&O&O&", NAMES("", "since", "until", "half_life"),
                         &keys, WINDOW_FIELDS(over)))
        return NULL;
    return answer_keys(self, over, LK_ASK_COUNT, ask, keys);
}

static PyObject *estimate(sketch *self, PyObject *arguments, PyObject *keywords) {
    return count(self, arguments, keywords, ask_one);
}

static PyObject *estimate_many(sketch *self, PyObject *arguments, PyObject *keywords) {
    return count(self, arguments, keywords, ask_many);
}

/* By seconds, since a bucket at either end of the calendar has an edge that is no datetime. */
static PyObject *bucket_at(PyObject *object, PyObject *start) {
    sketch *self = (sketch *)object;
    int64_t time = PyLong_AsLongLong(start);
    return PyErr_Occurred() ? NULL : summary_of(self, (lk_span){time, time + 1});
}

static PyObject *buckets(sketch *self, PyObject *unused UNUSED) {
    static PyMethodDef method = {"bucket_at", bucket_at, METH_O, NULL};
    PyObject *times = PyList_New(0);
    const lk_timeline *timeline = lk_measure_timeline(idle_target(self, 0));
    for (size_t i = 0; times && i < lk_timeline_bucket_count(timeline); i++) {
        PyObject *start = PyLong_FromLongLong(lk_timeline_bucket_span(timeline, i).since);
        if (!start || PyList_Append(times, start)) Py_CLEAR(times);
        Py_XDECREF(start);
    }
    if (!times) return NULL;
    return call_python("lakar._times", "buckets", "(NN)",
                       PyCFunction_New(&method, (PyObject *)self), times);
}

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
    EXPIRE,
    {0},
};

static PyGetSetDef attributes[] = {
    MEASURE_FIELDS,
    FIELD("every", "The length of a bucket."),
    {0},
};

static PyTypeObject type = {
    SKETCH_CLASS("Timeline"),
    .tp_doc =
        "Timeline(every, " SETTINGS_SIGNATURE
        "A Summary for each bucket of time. `every` is a timedelta, seconds, or text such as\n"
        "'5m'; buckets are aligned in UTC. Defaults: epsilon 1e-3, precision 14, keep 1000.\n"
        "Merges with +, bucket by bucket.",
    .tp_new = new_measure,
    .tp_as_number = &sum_operators,
};

const sketch_kind timeline_kind = {OPERATIONS, .form = TIMELINE, .describe = describe_only_measure,
                                   .shown = SHOWN("every", "parts", "buckets")};
