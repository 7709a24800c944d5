/* An allocator that keeps accounts, and fails when told to. */
#ifndef LAKAR_TESTS_LEDGER_H
#define LAKAR_TESTS_LEDGER_H

#include <lakar/common.h>

typedef struct {
    lk_allocator allocator;
    size_t held, peak, calls;
    size_t limit;   /* on `held`; 0: none */
    size_t fail_at; /* the call that fails, counting from 1; 0: none */
} ledger;

static inline void *ledger_allocate(void *context, size_t size) {
    ledger *book = context;
    if (++book->calls == book->fail_at) return NULL;
    if (book->limit && book->held + size > book->limit) return NULL;
    book->held += size;
    if (book->held > book->peak) book->peak = book->held;
    return lk_default_allocator()->allocate(NULL, size);
}

static inline void ledger_release(void *context, void *memory, size_t size) {
    ((ledger *)context)->held -= size;
    lk_default_allocator()->release(NULL, memory, size);
}

static inline lk_options open_ledger(ledger *book) {
    *book = (ledger){.allocator = {ledger_allocate, ledger_release, book}};
    return (lk_options){.allocator = &book->allocator};
}

#endif
