#include "combine.h"

#include "arguments.h"
#include "shards.h"

typedef enum { MERGE, TAKE_OUT } direction;

static bool combine(sketch *into, sketch *from, direction way, bool force) {
    if (way == MERGE && !force && !origins_are_apart(into, from)) return false;
    if (!seal_shard(into) || !seal_shard(from)) return false;
    combine_fn *operation = way == MERGE ? into->kind->merge : into->kind->subtract;
    lk_error why = {0};
    lk_status status = operation(into->state, from->state, force ? LK_FORCE : 0, &why);
    if (status) return raise_status(status, why.message) != NULL;
    return pass_on_origins(into, from, way == TAKE_OUT);
}

static bool combine_object(sketch *into, PyObject *other, direction way, bool force) {
    sketch *from = idle_partner(into, other);
    bool combined = from && combine(into, from, way, force);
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

/* The kind of the result, or NULL if these two do not go together. */
static const sketch_kind *common_kind(PyObject *a, PyObject *b) {
    if (!is_sketch(a) || !is_sketch(b)) return NULL;
    const sketch_kind *left = ((sketch *)a)->kind, *right = ((sketch *)b)->kind;
    if (left == right) return left;
    bool with_lone =
        (left == &summary_kind && right->part) || (right == &summary_kind && left->part);
    return with_lone ? &summary_kind : NULL;
}

static PyObject *as_operator(PyObject *a, PyObject *b, direction way, bool in_place) {
    const sketch_kind *kind = common_kind(a, b);
    if (!kind) Py_RETURN_NOTIMPLEMENTED;
    sketch *result = as_kind(a, kind);
    if (result && !in_place) Py_SETREF(result, (sketch *)sketch_copy(result, NULL));
    if (result && !combine_object(result, b, way, false)) Py_CLEAR(result);
    return (PyObject *)result;
}

static PyObject *merged(PyObject *a, PyObject *b) {
    return as_operator(a, b, MERGE, false);
}

static PyObject *merge_in_place(PyObject *a, PyObject *b) {
    return as_operator(a, b, MERGE, true);
}

/* The built-in sum() starts from 0. */
static PyObject *added(PyObject *a, PyObject *b) {
    if (PyLong_CheckExact(a) && !PyObject_IsTrue(a)) return sketch_copy((sketch *)b, NULL);
    return merged(a, b);
}

static PyObject *subtracted(PyObject *a, PyObject *b) {
    return as_operator(a, b, TAKE_OUT, false);
}

static PyObject *subtract_in_place(PyObject *a, PyObject *b) {
    return as_operator(a, b, TAKE_OUT, true);
}

static PyObject *unite_summaries(PyObject *a, PyObject *b, bool in_place) {
    sketch *summary = (sketch *)(Py_IS_TYPE(a, summary_kind.type) ? a : b);
    if (lk_summary_describe(idle_state(summary)).has_total)
        return PyErr_Format(PyExc_TypeError, "this summary holds counts, so it merges with +");
    return as_operator(a, b, MERGE, in_place);
}

static PyObject *united(PyObject *a, PyObject *b) {
    return unite_summaries(a, b, false);
}

static PyObject *unite_in_place(PyObject *a, PyObject *b) {
    return unite_summaries(a, b, true);
}

#define PLUS .nb_add = added, .nb_inplace_add = merge_in_place
#define MINUS .nb_subtract = subtracted, .nb_inplace_subtract = subtract_in_place

PyNumberMethods set_operators = {.nb_or = merged, .nb_inplace_or = merge_in_place};
PyNumberMethods sum_operators = {PLUS};
PyNumberMethods signed_sum_operators = {PLUS, MINUS};
PyNumberMethods summary_operators = {PLUS, MINUS, .nb_or = united, .nb_inplace_or = unite_in_place};
