/* Memory that is released all at once: decoded values and joined keys of one batch, or names. */
#ifndef LAKAR_INGEST_ARENA_H
#define LAKAR_INGEST_ARENA_H

#include "ingest/text.h"

/* All zeros is an empty arena. */
typedef struct {
    struct arena_page *page;
    size_t used;
    bool exhausted; /* an allocation failed, so loops may check once at their end */
} arena;

/* `size` bytes and TEXT_PADDING after them, or NULL. */
char *arena_take(arena *memory, size_t size);

/* A copy that ends in NUL, or ABSENT. */
lk_key arena_copy(arena *memory, lk_key text);

/* Makes all room available again and keeps the largest page. */
void arena_reset(arena *memory);
void arena_free(arena *memory);

#endif
