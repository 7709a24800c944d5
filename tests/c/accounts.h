/* An allocator that keeps accounts, and fails when told to. */
#ifndef LAKAR_TESTS_ACCOUNTS_H
#define LAKAR_TESTS_ACCOUNTS_H

#include <lakar/common.h>

typedef struct {
    lk_allocator allocator;
    size_t held, peak, calls;
    size_t limit;   /* on `held`; 0: none */
    size_t fail_at; /* the call that fails, counting from 1; 0: none */
} accounts;

static inline void *accounts_allocate(void *context, size_t size) {
    accounts *heap = context;
    if (++heap->calls == heap->fail_at) return NULL;
    if (heap->limit && heap->held + size > heap->limit) return NULL;
    heap->held += size;
    if (heap->held > heap->peak) heap->peak = heap->held;
    return lk_default_allocator()->allocate(NULL, size);
}

static inline void accounts_release(void *context, void *memory, size_t size) {
    ((accounts *)context)->held -= size;
    lk_default_allocator()->release(NULL, memory, size);
}

static inline lk_options open_accounts(accounts *heap) {
    *heap = (accounts){.allocator = {accounts_allocate, accounts_release, heap}};
    return (lk_options){.allocator = &heap->allocator};
}

#endif
