/* The base class: one library object, and what all seven classes do with theirs. */
#ifndef LAKAR_PYTHON_SKETCH_H
#define LAKAR_PYTHON_SKETCH_H

#include "backlog.h"
#include "guard.h"

typedef struct sketch sketch;

/* Rows for the library. `weights` and `times` are NULL if the call had none. */
typedef struct {
    lk_keys keys;
    const lk_weights *weights;
    const int64_t *times;
} rows;

/* `*done` comes in as the number of rows; a failure sets it to how many were applied. */
typedef lk_status apply_fn(sketch *self, const rows *batch, size_t *done);
typedef lk_status combine_fn(void *into, const void *from, unsigned flags, lk_error *why);

static inline const uint64_t *whole_weights(const rows *batch) {
    return batch->weights ? batch->weights->units : NULL;
}

typedef enum { WEIGHTS_NONE, WEIGHTS_WHOLE, WEIGHTS_ANY } weight_rule;

/* What differs between the classes. */
typedef struct {
    PyTypeObject *type;
    lk_part part; /* of a lone structure; otherwise 0 */
    weight_rule weights;

    lk_status (*copy)(void **out, const void *state);
    void (*destroy)(void *state);
    size_t (*memory)(const void *state);
    lk_status (*save)(const void *state, lk_buffer *out);
    lk_status (*load)(void **out, const void *data, size_t size, const lk_options *options,
                      lk_error *why);

    apply_fn *add;
    /* For the backlog: succeeds only if so many adds cannot fail. NULL if none ever does. */
    lk_status (*reserve)(void *state, size_t keys, size_t bytes);
    combine_fn *merge;
    combine_fn *subtract;                /* optional */
    PyObject *(*describe)(sketch *self); /* a dict of parameters and state */
    const char *const *shown;            /* those of its keys that the repr shows, up to a NULL */

    /* Only where there is more than a lone structure. */
    lk_provenance *(*provenance)(void *state);
    lk_status (*digest)(const void *state, lk_part part, uint64_t *out);
} sketch_kind;

struct sketch {
    PyObject ob_base;
    void *state;
    const sketch_kind *kind;
    guard guard;
    lk_shard open_shard;  /* what has been added since the last shard was sealed (shards.h) */
    PyObject *shard_name; /* bytes, or NULL */
    uint64_t seed;        /* set along with the name, for the fingerprint */
    PyObject *origins;    /* a lone structure's shards, as {id: name}; or NULL */
    backlog backlog;
};

extern PyTypeObject sketch_type;
extern const sketch_kind count_min_kind, hyperloglog_kind, bloom_kind, cuckoo_kind, top_keys_kind,
    summary_kind, timeline_kind;

/* Up to a NULL. */
extern const sketch_kind *const all_kinds[];

static inline bool is_sketch(PyObject *object) {
    return Py_TYPE(object)->tp_base == &sketch_type;
}

/* Takes over `state`, also when it fails. */
PyObject *sketch_wrap(const sketch_kind *kind, void *state);

void apply_backlog(sketch *self);
void drop_backlog(sketch *self);

/* The state, up to date and with no batch at work on it (guard.h). */
static inline void *idle_state(sketch *self) {
    guard_wait(&self->guard);
    if (self->backlog.count) apply_backlog(self);
    return self->state;
}

/* Gives the first five operations of a kind their types, for lk_<name>. */
#define DEFINE_HANDLE(name)                                                                        \
    static lk_status copy_state(void **out, const void *state) {                                   \
        lk_##name *made = NULL;                                                                    \
        lk_status status = lk_##name##_copy(&made, state);                                         \
        *out = made;                                                                               \
        return status;                                                                             \
    }                                                                                              \
    static void destroy_state(void *state) {                                                       \
        lk_##name##_free(state);                                                                   \
    }                                                                                              \
    static size_t state_memory(const void *state) {                                                \
        return lk_##name##_memory(state);                                                          \
    }                                                                                              \
    static lk_status save_state(const void *state, lk_buffer *out) {                               \
        return lk_##name##_save(state, out);                                                       \
    }                                                                                              \
    static lk_status load_state(void **out, const void *data, size_t size,                         \
                                const lk_options *options, lk_error *why) {                        \
        lk_##name *made = NULL;                                                                    \
        lk_status status = lk_##name##_load(&made, data, size, options, why);                      \
        *out = made;                                                                               \
        return status;                                                                             \
    }

#define HANDLE_OPERATIONS                                                                          \
    .copy = copy_state, .destroy = destroy_state, .memory = state_memory, .save = save_state,      \
    .load = load_state

/* The same for a lone structure's merge, which takes no flags. */
#define DEFINE_COMBINE(wrapper, function)                                                          \
    static lk_status wrapper(void *into, const void *from, unsigned flags, lk_error *why) {        \
        (void)flags;                                                                               \
        return function(into, from, why);                                                          \
    }

#define SKETCH_CLASS(name)                                                                         \
    .ob_base = {PyObject_HEAD_INIT(NULL) 0}, .tp_name = "lakar." name,                             \
    .tp_basicsize = sizeof(sketch), .tp_flags = Py_TPFLAGS_DEFAULT, .tp_base = &sketch_type

/* A method whose docstring opens with its signature, for help() and inspect. */
#define METHOD(name, function, flags, parameters, doc)                                             \
    { name, (PyCFunction)(void (*)(void))(function), flags, name parameters "\n--\n\n" doc }
enum { KEYWORDS = METH_VARARGS | METH_KEYWORDS, FAST_KEYWORDS = METH_FASTCALL | METH_KEYWORDS };

/* An attribute that is read from the kind's description. */
PyObject *described_field(PyObject *self, void *name);
#define FIELD(name, doc)                                                                           \
    { name, described_field, NULL, doc, name }

#define SHOWN(...) ((const char *const[]){__VA_ARGS__, NULL})

#define ADD_UNWEIGHTED(function, doc)                                                              \
    METHOD("add", function, METH_O, "($self, key, /)", "Add a str, bytes or int." doc)

#define UNUSED __attribute__((unused))

PyObject *sketch_copy(sketch *self, PyObject *unused);

/* A new reference to `object` as the given kind, or NULL with TypeError. A lone structure becomes
 * a summary of one part. */
sketch *as_kind(PyObject *object, const sketch_kind *kind);

/* The same for the kind of `self`, once both are idle. */
static inline sketch *idle_partner(sketch *self, PyObject *object) {
    sketch *other = as_kind(object, self->kind);
    if (!other) return NULL;
    guard_wait_both(&self->guard, &other->guard);
    idle_state(self);
    idle_state(other);
    return other;
}

#endif
