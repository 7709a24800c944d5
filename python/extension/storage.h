/* Sketches to and from the bytes of a .lk file, and what rests on those: pickles and digests. */
#ifndef LAKAR_PYTHON_STORAGE_H
#define LAKAR_PYTHON_STORAGE_H

#include "sketch.h"

PyObject *sketch_to_bytes(sketch *self, PyObject *unused);
PyObject *sketch_from_bytes(PyTypeObject *type, PyObject *arguments, PyObject *keywords);

/* lakar.from_bytes(): whichever class the file holds. */
PyObject *any_from_bytes(PyObject *module, PyObject *arguments, PyObject *keywords);

PyObject *sketch_reduce(sketch *self, PyObject *unused);
PyObject *sketch_set_state(sketch *self, PyObject *state);
PyObject *sketch_digests(PyObject *self, void *unused);

#endif
