/* One thread's view of the text that it parses: a buffer, or a mapped part of a file. */
#ifndef LAKAR_INGEST_WINDOW_H
#define LAKAR_INGEST_WINDOW_H

#include "ingest/text.h"

#include <signal.h>

/* All zeros is an empty window. It stays with the thread that first uses it. */
typedef struct {
    char *buffer;
    size_t capacity;
    char *mapping;
    size_t mapped_size;
    volatile sig_atomic_t lost_pages;
} window;

/* Grows the buffer, keeping its bytes, to `size` and TEXT_PADDING. False without memory. */
bool window_reserve(window *view, size_t size);

/* The byte at `offset`, or NULL if the file cannot be mapped. Should the file shrink, the pages
 * that it loses read as zeros. */
const char *window_map(window *view, int descriptor, uint64_t offset, size_t size);

/* False if pages were lost while they were mapped. */
bool window_unmap(window *view);

void window_free(window *view);

#endif
