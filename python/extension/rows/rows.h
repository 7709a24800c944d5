/* Methods that take keys, one or a column of them. */
#ifndef LAKAR_PYTHON_ROWS_ROWS_H
#define LAKAR_PYTHON_ROWS_ROWS_H

#include "sketch/sketch.h"

PyObject *add_weighted(sketch *self, PyObject *const *arguments, Py_ssize_t count,
                       PyObject *keywords);
PyObject *add_timed(sketch *self, PyObject *const *arguments, Py_ssize_t count, PyObject *keywords);

#define ADD_WEIGHTED                                                                               \
    METHOD("add", add_weighted, FAST_KEYWORDS, "($self, key, weight=1)",                           \
           "Count a str, bytes or int.")
#define ADD_UNWEIGHTED(function, doc)                                                              \
    METHOD("add", function, METH_O, "($self, key, /)", "Add a str, bytes or int." doc)

/* Applies the rows in order. After any failure the rows before the exception's `row` have been
 * applied and no others. `weights` may be None, and `times` NULL. */
PyObject *batch_apply(sketch *self, apply_fn *apply, PyObject *keys, PyObject *weights,
                      PyObject *times);

typedef struct {
    apply_fn *apply;
    uint32_t may_refuse; /* a bit for each target that can be full */
    size_t faulty;       /* set to the target that failed, counted from 1 */
} application;

/* The same for all targets. Takes over `sources`: their keys, weights and times in turn, or NULL.
 */
PyObject *batch_apply_all(sketch *self, application *job, PyObject *sources);

/* update(keys) and update(keys, weights=None). */
PyObject *update_unweighted(sketch *self, PyObject *keys);
PyObject *update_weighted(sketch *self, PyObject *arguments, PyObject *keywords);

#define UPDATE_DOC                                                                                 \
    "Add every key of an iterable, a NumPy array, or a pandas, Polars or Arrow column.\n\n"        \
    "Missing keys are passed over and counted in `skipped`. If a row raises, the rows before\n"    \
    "it have been added and no others; the exception's `row` says how many."
#define UPDATE_UNWEIGHTED                                                                          \
    METHOD("update", update_unweighted, METH_O, "($self, keys, /)", UPDATE_DOC)
#define UPDATE_WEIGHTED                                                                            \
    METHOD("update", update_weighted, KEYWORDS, "($self, keys, weights=None)",                     \
           UPDATE_DOC " A mapping, such as a\nCounter, gives both keys and weights.")

typedef struct {
    size_t size;       /* of an answer; zero bytes are the answer for a missing key */
    const char *dtype; /* NumPy's name for it, if a column of keys is to get an array */
    PyObject *(*object)(const void *answer);
} answer_type;

extern const answer_type bool_answers, upper_answers, bounds_answers, full_answers;

/* What is to be found out about each key. */
typedef struct {
    lk_question_kind kind;
    const answer_type *type;
    lk_status (*look_up)(const void *target, const void *context, lk_keys keys, void *out);
    const void *context;
    size_t target;
} lookup;

/* The answer for a key, and one for each key of a column, in order. */
typedef PyObject *ask_fn(sketch *self, const lookup *asked, PyObject *keys);
ask_fn ask_one, ask_many;

#define CONTAINS_MANY_DOC                                                                          \
    "`key in self` for each key: a list, or a NumPy array for a column if NumPy is there."
#define CONTAINS_MANY(function)                                                                    \
    METHOD("contains_many", function, METH_O, "($self, keys, /)", CONTAINS_MANY_DOC)

#endif
