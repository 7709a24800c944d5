/* The base class, and the means by which the others are defined. */
#ifndef LAKAR_PYTHON_CLASSES_CLASS_H
#define LAKAR_PYTHON_CLASSES_CLASS_H

#include "base/arguments.h"
#include "base/results.h"
#include "rows/rows.h"
#include "sketch/combine.h"
#include "sketch/storage.h"

extern PyTypeObject sketch_type;

/* The class defines `methods` and `attributes`. */
#define SKETCH_CLASS(name)                                                                         \
    .ob_base = {PyObject_HEAD_INIT(NULL) 0}, .tp_name = "lakar." name,                             \
    .tp_flags = Py_TPFLAGS_DEFAULT, .tp_base = &sketch_type, .tp_methods = methods,                \
    .tp_getset = attributes

/* An attribute that is read from the kind's description. */
PyObject *described_field(PyObject *self, void *name);
#define FIELD(name, doc)                                                                           \
    { name, described_field, NULL, doc, name }

#define SHOWN(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Gives the first four operations of a kind their types, for lk_<name>. */
#define DEFINE_HANDLE(name)                                                                        \
    static inline lk_status copy_state(void **out, const void *state) {                            \
        lk_##name *made = NULL;                                                                    \
        lk_status status = lk_##name##_copy(&made, state);                                         \
        *out = made;                                                                               \
        return status;                                                                             \
    }                                                                                              \
    static inline void destroy_state(void *state) {                                                \
        lk_##name##_free(state);                                                                   \
    }                                                                                              \
    static inline size_t state_memory(const void *state) {                                         \
        return lk_##name##_memory(state);                                                          \
    }                                                                                              \
    static inline lk_status save_state(const void *state, lk_buffer *out) {                        \
        return lk_##name##_save(state, out);                                                       \
    }

/* The class defines `type`, merge_states() and add_rows(). */
#define OPERATIONS                                                                                 \
    .type = &type, .copy = copy_state, .destroy = destroy_state, .memory = state_memory,           \
    .save = save_state, .merge = merge_states, .add = add_rows

/* The same with loading and merging, for a lone structure. */
#define DEFINE_LONE(name)                                                                          \
    DEFINE_HANDLE(name)                                                                            \
    static lk_status load_state(void **out, const void *data, size_t size,                         \
                                const lk_options *options, lk_error *why) {                        \
        lk_##name *made = NULL;                                                                    \
        lk_status status = lk_##name##_load(&made, data, size, options, why);                      \
        *out = made;                                                                               \
        return status;                                                                             \
    }                                                                                              \
    static lk_status merge_states(void *into, const void *from, unsigned flags UNUSED,             \
                                  lk_error *why) {                                                 \
        return lk_##name##_merge(into, from, why);                                                 \
    }

#define LONE_OPERATIONS(own_part)                                                                  \
    OPERATIONS, .form = LONE, .part = (own_part), .load = load_state, .describe = describe

/* Defines add() and add_rows() for a structure that takes no weight and refuses no key. */
#define DEFINE_SET_ADDS(name)                                                                      \
    static PyObject *add(sketch *self, PyObject *argument) {                                       \
        key_value key;                                                                             \
        if (!read_key(argument, &key)) return NULL;                                                \
        WITH_KEY(lk_##name##_add, idle_state(self), key);                                          \
        release_key(&key);                                                                         \
        Py_RETURN_NONE;                                                                            \
    }                                                                                              \
    static lk_status add_rows(void *state, const lk_records *batch, size_t *done UNUSED) {         \
        lk_##name##_add_many(state, batch->keys);                                                  \
        return LK_OK;                                                                              \
    }

/* Ends a lone structure's constructor. `sizes` says which ones it takes. */
static inline PyObject *take_lone(PyTypeObject *type, lk_status status, void *state,
                                  const char *sizes) {
    if (status) return raise_status(status, status == LK_ERANGE ? sizes : NULL);
    return (PyObject *)sketch_wrap(kind_of(type), state);
}

static inline const uint64_t *whole_weights(const lk_records *batch) {
    return batch->weights ? batch->weights->units : NULL;
}

#endif
