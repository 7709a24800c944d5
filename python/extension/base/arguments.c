#include "base/arguments.h"

#include <math.h>

bool unpack_arguments(PyObject *const *arguments, Py_ssize_t count, PyObject *keywords,
                      char *const *names, Py_ssize_t required, PyObject **out) {
    if (count > required + 1) {
        PyErr_Format(PyExc_TypeError, "expected at most %zd arguments, got %zd", required + 1,
                     count);
        return false;
    }
    for (Py_ssize_t i = 0; i <= required; i++) out[i] = i < count ? arguments[i] : NULL;
    for (Py_ssize_t k = 0; keywords && k < PyTuple_GET_SIZE(keywords); k++) {
        PyObject *keyword = PyTuple_GET_ITEM(keywords, k);
        Py_ssize_t i = required;
        while (i >= count && PyUnicode_CompareWithASCIIString(keyword, names[i])) i--;
        if (i < count) {
            PyErr_Format(PyExc_TypeError, "unexpected keyword argument %R", keyword);
            return false;
        }
        out[i] = arguments[count + k];
    }
    for (Py_ssize_t i = 0; i < required; i++) {
        if (out[i]) continue;
        PyErr_Format(PyExc_TypeError, "missing argument '%s'", names[i]);
        return false;
    }
    return true;
}

bool read_given_weight(PyObject *object, bool whole, weight_value *out) {
    *out = (weight_value){.units = 1};
    if (object && !read_weight(object, out)) return false;
    return !whole || is_whole(*out) || fail(PyExc_ValueError, WEIGHT_NOT_WHOLE);
}

/* A float will do if it is whole, since people write a capacity as 1e6. */
static bool read_up_to(PyObject *object, uint64_t most, uint64_t *value) {
    if (object == Py_None) return true;
    bool whole_float =
        PyFloat_Check(object) && PyFloat_AS_DOUBLE(object) == floor(PyFloat_AS_DOUBLE(object));
    PyObject *integer = whole_float ? PyNumber_Long(object) : PyNumber_Index(object);
    if (!integer) return false;
    *value = PyLong_AsUnsignedLongLong(integer);
    Py_DECREF(integer);
    if (!PyErr_Occurred() && *value <= most) return true;
    PyErr_Clear();
    PyErr_Format(PyExc_ValueError, "%R is not between 0 and %llu", object,
                 (unsigned long long)most);
    return false;
}

int to_uint64(PyObject *object, void *out) {
    return read_up_to(object, UINT64_MAX, out);
}

int to_size(PyObject *object, void *out) {
    uint64_t value = *(size_t *)out;
    if (!read_up_to(object, SIZE_MAX, &value)) return false;
    *(size_t *)out = (size_t)value;
    return true;
}

int to_limit(PyObject *object, void *out) {
    *(size_t *)out = SIZE_MAX;
    return to_size(object, out);
}

bool read_top_arguments(PyObject *arguments, PyObject *keywords, size_t *limit, int *doubtful) {
    *limit = DEFAULT_TOP;
    *doubtful = false;
    return parse_arguments(arguments, keywords, "|O&$p:top", NAMES("n", "doubtful"), to_limit,
                           limit, doubtful);
}

int to_unsigned(PyObject *object, void *out) {
    uint64_t value = *(unsigned *)out;
    if (!read_up_to(object, UINT_MAX, &value)) return false;
    *(unsigned *)out = (unsigned)value;
    return true;
}

int to_double(PyObject *object, void *out) {
    if (object != Py_None) *(double *)out = PyFloat_AsDouble(object);
    return !PyErr_Occurred();
}

int to_duration(PyObject *object, void *out) {
    if (object == Py_None) return true;
    PyObject *number = call_python("lakar._times", "duration", "(O)", object);
    if (number) *(double *)out = PyFloat_AsDouble(number);
    Py_XDECREF(number);
    return number != NULL;
}

int to_period(PyObject *object, void *out) {
    double seconds = 0;
    if (!to_duration(object, &seconds)) return false;
    *(int64_t *)out = (int64_t)seconds;
    return (seconds && seconds == floor(seconds)) ||
           fail(PyExc_ValueError, "a bucket must be a whole number of seconds");
}

int to_start(PyObject *object, void *out) {
    return object == Py_None || read_time(object, out);
}

/* Rounds up: an end within a second must not leave out what came earlier in that second. */
int to_end(PyObject *object, void *out) {
    if (object == Py_None) return true;
    PyObject *late =
        read_time(object, out) ? call_python("lakar._times", "has_fraction", "(O)", object) : NULL;
    if (!late) return false;
    *(int64_t *)out += late == Py_True;
    Py_DECREF(late);
    return true;
}

/* Stands for an epsilon or delta that was not given. */
#define NO_RATE (-HUGE_VAL)

const cms_request blank_cms_request = {NO_RATE, NO_RATE, UINT64_MAX, UINT_MAX, 64};

bool resolve_cms_shape(cms_request request, lk_cms_shape *shape) {
    cms_request blank = blank_cms_request;
    bool by_epsilon = request.epsilon != blank.epsilon, by_delta = request.delta != blank.delta;
    bool by_width = request.width != blank.width, by_depth = request.depth != blank.depth;
    const char *fault = NULL;
    lk_cms_shape implied = {0};
    if ((by_epsilon && by_width) || (by_delta && by_depth))
        fault = "give epsilon or width, and delta or depth, but not both of a pair";
    else if (lk_cms_shape_for(&implied, by_epsilon ? request.epsilon : LK_DEFAULT_EPSILON,
                              by_delta ? request.delta : LK_DEFAULT_DELTA))
        fault = "epsilon and delta must lie between 0 and 1, and give a size that can be addressed";
    if (by_epsilon || by_width) shape->width = by_width ? request.width : implied.width;
    if (by_delta || by_depth) shape->depth = by_depth ? request.depth : implied.depth;
    shape->counter_bits = request.counter_bits;
    if (!fault && !lk_cms_memory_for(*shape))
        fault =
            "width must be at least 1 and addressable, depth 1 to 64, and counter_bits 32 or 64";
    return !fault || fail(PyExc_ValueError, fault);
}

static bool add_part(PyObject *name, unsigned *parts) {
    lk_key text;
    lk_part part = plain_key(name, &text) ? lk_part_named(text.data, text.size) : 0;
    if (!part)
        PyErr_Format(PyExc_ValueError, "%R is not one of %s", name,
                     lk_name_parts(LK_ALL_PARTS, ", ").text);
    *parts |= part;
    return part != 0;
}

int to_parts(PyObject *object, void *out) {
    if (object == Py_None) return true;
    PyObject *names = PyUnicode_Check(object) ? PyObject_CallMethod(object, "split", "s", ",")
                                              : PySequence_List(object);
    if (!names) return false;
    *(unsigned *)out = 0;
    bool known = true;
    for (Py_ssize_t i = 0; known && i < PyList_GET_SIZE(names); i++)
        known = add_part(PyList_GET_ITEM(names, i), out);
    Py_DECREF(names);
    return known;
}

PyObject *part_names(unsigned parts) {
    PyObject *names = PyUnicode_FromString(lk_name_parts(parts, " ").text);
    if (names) Py_SETREF(names, PyUnicode_Split(names, NULL, -1));
    if (names) Py_SETREF(names, PyList_AsTuple(names));
    return names;
}
