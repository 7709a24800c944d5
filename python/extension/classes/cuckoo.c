/* lakar.Cuckoo. */
#include "classes/filter.h"

DEFINE_FILTER(cuckoo, "Cuckoo")

static PyObject *add(sketch *self, PyObject *argument) {
    key_value key;
    if (!read_key(argument, &key)) return NULL;
    lk_status status = WITH_KEY(lk_cuckoo_add, idle_state(self), key);
    release_key(&key);
    return none_or_raise(status);
}

static lk_status add_rows(void *state, const lk_records *batch, size_t *done) {
    return lk_cuckoo_add_many(state, batch->keys, done);
}

static PyObject *remove_key(sketch *self, PyObject *argument) {
    key_value key;
    if (!read_key(argument, &key)) return NULL;
    lk_status status = WITH_KEY(lk_cuckoo_remove, idle_state(self), key);
    release_key(&key);
    return none_or_raise(status);
}

static lk_status remove_rows(void *state, const lk_records *batch, size_t *done) {
    return lk_cuckoo_remove_many(state, batch->keys, done);
}

static PyObject *remove_many(sketch *self, PyObject *keys) {
    return batch_apply(self, remove_rows, keys, Py_None, NULL);
}

static PyObject *describe(sketch *self) {
    lk_cuckoo_info info = lk_cuckoo_describe(idle_state(self));
    return Py_BuildValue("{sK sd sK sd sK sK sK sI}", "capacity", info.capacity, "fp_rate",
                         info.fp_rate, "seed", info.seed, "current_fp_rate", info.current_fp_rate,
                         "entries", info.entries, "slots", info.slots, "saturated", info.saturated,
                         "fingerprint_bits", info.fingerprint_bits);
}

static PyMethodDef methods[] = {
    ADD_UNWEIGHTED(add, " FullError if there is no room; nothing is lost then."),
    UPDATE_UNWEIGHTED,
    CONTAINS_MANY(contains_many),
    METHOD("remove", remove_key, METH_O, "($self, key, /)",
           "Take back one add. Remove only what was added, or another key may go missing.\n\n"
           "RemoveError if the key is absent, or was repeated too often to count."),
    METHOD("remove_many", remove_many, METH_O, "($self, keys, /)",
           "remove() for each key, stopping at the first refused, as update() does."),
    {0},
};

static PyGetSetDef attributes[] = {FILTER_FIELDS, {0}};

static PyTypeObject type = {
    SKETCH_CLASS("Cuckoo"),
    .tp_doc = "Cuckoo(capacity, fp_rate=0.01, *, seed=0)\n--\n\n"
              "Whether a key was seen, with removal. Merges with |, if it has room for the union.",
    .tp_new = create,
    .tp_as_number = &set_operators,
    .tp_as_sequence = &membership,
};

const sketch_kind cuckoo_kind = {LONE_OPERATIONS(LK_CUCKOO),
                                 .shown = SHOWN("capacity", "fp_rate", "entries")};
