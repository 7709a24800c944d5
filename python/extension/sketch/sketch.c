#include "sketch/sketch.h"

const sketch_kind *const *all_kinds;

const sketch_kind *kind_with(sketch_form form, unsigned part) {
    const sketch_kind *const *kind = all_kinds;
    while (*kind && ((*kind)->form != form || (*kind)->part != part)) kind++;
    return *kind;
}

const sketch_kind *kind_of(PyTypeObject *type) {
    const sketch_kind *const *kind = all_kinds;
    while (*kind && (*kind)->type != type) kind++;
    return *kind;
}

const sketch_kind *kind_for_book(const lk_book *book) {
    if (lk_book_size(book) > 1) return kind_with(BOOK, 0);
    return kind_with(lk_measure_timeline(lk_book_measure(book, 0)) ? TIMELINE : SUMMARY, 0);
}

sketch *sketch_wrap(const sketch_kind *kind, void *state) {
    size_t targets = kind->form == LONE ? 1 : lk_book_size(state);
    sketch *self = (sketch *)PyType_GenericAlloc(kind->type, (Py_ssize_t)targets);
    if (!self) {
        kind->destroy(state);
        return NULL;
    }
    self->kind = kind;
    self->state = state;
    guard_init(&self->guard);
    return self;
}

sketch *take_summary(lk_status status, lk_summary *summary) {
    lk_measure *measure = NULL;
    lk_book *book = NULL;
    if (!status) status = lk_measure_of_summary(&measure, summary);
    if (!status) status = lk_book_of(&book, &measure, 1, NULL);
    return status ? raise_status(status, NULL) : sketch_wrap(kind_with(SUMMARY, 0), book);
}

void tally_rows(sketch *self, size_t target, const lk_records *batch, size_t count) {
    lk_shard *open = &self->open_shard[target];
    open->records += count;
    if (!self->shard_id) return;
    /* A name can be given twice, and the fingerprint then tells whether the rows were the same. */
    lk_keys keys = batch->keys;
    keys.count = count;
    open->fingerprint += lk_fingerprint(keys, batch->weights, batch->times, self->seed);
}

static void drop_backlog(backlog *held) {
    if (held->type == LK_KEYS_BYTES)
        for (size_t i = 0; i < held->count; i++) Py_DECREF(held->owners[i]);
    held->count = 0;
    held->weighted = false;
}

void apply_backlog(sketch *self) {
    backlog *held = &self->backlog;
    lk_weights weights = {.units = held->weights};
    lk_records batch = {
        {held->type, &held->keys, held->count, NULL}, held->weighted ? &weights : NULL, NULL};
    size_t done = held->count;
    self->kind->add(target_at(self, 0), &batch, &done);
    tally_rows(self, 0, &batch, done);
    drop_backlog(held);
}

void sketch_destroy(PyObject *object) {
    sketch *self = (sketch *)object;
    drop_backlog(&self->backlog);
    self->kind->destroy(self->state);
    lk_provenance_free(self->provenance);
    guard_destroy(&self->guard);
    Py_XDECREF(self->shard_name);
    Py_TYPE(object)->tp_free(object);
}
