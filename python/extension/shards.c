#include "shards.h"

#include <sys/random.h>

static bool next_shard_is_named(sketch *self) {
    return self->open_shard.id != 0;
}

void tally_rows(sketch *self, const rows *batch, size_t count) {
    self->open_shard.records += count;
    if (!next_shard_is_named(self)) return;
    /* A name can be given twice, and the fingerprint then tells whether the rows were the same. */
    lk_keys keys = batch->keys;
    keys.count = count;
    self->open_shard.fingerprint += lk_fingerprint(keys, batch->weights, batch->times, self->seed);
}

bool seal_shard(sketch *self) {
    idle_state(self);
    lk_shard shard = self->open_shard;
    if (!self->kind->provenance || !has_open_rows(self)) return true;
    if (!next_shard_is_named(self) && getentropy(&shard.id, sizeof shard.id)) {
        PyErr_SetFromErrno(PyExc_OSError);
        return false;
    }
    shard.name = open_shard_name(self);
    lk_status status = lk_provenance_add_shard(self->kind->provenance(self->state), &shard, true);
    if (status) return raise_status(status, NULL) != NULL;
    self->open_shard = (lk_shard){0};
    return true;
}

lk_shard shard_totals(sketch *self) {
    void *state = idle_state(self);
    lk_shard sum = self->open_shard;
    const lk_shard *shards = NULL;
    size_t count =
        self->kind->provenance ? lk_provenance_shards(self->kind->provenance(state), &shards) : 0;
    for (size_t i = 0; i < count; i++) {
        sum.fingerprint += shards[i].fingerprint;
        sum.records += shards[i].records;
        sum.skipped += shards[i].skipped;
        sum.rounded += shards[i].rounded;
    }
    return sum;
}

PyObject *shard_names(const lk_provenance *provenance) {
    PyObject *names = PyDict_New();
    const lk_shard *shards;
    size_t count = lk_provenance_shards(provenance, &shards);
    for (size_t i = 0; names && i < count; i++) {
        PyObject *id = PyLong_FromUnsignedLongLong(shards[i].id);
        PyObject *name = id ? text_object(shards[i].name) : NULL;
        if (!name || PyDict_SetItem(names, id, name)) Py_CLEAR(names);
        Py_XDECREF(id);
        Py_XDECREF(name);
    }
    return names;
}

bool origins_are_apart(sketch *a, sketch *b) {
    if (!a->origins || !b->origins) return true;
    PyObject *id, *name;
    for (Py_ssize_t position = 0; PyDict_Next(b->origins, &position, &id, &name);) {
        if (!PyDict_GetItem(a->origins, id)) continue;
        lk_error why;
        snprintf(why.message, sizeof why.message, "the shard %s would be counted twice",
                 PyUnicode_AsUTF8(name));
        return raise_status(LK_EDUPLICATE, why.message) != NULL;
    }
    return true;
}

bool pass_on_origins(sketch *into, sketch *from, bool removed) {
    if (into->kind->provenance) return true;
    if (!removed) into->open_shard.skipped += from->open_shard.skipped;
    if (!from->origins) return true;
    if (!into->origins && !(into->origins = PyDict_New())) return false;
    if (!removed) return PyDict_Update(into->origins, from->origins) == 0;
    if (into == from) PyDict_Clear(into->origins);
    PyObject *id;
    for (Py_ssize_t position = 0; PyDict_Next(from->origins, &position, &id, NULL);)
        if (PyDict_GetItem(into->origins, id) && PyDict_DelItem(into->origins, id)) return false;
    return true;
}
