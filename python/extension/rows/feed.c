#include "rows/feed.h"

#include <time.h>

/* Giving up the GIL can mean a wait of milliseconds to get it back: not worth it for fewer rows. */
enum { RELEASE_FROM = 16384 };

/* Signals and other threads get a turn this often. It must exceed Python's switch interval (5 ms):
 * a waiting thread is handed the GIL only once it has asked in vain for that long. */
enum { TURN_NANOSECONDS = 20000000 };

static decoder *const decoders[COLUMN_ROLES] = {decode_keys, decode_weights, decode_times};
static const char *const role_names[COLUMN_ROLES] = {"keys", "weights", "times"};

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static bool open_columns(feed *self, lane *own, PyObject *const sources[COLUMN_ROLES]) {
    for (int role = 0; role < COLUMN_ROLES; role++) {
        if (role != KEYS && sources[role] == Py_None) continue;
        if (!column_open(&own->columns[role], sources[role], own->objects[role])) return false;
        Py_ssize_t keys = self->lanes->columns[KEYS].total, these = own->columns[role].total;
        if (keys < 0 || these < 0 || keys == these) continue;
        PyErr_Format(PyExc_ValueError, "there are %zd keys but %zd %s", keys, these,
                     role_names[role]);
        return false;
    }
    own->columns[KEYS].may_borrow =
        self->end == self->lanes + 1 && !has_column(own, WEIGHTS) && !has_column(own, TIMES);
    return true;
}

/* Lowers `ready` to the rows that every column has at hand, and notes if any are objects. */
static bool refill_columns(lane *own, size_t *ready, bool *needs_gil) {
    for (int role = 0; role < COLUMN_ROLES; role++) {
        column *source = &own->columns[role];
        if (!has_column(own, role)) continue;
        if (!column_refill(source)) return false;
        if (*ready != SIZE_MAX && !rows_left(source) != !*ready) {
            PyErr_Format(PyExc_ValueError, "there are %s %s than keys", *ready ? "fewer" : "more",
                         role_names[role]);
            return false;
        }
        if (rows_left(source) < *ready) *ready = rows_left(source);
        *needs_gil |= source->chunk.type == VALUES_OBJECT;
    }
    return true;
}

static size_t decode_lane(lane *own, size_t count) {
    memset(own->block.missing, 0, count);
    own->block.any_missing = false;
    for (int role = 0; count && role < COLUMN_ROLES; role++) {
        column *source = &own->columns[role];
        if (has_column(own, role))
            count = decode(decoders[role], &source->chunk, source->position, count, &own->block);
    }
    return count;
}

/* Returns the rows consumed: none means failure, as does a status. */
static size_t step(feed *self, size_t ready, bool has_gil) {
    size_t count = ready < BLOCK_ROWS ? ready : BLOCK_ROWS;
    for (lane *own = self->lanes; own < self->end; own++) {
        if ((count = decode_lane(own, count))) continue;
        self->faulty = (size_t)(own - self->lanes) + 1;
        return 0;
    }
    if (has_gil) idle_state(self->sketch);
    count = self->consume(self, count);
    for (lane *own = self->lanes; own < self->end; own++)
        for (int role = 0; role < COLUMN_ROLES; role++)
            if (has_column(own, role)) own->columns[role].position += count;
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

static bool run_lanes(feed *self, PyObject *const *sources) {
    for (lane *own = self->lanes; own < self->end; own++, sources += COLUMN_ROLES)
        if (!open_columns(self, own, sources)) return false;
    for (int64_t turn_ends = now() + TURN_NANOSECONDS;;) {
        size_t ready = SIZE_MAX;
        bool needs_gil = false;
        idle_state(self->sketch); /* any wait must come before objects are borrowed */
        for (lane *own = self->lanes; own < self->end; own++)
            if (!refill_columns(own, &ready, &needs_gil)) return false;
        if (!ready) return true;
        if (self->reserve && !self->reserve(self, ready)) return false;

        bool release = !needs_gil && ready >= RELEASE_FROM;
        bool moved = release ? steps_without_gil(self, ready) : step(self, ready, true) != 0;
        if (self->status) return false;
        if (!moved) {
            refusal refused = self->lanes[self->faulty - 1].block.refused;
            return refused.type && fail(refused.type, refused.message);
        }

        if (now() < turn_ends) continue;
        if (!release) PyEval_RestoreThread(PyEval_SaveThread());
        if (PyErr_CheckSignals()) return false;
        turn_ends = now() + TURN_NANOSECONDS;
    }
}

bool feed_run(feed *self, PyObject *const *sources, size_t lanes) {
    if (!(self->lanes = PyMem_Malloc(lanes * sizeof(lane)))) return PyErr_NoMemory() != NULL;
    for (self->end = self->lanes; self->end < self->lanes + lanes; self->end++)
        memset(self->end->columns, 0, sizeof self->end->columns);
    bool finished = run_lanes(self, sources);
    held_error error = hold_error();
    for (lane *own = self->lanes; own < self->end; own++)
        for (int role = 0; role < COLUMN_ROLES; role++) column_close(&own->columns[role]);
    PyMem_Free(self->lanes);
    raise_held(&error);
    return finished;
}
