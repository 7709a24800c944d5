/* Blocks from Python objects, under the GIL. */
#include "columns/block.h"

/* The chunk owns its objects, so one may be swapped for another that holds its text. */
static PyObject **objects_at(const chunk *source, size_t start) {
    return (PyObject **)value_at(source, start);
}

/* The exception will come again when its row is first. An interrupt will not, so it stays. */
static size_t stop_at(size_t row, block *out) {
    out->refused = (refusal){0};
    if (!row || !PyErr_ExceptionMatches(PyExc_Exception)) return 0;
    PyErr_Clear();
    return row;
}

/* False, without raising, unless all are missing or fit one 64-bit type. */
static bool decode_integers(PyObject *const *objects, size_t count, block *out, size_t at) {
    bool any_negative = false, any_huge = false;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = 0;
        if (PyLong_CheckExact(objects[i])) {
            int overflow;
            long long value = PyLong_AsLongLongAndOverflow(objects[i], &overflow);
            key = overflow ? PyLong_AsUnsignedLongLong(objects[i]) : (uint64_t)value;
            if (overflow && PyErr_Occurred()) {
                PyErr_Clear();
                return false;
            }
            any_negative |= !overflow && value < 0;
            any_huge |= overflow;
        } else if (is_missing(objects[i])) {
            mark_missing(out, at + i);
        } else {
            return false;
        }
        out->keys.integers[at + i] = key;
    }
    out->key_type = any_negative ? LK_KEYS_INT64 : LK_KEYS_UINT64;
    return !(any_negative && any_huge);
}

size_t decode_object_keys(const chunk *source, size_t start, size_t count, block *out, size_t at) {
    PyObject **objects = objects_at(source, start);
    if (decode_integers(objects, count, out, at)) return count;
    out->key_type = LK_KEYS_BYTES;
    for (size_t i = 0; i < count; i++) {
        lk_key *key = &out->keys.text[at + i];
        if (plain_key(objects[i], key)) continue;
        if (is_missing(objects[i])) {
            *key = (lk_key){"", 0};
            mark_missing(out, at + i);
            continue;
        }
        PyObject *owner = key_text(objects[i], key);
        if (!owner) return stop_at(i, out);
        Py_SETREF(objects[i], owner);
    }
    return count;
}

size_t decode_object_weights(const chunk *source, size_t start, size_t count, block *out,
                             size_t at) {
    PyObject **objects = objects_at(source, start);
    for (size_t i = 0; i < count; i++) {
        if (is_missing(objects[i]))
            out->weights[at + i] = (weight_value){0};
        else if (!read_weight(objects[i], &out->weights[at + i]))
            return stop_at(i, out);
    }
    return count;
}

size_t decode_object_times(const chunk *source, size_t start, size_t count, block *out, size_t at) {
    PyObject **objects = objects_at(source, start);
    for (size_t i = 0; i < count; i++) {
        if (is_missing(objects[i]))
            mark_missing(out, at + i);
        else if (!read_time(objects[i], &out->times[at + i]))
            return stop_at(i, out);
    }
    return count;
}
