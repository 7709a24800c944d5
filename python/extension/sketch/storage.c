#include "sketch/storage.h"

#include "base/arguments.h"
#include "sketch/shards.h"

static sketch *copy_as(sketch *self, const sketch_kind *kind) {
    void *state;
    if (!seal_shard(self) || !succeeded(self->kind->copy(&state, self->state), NULL)) return NULL;
    sketch *copy = sketch_wrap(kind, state);
    if (!copy) return NULL;
    memcpy(copy->open_shard, self->open_shard, target_count(self) * sizeof *self->open_shard);
    copy->shard_name = Py_XNewRef(self->shard_name);
    copy->shard_id = self->shard_id;
    copy->seed = self->seed;
    if (self->provenance &&
        !succeeded(lk_provenance_copy(&copy->provenance, self->provenance), NULL))
        Py_CLEAR(copy);
    return copy;
}

sketch *sketch_copy(sketch *self, PyObject *unused UNUSED) {
    return copy_as(self, self->kind);
}

PyObject *sketch_to_bytes(sketch *self, PyObject *unused UNUSED) {
    lk_buffer file = {0};
    if (!seal_shard(self) || !succeeded(self->kind->save(self->state, &file), NULL)) return NULL;
    PyObject *bytes = PyBytes_FromStringAndSize((const char *)file.data, (Py_ssize_t)file.size);
    lk_buffer_free(&file);
    return bytes;
}

static bool is_blank(const lk_provenance *provenance) {
    return !lk_provenance_shards(provenance, NULL) &&
           !lk_provenance_subject(provenance, &(lk_subject){0});
}

static sketch *load_lone(const sketch_kind *kind, lk_key file, const lk_options *options) {
    void *state;
    lk_error why = {0};
    if (!succeeded(kind->load(&state, file.data, file.size, options, &why), &why)) return NULL;
    sketch *lone = sketch_wrap(kind, state);
    if (!lone) return NULL;
    if (!succeeded(lk_provenance_load(&lone->provenance, file.data, file.size, options, &why),
                   &why)) {
        Py_CLEAR(lone);
    } else if (is_blank(lone->provenance)) {
        lk_provenance_free(lone->provenance);
        lone->provenance = NULL;
    }
    return lone;
}

/* The kind of a file that holds one structure and nothing else; otherwise NULL. */
static const sketch_kind *lone_kind(const lk_book *book) {
    if (kind_for_book(book)->form != SUMMARY) return NULL;
    const lk_summary *summary = lk_measure_summary(lk_book_measure(book, 0));
    lk_summary_info info = lk_summary_describe(summary);
    bool is_plain = !info.scale && !info.has_negative && !info.assumes_removals &&
                    is_blank(lk_summary_provenance(summary));
    return is_plain ? kind_with(LONE, info.config.parts) : NULL;
}

/* `wanted` is NULL for whatever the file holds. */
static sketch *load(const sketch_kind *wanted, lk_key file, const lk_options *options) {
    if (wanted && wanted->form == LONE) return load_lone(wanted, file, options);
    lk_book *book;
    lk_error why = {0};
    if (!succeeded(lk_load(&book, file.data, file.size, options, &why), &why)) return NULL;
    const sketch_kind *held = kind_for_book(book), *lone = wanted ? NULL : lone_kind(book);
    if (!wanted) wanted = held;
    if (!lone && can_become(held, wanted)) return sketch_wrap(wanted, book);
    lk_book_free(book);
    if (lone) return load_lone(lone, file, options);
    return raise_error("UnanswerableError", "the file holds a %s, not a %s", held->type->tp_name,
                       wanted->type->tp_name);
}

sketch *sketch_from_bytes(PyObject *owner, PyObject *arguments, PyObject *keywords) {
    Py_buffer file;
    lk_options options = {0};
    if (!parse_arguments(arguments, keywords, "y*|O&:from_bytes", NAMES("data", "memory_limit"),
                         &file, to_uint64, &options.load_limit))
        return NULL;
    sketch *loaded =
        load(kind_of((PyTypeObject *)owner), (lk_key){file.buf, (size_t)file.len}, &options);
    PyBuffer_Release(&file);
    return loaded;
}

static const lk_options no_limit = {.load_limit = UINT64_MAX};

/* A lone structure's file is that of a summary, but for the provenance. */
static sketch *enclose(sketch *lone, const sketch_kind *kind) {
    lk_buffer file = {0};
    if (!seal_shard(lone) || !succeeded(lone->kind->save(lone->state, &file), NULL)) return NULL;
    sketch *whole = load(kind, (lk_key){file.data, file.size}, &no_limit);
    lk_buffer_free(&file);
    if (!whole || !lone->provenance) return whole;
    lk_status status =
        lk_provenance_merge(provenance_at(whole, 0), lone->provenance, lone->kind->part, 0, NULL);
    if (!succeeded(status, NULL)) Py_CLEAR(whole);
    return whole;
}

sketch *as_kind(PyObject *object, const sketch_kind *kind) {
    const sketch_kind *own = kind_of(Py_TYPE(object));
    if (own == kind) return (sketch *)Py_NewRef(object);
    if (!own || !can_become(own, kind))
        return (sketch *)PyErr_Format(PyExc_TypeError, "expected a %s, not %s", kind->type->tp_name,
                                      Py_TYPE(object)->tp_name);
    return (own->form == LONE ? enclose : copy_as)((sketch *)object, kind);
}

sketch *idle_partner(sketch *self, PyObject *object) {
    sketch *other = as_kind(object, self->kind);
    if (!other) return NULL;
    guard_wait_both(&self->guard, &other->guard);
    idle_state(self);
    idle_state(other);
    return other;
}

PyObject *sketch_reduce(sketch *self, PyObject *unused UNUSED) {
    sketch *whole =
        as_kind((PyObject *)self, self->provenance ? kind_with(SUMMARY, 0) : self->kind);
    PyObject *file = whole ? sketch_to_bytes(whole, NULL) : NULL;
    Py_XDECREF(whole);
    if (!file) return NULL;
    uint64_t skipped = self->open_shard->skipped, id = self->shard_id;
    return Py_BuildValue("N(NK)(KKKO)",
                         PyObject_GetAttrString((PyObject *)Py_TYPE(self), "from_bytes"), file,
                         no_limit.load_limit, skipped, id, self->seed,
                         self->shard_name ? self->shard_name : Py_None);
}

PyObject *sketch_set_state(sketch *self, PyObject *state) {
    unsigned long long skipped, id, seed;
    PyObject *name;
    if (!PyArg_Parse(state, "(KKKO)", &skipped, &id, &seed, &name)) return NULL;
    idle_state(self);
    if (PyBytes_Check(name)) Py_XSETREF(self->shard_name, Py_NewRef(name));
    self->open_shard->skipped = skipped;
    self->shard_id = id;
    self->seed = seed;
    Py_RETURN_NONE;
}

PyObject *target_digests(sketch *self, size_t target) {
    sketch *whole =
        as_kind((PyObject *)self, self->kind->form == LONE ? kind_with(SUMMARY, 0) : self->kind);
    PyObject *digests = whole ? PyDict_New() : NULL;
    for (unsigned part = 1; digests && part & LK_ALL_PARTS; part <<= 1) {
        uint64_t digest = 0;
        lk_status status = lk_measure_digest(idle_target(whole, target), (lk_part)part, &digest);
        if (status == LK_EMISSING) continue;
        char text[17];
        snprintf(text, sizeof text, "%016" PRIx64, digest);
        digests = with_field(digests, lk_part_name((lk_part)part),
                             status ? raise_status(status, NULL) : text_object(text));
    }
    Py_XDECREF(whole);
    return digests;
}
