#include "add.h"

#include "arguments.h"
#include "shards.h"

void drop_backlog(sketch *self) {
    backlog *held = &self->backlog;
    if (held->type == LK_KEYS_BYTES)
        for (size_t i = 0; i < held->count; i++) Py_DECREF(held->owners[i]);
    held->count = 0;
    held->weighted = false;
}

void apply_backlog(sketch *self) {
    backlog *held = &self->backlog;
    lk_weights weights = {.units = held->weights};
    rows batch = {
        {held->type, &held->keys, held->count, NULL}, held->weighted ? &weights : NULL, NULL};
    size_t done = held->count;
    self->kind->add(self, &batch, &done);
    tally_rows(self, &batch, done);
    drop_backlog(self);
}

/* False if this key has to go in at once. `object` is what it was read from. */
static inline bool hold_back(sketch *self, PyObject *object, const key_value *key,
                             uint64_t weight) {
    backlog *held = &self->backlog;
    lk_key_type type = key->text.data ? LK_KEYS_BYTES : LK_KEYS_UINT64;
    bool in_place = !key->owner || (key->owner == object && PyUnicode_CheckExact(object));
    if (!in_place || key->text.size > BACKLOG_KEY_MAX) return false;

    guard_wait(&self->guard);
    if (held->count == BACKLOG_ROWS || (held->count && held->type != type)) apply_backlog(self);
    if (!held->count && self->kind->reserve &&
        self->kind->reserve(self->state, BACKLOG_ROWS, BACKLOG_ROWS * BACKLOG_KEY_MAX))
        return false;

    size_t row = held->count++;
    held->type = type;
    held->weights[row] = weight;
    held->weighted |= weight != 1;
    if (type == LK_KEYS_BYTES) {
        held->keys.text[row] = key->text;
        held->owners[row] = Py_NewRef(object);
    } else {
        held->keys.integers[row] = key->integer;
    }
    return true;
}

static lk_status add_now(sketch *self, const key_value *key, weight_value weight,
                         const int64_t *time) {
    lk_weights weights = {&weight.units, weight.negative ? &weight.negative : NULL, weight.scale};
    rows row = {as_batch(key), &weights, time};
    size_t done = 1;
    idle_state(self);
    lk_status status = self->kind->add(self, &row, &done);
    if (status) return status;
    tally_rows(self, &row, 1);
    self->open_shard.rounded += weight.rounded;
    return LK_OK;
}

PyObject *add_weighted(sketch *self, PyObject *const *arguments, Py_ssize_t count,
                       PyObject *keywords) {
    weight_value weight = {.units = 1};
    PyObject *given[2];
    if (count != 1 || keywords) {
        bool whole = self->kind->weights == WEIGHTS_WHOLE;
        if (!unpack_arguments(arguments, count, keywords, NAMES("key", "weight"), 1, given) ||
            !read_given_weight(given[1], whole, &weight))
            return NULL;
        arguments = given;
    }
    key_value key;
    if (!read_key(arguments[0], &key)) return NULL;
    bool held = is_whole(weight) && hold_back(self, arguments[0], &key, weight.units);
    lk_status status = held ? LK_OK : add_now(self, &key, weight, NULL);
    release_key(&key);
    return none_or_raise(status, NULL);
}

PyObject *add_timed(sketch *self, PyObject *const *arguments, Py_ssize_t count,
                    PyObject *keywords) {
    PyObject *given[3];
    weight_value weight;
    int64_t time;
    key_value key;
    if (!unpack_arguments(arguments, count, keywords, NAMES("key", "time", "weight"), 2, given) ||
        !read_given_weight(given[2], false, &weight) || !read_time(given[1], &time) ||
        !read_key(given[0], &key))
        return NULL;
    lk_status status = add_now(self, &key, weight, &time);
    release_key(&key);
    return none_or_raise(status, NULL);
}
