/* Which shards a sketch holds, so that none is merged in twice.
 *
 * Rows added from Python gather in an open shard. Before a summary or timeline is saved, copied or
 * merged, that shard is sealed into its provenance, under a random id or the name that the user
 * gave; later rows start another. So two objects share an id just when they share rows. A lone
 * structure has no provenance, but remembers the shards of the files that it was loaded from. */
#ifndef LAKAR_PYTHON_SHARDS_H
#define LAKAR_PYTHON_SHARDS_H

#include "sketch.h"

/* Counts rows that went in. Needs no GIL. */
void tally_rows(sketch *self, const rows *batch, size_t count);

static inline bool has_open_rows(const sketch *self) {
    return self->open_shard.records || self->open_shard.skipped;
}

static inline const char *open_shard_name(const sketch *self) {
    return self->shard_name ? PyBytes_AS_STRING(self->shard_name) : "Python";
}

/* Waits for the sketch to be idle, and leaves it so. */
bool seal_shard(sketch *self);

/* The sums over the open shard and all sealed ones. */
lk_shard shard_totals(sketch *self);

/* {id: name}. */
PyObject *shard_names(const lk_provenance *provenance);

/* Raises if two lone structures that sum were loaded from the same shard. */
bool origins_are_apart(sketch *a, sketch *b);

/* After `from` has been merged into a lone structure, or with `removed` taken out of it. */
bool pass_on_origins(sketch *into, sketch *from, bool removed);

#endif
