#include "engine/memory/recycler.h"

#include <lakar/common.h>

#include <pthread.h>
#include <string.h>

/* Smaller blocks come from the heap, and larger ones have huge pages. Sizes are rounded up to a
 * step, so that those of similar files meet; pages that are never touched cost nothing. */
enum { SMALLEST = 128 << 10, LARGEST = 1280 << 10, STEP = 128 << 10, SPARES = 3 };

typedef struct {
    void *memory;
    size_t size;
} block;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static block spares[SPARES];
static size_t releases;

static bool is_recycled(size_t size) {
    return size >= SMALLEST && size <= LARGEST;
}

static size_t rounded(size_t size) {
    return is_recycled(size) ? (size + STEP - 1) / STEP * STEP : size;
}

static void *take_spare(size_t size) {
    block found = {0};
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < SPARES && !found.memory; i++) {
        if (spares[i].size != size) continue;
        found = spares[i];
        spares[i] = (block){0};
    }
    pthread_mutex_unlock(&lock);
    return found.memory;
}

/* Returns the block that had to make way, if any. */
static block keep_spare(block freed) {
    pthread_mutex_lock(&lock);
    size_t place = releases++ % SPARES;
    for (size_t i = 0; i < SPARES; i++)
        if (!spares[i].memory) place = i;
    block displaced = spares[place];
    spares[place] = freed;
    pthread_mutex_unlock(&lock);
    return displaced;
}

void *recycled_allocate(size_t size) {
    void *memory = is_recycled(size) ? take_spare(rounded(size)) : NULL;
    if (memory) return memset(memory, 0, size);
    const lk_allocator *system = lk_default_allocator();
    return system->allocate(system->context, rounded(size));
}

void recycled_release(void *memory, size_t size) {
    block freed = {memory, rounded(size)};
    if (is_recycled(size)) freed = keep_spare(freed);
    const lk_allocator *system = lk_default_allocator();
    if (freed.memory) system->release(system->context, freed.memory, freed.size);
}
