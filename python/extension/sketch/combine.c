#include "sketch/combine.h"

#include "base/arguments.h"
#include "sketch/shards.h"
#include "sketch/storage.h"

typedef enum { MERGE, TAKE_OUT } direction;

/* A lone structure's provenance changes in a copy, since the structure may still refuse. */
static lk_status stage_provenance(lk_provenance **out, const sketch *into, const sketch *from,
                                  direction way, unsigned flags, lk_error *why) {
    if (!from->provenance) return LK_OK;
    lk_status status = lk_provenance_copy(out, into->provenance);
    if (status) return status;
    return way == MERGE ? lk_provenance_merge(*out, from->provenance, into->kind->part, flags, why)
                        : lk_provenance_subtract(*out, from->provenance, flags, why);
}

static bool combine(sketch *into, sketch *from, direction way, unsigned flags) {
    if (!seal_shard(into) || !seal_shard(from)) return false;
    combine_fn *operation = way == MERGE ? into->kind->merge : into->kind->subtract;
    lk_provenance *staged = NULL;
    lk_error why = {0};
    lk_status status = stage_provenance(&staged, into, from, way, flags, &why);
    if (!status) status = operation(into->state, from->state, flags, &why);
    if (!status && way == MERGE) into->open_shard->skipped += from->open_shard->skipped;
    if (staged) lk_provenance_free(status ? staged : into->provenance);
    if (staged && !status) into->provenance = staged;
    if (status == LK_ESUBJECT && target_count(into) + target_count(from) > 2)
        return raise_error("MergeError", "%s", why.message) != NULL; /* beyond force=True */
    return succeeded(status, &why);
}

static bool combine_object(sketch *into, PyObject *other, direction way, bool force) {
    sketch *from = idle_partner(into, other);
    bool combined = from && combine(into, from, way, force ? LK_FORCE : 0);
    Py_XDECREF(from);
    return combined;
}

static PyObject *as_method(sketch *self, PyObject *arguments, PyObject *keywords, direction way) {
    PyObject *other;
    int force = false;
    if (!parse_arguments(arguments, keywords, "O|$p", NAMES("other", "force"), &other, &force) ||
        !combine_object(self, other, way, force))
        return NULL;
    Py_RETURN_NONE;
}

PyObject *sketch_merge(sketch *self, PyObject *arguments, PyObject *keywords) {
    return as_method(self, arguments, keywords, MERGE);
}

PyObject *sketch_subtract(sketch *self, PyObject *arguments, PyObject *keywords) {
    return as_method(self, arguments, keywords, TAKE_OUT);
}

static PyObject *as_operator(PyObject *a, PyObject *b, direction way, bool in_place) {
    const sketch_kind *kind = kind_of(Py_TYPE(a)), *other = kind_of(Py_TYPE(b));
    if (!kind || !other) Py_RETURN_NOTIMPLEMENTED;
    if (can_become(kind, other))
        kind = other;
    else if (!can_become(other, kind))
        Py_RETURN_NOTIMPLEMENTED;
    sketch *result = as_kind(a, kind);
    if (result && !in_place) Py_SETREF(result, sketch_copy(result, NULL));
    if (result && !combine_object(result, b, way, false)) Py_CLEAR(result);
    return (PyObject *)result;
}

static PyObject *as_union(PyObject *a, PyObject *b, direction way, bool in_place) {
    sketch *summary = (sketch *)(Py_IS_TYPE(a, kind_with(SUMMARY, 0)->type) ? a : b);
    if (lk_summary_describe(lk_measure_summary(idle_target(summary, 0))).has_total)
        return PyErr_Format(PyExc_TypeError, "this summary holds counts, so it merges with +");
    return as_operator(a, b, way, in_place);
}

#define DEFINE_OPERATOR(name, operate, way, in_place)                                              \
    static PyObject *name(PyObject *a, PyObject *b) {                                              \
        return operate(a, b, way, in_place);                                                       \
    }

DEFINE_OPERATOR(merged, as_operator, MERGE, false)
DEFINE_OPERATOR(merge_in_place, as_operator, MERGE, true)
DEFINE_OPERATOR(subtracted, as_operator, TAKE_OUT, false)
DEFINE_OPERATOR(subtract_in_place, as_operator, TAKE_OUT, true)
DEFINE_OPERATOR(united, as_union, MERGE, false)
DEFINE_OPERATOR(unite_in_place, as_union, MERGE, true)

/* The built-in sum() starts from 0. */
static PyObject *added(PyObject *a, PyObject *b) {
    bool is_zero = PyLong_CheckExact(a) && !PyObject_IsTrue(a);
    return is_zero ? (PyObject *)sketch_copy((sketch *)b, NULL) : merged(a, b);
}

#define PLUS .nb_add = added, .nb_inplace_add = merge_in_place
#define MINUS .nb_subtract = subtracted, .nb_inplace_subtract = subtract_in_place

PyNumberMethods set_operators = {.nb_or = merged, .nb_inplace_or = merge_in_place};
PyNumberMethods sum_operators = {PLUS};
PyNumberMethods signed_sum_operators = {PLUS, MINUS};
PyNumberMethods summary_operators = {PLUS, MINUS, .nb_or = united, .nb_inplace_or = unite_in_place};
