/* Walks columns side by side, a block at a time, sharing the GIL as it goes. */
#ifndef LAKAR_PYTHON_ROWS_FEED_H
#define LAKAR_PYTHON_ROWS_FEED_H

#include "columns/block.h"
#include "columns/column.h"
#include "sketch/sketch.h"

enum { KEYS, WEIGHTS, TIMES, COLUMN_ROLES };

/* The columns for one target. All lanes of a feed are at the same row. */
typedef struct {
    column columns[COLUMN_ROLES];
    block block;
    PyObject *objects[COLUMN_ROLES][BLOCK_ROWS];
} lane;

typedef struct feed feed;

/* The caller sets the first four, and zeroes the rest. */
struct feed {
    sketch *sketch;
    /* Optional. Called under the GIL before up to `count` more rows are consumed. */
    bool (*reserve)(feed *self, size_t count);
    /* Uses the blocks' first `count` rows, or fewer, and says how many; it may be called without
     * the GIL. To fail it sets `faulty`, and either `status` or, using none, that lane's refusal.
     */
    size_t (*consume)(feed *self, size_t count);
    void *context;

    size_t done; /* rows consumed */
    lk_status status;
    size_t faulty; /* the lane that failed, counted from 1; otherwise 0 */
    lane *lanes, *end;
};

static inline bool has_column(const lane *own, int role) {
    return own->columns[role].source != FROM_NOTHING;
}

static inline lk_keys block_keys(const block *from, size_t count) {
    return (lk_keys){from->key_type, &from->keys, count, NULL};
}

/* `sources` are the columns of each lane in turn, as column_open() takes them, or None. False if
 * it raised, or if `status` is set, which the caller is to raise. */
bool feed_run(feed *self, PyObject *const *sources, size_t lanes);

#endif
