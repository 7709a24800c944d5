/* Every allocation in the library goes through the caller's allocator. */
#ifndef LAKAR_CORE_MEMORY_H
#define LAKAR_CORE_MEMORY_H

#include <lakar/common.h>

/* The options with their defaults filled in. */
static inline lk_options resolve_options(const lk_options *options) {
    lk_options resolved = options ? *options : (lk_options){0};
    if (!resolved.allocator) resolved.allocator = lk_default_allocator();
    return resolved;
}

/* Zeroed and aligned to a cache line. */
static inline void *allocate(const lk_allocator *allocator, size_t size) {
    return allocator->allocate(allocator->context, size);
}

static inline void release(const lk_allocator *allocator, void *memory, size_t size) {
    if (memory) allocator->release(allocator->context, memory, size);
}

/* A hint for a fresh table that will be written all over. */
void lk__expect_scattered_writes(void *table, size_t size);

/* An lk_write_fn that grows the lk_buffer `context`, whose allocator is set. */
bool lk__buffer_append(void *context, const void *data, size_t size);

/* Makes room for `size` more bytes. */
bool lk__buffer_reserve(lk_buffer *buffer, size_t size);

#endif
