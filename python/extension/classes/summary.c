/* lakar.Summary. */
#include "classes/measures.h"

static lk_summary *summary_in(const lk_book *book) {
    return lk_measure_summary(lk_book_measure(book, 0));
}

static lk_status reserve(void *measure, size_t keys, size_t bytes) {
    return lk_summary_reserve(lk_measure_summary(measure), keys, bytes);
}

static lk_status subtract_states(void *from, const void *part, unsigned flags, lk_error *why) {
    return lk_summary_subtract(summary_in(from), summary_in(part), flags, why);
}

static PyObject *estimate(sketch *self, PyObject *key) {
    return ask_one(self, &certain_counts, key);
}

static PyObject *estimate_many(sketch *self, PyObject *keys) {
    return ask_many(self, &certain_counts, keys);
}

static lk_status look_up_bounds(const void *measure, const void *context UNUSED, lk_keys keys,
                                void *out) {
    return lk_summary_count_many(lk_measure_summary(measure), keys, out);
}

static PyObject *bounds(sketch *self, PyObject *key) {
    return ask_one(self, &(lookup){LK_ASK_COUNT, &full_answers, look_up_bounds, NULL, 0}, key);
}

static int contains(PyObject *self, PyObject *key) {
    return as_membership(ask_one((sketch *)self, &seen_keys, key));
}

static PyObject *contains_many(sketch *self, PyObject *keys) {
    return ask_many(self, &seen_keys, keys);
}

static PyObject *top(sketch *self, PyObject *arguments, PyObject *keywords) {
    size_t limit;
    int doubtful;
    if (!read_top_arguments(arguments, keywords, &limit, &doubtful)) return NULL;
    return answer_top(self, WHOLE_MEASURE, limit, doubtful);
}

static PyObject *distinct(sketch *self, PyObject *unused UNUSED) {
    return answer_distinct(self, WHOLE_MEASURE);
}

static PyObject *overlap(sketch *self, PyObject *argument) {
    sketch *other = idle_partner(self, argument);
    if (!other) return NULL;
    lk_overlap figures;
    lk_status status =
        lk_summary_overlap(summary_in(self->state), summary_in(other->state), &figures);
    Py_DECREF(other);
    return status ? raise_unanswered(status, LK_ASK_OVERLAP) : overlap_object(&figures);
}

static PyObject *diff(sketch *self, PyObject *arguments, PyObject *keywords) {
    PyObject *argument;
    size_t limit = DEFAULT_TOP;
    if (!parse_arguments(arguments, keywords, "O|O&:diff", NAMES("after", "n"), &argument, to_limit,
                         &limit))
        return NULL;
    sketch *after = idle_partner(self, argument);
    if (!after) return NULL;
    lk_ranking rose = {0}, fell = {0};
    lk_status status =
        lk_summary_diff(summary_in(self->state), summary_in(after->state), limit, &rose, &fell);
    Py_DECREF(after);
    return take_changes(status, &rose, &fell);
}

static PyObject *only(sketch *self, PyObject *names) {
    unsigned parts = 0;
    sketch *copy = to_parts(names, &parts) ? sketch_copy(self, NULL) : NULL;
    lk_status status = copy ? lk_summary_keep_only(summary_in(copy->state), parts) : LK_OK;
    if (!status) return (PyObject *)copy;
    Py_DECREF(copy);
    return raise_status(status, "name one or more of the parts that the summary has");
}

static PyMethodDef methods[] = {
    ADD_WEIGHTED,
    UPDATE_WEIGHTED,
    METHOD("top", top, KEYWORDS, "($self, n=10, *, doubtful=False)", TOP_DOC),
    METHOD("estimate", estimate, METH_O, "($self, key, /)", ESTIMATE_DOC),
    METHOD("estimate_many", estimate_many, METH_O, "($self, keys, /)", ESTIMATE_MANY_DOC),
    METHOD("bounds", bounds, METH_O, "($self, key, /)", BOUNDS_DOC),
    METHOD("distinct", distinct, METH_NOARGS, "($self, /)", DISTINCT_DOC),
    METHOD("overlap", overlap, METH_O, "($self, other, /)", OVERLAP_DOC),
    CONTAINS_MANY(contains_many),
    METHOD(
        "diff", diff, KEYWORDS, "($self, after, n=10)",
        "The n keys that surely rose most between this summary and `after`, and that fell most."),
    METHOD("only", only, METH_O, "($self, parts, /)", "A copy that holds just these parts."),
    COLLAPSE_SHARDS,
    SUBTRACT("Take back a shard that was merged in; a refusal changes nothing."),
    {0},
};

static PyGetSetDef attributes[] = {
    MEASURE_FIELDS,
    FIELD("total", "The sum of all weights, or None if no part counts."),
    {0},
};

static PySequenceMethods membership = {.sq_contains = contains};

static PyTypeObject type = {
    SKETCH_CLASS("Summary"),
    .tp_doc = "Summary(" SETTINGS_SIGNATURE
              "Several structures fed at once, as `lakar save` builds them: by default the parts\n"
              "'cms,hll,top'; also 'bloom' and 'cuckoo', which need a capacity, and 'exact'.\n"
              "Weights may be negative or decimal. Merges with +, and refuses to count a shard\n"
              "twice or to mix summaries whose key_name or weight_name differ.",
    .tp_new = new_measure,
    .tp_as_number = &summary_operators,
    .tp_as_sequence = &membership,
};

const sketch_kind summary_kind = {OPERATIONS,
                                  .form = SUMMARY,
                                  .reserve = reserve,
                                  .subtract = subtract_states,
                                  .describe = describe_only_measure,
                                  .shown = SHOWN("parts", "total", "skipped")};
