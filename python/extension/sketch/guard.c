#include "sketch/guard.h"

void guard_init(guard *self) {
    pthread_mutex_init(&self->lock, NULL);
    pthread_mutex_init(&self->queue, NULL);
}

void guard_destroy(guard *self) {
    pthread_mutex_destroy(&self->lock);
    pthread_mutex_destroy(&self->queue);
}

/* Returns with both the lock and the GIL. */
static void take_lock(guard *self) {
    PyThreadState *thread = PyEval_SaveThread();
    pthread_mutex_lock(&self->queue);
    pthread_mutex_lock(&self->lock);
    pthread_mutex_unlock(&self->queue);
    PyEval_RestoreThread(thread);
}

void guard_take(guard *self) {
    take_lock(self);
    self->busy = true;
}

void guard_release(guard *self) {
    self->busy = false;
    pthread_mutex_unlock(&self->lock);
}

void guard_sleep(guard *self) {
    take_lock(self);
    pthread_mutex_unlock(&self->lock);
}
