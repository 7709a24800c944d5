#include "storage.h"

#include "arguments.h"
#include "shards.h"

PyObject *sketch_to_bytes(sketch *self, PyObject *unused UNUSED) {
    if (!seal_shard(self)) return NULL;
    lk_buffer file = {0};
    lk_status status = self->kind->save(self->state, &file);
    if (status) return raise_status(status, NULL);
    PyObject *bytes = PyBytes_FromStringAndSize((const char *)file.data, (Py_ssize_t)file.size);
    lk_buffer_free(&file);
    return bytes;
}

static const lk_options no_limit = {.load_limit = UINT64_MAX};

static sketch *load_kind(const sketch_kind *kind, const void *data, Py_ssize_t size,
                         const lk_options *options) {
    void *state;
    lk_error why = {0};
    lk_status status = kind->load(&state, data, (size_t)size, options, &why);
    return (sketch *)(status ? raise_status(status, why.message) : sketch_wrap(kind, state));
}

sketch *as_kind(PyObject *object, const sketch_kind *kind) {
    if (Py_IS_TYPE(object, kind->type)) return (sketch *)Py_NewRef(object);
    if (kind != &summary_kind || !is_sketch(object) || !((sketch *)object)->kind->part)
        return (sketch *)PyErr_Format(PyExc_TypeError, "expected a %s, not %s", kind->type->tp_name,
                                      Py_TYPE(object)->tp_name);
    PyObject *file = sketch_to_bytes((sketch *)object, NULL);
    if (!file) return NULL;
    sketch *summary = load_kind(kind, PyBytes_AS_STRING(file), PyBytes_GET_SIZE(file), &no_limit);
    Py_DECREF(file);
    return summary;
}

/* The kind of a file that holds one structure and nothing else; otherwise that of a summary. */
static const sketch_kind *narrowest_kind(const lk_summary *summary) {
    const lk_provenance *provenance = lk_summary_provenance(summary);
    lk_summary_info info = lk_summary_describe(summary);
    const lk_shard *shards;
    lk_subject subject;
    if (info.scale || info.has_negative || info.assumes_removals ||
        lk_provenance_shards(provenance, &shards) || lk_provenance_subject(provenance, &subject))
        return &summary_kind;
    for (const sketch_kind *const *kind = all_kinds; *kind; kind++)
        if ((*kind)->part == info.config.parts) return *kind;
    return &summary_kind;
}

/* `wanted` is a lone structure's kind, or NULL for whatever the file holds. */
static PyObject *load_by_contents(const sketch_kind *wanted, const Py_buffer *file,
                                  const lk_options *options) {
    lk_contents contents = {0};
    lk_error why = {0};
    lk_status status = lk_load(&contents, file->buf, (size_t)file->len, options, &why);
    if (status) return raise_status(status, why.message);
    if (!wanted) wanted = contents.timeline ? &timeline_kind : narrowest_kind(contents.summary);
    if (wanted == &timeline_kind) return sketch_wrap(wanted, contents.timeline);
    if (wanted == &summary_kind) return sketch_wrap(wanted, contents.summary);

    PyObject *origins =
        contents.summary ? shard_names(lk_summary_provenance(contents.summary)) : PyDict_New();
    lk_contents_free(&contents);
    sketch *lone = origins ? load_kind(wanted, file->buf, file->len, options) : NULL;
    if (lone && PyDict_GET_SIZE(origins)) lone->origins = Py_NewRef(origins);
    Py_XDECREF(origins);
    return (PyObject *)lone;
}

static PyObject *load_arguments(const sketch_kind *wanted, PyObject *arguments,
                                PyObject *keywords) {
    Py_buffer file;
    lk_options options = {0};
    if (!parse_arguments(arguments, keywords, "y*|O&:from_bytes", NAMES("data", "memory_limit"),
                         &file, to_uint64, &options.load_limit))
        return NULL;
    /* Shards matter only to the structures that a repeated one would change. */
    bool needs_contents = !wanted || (wanted->part & ~(LK_HLL | LK_BLOOM));
    PyObject *loaded = needs_contents ? load_by_contents(wanted, &file, &options)
                                      : (PyObject *)load_kind(wanted, file.buf, file.len, &options);
    PyBuffer_Release(&file);
    return loaded;
}

PyObject *sketch_from_bytes(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    const sketch_kind *const *kind = all_kinds;
    while (*kind && (*kind)->type != type) kind++;
    return load_arguments(*kind, arguments, keywords);
}

PyObject *any_from_bytes(PyObject *module UNUSED, PyObject *arguments, PyObject *keywords) {
    return load_arguments(NULL, arguments, keywords);
}

static PyObject *or_none(PyObject *object) {
    return object ? object : Py_None;
}

PyObject *sketch_reduce(sketch *self, PyObject *unused UNUSED) {
    PyObject *file = sketch_to_bytes(self, NULL);
    if (!file) return NULL;
    lk_shard open = self->open_shard;
    return Py_BuildValue("N(NK)(KKKOO)",
                         PyObject_GetAttrString((PyObject *)Py_TYPE(self), "from_bytes"), file,
                         no_limit.load_limit, open.skipped, open.id, self->seed,
                         or_none(self->shard_name), or_none(self->origins));
}

PyObject *sketch_set_state(sketch *self, PyObject *state) {
    unsigned long long skipped, id, seed;
    PyObject *name, *origins;
    if (!PyArg_Parse(state, "(KKKOO)", &skipped, &id, &seed, &name, &origins)) return NULL;
    if (PyBytes_Check(name)) Py_XSETREF(self->shard_name, Py_NewRef(name));
    if (PyDict_Check(origins)) Py_XSETREF(self->origins, Py_NewRef(origins));
    idle_state(self);
    self->open_shard = (lk_shard){.id = id, .skipped = skipped};
    self->seed = seed;
    Py_RETURN_NONE;
}

static bool add_digest(PyObject *digests, sketch *whole, lk_part part) {
    uint64_t digest;
    lk_status status = whole->kind->digest(idle_state(whole), part, &digest);
    if (status) return status == LK_EMISSING || raise_status(status, NULL);
    char text[17];
    snprintf(text, sizeof text, "%016" PRIx64, digest);
    PyObject *value = PyUnicode_FromString(text);
    bool stored = value && PyDict_SetItemString(digests, lk_part_name(part), value) == 0;
    Py_XDECREF(value);
    return stored;
}

PyObject *sketch_digests(PyObject *self, void *unused UNUSED) {
    sketch *whole =
        as_kind(self, Py_IS_TYPE(self, timeline_kind.type) ? &timeline_kind : &summary_kind);
    PyObject *digests = whole ? PyDict_New() : NULL;
    for (unsigned part = 1; digests && part & LK_ALL_PARTS; part <<= 1)
        if (!add_digest(digests, whole, (lk_part)part)) Py_CLEAR(digests);
    Py_XDECREF(whole);
    return digests;
}
