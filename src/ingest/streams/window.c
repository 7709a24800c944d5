/* Files are copied, not mapped. A copy lands in the cache, where it is parsed, while mapping and
 * unmapping cost twice as much, stall the other threads, and raise SIGBUS if the file shrinks. */
#include "ingest/streams/window.h"

#include <stdlib.h>

bool window_reserve(window *view, size_t size) {
    if (size <= view->capacity) return true;
    char *buffer = realloc(view->buffer, size + TEXT_PADDING);
    if (!buffer) return false;
    view->buffer = buffer;
    view->capacity = size;
    return true;
}

bool window_load(window *view, failure *why) {
    size_t size = view->unread;
    if (size == 0) return true;
    view->unread = 0;
    memset(view->buffer + size, 0, TEXT_PADDING);
    return file_stream_read_at(view->file, view->buffer, size, view->offset, why);
}

void window_free(window *view) {
    free(view->buffer);
    *view = (window){0};
}
