/* Merging and subtracting, as methods and as operators. */
#ifndef LAKAR_PYTHON_SKETCH_COMBINE_H
#define LAKAR_PYTHON_SKETCH_COMBINE_H

#include "sketch/sketch.h"

PyObject *sketch_merge(sketch *self, PyObject *arguments, PyObject *keywords);
PyObject *sketch_subtract(sketch *self, PyObject *arguments, PyObject *keywords);

#define SUBTRACT(doc)                                                                              \
    METHOD("subtract", sketch_subtract, KEYWORDS, "($self, other, *, force=False)", doc)

/* `|`; `+`; `+` and `-`; and all three, with `|` only where no part sums. */
extern PyNumberMethods set_operators, sum_operators, signed_sum_operators, summary_operators;

#endif
