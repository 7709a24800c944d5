/* Batches that change a sketch: missing rows are dropped, and weights brought to one scale. */
#include "arguments.h"
#include "batch.h"
#include "feed.h"
#include "shards.h"

typedef struct {
    apply_fn *apply;
    uint64_t units[BLOCK_ROWS];
    bool negative[BLOCK_ROWS];
} application;

/* How many leading rows have weights that a lone structure can take. */
static size_t whole_rows(block *rows_in, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (is_whole(rows_in->weights[i]) || rows_in->missing[i]) continue;
        rows_in->refused = (refusal){PyExc_ValueError, WEIGHT_NOT_WHOLE};
        return i;
    }
    return count;
}

/* Fills `out` for the rows that are not missing. False if they do not fit 64 bits at one scale. */
static bool unify_weights(const block *from, size_t count, application *room, lk_weights *out) {
    static const uint64_t powers[LK_MAX_SCALE + 1] = {1, 10, 100, 1000, 10000, 100000, 1000000};
    unsigned scale = 0;
    for (size_t i = 0; i < count; i++)
        if (from->weights[i].scale > scale && !from->missing[i]) scale = from->weights[i].scale;
    bool any_negative = false, overflow = false;
    for (size_t i = 0, kept = 0; i < count; i++) {
        if (from->missing[i]) continue;
        weight_value weight = from->weights[i];
        overflow |=
            __builtin_mul_overflow(weight.units, powers[scale - weight.scale], &room->units[kept]);
        any_negative |= room->negative[kept++] = weight.negative;
    }
    *out = (lk_weights){room->units, any_negative ? room->negative : NULL, scale};
    return !overflow;
}

static size_t drop_missing(block *from, size_t count, bool has_times) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (from->key_type == LK_KEYS_BYTES)
            from->keys.text[kept] = from->keys.text[i];
        else
            from->keys.integers[kept] = from->keys.integers[i];
        if (has_times) from->times[kept] = from->times[i];
        kept += !from->missing[i];
    }
    return kept;
}

/* The row of the key that came after `applied` others. */
static size_t row_of_key(const block *from, size_t count, size_t applied) {
    size_t row = 0;
    while (row < count && (from->missing[row] || applied--)) row++;
    return row;
}

static size_t consume(feed *self, size_t count) {
    application *job = self->context;
    block *from = &self->block;
    sketch *target = self->sketch;
    bool has_weights = has_column(self, WEIGHTS), has_times = has_column(self, TIMES);

    lk_weights weights;
    if (has_weights && target->kind->weights == WEIGHTS_WHOLE) count = whole_rows(from, count);
    while (has_weights && !unify_weights(from, count, job, &weights)) count /= 2;
    size_t kept = from->any_missing ? drop_missing(from, count, has_times) : count;
    rows batch = {block_keys(from, kept), has_weights ? &weights : NULL,
                  has_times ? from->times : NULL};

    size_t applied = kept;
    if (kept) self->status = job->apply(target, &batch, &applied);
    if (self->status) count = row_of_key(from, count, applied);
    tally_rows(target, &batch, applied);
    target->open_shard.skipped += count - applied;
    for (size_t i = 0; has_weights && i < count; i++)
        target->open_shard.rounded += from->weights[i].rounded && !from->missing[i];
    return count;
}

static void note_progress(size_t done) {
    held_error error = hold_error();
    Py_XDECREF(call_python("lakar._errors", "note_row", "(On)", error.value, (Py_ssize_t)done));
    raise_held(&error);
}

/* Gives (keys, weights, times) in forms that a column can open. */
static PyObject *adapt(sketch *self, PyObject *keys, PyObject *weights, PyObject *times) {
    if (PyList_CheckExact(keys) && weights == Py_None && !times)
        return PyTuple_Pack(COLUMN_ROLES, keys, Py_None, Py_None);
    PyObject *weighted = self->kind->weights == WEIGHTS_NONE ? Py_False : Py_True;
    if (!times) return call_python("lakar._columns", "untimed", "(OOO)", keys, weights, weighted);
    return call_python("lakar._columns", "timed", "(OOO)", keys, weights, times);
}

PyObject *batch_apply(sketch *self, apply_fn *apply, PyObject *keys, PyObject *weights,
                      PyObject *times) {
    PyObject *sources = adapt(self, keys, weights, times);
    feed *run = sources ? feed_new(self) : NULL;
    bool finished = false;
    size_t done = 0;
    if (run) {
        application job;
        job.apply = apply;
        run->context = &job;
        run->consume = consume;
        finished = feed_run(run, PySequence_Fast_ITEMS(sources));
        done = run->done;
        feed_free(run);
    }
    Py_XDECREF(sources);
    if (finished) Py_RETURN_NONE;
    note_progress(done);
    return NULL;
}

PyObject *update_unweighted(sketch *self, PyObject *keys) {
    return batch_apply(self, self->kind->add, keys, Py_None, NULL);
}

PyObject *update_weighted(sketch *self, PyObject *arguments, PyObject *keywords) {
    PyObject *keys, *weights = Py_None;
    if (!parse_arguments(arguments, keywords, "O|O:update", NAMES("keys", "weights"), &keys,
                         &weights))
        return NULL;
    return batch_apply(self, self->kind->add, keys, weights, NULL);
}
