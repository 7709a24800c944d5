/* One thread's buffer for the text that it parses. */
#ifndef LAKAR_INGEST_STREAMS_WINDOW_H
#define LAKAR_INGEST_STREAMS_WINDOW_H

#include "ingest/streams/stream.h"

/* All zeros is an empty window. */
typedef struct {
    char *buffer;
    size_t capacity;
    /* A part of a file that is this thread's to read, while others read on. */
    const file_stream *file;
    uint64_t offset;
    size_t unread;
} window;

/* Grows the buffer, keeping its bytes, to `size` and TEXT_PADDING. False without memory. */
bool window_reserve(window *view, size_t size);

/* Reads the part that is still unread, if there is one, into the buffer. */
bool window_load(window *view, failure *why);

void window_free(window *view);

#endif
