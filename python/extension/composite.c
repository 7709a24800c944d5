#include "composite.h"

#include "shards.h"

#define SETTINGS_FORMAT "|O&$O&O&O&O&O&O&O&O&O&O&O&zzz"
#define SETTINGS_NAMES                                                                             \
    "parts", "epsilon", "delta", "width", "depth", "counter_bits", "precision", "keep",            \
        "capacity", "fp_rate", "exact_memory_limit", "seed", "shard", "key_name", "weight_name"
#define SETTINGS_FIELDS(out, size)                                                                 \
    to_parts, &(out)->config.parts, CMS_REQUEST_FIELDS(size), to_unsigned,                         \
        &(out)->config.precision, to_size, &(out)->config.top.keep, to_uint64,                     \
        &(out)->config.capacity, to_double, &(out)->config.fp_rate, to_size,                       \
        &(out)->config.exact_memory_limit, to_uint64, &(out)->options.seed, &(out)->shard,         \
        &(out)->subject.key, &(out)->subject.weight

bool read_settings(PyObject *arguments, PyObject *keywords, bool timed, settings *out) {
    cms_request size = blank_cms_request();
    bool parsed = timed ? parse_arguments(arguments, keywords, "O" SETTINGS_FORMAT ":Timeline",
                                          NAMES("every", SETTINGS_NAMES), &out->every,
                                          SETTINGS_FIELDS(out, size))
                        : parse_arguments(arguments, keywords, SETTINGS_FORMAT ":Summary",
                                          NAMES(SETTINGS_NAMES), SETTINGS_FIELDS(out, size));
    if (parsed && !out->config.top.keep) {
        PyErr_SetString(PyExc_ValueError, "keep must be at least 1");
        return false;
    }
    return parsed && resolve_cms_shape(size, &out->config.cms);
}

static bool name_open_shard(sketch *self, const char *name) {
    self->open_shard.id = name ? lk_shard_id(name, strlen(name)) : 0;
    Py_XSETREF(self->shard_name, name ? PyBytes_FromString(name) : NULL);
    return !name || self->shard_name;
}

PyObject *collapse_shards(sketch *self, PyObject *arguments, PyObject *keywords) {
    const char *name = NULL;
    if (!parse_arguments(arguments, keywords, "|z:collapse_shards", NAMES("name"), &name))
        return NULL;
    self->open_shard = shard_totals(self);
    lk_provenance_clear_shards(self->kind->provenance(self->state));
    if (!name_open_shard(self, name) || !seal_shard(self)) return NULL;
    Py_RETURN_NONE;
}

static bool label(sketch *self, const settings *given) {
    if (given->subject.key || given->subject.weight) {
        lk_status status =
            lk_provenance_set_subject(self->kind->provenance(self->state), given->subject);
        if (status) return raise_status(status, NULL) != NULL;
    }
    self->seed = given->options.seed;
    return name_open_shard(self, given->shard);
}

PyObject *wrap_with_settings(const sketch_kind *kind, void *state, const settings *given) {
    PyObject *self = sketch_wrap(kind, state);
    if (self && !label((sketch *)self, given)) Py_CLEAR(self);
    return self;
}

static PyObject *subject_object(sketch *self) {
    lk_subject subject;
    if (!lk_provenance_subject(self->kind->provenance(self->state), &subject)) Py_RETURN_NONE;
    PyObject *key = text_object(subject.key), *weight = text_object(subject.weight),
             *filter = text_object(subject.filter);
    return Py_BuildValue("{sN sN sN}", "key", key, "weight", weight, "filter", filter);
}

static PyObject *shard_list(sketch *self) {
    PyObject *names = shard_names(self->kind->provenance(self->state));
    if (names) Py_SETREF(names, PyDict_Values(names));
    if (names && has_open_rows(self)) {
        PyObject *name = text_object(open_shard_name(self));
        if (!name || PyList_Append(names, name)) Py_CLEAR(names);
        Py_XDECREF(name);
    }
    if (names && PyList_Sort(names)) Py_CLEAR(names);
    return names;
}

/* Takes over both. */
static PyObject *joined(PyObject *fields, PyObject *more) {
    if (fields && (!more || PyDict_Update(fields, more))) Py_CLEAR(fields);
    Py_XDECREF(more);
    return fields;
}

PyObject *describe_composite(sketch *self, PyObject *fields, const lk_config *config,
                             uint64_t seed) {
    if (config->parts & LK_CMS)
        fields = joined(fields,
                        Py_BuildValue("{sK sI sI}", "width", config->cms.width, "depth",
                                      config->cms.depth, "counter_bits", config->cms.counter_bits));
    if (config->parts & LK_HLL)
        fields = joined(fields, Py_BuildValue("{sI}", "precision", config->precision));
    if (config->parts & LK_TOP)
        fields = joined(fields, Py_BuildValue("{sn}", "keep", config->top.keep));
    if (config->parts & (LK_BLOOM | LK_CUCKOO))
        fields = joined(fields, Py_BuildValue("{sK sd}", "capacity", config->capacity, "fp_rate",
                                              config->fp_rate));
    lk_shard totals = shard_totals(self);
    return joined(fields,
                  Py_BuildValue("{sN sK sN sN sK sK sK}", "parts", part_names(config->parts),
                                "seed", seed, "subject", subject_object(self), "shards",
                                shard_list(self), "records", totals.records, "skipped",
                                totals.skipped, "rounded", totals.rounded));
}
