#include "base/results.h"

#include <math.h>

#define RESULTS "lakar._results"

/* Making an instance of a subclass of int costs more than a query. Counts are immutable, and the
 * same ones come up again and again, so the latest for each remainder is kept. */
enum { SHARED_COUNTS = 4096 };

typedef struct {
    lk_bounds bounds;
    PyObject *object;
} shared_entry;

/* Apart, or the others would push the exact counts out. */
static shared_entry counts[SHARED_COUNTS], upper_bounds[SHARED_COUNTS], ranges[SHARED_COUNTS];
static PyObject *count_type, *upper_bound_type;
static PyObject *decimal_type, *decimal_count_type, *share_type, *bounds_name;

bool results_init(void) {
    count_type = import_name(RESULTS, "Count");
    if (!count_type) return false;
    upper_bound_type = import_name(RESULTS, "UpperBound");
    decimal_count_type = import_name(RESULTS, "DecimalCount");
    share_type = import_name(RESULTS, "Share");
    decimal_type = import_name("decimal", "Decimal");
    bounds_name = PyUnicode_InternFromString("_bounds");
    return !PyErr_Occurred();
}

static shared_entry *entry_for(shared_entry *table, lk_bounds bounds) {
    return &table[(67 * bounds.upper + 2 * bounds.lower) % SHARED_COUNTS];
}

/* NULL, without raising, unless the table keeps a count with these bounds. */
static PyObject *recall(shared_entry *table, lk_bounds bounds) {
    const shared_entry *entry = entry_for(table, bounds);
    bool is_kept = entry->bounds.lower == bounds.lower && entry->bounds.upper == bounds.upper;
    return is_kept ? Py_XNewRef(entry->object) : NULL;
}

/* Passes `count` through, also if it is NULL. */
static PyObject *keep(shared_entry *table, lk_bounds bounds, PyObject *count) {
    if (!count) return NULL;
    shared_entry *entry = entry_for(table, bounds);
    entry->bounds = bounds;
    Py_XSETREF(entry->object, Py_NewRef(count));
    return count;
}

static PyObject *shared_count(shared_entry *table, PyObject *type, uint64_t value) {
    lk_bounds bounds = {value, value};
    PyObject *count = recall(table, bounds);
    if (count) return count;
    return keep(table, bounds, PyObject_CallFunction(type, "K", (unsigned long long)value));
}

static bool is_natural(lk_amount amount) {
    return !amount.scale && !amount.negative && amount.units != LK_UNBOUNDED;
}

PyObject *amount_object(lk_amount amount) {
    if (is_natural(amount)) return PyLong_FromUnsignedLongLong(amount.units);
    char text[LK_AMOUNT_TEXT];
    lk_amount_format(amount, text);
    if (!amount.scale && amount.units != LK_UNBOUNDED) return PyLong_FromString(text, NULL, 10);
    return PyObject_CallFunction(decimal_type, "s", text);
}

/* Takes both references. `bounds` is (lower, upper, likely lower), or None if `value` is exact. */
static PyObject *bounded(PyObject *value, PyObject *bounds) {
    PyObject *result = NULL;
    if (value && bounds) {
        PyObject *type = PyLong_Check(value)    ? count_type
                         : PyFloat_Check(value) ? share_type
                                                : decimal_count_type;
        result = PyObject_CallOneArg(type, value);
    }
    if (result && bounds != Py_None && PyObject_SetAttr(result, bounds_name, bounds))
        Py_CLEAR(result);
    /* Numbers form no cycles, and the collector would walk a long list of them over and over. */
    if (result && PyObject_IS_GC(result)) PyObject_GC_UnTrack(result);
    Py_XDECREF(value);
    Py_XDECREF(bounds);
    return result;
}

static PyObject *figure_object(lk_amount figure, const lk_answer *answer) {
    if (lk_answer_is_exact(answer))
        return is_natural(figure) ? shared_count(counts, count_type, figure.units)
                                  : bounded(amount_object(figure), Py_NewRef(Py_None));
    PyObject *likely =
        answer->has_likely_lower ? amount_object(answer->likely_lower) : Py_NewRef(Py_None);
    return bounded(amount_object(figure), Py_BuildValue("NNN", amount_object(answer->lower),
                                                        amount_object(answer->upper), likely));
}

static PyObject *shared_range(const lk_answer *answer) {
    lk_bounds bounds = {answer->lower.units, answer->upper.units};
    PyObject *count = recall(ranges, bounds);
    return count ? count : keep(ranges, bounds, figure_object(answer->upper, answer));
}

PyObject *answer_object(const lk_answer *answer) {
    if (answer->has_likely_lower || !is_natural(answer->upper))
        return figure_object(answer->upper, answer);
    if (!answer->lower.units) return upper_bound_object(answer->upper.units);
    return is_natural(answer->lower) ? shared_range(answer) : figure_object(answer->upper, answer);
}

PyObject *upper_bound_object(uint64_t upper) {
    if (upper != LK_UNBOUNDED) return shared_count(upper_bounds, upper_bound_type, upper);
    lk_answer unknown = whole_answer((lk_bounds){0, upper});
    return figure_object(unknown.upper, &unknown);
}

/* Infinity, from a HyperLogLog with every register full, stays a float. */
static PyObject *whole_object(double value) {
    return isfinite(value) ? PyLong_FromDouble(value) : PyFloat_FromDouble(value);
}

PyObject *distinct_object(lk_interval interval) {
    PyObject *bounds = interval.exact ? Py_NewRef(Py_None)
                                      : Py_BuildValue("NNO", whole_object(floor(interval.lower)),
                                                      whole_object(ceil(interval.upper)), Py_None);
    return bounded(whole_object(round(interval.estimate)), bounds);
}

static PyObject *share_object(lk_interval interval) {
    PyObject *bounds = interval.exact
                           ? Py_NewRef(Py_None)
                           : Py_BuildValue("ddO", interval.lower, interval.upper, Py_None);
    return bounded(PyFloat_FromDouble(interval.estimate), bounds);
}

PyObject *overlap_object(const lk_overlap *overlap) {
    return call_python(RESULTS, "Overlap", "(NNNNN)", distinct_object(overlap->a),
                       distinct_object(overlap->b), distinct_object(overlap->both),
                       distinct_object(overlap->either), share_object(overlap->jaccard));
}

/* A str, or bytes if the key is not UTF-8: either is the same key when it is passed back. */
static PyObject *key_object(lk_key key) {
    const char *data = key.size ? key.data : "";
    PyObject *text = PyUnicode_DecodeUTF8(data, (Py_ssize_t)key.size, NULL);
    if (text || !PyErr_ExceptionMatches(PyExc_UnicodeDecodeError)) return text;
    PyErr_Clear();
    return PyBytes_FromStringAndSize(data, (Py_ssize_t)key.size);
}

/* A row's figure is its upper bound, or the middle of its bounds if it is a change. */
static PyObject *ranking_object(const lk_ranking *ranking, bool of_changes) {
    PyObject *rows = call_python(RESULTS, "Ranking", "(()NN)", PyBool_FromLong(ranking->complete),
                                 amount_object(ranking->ceiling));
    for (size_t i = 0; rows && i < ranking->count; i++) {
        const lk_answer *answer = &ranking->rows[i].answer;
        lk_amount figure = of_changes ? lk_answer_middle(answer) : answer->upper;
        PyObject *key = key_object(ranking->rows[i].key);
        PyObject *row = key ? Py_BuildValue("NN", key, figure_object(figure, answer)) : NULL;
        if (!row || PyList_Append(rows, row)) Py_CLEAR(rows);
        Py_XDECREF(row);
    }
    return rows;
}

PyObject *take_ranking(lk_status status, lk_ranking *ranking) {
    PyObject *rows = status ? raise_unanswered(status, LK_ASK_TOP) : ranking_object(ranking, false);
    lk_ranking_free(ranking);
    return rows;
}

PyObject *take_changes(lk_status status, lk_ranking *rose, lk_ranking *fell) {
    PyObject *risen = status ? raise_unanswered(status, LK_ASK_DIFF) : ranking_object(rose, true);
    PyObject *changes =
        risen ? call_python(RESULTS, "Changes", "(NN)", risen, ranking_object(fell, true)) : NULL;
    lk_ranking_free(rose);
    lk_ranking_free(fell);
    return changes;
}
