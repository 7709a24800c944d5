/* lakar.Bloom. */
#include "classes/filter.h"

DEFINE_FILTER(bloom, "Bloom")
DEFINE_SET_ADDS(bloom)

static PyObject *intersect_loosely(sketch *self, PyObject *argument) {
    sketch *result = sketch_copy(self, NULL);
    sketch *other = result ? idle_partner(result, argument) : NULL;
    lk_error why = {0};
    if (!other || !succeeded(lk_bloom_intersect_loosely(result->state, other->state, &why), &why))
        Py_CLEAR(result);
    Py_XDECREF(other);
    return (PyObject *)result;
}

static PyObject *describe(sketch *self) {
    lk_bloom_info info = lk_bloom_describe(idle_state(self));
    double keys;
    bool countable = lk_bloom_count(self->state, &keys) == LK_OK;
    return Py_BuildValue(
        "{sK sd sK sd sN sN sN sK sK}", "capacity", info.capacity, "fp_rate", info.fp_rate, "seed",
        info.seed, "current_fp_rate", info.current_fp_rate, "estimated_keys",
        countable ? PyFloat_FromDouble(keys) : Py_NewRef(Py_None), "over_capacity",
        PyBool_FromLong(info.over_capacity), "intersected", PyBool_FromLong(info.intersected),
        "bits", info.bits, "bits_set", info.bits_set);
}

static PyMethodDef methods[] = {
    ADD_UNWEIGHTED(add, ""),
    UPDATE_UNWEIGHTED,
    CONTAINS_MANY(contains_many),
    METHOD("intersect_loosely", intersect_loosely, METH_O, "($self, other, /)",
           "The bitwise AND, as a new filter. It keeps every key that is in both, but admits\n"
           "more than a filter built from the true intersection would."),
    {0},
};

static PyGetSetDef attributes[] = {FILTER_FIELDS, {0}};

static PyTypeObject type = {
    SKETCH_CLASS("Bloom"),
    .tp_doc = "Bloom(capacity, fp_rate=0.01, *, seed=0)\n--\n\n"
              "Whether a key was seen. `key in bloom` is never wrongly false, and up to capacity\n"
              "wrongly true for at most fp_rate of other keys. Merges with |.",
    .tp_new = create,
    .tp_as_number = &set_operators,
    .tp_as_sequence = &membership,
};

const sketch_kind bloom_kind = {LONE_OPERATIONS(LK_BLOOM),
                                .shown = SHOWN("capacity", "fp_rate", "over_capacity")};
