#include "base/bridge.h"

PyObject *import_name(const char *module, const char *name) {
    PyObject *imported = PyImport_ImportModule(module);
    if (!imported) return NULL;
    PyObject *found = PyObject_GetAttrString(imported, name);
    Py_DECREF(imported);
    return found;
}

PyObject *call_python(const char *module, const char *name, const char *format, ...) {
    va_list values;
    va_start(values, format);
    PyObject *arguments = Py_VaBuildValue(format, values);
    va_end(values);
    PyObject *function = arguments ? import_name(module, name) : NULL;
    PyObject *result = function ? PyObject_CallObject(function, arguments) : NULL;
    Py_XDECREF(function);
    Py_XDECREF(arguments);
    return result;
}

PyObject *with_item(PyObject *dict, PyObject *key, PyObject *value) {
    if (dict && (!key || !value || PyDict_SetItem(dict, key, value))) Py_CLEAR(dict);
    Py_XDECREF(key);
    Py_XDECREF(value);
    return dict;
}

static const char *exception_for(lk_status status) {
    switch (status) {
    case LK_EFULL: return "FullError";
    case LK_EMISSING:
    case LK_EUNKNOWN: return "UnanswerableError";
    case LK_ENOTLK:
    case LK_EVERSION:
    case LK_ECORRUPT:
    case LK_ELIMIT: return "FormatError";
    case LK_EDUPLICATE: return "DuplicateShardError";
    case LK_EABSENT:
    case LK_ESATURATED:
    case LK_EFORGET: return "RemoveError";
    default: return "MergeError";
    }
}

static const char *way_out(lk_status status) {
    switch (status) {
    case LK_ESUBJECT:
    case LK_EDUPLICATE: return "; force=True overrides this";
    case LK_EFULL:
        return "; a cuckoo filter needs a larger capacity=, an exact table a larger "
               "exact_memory_limit=";
    case LK_ELIMIT: return "; memory_limit= raises the limit";
    case LK_EFORGET: return "; only() drops the parts that cannot forget";
    default: return "";
    }
}

void *raise_error(const char *name, const char *format, ...) {
    va_list values;
    va_start(values, format);
    PyObject *type = import_name("lakar._errors", name);
    if (type) PyErr_FormatV(type, format, values);
    Py_XDECREF(type);
    va_end(values);
    return NULL;
}

void *raise_status(lk_status status, const char *message) {
    if (!message || !*message) message = lk_status_text(status);
    PyObject *built_in = status == LK_ENOMEM      ? PyExc_MemoryError
                         : status == LK_ERANGE    ? PyExc_ValueError
                         : status == LK_EOVERFLOW ? PyExc_OverflowError
                                                  : NULL;
    if (built_in) return PyErr_Format(built_in, "%s", message);
    return raise_error(exception_for(status), "%s%s", message, way_out(status));
}

void *raise_unanswered(lk_status status, lk_question_kind kind) {
    if (status != LK_EMISSING) return raise_status(status, NULL);
    return raise_error(exception_for(status), "this needs the part '%s'",
                       lk_name_parts(lk_parts_for(kind).answering, "' or '").text);
}
