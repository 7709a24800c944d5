/* Methods that take whole columns. */
#ifndef LAKAR_PYTHON_BATCH_H
#define LAKAR_PYTHON_BATCH_H

#include "sketch.h"

/* Applies the rows in order. After any failure the rows before the exception's `row` have been
 * applied and no others. `weights` may be None, and `times` NULL. */
PyObject *batch_apply(sketch *self, apply_fn *apply, PyObject *keys, PyObject *weights,
                      PyObject *times);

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

typedef struct {
    const answer_type *type;
    lk_status (*ask)(const void *state, const void *context, lk_keys keys, void *out);
    const char *if_missing; /* the message for LK_EMISSING */
} question;

/* An answer for each key, in order. */
PyObject *batch_ask(sketch *self, const question *asked, const void *context, PyObject *keys);

/* The same for a single key. */
PyObject *ask_one(sketch *self, const question *asked, const void *context, PyObject *key);

#define CONTAINS_MANY(function)                                                                    \
    METHOD("contains_many", function, METH_O, "($self, keys, /)",                                  \
           "`key in self` for each key: a list, or a NumPy array for a column if NumPy is there.")

#endif
