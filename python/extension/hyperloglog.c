/* lakar.HyperLogLog. */
#include "arguments.h"
#include "batch.h"
#include "combine.h"
#include "results.h"

DEFINE_HANDLE(hll)
DEFINE_COMBINE(merge_states, lk_hll_merge)

static PyObject *create(PyTypeObject *type UNUSED, PyObject *arguments, PyObject *keywords) {
    unsigned precision = LK_HLL_DEFAULT_PRECISION;
    lk_options options = {0};
    if (!parse_arguments(arguments, keywords, "|O&$O&:HyperLogLog", NAMES("precision", "seed"),
                         to_unsigned, &precision, to_uint64, &options.seed))
        return NULL;
    lk_hll *hll;
    lk_status status = lk_hll_new(&hll, precision, &options);
    if (status) return raise_status(status, status == LK_ERANGE ? "precision must be 4 to 18" : "");
    return sketch_wrap(&hyperloglog_kind, hll);
}

static PyObject *add(sketch *self, PyObject *argument) {
    key_value key;
    if (!read_key(argument, &key)) return NULL;
    WITH_KEY(lk_hll_add, idle_state(self), key);
    release_key(&key);
    Py_RETURN_NONE;
}

static lk_status add_rows(sketch *self, const rows *batch, size_t *done UNUSED) {
    lk_hll_add_many(self->state, batch->keys);
    return LK_OK;
}

static PyObject *distinct(sketch *self, PyObject *unused UNUSED) {
    return distinct_object(lk_hll_count(idle_state(self)));
}

static PyObject *overlap(sketch *self, PyObject *argument) {
    sketch *other = idle_partner(self, argument);
    if (!other) return NULL;
    lk_overlap figures;
    lk_status status = lk_hll_overlap(self->state, other->state, &figures);
    Py_DECREF(other);
    return status ? raise_status(status, NULL) : overlap_object(&figures);
}

static PyObject *describe(sketch *self) {
    lk_hll_info info = lk_hll_describe(idle_state(self));
    return Py_BuildValue("{sI sK sN sd sd}", "precision", info.precision, "seed", info.seed,
                         "distinct", distinct(self, NULL), "standard_error", info.standard_error,
                         "fill", info.fill);
}

static PyMethodDef methods[] = {
    ADD_UNWEIGHTED(add, ""),
    UPDATE_UNWEIGHTED,
    METHOD("distinct", distinct, METH_NOARGS, "($self, /)", DISTINCT_DOC),
    METHOD("overlap", overlap, METH_O, "($self, other, /)", OVERLAP_DOC),
    {0},
};

static PyGetSetDef attributes[] = {
    FIELD("precision", "There are 2**precision registers."),
    FIELD("standard_error", "As a share of the count; 0 while that is exact."),
    {0},
};

static PyTypeObject type = {
    SKETCH_CLASS("HyperLogLog"),
    .tp_doc = "HyperLogLog(precision=16, *, seed=0)\n--\n\n"
              "How many distinct keys. With m = 2**precision it is exact up to m/8 keys, and then\n"
              "has a standard error of 1.04/sqrt(m). Merges with |, at the lower precision.",
    .tp_new = create,
    .tp_as_number = &set_operators,
    .tp_methods = methods,
    .tp_getset = attributes,
};

const sketch_kind hyperloglog_kind = {
    .type = &type,
    HANDLE_OPERATIONS,
    .part = LK_HLL,
    .add = add_rows,
    .merge = merge_states,
    .describe = describe,
    .shown = SHOWN("precision", "distinct"),
};
