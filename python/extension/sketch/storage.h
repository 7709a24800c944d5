/* Copies of a sketch: as itself, as another class, as the bytes of a .lk file and as a pickle. */
#ifndef LAKAR_PYTHON_SKETCH_STORAGE_H
#define LAKAR_PYTHON_SKETCH_STORAGE_H

#include "sketch/sketch.h"

sketch *sketch_copy(sketch *self, PyObject *unused);
PyObject *sketch_to_bytes(sketch *self, PyObject *unused);

/* `owner` is a class; any other, such as the module, gets whichever class the file holds. */
sketch *sketch_from_bytes(PyObject *owner, PyObject *arguments, PyObject *keywords);

PyObject *sketch_reduce(sketch *self, PyObject *unused);
PyObject *sketch_set_state(sketch *self, PyObject *state);

/* A lone structure can stand for a summary, and anything for a book. */
static inline bool can_become(const sketch_kind *from, const sketch_kind *to) {
    return from == to || to->form == BOOK || (to->form == SUMMARY && from->form == LONE);
}

/* A new reference to `object` as the given kind, or NULL with TypeError. */
sketch *as_kind(PyObject *object, const sketch_kind *kind);

/* The same for the kind of `self`, once both are idle. */
sketch *idle_partner(sketch *self, PyObject *object);

/* {part: digest}. */
PyObject *target_digests(sketch *self, size_t target);

#endif
