/* Calls into the package's Python modules, and exceptions for the library's statuses. */
#ifndef LAKAR_PYTHON_BRIDGE_H
#define LAKAR_PYTHON_BRIDGE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <lakar/lakar.h>

/* A new reference to `module.name`. */
PyObject *import_name(const char *module, const char *name);

/* Calls `module.name` with the tuple that `format` describes to Py_BuildValue(). */
PyObject *call_python(const char *module, const char *name, const char *format, ...);

/* Raises the exception for a status, with `message`, or else the status's own text. Gives NULL. */
PyObject *raise_status(lk_status status, const char *message);

static inline const char *if_missing(lk_status status, const char *message) {
    return status == LK_EMISSING ? message : NULL;
}

static inline PyObject *none_or_raise(lk_status status, const char *message) {
    return status ? raise_status(status, message) : Py_NewRef(Py_None);
}

/* A name or description from a file, which need not be UTF-8. */
static inline PyObject *text_object(const char *text) {
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

/* An exception put aside, so that other work can be done before it is raised. */
typedef struct {
    PyObject *type, *value, *traceback;
} held_error;

static inline held_error hold_error(void) {
    held_error error;
    PyErr_Fetch(&error.type, &error.value, &error.traceback);
    PyErr_NormalizeException(&error.type, &error.value, &error.traceback);
    return error;
}

static inline void raise_held(held_error *error) {
    PyErr_Restore(error->type, error->value, error->traceback);
    *error = (held_error){0};
}

#endif
