/* The default allocator. Large blocks are mapped: untouched pages then cost nothing, freed ones go
 * straight back to the system, and tables beyond the TLB's reach can use huge pages. */
#include "core/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, MAP_FROM = 128 << 10, HUGE_PAGES_FROM = 2 << 20 };

static void *default_allocate(void *context, size_t size) {
    (void)context;
    void *memory = NULL;
    if (size < MAP_FROM) {
        if (posix_memalign(&memory, CACHE_LINE, size ? size : 1)) return NULL;
        return memset(memory, 0, size);
    }
    memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return NULL;
#ifdef MADV_HUGEPAGE
    if (size >= HUGE_PAGES_FROM) madvise(memory, size, MADV_HUGEPAGE);
#endif
    return memory;
}

static void default_release(void *context, void *memory, size_t size) {
    (void)context;
    if (size < MAP_FROM)
        free(memory);
    else
        munmap(memory, size);
}

const lk_allocator *lk_default_allocator(void) {
    static const lk_allocator allocator = {default_allocate, default_release, NULL};
    return &allocator;
}

/* A page that is read and then written faults twice; asking for all at once takes a third of the
 * time. A larger table has huge pages, and may never be touched in full. */
void lk__expect_scattered_writes(void *table, size_t size) {
#ifdef MADV_POPULATE_WRITE
    if (size >= MAP_FROM && size <= 2 * (size_t)HUGE_PAGES_FROM)
        madvise(table, size, MADV_POPULATE_WRITE);
#else
    (void)table, (void)size;
#endif
}

bool lk__buffer_reserve(lk_buffer *buffer, size_t size) {
    if (size <= buffer->capacity - buffer->size) return true;
    /* Generous, as pages that are never touched cost nothing and a copy does. */
    size_t capacity = buffer->data ? 2 * buffer->size + size : size;
    uint8_t *grown = allocate(buffer->allocator, capacity);
    if (!grown) return false;
    if (buffer->data) memcpy(grown, buffer->data, buffer->size);
    release(buffer->allocator, buffer->data, buffer->capacity);
    buffer->data = grown;
    buffer->capacity = capacity;
    return true;
}

bool lk__buffer_append(void *context, const void *data, size_t size) {
    lk_buffer *buffer = context;
    if (!lk__buffer_reserve(buffer, size)) return false;
    if (size) memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    return true;
}

void lk_buffer_free(lk_buffer *buffer) {
    if (!buffer) return;
    release(buffer->allocator, buffer->data, buffer->capacity);
    *buffer = (lk_buffer){0};
}
