/* Walks keys, weights and times side by side, a block at a time, sharing the GIL as it goes. */
#ifndef LAKAR_PYTHON_FEED_H
#define LAKAR_PYTHON_FEED_H

#include "block.h"
#include "column.h"
#include "sketch.h"

enum { KEYS, WEIGHTS, TIMES, COLUMN_ROLES };

typedef struct feed feed;

struct feed {
    sketch *sketch;
    /* Optional. Called under the GIL before up to `count` more rows are consumed. */
    bool (*reserve)(feed *self, size_t count);
    /* Uses the block's first `count` rows, or fewer, and says how many; it may be called without
     * the GIL. To fail it sets `status`, or uses none and sets the block's refusal. */
    size_t (*consume)(feed *self, size_t count);
    void *context;

    column columns[COLUMN_ROLES];
    size_t done; /* rows consumed */
    lk_status status;
    const char *status_message;
    block block;
    PyObject *objects[COLUMN_ROLES][BLOCK_ROWS];
};

static inline bool has_column(const feed *self, int role) {
    return self->columns[role].source != FROM_NOTHING;
}

static inline lk_keys block_keys(const block *from, size_t count) {
    return (lk_keys){from->key_type, &from->keys, count, NULL};
}

/* Release with feed_free(). */
feed *feed_new(sketch *target);
void feed_free(feed *self);

/* `sources` are as column_open() takes them, or None. */
bool feed_run(feed *self, PyObject *const sources[COLUMN_ROLES]);

#endif
