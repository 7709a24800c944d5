/* lakar.Book. lakar/_book.py has Measure, and finds a measure's columns in a frame. */
#include "classes/measures.h"
#include "sketch/shards.h"

#define BOOK_MODULE "lakar._book"

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    PyObject *measures;
    uint64_t seed = 0;
    const char *shard = NULL;
    if (!parse_arguments(arguments, keywords, "O|$O&z:Book", NAMES("measures", "seed", "shard"),
                         &measures, to_uint64, &seed, &shard))
        return NULL;
    PyObject *all = call_python(BOOK_MODULE, "settings_of", "(O)", measures);
    if (!all) return NULL;
    settings given[LK_MAX_MEASURES];
    lk_measure_spec specs[LK_MAX_MEASURES];
    size_t count = (size_t)PyList_GET_SIZE(all);
    PyObject *none = PyTuple_New(0);
    bool read = none != NULL;
    /* The library refuses too many before it looks at any. */
    for (size_t i = 0; read && i < count && i < LK_MAX_MEASURES; i++) {
        PyObject *own = PyList_GET_ITEM(all, (Py_ssize_t)i);
        read = read_settings(none, own, PyDict_GetItemString(own, "every") != NULL, &given[i]);
        specs[i] = given[i].spec;
    }
    PyObject *book = read ? new_book(type, specs, count, seed, shard) : NULL;
    Py_XDECREF(none);
    Py_DECREF(all);
    return book;
}

typedef PyObject *measure_fn(sketch *self, size_t index);

static PyObject *measure_object(sketch *self, size_t index) {
    return call_python(BOOK_MODULE, "measure_from", "(N)", describe_settings(self, index));
}

static PyObject *by_measure(sketch *self, measure_fn *value) {
    PyObject *values = PyDict_New();
    for (size_t i = 0; values && i < target_count(self); i++) {
        PyObject *measure = measure_object(self, i);
        values = with_item(values, measure, measure ? value(self, i) : NULL);
    }
    return values;
}

static PyObject *in_order(sketch *self, measure_fn *value) {
    PyObject *values = PyTuple_New((Py_ssize_t)target_count(self));
    for (size_t i = 0; values && i < target_count(self); i++) {
        PyObject *item = value(self, i);
        if (!item || PyTuple_SetItem(values, (Py_ssize_t)i, item)) Py_CLEAR(values);
    }
    return values;
}

static PyObject *update(sketch *self, PyObject *arguments, PyObject *keywords) {
    PyObject *frame, *time = NULL;
    if (!parse_arguments(arguments, keywords, "O|O:update", NAMES("frame", "time"), &frame, &time))
        return NULL;
    PyObject *sources =
        call_python(BOOK_MODULE, "columns_for", "(NON)", in_order(self, measure_object), frame,
                    time ? Py_NewRef(time) : PyUnicode_FromString("time"));
    application job = {.apply = add_rows};
    for (size_t i = 0; i < target_count(self); i++)
        if (lk_measure_describe(idle_target(self, i)).config.parts & lk_parts_with(LK_FILLS_UP))
            job.may_refuse |= 1U << i;
    PyObject *result = batch_apply_all(self, &job, sources);
    if (!job.faulty) return result;
    held_error error = hold_error();
    Py_XDECREF(call_python(BOOK_MODULE, "note_measure", "(ON)", error.value,
                           measure_object(self, job.faulty - 1)));
    raise_held(&error);
    return NULL;
}

/* A question, and what it is about once a measure has been chosen. */
typedef struct {
    lk_question question;
    scope over;
} request;

#define REQUEST(its_kind) ((request){{.kind = (its_kind)}, WHOLE_MEASURE})
#define SUBJECT "key=None, weight=None, where=None"
#define SUBJECT_NAMES "key", "weight", "where"
#define SUBJECT_FIELDS(asked)                                                                      \
    &(asked).question.subject.key, &(asked).question.subject.weight,                               \
        &(asked).question.subject.filter
#define SUBJECT_DOC "\n\nkey, weight and where choose the measure, unless only one can answer."

/* The names of fields are saved in lower case, and may be asked for in any. */
static void spell_as_saved(const lk_book *book, lk_subject *asked) {
    for (size_t i = 0; i < lk_book_size(book); i++) {
        lk_subject saved;
        lk_provenance_subject(lk_measure_provenance(lk_book_measure(book, i)), &saved);
        if (asked->key && !PyOS_stricmp(asked->key, saved.key)) asked->key = saved.key;
        if (asked->weight && !PyOS_stricmp(asked->weight, saved.weight))
            asked->weight = saved.weight;
    }
}

static bool choose(sketch *self, request *asked) {
    const lk_book *book = idle_state(self);
    lk_question question = asked->question;
    if (needs_buckets(asked->over)) question.span = &asked->over.span;
    lk_error why;
    if (!lk_book_find(book, &question, &asked->over.measure, &why)) return true;
    spell_as_saved(book, &question.subject);
    if (!lk_book_find(book, &question, &asked->over.measure, &why)) return true;
    return raise_error("UnanswerableError", "the book cannot answer: %s", why.message) != NULL;
}

static PyObject *top(sketch *self, PyObject *arguments, PyObject *keywords) {
    request asked = REQUEST(LK_ASK_TOP);
    size_t limit = DEFAULT_TOP;
    int doubtful = false;
    if (!parse_arguments(arguments, keywords, "|O&$zzzO&O&O&p:top",
                         NAMES("n", SUBJECT_NAMES, "since", "until", "half_life", "doubtful"),
                         to_limit, &limit, SUBJECT_FIELDS(asked), WINDOW_FIELDS(asked.over),
                         &doubtful) ||
        !choose(self, &asked))
        return NULL;
    return answer_top(self, asked.over, limit, doubtful);
}

static PyObject *distinct(sketch *self, PyObject *arguments, PyObject *keywords) {
    request asked = REQUEST(LK_ASK_DISTINCT);
    if (!parse_arguments(arguments, keywords, "|z$zzO&O&:distinct",
                         NAMES(SUBJECT_NAMES, "since", "until"), SUBJECT_FIELDS(asked),
                         SPAN_FIELDS(asked.over)) ||
        !choose(self, &asked))
        return NULL;
    return answer_distinct(self, asked.over);
}

static PyObject *count(sketch *self, PyObject *arguments, PyObject *keywords, ask_fn *ask) {
    request asked = REQUEST(LK_ASK_COUNT);
    PyObject *keys;
    if (!parse_arguments(arguments, keywords, "O|$zzzO&O&O&",
                         NAMES("", SUBJECT_NAMES, "since", "until", "half_life"), &keys,
                         SUBJECT_FIELDS(asked), WINDOW_FIELDS(asked.over)) ||
        !choose(self, &asked))
        return NULL;
    return answer_keys(self, asked.over, LK_ASK_COUNT, ask, keys);
}

static PyObject *estimate(sketch *self, PyObject *arguments, PyObject *keywords) {
    return count(self, arguments, keywords, ask_one);
}

static PyObject *estimate_many(sketch *self, PyObject *arguments, PyObject *keywords) {
    return count(self, arguments, keywords, ask_many);
}

static PyObject *seen(sketch *self, PyObject *arguments, PyObject *keywords, ask_fn *ask) {
    request asked = REQUEST(LK_ASK_SEEN);
    PyObject *keys;
    if (!parse_arguments(arguments, keywords, "O|$zzzO&O&",
                         NAMES("", SUBJECT_NAMES, "since", "until"), &keys, SUBJECT_FIELDS(asked),
                         SPAN_FIELDS(asked.over)) ||
        !choose(self, &asked))
        return NULL;
    return answer_keys(self, asked.over, LK_ASK_SEEN, ask, keys);
}

static PyObject *contains(sketch *self, PyObject *arguments, PyObject *keywords) {
    return seen(self, arguments, keywords, ask_one);
}

static PyObject *contains_many(sketch *self, PyObject *arguments, PyObject *keywords) {
    return seen(self, arguments, keywords, ask_many);
}

static int is_member(PyObject *self, PyObject *key) {
    return as_membership(PyObject_CallMethod(self, "contains", "(O)", key));
}

static int to_every(PyObject *object, void *out) {
    return object == Py_None || to_period(object, out);
}

static PyObject *extract(sketch *self, PyObject *arguments, PyObject *keywords) {
    request asked = REQUEST(LK_ASK_ANY);
    if (!parse_arguments(arguments, keywords, "|z$zzO&:extract", NAMES(SUBJECT_NAMES, "every"),
                         SUBJECT_FIELDS(asked), to_every, &asked.question.every) ||
        !choose(self, &asked) || !seal_shard(self))
        return NULL;
    const lk_measure *chosen = target_at(self, asked.over.measure);
    lk_measure *copy = NULL;
    lk_error why = {0};
    lk_status status = lk_measure_copy(&copy, chosen);
    if (!status && asked.question.every)
        status = lk_measure_rebucket(copy, asked.question.every, &why);
    lk_book *book = NULL;
    if (status)
        lk_measure_free(copy);
    else
        status = lk_book_of(&book, &copy, 1, &why);
    if (!status) return (PyObject *)sketch_wrap(kind_for_book(book), book);
    if (status != LK_EPERIOD) return raise_status(status, why.message);
    return raise_error("UnanswerableError", "the measure cannot answer: %s", why.message);
}

static PyObject *describe(sketch *self) {
    PyObject *fields = Py_BuildValue("{sN}", "measures", by_measure(self, describe_measure));
    if (fields) fields = with_field(fields, "shards", shard_names(self, 0, target_count(self)));
    uint64_t seed = lk_measure_describe(idle_target(self, 0)).seed;
    return with_field(fields, "seed", PyLong_FromUnsignedLongLong(seed));
}

static PyObject *get_measures(PyObject *self, void *unused UNUSED) {
    return in_order((sketch *)self, measure_object);
}

static PyObject *get_digests(PyObject *self, void *unused UNUSED) {
    return by_measure((sketch *)self, target_digests);
}

static PyObject *skipped_rows(sketch *self, size_t index) {
    return PyLong_FromUnsignedLongLong(shard_totals(self, index).skipped);
}

static PyObject *get_skipped(PyObject *self, void *unused UNUSED) {
    return by_measure((sketch *)self, skipped_rows);
}

static PyObject *represent(PyObject *self) {
    PyObject *measures = get_measures(self, NULL);
    if (measures) Py_SETREF(measures, PyUnicode_FromFormat("<lakar.Book measures=%R>", measures));
    return measures;
}

static Py_ssize_t length(PyObject *self) {
    return (Py_ssize_t)target_count((sketch *)self);
}

static PyMethodDef methods[] = {
    METHOD("update", update, KEYWORDS, "($self, frame, time='time')",
           "Add the rows of a pandas, Polars or Arrow table, or of a mapping of columns.\n\n"
           "Each measure takes its columns by name, and skips a row that lacks its key or time.\n"
           "`time` is a column's name, a column, or one time for all. If a row raises, the rows\n"
           "before it have been added to every measure; the exception's `row` says how many."),
    METHOD("top", top, KEYWORDS, "($self, n=10, *, " SUBJECT ", " WINDOW ", doubtful=False)",
           TOP_DOC SUBJECT_DOC WINDOW_DOC),
    METHOD("estimate", estimate, KEYWORDS, "($self, value, /, *, " SUBJECT ", " WINDOW ")",
           ESTIMATE_DOC SUBJECT_DOC WINDOW_DOC),
    METHOD("estimate_many", estimate_many, KEYWORDS,
           "($self, values, /, *, " SUBJECT ", " WINDOW ")",
           ESTIMATE_MANY_DOC SUBJECT_DOC WINDOW_DOC),
    METHOD("distinct", distinct, KEYWORDS,
           "($self, key=None, *, weight=None, where=None, since=None, until=None)",
           DISTINCT_DOC SUBJECT_DOC),
    METHOD("contains", contains, KEYWORDS,
           "($self, value, /, *, " SUBJECT ", since=None, until=None)",
           "Whether the key was seen; a filter is sometimes wrongly true." SUBJECT_DOC),
    METHOD("contains_many", contains_many, KEYWORDS,
           "($self, values, /, *, " SUBJECT ", since=None, until=None)",
           CONTAINS_MANY_DOC SUBJECT_DOC),
    METHOD("extract", extract, KEYWORDS,
           "($self, key=None, *, weight=None, where=None, every=None)",
           "A copy of one measure with its shards, as a Summary or a Timeline.\n\n"
           "With `every`, a Timeline with buckets of that length."),
    COLLAPSE_SHARDS,
    EXPIRE,
    {0},
};

static PyGetSetDef attributes[] = {
    {"measures", get_measures, NULL, "A Measure for each, in order, with its sizes.", NULL},
    {"digests", get_digests, NULL, "For each Measure, a hash of each structure's state.", NULL},
    {"skipped", get_skipped, NULL, "For each Measure, the rows without its key or time.", NULL},
    SHARDS_FIELD,
    {0},
};

static PySequenceMethods collection = {.sq_length = length, .sq_contains = is_member};

static PyTypeObject type = {
    SKETCH_CLASS("Book"),
    .tp_doc = "Book(measures, *, seed=0, shard=None)\n--\n\n"
              "Several measures fed from the same rows, as `lakar save` builds them. Each is a\n"
              "Measure, or a column's name for the default one. Merges with +, every measure or\n"
              "none, and refuses to count a shard twice.",
    .tp_new = create,
    .tp_repr = represent,
    .tp_as_number = &sum_operators,
    .tp_as_sequence = &collection,
};

const sketch_kind book_kind = {OPERATIONS, .form = BOOK, .describe = describe};
