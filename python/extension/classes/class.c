/* lakar.Sketch. */
#include "classes/class.h"

#include "sketch/shards.h"

static PyObject *describe(sketch *self, PyObject *unused UNUSED) {
    return self->kind->describe(self);
}

PyObject *described_field(PyObject *self, void *name) {
    PyObject *fields = describe((sketch *)self, NULL);
    if (!fields) return NULL;
    PyObject *value = PyMapping_GetItemString(fields, name);
    Py_DECREF(fields);
    return value;
}

static PyObject *represent(PyObject *object) {
    sketch *self = (sketch *)object;
    PyObject *fields = describe(self, NULL);
    PyObject *text = fields ? PyUnicode_FromFormat("<%s", Py_TYPE(object)->tp_name) : NULL;
    for (const char *const *name = self->kind->shown; text && *name; name++)
        Py_SETREF(text, PyUnicode_FromFormat("%U %s=%R", text, *name,
                                             PyDict_GetItemString(fields, *name)));
    if (text) Py_SETREF(text, PyUnicode_FromFormat("%U>", text));
    Py_XDECREF(fields);
    return text;
}

static PyObject *compare(PyObject *self, PyObject *other, int operation) {
    if ((operation != Py_EQ && operation != Py_NE) || !kind_of(Py_TYPE(other)))
        Py_RETURN_NOTIMPLEMENTED;
    PyObject *mine = PyObject_GetAttrString(self, "digests");
    PyObject *theirs = mine ? PyObject_GetAttrString(other, "digests") : NULL;
    PyObject *verdict = theirs ? PyObject_RichCompare(mine, theirs, operation) : NULL;
    Py_XDECREF(mine);
    Py_XDECREF(theirs);
    return verdict;
}

static PyObject *save(PyObject *self, PyObject *path) {
    return call_python("lakar._files", "save", "(OO)", self, path);
}

static PyObject *load(PyObject *type, PyObject *arguments, PyObject *keywords) {
    PyObject *path, *limit = Py_None;
    if (!parse_arguments(arguments, keywords, "O|O:load", NAMES("path", "memory_limit"), &path,
                         &limit))
        return NULL;
    return call_python("lakar._files", "load_as", "(OOO)", type, path, limit);
}

static PyObject *get_memory(PyObject *object, void *unused UNUSED) {
    sketch *self = (sketch *)object;
    return PyLong_FromSize_t(self->kind->memory(idle_state(self)));
}

static PyObject *size_of(sketch *self, PyObject *unused UNUSED) {
    return PyLong_FromSize_t(sizeof *self + self->kind->memory(idle_state(self)));
}

static PyObject *get_skipped(PyObject *self, void *unused UNUSED) {
    return PyLong_FromUnsignedLongLong(shard_totals((sketch *)self, 0).skipped);
}

static PyObject *get_digests(PyObject *self, void *unused UNUSED) {
    return target_digests((sketch *)self, 0);
}

static PyMethodDef methods[] = {
    METHOD("merge", sketch_merge, KEYWORDS, "($self, other, *, force=False)",
           "Take in all that `other` has seen; a refusal changes nothing.\n\n"
           "`force` overrides a repeated shard or a different subject, never a parameter."),
    METHOD("copy", sketch_copy, METH_NOARGS, "($self, /)", "An independent copy."),
    METHOD("info", describe, METH_NOARGS, "($self, /)", "Parameters, fill and present error."),
    METHOD("save", save, METH_O, "($self, path, /)",
           "Write a .lk file, atomically and durably: a crash leaves the old file or the new."),
    METHOD("load", load, KEYWORDS | METH_CLASS, "($type, path, memory_limit=None)",
           "Read this class from a .lk file, where it may be one part of a summary."),
    METHOD("to_bytes", sketch_to_bytes, METH_NOARGS, "($self, /)", "The contents of a .lk file."),
    METHOD("from_bytes", sketch_from_bytes, KEYWORDS | METH_CLASS,
           "($type, data, memory_limit=None)", "As load(), from a file's contents."),
    METHOD("__copy__", sketch_copy, METH_NOARGS, "($self, /)", ""),
    METHOD("__deepcopy__", sketch_copy, METH_O, "($self, memo, /)", ""),
    METHOD("__reduce__", sketch_reduce, METH_NOARGS, "($self, /)", ""),
    METHOD("__setstate__", sketch_set_state, METH_O, "($self, state, /)", ""),
    METHOD("__sizeof__", size_of, METH_NOARGS, "($self, /)", ""),
    {0},
};

static PyGetSetDef attributes[] = {
    {"memory", get_memory, NULL, "Bytes held now.", NULL},
    {"skipped", get_skipped, NULL, "Rows passed over for want of a key or a time.", NULL},
    {"digests", get_digests, NULL, "A hash of each structure's state, as `lakar info` prints it.",
     NULL},
    FIELD("seed", "Of the key hash. Only equal seeds merge."),
    {0},
};

PyTypeObject sketch_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "lakar.Sketch",
    .tp_doc = "What all of lakar's classes share: merging, comparing, copying and saving.",
    .tp_basicsize = sizeof(sketch),
    .tp_itemsize = sizeof(lk_shard),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .tp_dealloc = sketch_destroy,
    .tp_repr = represent,
    .tp_richcompare = compare,
    .tp_hash = PyObject_HashNotImplemented,
    .tp_methods = methods,
    .tp_getset = attributes,
};
