#include "bridge.h"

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

static PyObject *exception_for(lk_status status) {
    const char *name = "MergeError";
    switch (status) {
    case LK_ENOMEM: return Py_NewRef(PyExc_MemoryError);
    case LK_ERANGE: return Py_NewRef(PyExc_ValueError);
    case LK_EOVERFLOW: return Py_NewRef(PyExc_OverflowError);
    case LK_EFULL: name = "FullError"; break;
    case LK_EMISSING:
    case LK_EUNKNOWN: name = "UnanswerableError"; break;
    case LK_ENOTLK:
    case LK_EVERSION:
    case LK_ECORRUPT:
    case LK_ELIMIT: name = "FormatError"; break;
    case LK_EDUPLICATE: name = "DuplicateShardError"; break;
    case LK_EABSENT:
    case LK_ESATURATED:
    case LK_EFORGET: name = "RemoveError"; break;
    default: break;
    }
    return import_name("lakar._errors", name);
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

PyObject *raise_status(lk_status status, const char *message) {
    PyObject *type = exception_for(status);
    if (!type) return NULL;
    if (!message || !*message) message = lk_status_text(status);
    PyErr_Format(type, "%s%s", message, way_out(status));
    Py_DECREF(type);
    return NULL;
}
