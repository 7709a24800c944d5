#include "base/values.h"

#include <datetime.h>
#include <float.h>
#include <math.h>

enum { SECONDS_A_DAY = 86400 };

static PyObject *naive_epoch, *utc_epoch;

bool values_init(void) {
    PyDateTime_IMPORT;
    if (!PyDateTimeAPI) return false;
    naive_epoch = PyDateTime_FromDateAndTime(1970, 1, 1, 0, 0, 0, 0);
    utc_epoch = PyDateTimeAPI->DateTime_FromDateAndTime(
        1970, 1, 1, 0, 0, 0, 0, PyDateTime_TimeZone_UTC, PyDateTimeAPI->DateTimeType);
    return naive_epoch && utc_epoch;
}

/* Types are known by name so that neither NumPy nor pandas has to be imported. */
static bool type_name_has(PyObject *object, const char *part) {
    return strstr(Py_TYPE(object)->tp_name, part) != NULL;
}

static bool differs_from_itself(PyObject *object) {
    PyObject *verdict = PyObject_RichCompare(object, object, Py_NE);
    bool differs = verdict && PyObject_IsTrue(verdict) > 0;
    Py_XDECREF(verdict);
    PyErr_Clear(); /* a signalling NaN, which is refused when it is read */
    return differs;
}

bool is_missing(PyObject *object) {
    if (object == Py_None) return true;
    if (PyLong_Check(object) || PyUnicode_Check(object)) return false;
    if (PyFloat_Check(object)) return isnan(PyFloat_AS_DOUBLE(object));
    if (PyDateTime_CheckExact(object)) return false;
    if (type_name_has(object, "Decimal") || type_name_has(object, "numpy.float") ||
        type_name_has(object, "numpy.datetime64"))
        return differs_from_itself(object);
    return type_name_has(object, "NAType") || type_name_has(object, "NaTType");
}

bool is_integer(PyObject *object) {
    if (PyLong_Check(object)) return !PyBool_Check(object);
    return PyIndex_Check(object) && !type_name_has(object, "numpy.bool") &&
           !PySequence_Check(object);
}

static PyObject *utf8_text(PyObject *text, lk_key *out) {
    Py_ssize_t size;
    out->data = PyUnicode_AsUTF8AndSize(text, &size);
    if (out->data) {
        out->size = (size_t)size;
        return Py_NewRef(text);
    }
    /* Lone surrogates stand for the bytes that were not UTF-8 when the text was read. */
    PyErr_Clear();
    PyObject *bytes = PyUnicode_AsEncodedString(text, "utf-8", "surrogateescape");
    if (bytes) plain_key(bytes, out);
    return bytes;
}

PyObject *key_text(PyObject *object, lk_key *out) {
    if (plain_key(object, out)) return Py_NewRef(object);
    if (PyUnicode_Check(object)) return utf8_text(object, out);
    if (PyBytes_Check(object)) {
        *out = (lk_key){PyBytes_AS_STRING(object), (size_t)PyBytes_GET_SIZE(object)};
        return Py_NewRef(object);
    }
    if (!is_integer(object))
        return PyErr_Format(PyExc_TypeError, "a key must be str, bytes or int, not %s",
                            Py_TYPE(object)->tp_name);
    PyObject *digits = PyNumber_ToBase(object, 10);
    if (!digits) return NULL;
    PyObject *owner = utf8_text(digits, out);
    Py_DECREF(digits);
    return owner;
}

bool read_unusual_key(PyObject *object, key_value *out) {
    if (PyLong_CheckExact(object)) {
        int overflow;
        long long value = PyLong_AsLongLongAndOverflow(object, &overflow);
        if (value >= 0) {
            *out = (key_value){.integer = (uint64_t)value};
            return true;
        }
    }
    out->owner = key_text(object, &out->text);
    return out->owner != NULL;
}

static bool weight_of_text(const char *text, size_t size, weight_value *out) {
    lk_amount amount;
    bool rounded = false;
    if (lk_amount_parse(text, size, &amount, &rounded)) return false;
    *out = (weight_value){amount.units, amount.scale, amount.negative, rounded};
    return true;
}

static weight_value at_least_scale(uint64_t units, unsigned scale, bool negative, bool rounded) {
    for (; scale && units % 10 == 0; scale--) units /= 10;
    return (weight_value){units, (uint8_t)scale, negative && units, rounded};
}

bool weight_of_float(double value, bool single, weight_value *out) {
    double size = fabs(value);
    if (!(size < 0x1p64)) return false;
    /* Apart, because their sum times a power of ten may have more digits than a double. */
    double whole = (double)(uint64_t)size, fraction = size - whole, power = 1;
    for (unsigned scale = 0;; scale++, power *= 10) {
        double digits = rint(fraction * power);
        uint64_t units = (uint64_t)whole * (uint64_t)power + (uint64_t)digits;
        double back = units >> DBL_MANT_DIG ? whole + digits / power : (double)units / power;
        bool same = single ? (float)back == (float)size : back == size;
        if (!same && scale < LK_MAX_SCALE) continue;
        /* Halves go away from zero, as they do in text. */
        if (!same && size * power < 0x1p52) units = (uint64_t)(size * power + 0.5);
        *out = at_least_scale(units, scale, value < 0, !same);
        return true;
    }
}

bool weight_of_decimal(__int128 value, int scale, weight_value *out) {
    const uint64_t ten_to_19 = 10000000000000000000U;
    unsigned __int128 size = value < 0 ? 0 - (unsigned __int128)value : (unsigned __int128)value;
    if (size <= UINT64_MAX && scale >= 0 && scale <= LK_MAX_SCALE) {
        *out = at_least_scale((uint64_t)size, (unsigned)scale, value < 0, false);
        return true;
    }
    char text[64];
    int length = snprintf(text, sizeof text, "%s%" PRIu64 "%019" PRIu64 "e%d", value < 0 ? "-" : "",
                          (uint64_t)(size / ten_to_19), (uint64_t)(size % ten_to_19), -scale);
    return weight_of_text(text, (size_t)length, out);
}

/* For numbers whose str() is their exact value: Decimal, big integers and NumPy's float16. */
static bool read_printed_weight(PyObject *object, weight_value *out) {
    if (!is_integer(object) && !type_name_has(object, "Decimal") &&
        !type_name_has(object, "numpy.float")) {
        PyErr_Format(PyExc_TypeError, "a weight must be int, float or Decimal, not %s",
                     Py_TYPE(object)->tp_name);
        return false;
    }
    PyObject *printed = PyObject_Str(object);
    if (!printed) return false;
    lk_key text;
    bool fits = plain_key(printed, &text) && weight_of_text(text.data, text.size, out);
    Py_DECREF(printed);
    return fits || fail(PyExc_OverflowError, WEIGHT_TOO_LARGE);
}

bool read_weight(PyObject *object, weight_value *out) {
    if (PyLong_Check(object)) {
        int overflow;
        *out = weight_of_integer((uint64_t)PyLong_AsLongLongAndOverflow(object, &overflow), true);
        if (!overflow) return true;
    } else if (PyFloat_Check(object) || type_name_has(object, "numpy.float32")) {
        return weight_of_float(PyFloat_AsDouble(object), !PyFloat_Check(object), out) ||
               fail(PyExc_OverflowError, WEIGHT_TOO_LARGE);
    }
    return read_printed_weight(object, out);
}

bool time_of_float(double seconds, int64_t *out) {
    if (!(fabs(seconds) < 0x1p62)) return false;
    *out = (int64_t)floor(seconds);
    return is_valid_time(*out);
}

static bool read_datetime(PyObject *object, int64_t *out) {
    bool naive = PyDateTime_DATE_GET_TZINFO(object) == Py_None;
    /* datetime's own subtraction, since a subclass such as pandas' may give any type. */
    PyObject *since = PyDateTimeAPI->DateTimeType->tp_as_number->nb_subtract(
        object, naive ? naive_epoch : utc_epoch);
    if (!since) return false;
    *out = (int64_t)PyDateTime_DELTA_GET_DAYS(since) * SECONDS_A_DAY +
           PyDateTime_DELTA_GET_SECONDS(since);
    Py_DECREF(since);
    return true;
}

bool read_time(PyObject *object, int64_t *out) {
    if (PyDateTime_Check(object) && !is_missing(object)) return read_datetime(object, out);
    PyObject *number = PyFloat_Check(object) || is_integer(object)
                           ? Py_NewRef(object)
                           : call_python("lakar._times", "seconds", "(O)", object);
    if (!number) return false;
    double seconds = PyFloat_AsDouble(number);
    Py_DECREF(number);
    if (seconds == -1 && PyErr_Occurred()) return false;
    return time_of_float(seconds, out) || fail(PyExc_ValueError, TIME_OUT_OF_RANGE);
}

PyObject *time_object(int64_t seconds) {
    PyObject *since = PyDelta_FromDSU(seconds / SECONDS_A_DAY, seconds % SECONDS_A_DAY, 0);
    PyObject *time = since ? PyNumber_Add(utc_epoch, since) : NULL;
    Py_XDECREF(since);
    return time;
}
