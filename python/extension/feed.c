#include "feed.h"

#include <time.h>

/* Giving up the GIL can mean a wait of milliseconds to get it back: not worth it for fewer rows. */
enum { RELEASE_FROM = 16384 };

/* Signals and other threads get a turn this often. It must exceed Python's switch interval (5 ms):
 * a waiting thread is handed the GIL only once it has asked in vain for that long. */
enum { TURN_NANOSECONDS = 20000000 };

static decoder *const decoders[COLUMN_ROLES] = {decode_keys, decode_weights, decode_times};
static const char *const role_names[COLUMN_ROLES] = {"keys", "weights", "times"};

feed *feed_new(sketch *target) {
    feed *self = PyMem_Malloc(sizeof *self);
    if (!self) return (feed *)PyErr_NoMemory();
    memset(self, 0, offsetof(feed, block));
    self->sketch = target;
    return self;
}

void feed_free(feed *self) {
    held_error error = hold_error();
    for (int role = 0; role < COLUMN_ROLES; role++) column_close(&self->columns[role]);
    PyMem_Free(self);
    raise_held(&error);
}

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static bool open_columns(feed *self, PyObject *const sources[COLUMN_ROLES]) {
    for (int role = 0; role < COLUMN_ROLES; role++) {
        if (role != KEYS && sources[role] == Py_None) continue;
        if (!column_open(&self->columns[role], sources[role], self->objects[role])) return false;
        Py_ssize_t keys = self->columns[KEYS].total, these = self->columns[role].total;
        if (keys < 0 || these < 0 || keys == these) continue;
        PyErr_Format(PyExc_ValueError, "there are %zd keys but %zd %s", keys, these,
                     role_names[role]);
        return false;
    }
    return true;
}

/* Finds how many rows every column has at hand, and whether any of them are objects. */
static bool refill_columns(feed *self, size_t *ready, bool *needs_gil) {
    *ready = SIZE_MAX;
    *needs_gil = false;
    for (int role = 0; role < COLUMN_ROLES; role++) {
        column *source = &self->columns[role];
        if (!has_column(self, role)) continue;
        if (!column_refill(source)) return false;
        if (role != KEYS && !rows_left(source) != !*ready) {
            PyErr_Format(PyExc_ValueError, "there are %s %s than keys", *ready ? "fewer" : "more",
                         role_names[role]);
            return false;
        }
        if (rows_left(source) < *ready) *ready = rows_left(source);
        *needs_gil |= source->chunk.layout == LAYOUT_OBJECT;
    }
    return true;
}

/* Returns the rows consumed: none means failure, as does a status. */
static size_t step(feed *self, size_t ready, bool has_gil) {
    size_t count = ready < BLOCK_ROWS ? ready : BLOCK_ROWS;
    memset(self->block.missing, 0, count);
    self->block.any_missing = false;
    for (int role = 0; count && role < COLUMN_ROLES; role++) {
        column *source = &self->columns[role];
        if (has_column(self, role))
            count = decode(decoders[role], &source->chunk, source->position, count, &self->block);
    }
    if (!count) return 0;
    if (has_gil) idle_state(self->sketch);
    count = self->consume(self, count);
    for (int role = 0; role < COLUMN_ROLES; role++)
        if (has_column(self, role)) self->columns[role].position += count;
    self->done += count;
    return count;
}

static bool steps_without_gil(feed *self, size_t ready) {
    enum { STEPS_A_LOOK = 16 }; /* at the clock, which costs as much as twenty integer keys */
    guard_take(&self->sketch->guard);
    if (self->sketch->backlog.count) apply_backlog(self->sketch);
    PyThreadState *thread = PyEval_SaveThread();
    int64_t deadline = now() + TURN_NANOSECONDS;
    size_t count, steps = 0;
    do {
        count = step(self, ready, false);
        ready -= count;
    } while (count && !self->status && ready && (++steps % STEPS_A_LOOK || now() < deadline));
    PyEval_RestoreThread(thread);
    guard_release(&self->sketch->guard);
    return count != 0;
}

static bool raise_failure(feed *self) {
    if (self->status)
        raise_status(self->status, self->status_message);
    else if (self->block.refused.type)
        PyErr_SetString(self->block.refused.type, self->block.refused.message);
    return false;
}

bool feed_run(feed *self, PyObject *const sources[COLUMN_ROLES]) {
    if (!open_columns(self, sources)) return false;
    self->columns[KEYS].may_borrow = !has_column(self, WEIGHTS) && !has_column(self, TIMES);
    for (int64_t turn_ends = now() + TURN_NANOSECONDS;;) {
        size_t ready;
        bool needs_gil;
        idle_state(self->sketch); /* any wait must come before objects are borrowed */
        if (!refill_columns(self, &ready, &needs_gil)) return false;
        if (!ready) return true;
        if (self->reserve && !self->reserve(self, ready)) return false;

        bool release = !needs_gil && ready >= RELEASE_FROM;
        bool moved = release ? steps_without_gil(self, ready) : step(self, ready, true) != 0;
        if (!moved || self->status) return raise_failure(self);

        if (now() < turn_ends) continue;
        if (!release) PyEval_RestoreThread(PyEval_SaveThread());
        if (PyErr_CheckSignals()) return false;
        turn_ends = now() + TURN_NANOSECONDS;
    }
}
