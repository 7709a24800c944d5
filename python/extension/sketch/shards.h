/* Rows added from Python, as shards for the library's ledger.
 *
 * They gather in an open shard. Before a sketch is saved, copied or merged, that shard is sealed
 * into its provenance, under a random id or the name that the user gave; later rows start another.
 * So two objects share an id just when they share rows. */
#ifndef LAKAR_PYTHON_SKETCH_SHARDS_H
#define LAKAR_PYTHON_SKETCH_SHARDS_H

#include "sketch/sketch.h"

/* NULL for a lone structure without one, whose shard stays open. */
static inline lk_provenance *provenance_at(const sketch *self, size_t target) {
    if (self->kind->form == LONE) return self->provenance;
    return lk_measure_provenance(target_at(self, target));
}

/* With NULL, it gets a random id. */
bool name_open_shard(sketch *self, const char *name);

/* Waits for the sketch to be idle, and leaves it so. */
bool seal_shard(sketch *self);

/* The sums over the open shard and all sealed ones. */
lk_shard shard_totals(sketch *self, size_t target);

/* A sorted list, for the targets from `first` up to `end`. */
PyObject *shard_names(sketch *self, size_t first, size_t end);

#endif
