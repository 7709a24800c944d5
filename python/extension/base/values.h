/* One Python object, or one number of a column, as a key, a weight or a time. Functions that give
 * false or NULL have raised, except those on plain numbers, which need no GIL. */
#ifndef LAKAR_PYTHON_BASE_VALUES_H
#define LAKAR_PYTHON_BASE_VALUES_H

#include "base/bridge.h"

bool values_init(void);

/* None, NaN, NaT or pandas' NA. */
bool is_missing(PyObject *object);

/* An int or what stands for one, such as a NumPy integer, but no bool. */
bool is_integer(PyObject *object);

/* The bytes of an ASCII str or of a bytes object, in place; false for all else, without raising. */
static inline bool plain_key(PyObject *object, lk_key *out) {
    if (PyUnicode_CheckExact(object) && PyUnicode_IS_COMPACT_ASCII(object)) {
        *out = (lk_key){(PyASCIIObject *)object + 1, (size_t)PyUnicode_GET_LENGTH(object)};
        return true;
    }
    if (!PyBytes_CheckExact(object)) return false;
    *out = (lk_key){PyBytes_AS_STRING(object), (size_t)PyBytes_GET_SIZE(object)};
    return true;
}

/* The bytes of any key, and a new reference to the object that holds them. */
PyObject *key_text(PyObject *object, lk_key *out);

typedef struct {
    lk_key text; /* `data` is NULL for an integer */
    uint64_t integer;
    PyObject *owner;
} key_value;

bool read_unusual_key(PyObject *object, key_value *out);

/* Release with release_key(). */
static inline bool read_key(PyObject *object, key_value *out) {
    out->owner = NULL;
    return plain_key(object, &out->text) || read_unusual_key(object, out);
}

static inline void release_key(key_value *key) {
    Py_XDECREF(key->owner);
}

/* Calls `function` or `function_int`, as the key needs. */
#define WITH_KEY(function, state, key, ...)                                                        \
    ((key).text.data ? function(state, (key).text.data, (key).text.size, ##__VA_ARGS__)            \
                     : function##_int(state, (key).integer, ##__VA_ARGS__))

static inline lk_keys as_batch(const key_value *key) {
    return key->text.data ? lk_byte_keys(&key->text, 1) : lk_uint_keys(&key->integer, 1);
}

typedef struct {
    uint64_t units;
    uint8_t scale; /* the least that holds it */
    bool negative;
    bool rounded; /* it had more than LK_MAX_SCALE places */
} weight_value;

#define WEIGHT_TOO_LARGE "a weight must be finite and fit 64 bits"
#define WEIGHT_NOT_WHOLE                                                                           \
    "this structure takes whole weights from 0 up; a Summary takes negative and decimal ones"

bool read_weight(PyObject *object, weight_value *out);

static inline weight_value weight_of_integer(uint64_t bits, bool is_signed) {
    bool negative = is_signed && bits >> 63;
    return (weight_value){negative ? 0 - bits : bits, 0, negative, false};
}

/* The shortest decimal that gives this float back, so 0.1 is one tenth. `single` for a float32. */
bool weight_of_float(double value, bool single, weight_value *out);

/* value / 10^scale. */
bool weight_of_decimal(__int128 value, int scale, weight_value *out);

static inline bool is_whole(weight_value weight) {
    return !weight.scale && !weight.negative && !weight.rounded;
}

#define TIME_OUT_OF_RANGE                                                                          \
    "a time must lie in the years 1 to 9999; a number means seconds since 1970"

/* Seconds since 1970 UTC, rounded down. */
bool read_time(PyObject *object, int64_t *out);
bool time_of_float(double seconds, int64_t *out);

static inline bool is_valid_time(int64_t seconds) {
    return seconds >= -62135596800 && seconds <= 253402300799;
}

PyObject *time_object(int64_t seconds);

#endif
