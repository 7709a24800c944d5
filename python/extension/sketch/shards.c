#include "sketch/shards.h"

#include <sys/random.h>

static bool has_rows(const lk_shard *shard) {
    return shard->records || shard->skipped;
}

static const char *open_shard_name(const sketch *self) {
    return self->shard_name ? PyBytes_AS_STRING(self->shard_name) : "Python";
}

bool name_open_shard(sketch *self, const char *name) {
    self->shard_id = name ? lk_shard_id(name, strlen(name)) : 0;
    Py_XSETREF(self->shard_name, name ? PyBytes_FromString(name) : NULL);
    return !name || self->shard_name;
}

bool seal_shard(sketch *self) {
    idle_state(self);
    uint64_t id = self->shard_id;
    for (size_t i = 0; i < target_count(self); i++) {
        lk_shard shard = self->open_shard[i];
        if (!provenance_at(self, i) || !has_rows(&shard)) continue;
        if (!id && getentropy(&id, sizeof id)) return PyErr_SetFromErrno(PyExc_OSError) != NULL;
        shard.id = id;
        shard.name = open_shard_name(self);
        if (!succeeded(lk_provenance_add_shard(provenance_at(self, i), &shard, true), NULL))
            return false;
        self->open_shard[i] = (lk_shard){0};
        self->shard_id = 0;
    }
    return true;
}

lk_shard shard_totals(sketch *self, size_t target) {
    idle_state(self);
    const lk_provenance *sealed = provenance_at(self, target);
    lk_shard sum = sealed ? lk_provenance_totals(sealed) : (lk_shard){0};
    sum.fingerprint += self->open_shard[target].fingerprint;
    sum.records += self->open_shard[target].records;
    sum.skipped += self->open_shard[target].skipped;
    sum.rounded += self->open_shard[target].rounded;
    return sum;
}

PyObject *shard_names(sketch *self, size_t first, size_t end) {
    PyObject *names = PyDict_New(); /* by id, which several measures list; "" for the open shard */
    idle_state(self);
    for (size_t i = first; i < end; i++) {
        const lk_shard *shard;
        for (size_t left = lk_provenance_shards(provenance_at(self, i), &shard); left--; shard++)
            names =
                with_item(names, PyLong_FromUnsignedLongLong(shard->id), text_object(shard->name));
        if (has_rows(&self->open_shard[i]))
            names = with_field(names, "", text_object(open_shard_name(self)));
    }
    if (names) Py_SETREF(names, PyDict_Values(names));
    if (names && PyList_Sort(names)) Py_CLEAR(names);
    return names;
}
