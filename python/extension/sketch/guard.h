/* Keeps threads apart on one sketch, at no cost to a single call.
 *
 * The GIL is the lock for everything but long batches, which give it up and mark the guard busy. So
 * a method first converts its arguments, then calls guard_wait(), and from there to its last use of
 * the library runs no Python code and makes no container, which could start the collector. */
#ifndef LAKAR_PYTHON_SKETCH_GUARD_H
#define LAKAR_PYTHON_SKETCH_GUARD_H

#include "base/bridge.h"

#include <pthread.h>

typedef struct {
    bool busy;             /* read and written under the GIL */
    pthread_mutex_t lock;  /* held while busy */
    pthread_mutex_t queue; /* held while waiting for `lock`, so that a batch cannot cut back in */
} guard;

void guard_init(guard *self);
void guard_destroy(guard *self);

/* Between these two the caller may give up the GIL, and must run no Python code. */
void guard_take(guard *self);
void guard_release(guard *self);

void guard_sleep(guard *self);

static inline void guard_wait(guard *self) {
    if (__builtin_expect(self->busy, false)) guard_sleep(self);
}

static inline void guard_wait_both(guard *a, guard *b) {
    while (a->busy || b->busy) guard_sleep(a->busy ? a : b);
}

#endif
