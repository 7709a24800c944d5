/* Batches that change a sketch: missing rows are dropped, and weights brought to one scale. */
#include "base/arguments.h"
#include "rows/feed.h"
#include "rows/rows.h"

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
static bool unify_weights(block *from, size_t count, lk_weights *out) {
    static const uint64_t powers[LK_MAX_SCALE + 1] = {1, 10, 100, 1000, 10000, 100000, 1000000};
    unsigned scale = 0;
    for (size_t i = 0; i < count; i++)
        if (from->weights[i].scale > scale && !from->missing[i]) scale = from->weights[i].scale;
    bool any_negative = false, overflow = false;
    for (size_t i = 0, kept = 0; i < count; i++) {
        if (from->missing[i]) continue;
        weight_value weight = from->weights[i];
        overflow |=
            __builtin_mul_overflow(weight.units, powers[scale - weight.scale], &from->units[kept]);
        any_negative |= from->negative[kept++] = weight.negative;
    }
    *out = (lk_weights){from->units, any_negative ? from->negative : NULL, scale};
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

/* Returns the rows that the target took. */
static size_t apply_lane(feed *self, size_t target, const lk_weights *weights, size_t count) {
    lane *own = &self->lanes[target];
    block *from = &own->block;
    bool has_weights = has_column(own, WEIGHTS), has_times = has_column(own, TIMES);
    size_t kept = from->any_missing ? drop_missing(from, count, has_times) : count, applied = kept;
    lk_records batch = {block_keys(from, kept), has_weights ? weights : NULL,
                        has_times ? from->times : NULL};
    const application *job = self->context;
    lk_status status = kept ? job->apply(target_at(self->sketch, target), &batch, &applied) : LK_OK;
    if (status) {
        self->status = status;
        self->faulty = target + 1;
        count = row_of_key(from, count, applied);
    }
    lk_shard *open = &self->sketch->open_shard[target];
    tally_rows(self->sketch, target, &batch, applied);
    open->skipped += count - applied;
    for (size_t i = 0; has_weights && i < count; i++)
        open->rounded += from->weights[i].rounded && !from->missing[i];
    return count;
}

static size_t consume(feed *self, size_t count) {
    size_t targets = target_count(self->sketch);
    if (self->sketch->kind->form == LONE && has_column(self->lanes, WEIGHTS) &&
        !(count = whole_rows(&self->lanes->block, count)))
        self->faulty = 1;
    lk_weights weights[LK_MAX_MEASURES];
    for (size_t i = 0; i < targets; i++)
        while (has_column(&self->lanes[i], WEIGHTS) &&
               !unify_weights(&self->lanes[i].block, count, &weights[i]))
            count /= 2;
    /* Those that may refuse a row go first, so that the others stop where they do. */
    uint32_t first = ((const application *)self->context)->may_refuse;
    for (size_t i = 0; i < targets; i++)
        if (first >> i & 1) count = apply_lane(self, i, &weights[i], count);
    for (size_t i = 0; i < targets; i++)
        if (!(first >> i & 1)) count = apply_lane(self, i, &weights[i], count);
    return count;
}

PyObject *batch_apply_all(sketch *self, application *job, PyObject *sources) {
    feed run = {.sketch = self, .consume = consume, .context = job};
    bool finished = sources && feed_run(&run, PySequence_Fast_ITEMS(sources), target_count(self));
    if (run.status) raise_status(run.status, NULL);
    job->faulty = run.faulty;
    Py_XDECREF(sources);
    if (finished) Py_RETURN_NONE;
    held_error error = hold_error();
    Py_XDECREF(call_python("lakar._errors", "note_row", "(On)", error.value, (Py_ssize_t)run.done));
    raise_held(&error);
    return NULL;
}

/* Gives (keys, weights, times) in forms that a column can open. */
static PyObject *adapt(sketch *self, PyObject *keys, PyObject *weights, PyObject *times) {
    if (PyList_CheckExact(keys) && weights == Py_None && !times)
        return PyTuple_Pack(COLUMN_ROLES, keys, Py_None, Py_None);
    if (times) return call_python("lakar._columns", "timed", "(OOO)", keys, weights, times);
    bool weighs = self->kind->form != LONE || self->kind->part & lk_parts_with(LK_SUMS);
    return call_python("lakar._columns", "untimed", "(OON)", keys, weights,
                       PyBool_FromLong(weighs));
}

PyObject *batch_apply(sketch *self, apply_fn *apply, PyObject *keys, PyObject *weights,
                      PyObject *times) {
    return batch_apply_all(self, &(application){.apply = apply}, adapt(self, keys, weights, times));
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
