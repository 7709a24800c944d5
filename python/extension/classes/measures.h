/* What the classes that hold a book have in common: options, shards, description and questions. */
#ifndef LAKAR_PYTHON_CLASSES_MEASURES_H
#define LAKAR_PYTHON_CLASSES_MEASURES_H

#include "classes/class.h"

#define SETTINGS_SIGNATURE                                                                         \
    "parts=None, *, epsilon=None, delta=None, width=None, depth=None, counter_bits=64, "           \
    "precision=None, keep=None, capacity=None, fp_rate=0.01, exact_memory_limit=None, seed=0, "    \
    "shard=None, key_name=None, weight_name=None)\n--\n\n"

/* The arguments of Summary() or Timeline(). The texts are borrowed, and `spec` points into this. */
typedef struct {
    lk_measure_spec spec;
    lk_config config;
    lk_subject subject;
    uint64_t seed;
    const char *shard;
} settings;

bool read_settings(PyObject *arguments, PyObject *keywords, bool timed, settings *out);

PyObject *new_book(PyTypeObject *type, const lk_measure_spec *specs, size_t count, uint64_t seed,
                   const char *shard);

/* The constructor of Summary and of Timeline. */
PyObject *new_measure(PyTypeObject *type, PyObject *arguments, PyObject *keywords);

/* A dict of what a measure was built with, and one of that and its state. */
PyObject *describe_settings(sketch *self, size_t index);
PyObject *describe_measure(sketch *self, size_t index);

static inline PyObject *describe_only_measure(sketch *self) {
    return describe_measure(self, 0);
}

PyObject *collapse_shards(sketch *self, PyObject *arguments, PyObject *keywords);
#define COLLAPSE_SHARDS                                                                            \
    METHOD("collapse_shards", collapse_shards, KEYWORDS, "($self, name=None)",                     \
           "Replace the list of shards with one new shard. Merges no longer know the old ones.")

PyObject *expire(sketch *self, PyObject *time);
#define EXPIRE                                                                                     \
    METHOD("expire", expire, METH_O, "($self, time, /)",                                           \
           "Drop the buckets that end at or before this time. Nothing else ever drops one.")

#define SHARDS_FIELD FIELD("shards", "The names of the batches that went into it.")
#define MEASURE_FIELDS                                                                             \
    FIELD("parts", "The names of its structures."), SHARDS_FIELD,                                  \
        FIELD("rounded", "Weights that had more than six decimal places.")

/* Which measure a question is about, which of its buckets, and how they weigh. */
typedef struct {
    size_t measure;
    lk_span span;
    double half_life; /* 0 for no decay */
} scope;

#define WHOLE_MEASURE ((scope){0, lk_all_time(), 0})

#define WINDOW "since=None, until=None, half_life=None"
#define WINDOW_DOC "\n\nOver a range of time; with half_life, buckets weigh less as they age."
#define SPAN_FIELDS(over) to_start, &(over).span.since, to_end, &(over).span.until
#define WINDOW_FIELDS(over) SPAN_FIELDS(over), to_duration, &(over).half_life

static inline bool needs_buckets(scope over) {
    return over.span.since != INT64_MIN || over.span.until != INT64_MAX || over.half_life > 0;
}

/* Refuses a span that runs backwards, and warns of one that cuts through a bucket. */
bool check_span(sketch *self, scope over);

/* For a measure without buckets. */
extern const lookup certain_counts, seen_keys;

PyObject *answer_top(sketch *self, scope over, size_t limit, bool doubtful);
PyObject *answer_distinct(sketch *self, scope over);

/* `kind` is LK_ASK_COUNT or LK_ASK_SEEN, and `ask` is ask_one() or ask_many(). */
PyObject *answer_keys(sketch *self, scope over, lk_question_kind kind, ask_fn *ask, PyObject *keys);

/* Takes over the answer, for `in`. */
static inline int as_membership(PyObject *answer) {
    int found = answer ? answer == Py_True : -1;
    Py_XDECREF(answer);
    return found;
}

DEFINE_HANDLE(book)

static inline lk_status merge_states(void *into, const void *from, unsigned flags, lk_error *why) {
    return lk_book_merge(into, from, flags, why);
}

static inline lk_status add_rows(void *measure, const lk_records *batch, size_t *done) {
    /* A second copy of the batch would show in one add a call. */
    if (batch->times)
        return lk_timeline_add_many(lk_measure_timeline(measure), batch->times, batch->keys,
                                    batch->weights, done);
    return lk_measure_add(measure, *batch, done);
}

#endif
