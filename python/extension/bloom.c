/* lakar.Bloom. */
#include "filter.h"

DEFINE_FILTER(bloom, "Bloom")

static PyObject *add(sketch *self, PyObject *argument) {
    key_value key;
    if (!read_key(argument, &key)) return NULL;
    WITH_KEY(lk_bloom_add, idle_state(self), key);
    release_key(&key);
    Py_RETURN_NONE;
}

static lk_status add_rows(sketch *self, const rows *batch, size_t *done UNUSED) {
    lk_bloom_add_many(self->state, batch->keys);
    return LK_OK;
}

static PyObject *intersect_loosely(sketch *self, PyObject *argument) {
    sketch *result = (sketch *)sketch_copy(self, NULL);
    sketch *other = result ? idle_partner(result, argument) : NULL;
    lk_error why = {0};
    lk_status status = other ? lk_bloom_intersect_loosely(result->state, other->state, &why) : 0;
    if (status) raise_status(status, why.message);
    if (status || !other) Py_CLEAR(result);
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
    .tp_methods = methods,
    .tp_getset = attributes,
};

const sketch_kind bloom_kind = {
    .type = &type,
    HANDLE_OPERATIONS,
    .part = LK_BLOOM,
    .add = add_rows,
    .merge = merge_states,
    .describe = describe,
    .shown = SHOWN("capacity", "fp_rate", "over_capacity"),
};
