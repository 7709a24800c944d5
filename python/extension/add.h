/* Adding one key to a sketch that counts. */
#ifndef LAKAR_PYTHON_ADD_H
#define LAKAR_PYTHON_ADD_H

#include "sketch.h"

PyObject *add_weighted(sketch *self, PyObject *const *arguments, Py_ssize_t count,
                       PyObject *keywords);
PyObject *add_timed(sketch *self, PyObject *const *arguments, Py_ssize_t count, PyObject *keywords);

#define ADD_WEIGHTED                                                                               \
    METHOD("add", add_weighted, FAST_KEYWORDS, "($self, key, weight=1)",                           \
           "Count a str, bytes or int.")

#endif
