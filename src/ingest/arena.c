#include "ingest/arena.h"

#include <stdlib.h>

enum { FIRST_PAGE_SIZE = 4096 };

struct arena_page {
    struct arena_page *previous;
    size_t size;
    char bytes[];
};

static bool add_page(arena *memory, size_t at_least) {
    size_t size = memory->page ? 2 * memory->page->size : FIRST_PAGE_SIZE;
    if (size < at_least) size = at_least;
    struct arena_page *page = calloc(1, sizeof *page + size + TEXT_PADDING);
    if (!page) return false;
    page->previous = memory->page;
    page->size = size;
    memory->page = page;
    memory->used = 0;
    return true;
}

char *arena_take(arena *memory, size_t size) {
    if ((!memory->page || memory->page->size - memory->used < size) && !add_page(memory, size)) {
        memory->exhausted = true;
        return NULL;
    }
    memory->used += size;
    return memory->page->bytes + memory->used - size;
}

lk_key arena_copy(arena *memory, lk_key text) {
    char *copy = arena_take(memory, text.size + 1);
    if (!copy) return ABSENT;
    memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return (lk_key){copy, text.size};
}

void arena_reset(arena *memory) {
    while (memory->page && memory->page->previous) {
        struct arena_page *smaller = memory->page->previous;
        memory->page->previous = smaller->previous;
        free(smaller);
    }
    memory->used = 0;
}

void arena_free(arena *memory) {
    arena_reset(memory);
    free(memory->page);
    *memory = (arena){0};
}
