/* What every lakar object is: a lone structure or a book, and the rows added to it from Python. */
#ifndef LAKAR_PYTHON_SKETCH_SKETCH_H
#define LAKAR_PYTHON_SKETCH_SKETCH_H

#include "sketch/guard.h"

typedef struct sketch sketch;

/* `target` is a lone structure or a measure. `*done` comes in as the number of rows; a failure sets
 * it to how many were applied. */
typedef lk_status apply_fn(void *target, const lk_records *batch, size_t *done);
typedef lk_status combine_fn(void *into, const void *from, unsigned flags, lk_error *why);

/* All but the first hold an lk_book, which for a summary or a timeline has one measure. */
typedef enum { LONE, SUMMARY, TIMELINE, BOOK } sketch_form;

/* What differs between the classes. */
typedef struct {
    PyTypeObject *type;
    sketch_form form;
    lk_part part; /* of a lone structure; otherwise 0 */

    lk_status (*copy)(void **out, const void *state);
    void (*destroy)(void *state);
    size_t (*memory)(const void *state);
    lk_status (*save)(const void *state, lk_buffer *out);
    /* Only of a lone structure. */
    lk_status (*load)(void **out, const void *data, size_t size, const lk_options *options,
                      lk_error *why);

    apply_fn *add;
    /* For the backlog: succeeds only if so many adds cannot fail. NULL if none ever does. */
    lk_status (*reserve)(void *target, size_t keys, size_t bytes);
    combine_fn *merge;
    combine_fn *subtract;                /* optional */
    PyObject *(*describe)(sketch *self); /* a dict of parameters and state */
    const char *const *shown;            /* those of its keys that the repr shows, up to a NULL */
} sketch_kind;

enum { BACKLOG_ROWS = 128, BACKLOG_KEY_MAX = 256 };

/* Single adds, held back until they make a batch: the library overlaps the cache misses of a batch,
 * which one key at a time would suffer in turn. Every other use of a sketch applies them first
 * (idle_state()), and only adds that cannot fail are held back, so nobody can tell. */
typedef struct {
    size_t count;
    lk_key_type type;
    bool weighted;
    union {
        lk_key text[BACKLOG_ROWS];
        uint64_t integers[BACKLOG_ROWS];
    } keys;
    uint64_t weights[BACKLOG_ROWS];
    PyObject *owners[BACKLOG_ROWS]; /* of the text: exact str and bytes, which have no finaliser */
} backlog;

struct sketch {
    PyVarObject ob_base;
    void *state;
    const sketch_kind *kind;
    guard guard;
    lk_provenance *provenance; /* of a lone structure whose file had one; otherwise NULL */
    PyObject *shard_name;      /* bytes, or NULL */
    uint64_t shard_id;         /* of the open shard (shards.h) if it is named; otherwise 0 */
    uint64_t seed;             /* set along with the name, for the fingerprint */
    backlog backlog;
    lk_shard open_shard[]; /* its figures, for each target */
};

/* The module's classes, up to a NULL. It sets this before any object is made. */
extern const sketch_kind *const *all_kinds;

/* NULL if there is none. */
const sketch_kind *kind_with(sketch_form form, unsigned part);
const sketch_kind *kind_of(PyTypeObject *type);

/* Takes over `state`, also when it fails. */
sketch *sketch_wrap(const sketch_kind *kind, void *state);
void sketch_destroy(PyObject *object);

/* A Summary or a Timeline for a book of one measure, and otherwise a Book. */
const sketch_kind *kind_for_book(const lk_book *book);

/* Takes over what a call with this status made, or raises for the status. */
sketch *take_summary(lk_status status, lk_summary *summary);

/* Rows go to targets: a lone structure is one, and a book has its measures. */
static inline size_t target_count(const sketch *self) {
    return (size_t)self->ob_base.ob_size;
}

static inline void *target_at(const sketch *self, size_t index) {
    return self->kind->form == LONE ? self->state : lk_book_measure(self->state, index);
}

/* Counts rows that went in. Needs no GIL. */
void tally_rows(sketch *self, size_t target, const lk_records *batch, size_t count);

void apply_backlog(sketch *self);

/* The state, up to date and with no batch at work on it (guard.h). */
static inline void *idle_state(sketch *self) {
    guard_wait(&self->guard);
    if (self->backlog.count) apply_backlog(self);
    return self->state;
}

static inline void *idle_target(sketch *self, size_t index) {
    idle_state(self);
    return target_at(self, index);
}

#endif
