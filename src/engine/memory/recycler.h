/* The library's default allocator, but for a few megabytes of freed blocks that are used again.
 * Each file of a merge needs much the same blocks, and faulting in fresh pages for them would take
 * as long as all the rest. */
#ifndef LAKAR_ENGINE_MEMORY_RECYCLER_H
#define LAKAR_ENGINE_MEMORY_RECYCLER_H

#include <stddef.h>

/* Zeroed, or NULL. Threads: any. */
void *recycled_allocate(size_t size);
void recycled_release(void *memory, size_t size);

#endif
