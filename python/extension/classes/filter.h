/* What the Bloom and cuckoo classes have in common. */
#ifndef LAKAR_PYTHON_CLASSES_FILTER_H
#define LAKAR_PYTHON_CLASSES_FILTER_H

#include "classes/class.h"

#define FILTER_SIZE_FAULT                                                                          \
    "capacity must be at least 1, and fp_rate between 0 and 1 and within reach of a 64-bit hash"

/* Defines create(), contains_many() and `membership`, for `in`, over lk_<name>. */
#define DEFINE_FILTER(name, class_name)                                                            \
    DEFINE_LONE(name)                                                                              \
    static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {         \
        uint64_t capacity = 0;                                                                     \
        double rate = LK_DEFAULT_FP_RATE;                                                          \
        lk_options options = {0};                                                                  \
        if (!parse_arguments(arguments, keywords, "O&|O&$O&:" class_name,                          \
                             NAMES("capacity", "fp_rate", "seed"), to_uint64, &capacity,           \
                             to_double, &rate, to_uint64, &options.seed))                          \
            return NULL;                                                                           \
        lk_##name *filter = NULL;                                                                  \
        lk_status status = lk_##name##_new(&filter, capacity, rate, &options);                     \
        return take_lone(type, status, filter, FILTER_SIZE_FAULT);                                 \
    }                                                                                              \
    static int contains(PyObject *self, PyObject *argument) {                                      \
        key_value key;                                                                             \
        if (!read_key(argument, &key)) return -1;                                                  \
        bool found = WITH_KEY(lk_##name##_may_contain, idle_state((sketch *)self), key);           \
        release_key(&key);                                                                         \
        return found;                                                                              \
    }                                                                                              \
    static PySequenceMethods membership = {.sq_contains = contains};                               \
    static lk_status look_up(const void *state, const void *context UNUSED, lk_keys keys,          \
                             void *out) {                                                          \
        lk_##name##_may_contain_many(state, keys, out);                                            \
        return LK_OK;                                                                              \
    }                                                                                              \
    static PyObject *contains_many(sketch *self, PyObject *keys) {                                 \
        return ask_many(self, &(lookup){.type = &bool_answers, .look_up = look_up}, keys);         \
    }

#define FILTER_FIELDS                                                                              \
    FIELD("capacity", "The distinct keys that it was sized for."),                                 \
        FIELD("fp_rate", "The rate of false positives that was asked for."),                       \
        FIELD("current_fp_rate", "The rate that it has now; this reads the whole filter.")

#endif
