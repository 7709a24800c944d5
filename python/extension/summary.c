/* lakar.Summary. */
#include "composite.h"

DEFINE_HANDLE(summary)
DEFINE_COMPOSITE(summary)

#define NEEDS_DISTINCT "distinct keys need the part 'hll' or 'exact'"
#define NEEDS_FILTER "membership needs the part 'bloom', 'cuckoo' or 'exact'"

static PyObject *create(PyTypeObject *type UNUSED, PyObject *arguments, PyObject *keywords) {
    settings given = {.config = lk_default_config()};
    if (!read_settings(arguments, keywords, false, &given)) return NULL;
    lk_summary *summary;
    lk_error why = {0};
    lk_status status = lk_summary_new(&summary, &given.config, &given.options, &why);
    if (status) return raise_status(status, why.message);
    return wrap_with_settings(&summary_kind, summary, &given);
}

static lk_status reserve(void *state, size_t keys, size_t bytes) {
    return lk_summary_reserve(state, keys, bytes);
}

static lk_status add_rows(sketch *self, const rows *batch, size_t *done) {
    return lk_summary_add_many(self->state, batch->keys, batch->weights, done);
}

static lk_status ask_counts(const void *state, const void *context UNUSED, lk_keys keys,
                            void *out) {
    return lk_summary_count_certain(state, keys, out);
}

static const question counts = {&full_answers, ask_counts, NEEDS_COUNTS};

static PyObject *estimate(sketch *self, PyObject *key) {
    return ask_one(self, &counts, NULL, key);
}

static PyObject *estimate_many(sketch *self, PyObject *keys) {
    return batch_ask(self, &counts, NULL, keys);
}

static lk_status ask_bounds(const void *state, const void *context UNUSED, lk_keys keys,
                            void *out) {
    return lk_summary_count_many(state, keys, out);
}

static PyObject *bounds(sketch *self, PyObject *key) {
    return ask_one(self, &(question){&full_answers, ask_bounds, NEEDS_COUNTS}, NULL, key);
}

static lk_status ask_seen(const void *state, const void *context UNUSED, lk_keys keys, void *out) {
    return lk_summary_may_contain_many(state, keys, out);
}

static const question seen = {&bool_answers, ask_seen, NEEDS_FILTER};

static int contains(PyObject *self, PyObject *key) {
    PyObject *answer = ask_one((sketch *)self, &seen, NULL, key);
    int found = answer ? answer == Py_True : -1;
    Py_XDECREF(answer);
    return found;
}

static PyObject *contains_many(sketch *self, PyObject *keys) {
    return batch_ask(self, &seen, NULL, keys);
}

static PyObject *top(sketch *self, PyObject *arguments, PyObject *keywords) {
    size_t limit;
    int doubtful;
    if (!read_top_arguments(arguments, keywords, &limit, &doubtful)) return NULL;
    lk_ranking ranking = {0};
    return take_ranking(lk_summary_top(idle_state(self), limit, !doubtful, &ranking), &ranking);
}

static PyObject *distinct(sketch *self, PyObject *unused UNUSED) {
    lk_interval interval;
    lk_status status = lk_summary_distinct(idle_state(self), &interval);
    if (status) return raise_status(status, if_missing(status, NEEDS_DISTINCT));
    return distinct_object(interval);
}

static PyObject *overlap(sketch *self, PyObject *argument) {
    sketch *other = idle_partner(self, argument);
    if (!other) return NULL;
    lk_overlap figures;
    lk_status status = lk_summary_overlap(self->state, other->state, &figures);
    Py_DECREF(other);
    if (status) return raise_status(status, if_missing(status, NEEDS_DISTINCT));
    return overlap_object(&figures);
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
    lk_status status = lk_summary_diff(self->state, after->state, limit, &rose, &fell);
    Py_DECREF(after);
    return take_changes(status, &rose, &fell);
}

static PyObject *only(sketch *self, PyObject *names) {
    unsigned parts = 0;
    sketch *copy = to_parts(names, &parts) ? (sketch *)sketch_copy(self, NULL) : NULL;
    lk_status status = copy ? lk_summary_keep_only(copy->state, parts) : LK_OK;
    if (!status) return (PyObject *)copy;
    Py_DECREF(copy);
    return raise_status(status, "name one or more of the parts that the summary has");
}

static PyObject *describe(sketch *self) {
    lk_summary_info info = lk_summary_describe(idle_state(self));
    bool has_filter = info.config.parts & (LK_BLOOM | LK_CUCKOO | LK_EXACT);
    PyObject *rate =
        has_filter ? PyFloat_FromDouble(lk_summary_fp_rate(self->state)) : Py_NewRef(Py_None);
    PyObject *fields = Py_BuildValue(
        "{sN sN sN}", "total", info.has_total ? amount_object(info.total) : Py_NewRef(Py_None),
        "current_fp_rate", rate, "assumes_removals", PyBool_FromLong(info.assumes_removals));
    return describe_composite(self, fields, &info.config, info.seed);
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
    COMPOSITE_FIELDS,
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
    .tp_new = create,
    .tp_as_number = &summary_operators,
    .tp_as_sequence = &membership,
    .tp_methods = methods,
    .tp_getset = attributes,
};

static lk_status subtract_states(void *from, const void *part, unsigned flags, lk_error *why) {
    return lk_summary_subtract(from, part, flags, why);
}

const sketch_kind summary_kind = {
    .type = &type,
    COMPOSITE_OPERATIONS,
    .add = add_rows,
    .reserve = reserve,
    .subtract = subtract_states,
    .describe = describe,
    .shown = SHOWN("parts", "total", "skipped"),
};
