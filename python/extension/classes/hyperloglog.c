/* lakar.HyperLogLog. */
#include "classes/class.h"

DEFINE_LONE(hll)
DEFINE_SET_ADDS(hll)

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    unsigned precision = LK_HLL_DEFAULT_PRECISION;
    lk_options options = {0};
    if (!parse_arguments(arguments, keywords, "|O&$O&:HyperLogLog", NAMES("precision", "seed"),
                         to_unsigned, &precision, to_uint64, &options.seed))
        return NULL;
    lk_hll *hll = NULL;
    lk_status status = lk_hll_new(&hll, precision, &options);
    return take_lone(type, status, hll, "precision must be 4 to 18");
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
};

const sketch_kind hyperloglog_kind = {LONE_OPERATIONS(LK_HLL),
                                      .shown = SHOWN("precision", "distinct")};
