/* Adding one key to a sketch that counts. */
#include "base/arguments.h"
#include "rows/rows.h"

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
        self->kind->reserve(target_at(self, 0), BACKLOG_ROWS, BACKLOG_ROWS * BACKLOG_KEY_MAX))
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
    lk_records row = {as_batch(key), &weights, time};
    size_t done = 1;
    lk_status status = self->kind->add(idle_target(self, 0), &row, &done);
    if (status) return status;
    tally_rows(self, 0, &row, 1);
    self->open_shard->rounded += weight.rounded;
    return LK_OK;
}

PyObject *add_weighted(sketch *self, PyObject *const *arguments, Py_ssize_t count,
                       PyObject *keywords) {
    weight_value weight = {.units = 1};
    PyObject *given[2];
    if (count != 1 || keywords) {
        bool whole = self->kind->form == LONE;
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
    return none_or_raise(status);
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
    return none_or_raise(status);
}
