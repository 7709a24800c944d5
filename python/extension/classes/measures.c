#include "classes/measures.h"

#include "sketch/shards.h"

#define SETTINGS_FORMAT "|O&$O&O&O&O&O&O&O&O&O&O&O&zzz"
#define SETTINGS_NAMES                                                                             \
    "parts", "epsilon", "delta", "width", "depth", "counter_bits", "precision", "keep",            \
        "capacity", "fp_rate", "exact_memory_limit", "seed", "shard", "key_name", "weight_name"
#define SETTINGS_FIELDS(out, size)                                                                 \
    to_parts, &(out)->config.parts, CMS_REQUEST_FIELDS(size), to_unsigned,                         \
        &(out)->config.precision, to_size, &(out)->config.top.keep, to_uint64,                     \
        &(out)->config.capacity, to_double, &(out)->config.fp_rate, to_size,                       \
        &(out)->config.exact_memory_limit, to_uint64, &(out)->seed, &(out)->shard,                 \
        &(out)->subject.key, &(out)->subject.weight

bool read_settings(PyObject *arguments, PyObject *keywords, bool timed, settings *out) {
    *out = (settings){.spec.config = &out->config,
                      .config = timed ? lk_default_bucket_config() : lk_default_config()};
    cms_request size = blank_cms_request;
    bool parsed = timed ? parse_arguments(arguments, keywords, "O&" SETTINGS_FORMAT ":Timeline",
                                          NAMES("every", SETTINGS_NAMES), to_period,
                                          &out->spec.period, SETTINGS_FIELDS(out, size))
                        : parse_arguments(arguments, keywords, SETTINGS_FORMAT ":Summary",
                                          NAMES(SETTINGS_NAMES), SETTINGS_FIELDS(out, size));
    if (!parsed) return false;
    if (out->subject.key || out->subject.weight) out->spec.subject = &out->subject;
    if (!out->config.top.keep) return fail(PyExc_ValueError, "keep must be at least 1");
    return resolve_cms_shape(size, &out->config.cms);
}

PyObject *new_book(PyTypeObject *type, const lk_measure_spec *specs, size_t count, uint64_t seed,
                   const char *shard) {
    lk_book *book;
    lk_error why = {0};
    if (!succeeded(lk_book_new(&book, specs, count, &(lk_options){.seed = seed}, &why), &why))
        return NULL;
    sketch *self = sketch_wrap(kind_of(type), book);
    if (self) self->seed = seed;
    if (self && !name_open_shard(self, shard)) Py_CLEAR(self);
    return (PyObject *)self;
}

PyObject *new_measure(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    settings given;
    if (!read_settings(arguments, keywords, kind_of(type)->form == TIMELINE, &given)) return NULL;
    return new_book(type, &given.spec, 1, given.seed, given.shard);
}

PyObject *collapse_shards(sketch *self, PyObject *arguments, PyObject *keywords) {
    const char *name = NULL;
    if (!parse_arguments(arguments, keywords, "|z:collapse_shards", NAMES("name"), &name))
        return NULL;
    for (size_t i = 0; i < target_count(self); i++) {
        self->open_shard[i] = shard_totals(self, i);
        lk_provenance_clear_shards(provenance_at(self, i));
    }
    if (!name_open_shard(self, name) || !seal_shard(self)) return NULL;
    Py_RETURN_NONE;
}

PyObject *expire(sketch *self, PyObject *time) {
    lk_span kept = lk_all_time();
    if (!read_time(time, &kept.since)) return NULL;
    for (size_t i = 0; i < target_count(self); i++) lk_measure_trim(idle_target(self, i), kept);
    Py_RETURN_NONE;
}

static PyObject *subject_object(const lk_measure *measure) {
    lk_subject subject;
    if (!lk_provenance_subject(lk_measure_provenance(measure), &subject)) Py_RETURN_NONE;
    PyObject *key = text_object(subject.key), *weight = text_object(subject.weight),
             *filter = text_object(subject.filter);
    return Py_BuildValue("{sN sN sN}", "key", key, "weight", weight, "filter", filter);
}

static PyObject *with_sizes(PyObject *fields, lk_description part) {
    for (const lk_fact *size = part.facts; size < part.facts + part.fact_count; size++) {
        if (size->is_inner) continue;
        fields = with_field(fields, size->name,
                            size->type == LK_FACT_SHARE
                                ? PyFloat_FromDouble(size->value.share)
                                : PyLong_FromUnsignedLongLong(size->value.count));
    }
    return fields;
}

PyObject *describe_settings(sketch *self, size_t index) {
    lk_measure_info info = lk_measure_describe(idle_target(self, index));
    PyObject *subject = subject_object(target_at(self, index));
    PyObject *fields = Py_BuildValue("{sN sK sN}", "parts", part_names(info.config.parts), "seed",
                                     info.seed, "subject", subject);
    for (unsigned part = 1; part & LK_ALL_PARTS; part <<= 1)
        fields = with_sizes(fields, lk_config_describe(&info.config, part & info.config.parts));
    if (!fields || !info.period) return fields;
    return with_field(fields, "every",
                      call_python("datetime", "timedelta", "(iL)", 0, info.period));
}

static PyObject *with_state(PyObject *fields, const lk_measure *measure) {
    const lk_summary *summary = lk_measure_summary(measure);
    if (!summary)
        return with_field(fields, "buckets",
                          PyLong_FromSize_t(lk_measure_describe(measure).buckets));
    lk_summary_info info = lk_summary_describe(summary);
    bool recognises = info.config.parts & lk_parts_with(LK_RECOGNISES);
    fields = with_field(fields, "current_fp_rate",
                        recognises ? PyFloat_FromDouble(lk_summary_fp_rate(summary))
                                   : Py_NewRef(Py_None));
    fields = with_field(fields, "assumes_removals", PyBool_FromLong(info.assumes_removals));
    return with_field(fields, "total",
                      info.has_total ? amount_object(info.total) : Py_NewRef(Py_None));
}

PyObject *describe_measure(sketch *self, size_t index) {
    PyObject *fields = describe_settings(self, index);
    if (fields) fields = with_state(fields, idle_target(self, index));
    if (fields) fields = with_field(fields, "shards", shard_names(self, index, index + 1));
    lk_shard totals = shard_totals(self, index);
    fields = with_field(fields, "records", PyLong_FromUnsignedLongLong(totals.records));
    fields = with_field(fields, "skipped", PyLong_FromUnsignedLongLong(totals.skipped));
    return with_field(fields, "rounded", PyLong_FromUnsignedLongLong(totals.rounded));
}
