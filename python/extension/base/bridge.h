/* Calls into the package's Python modules, and exceptions for the library's statuses. */
#ifndef LAKAR_PYTHON_BASE_BRIDGE_H
#define LAKAR_PYTHON_BASE_BRIDGE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <lakar/lakar.h>

/* A new reference to `module.name`. */
PyObject *import_name(const char *module, const char *name);

/* Calls `module.name` with the tuple that `format` describes to Py_BuildValue(). */
PyObject *call_python(const char *module, const char *name, const char *format, ...);

#define UNUSED __attribute__((unused))

/* A method whose docstring opens with its signature, for help() and inspect. */
#define METHOD(name, function, flags, parameters, doc)                                             \
    { name, (PyCFunction)(void (*)(void))(function), flags, name parameters "\n--\n\n" doc }
enum { KEYWORDS = METH_VARARGS | METH_KEYWORDS, FAST_KEYWORDS = METH_FASTCALL | METH_KEYWORDS };

/* These raise and give NULL: one of lakar's own exceptions; that for a status, with `message` or
 * else the status's own text; and the same for a question, naming the parts that it lacks. */
void *raise_error(const char *name, const char *format, ...);
void *raise_status(lk_status status, const char *message);
void *raise_unanswered(lk_status status, lk_question_kind kind);

static inline bool fail(PyObject *type, const char *message) {
    PyErr_SetString(type, message);
    return false;
}

/* Raises for any status but LK_OK. `why` is optional. */
static inline bool succeeded(lk_status status, const lk_error *why) {
    if (status) raise_status(status, why ? why->message : NULL);
    return !status;
}

static inline PyObject *none_or_raise(lk_status status) {
    return status ? raise_status(status, NULL) : Py_NewRef(Py_None);
}

/* Gives `dict` with one more item. Takes over all three, and gives NULL if any is. */
PyObject *with_item(PyObject *dict, PyObject *key, PyObject *value);

static inline PyObject *with_field(PyObject *dict, const char *name, PyObject *value) {
    return with_item(dict, PyUnicode_FromString(name), value);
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
