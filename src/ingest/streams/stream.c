#include "ingest/streams/stream.h"

#include <stdlib.h>

/* Moves the held bytes to the front of a buffer of at least `capacity`. */
static bool make_room(stream *self, size_t capacity) {
    if (self->start > 0) memmove(self->held, self->held + self->start, self->end - self->start);
    self->end -= self->start;
    self->start = 0;
    if (capacity <= self->capacity) return true;
    char *held = realloc(self->held, capacity + TEXT_PADDING);
    if (!held) return false;
    self->held = held;
    self->capacity = capacity;
    return true;
}

static flow produce(stream *self, char *into, size_t room, size_t *size, failure *why) {
    if (self->ended) return FLOW_END;
    flow state = self->produce(self, into, room, size, why);
    self->ended = state == FLOW_END;
    return state;
}

flow stream_hold(stream *self, size_t least, size_t most, failure *why) {
    if (self->end - self->start >= least) return FLOW_OK;
    if (!make_room(self, most)) return flow_failed(why, "out of memory");
    flow state = FLOW_OK;
    while (state == FLOW_OK && self->end < least) {
        size_t size = 0;
        state = produce(self, self->held + self->end, most - self->end, &size, why);
        if (state == FLOW_OK) self->end += size;
    }
    memset(self->held + self->end, 0, TEXT_PADDING);
    return state;
}

flow stream_read(stream *self, char *into, size_t room, size_t *size, failure *why) {
    lk_key held = stream_held(self);
    if (held.size == 0) return produce(self, into, room, size, why);
    *size = held.size < room ? held.size : room;
    memcpy(into, held.data, *size);
    stream_consume(self, *size);
    return FLOW_OK;
}

bool stream_unread(stream *self, lk_key bytes) {
    if (bytes.size == 0) return true;
    if (bytes.size > self->start) {
        if (!make_room(self, self->end - self->start + bytes.size)) return false;
        memmove(self->held + bytes.size, self->held, self->end);
        self->start = bytes.size;
        self->end += bytes.size;
    }
    self->start -= bytes.size;
    memcpy(self->held + self->start, bytes.data, bytes.size);
    return true;
}

void stream_free(stream *self) {
    while (self) {
        stream *below = self->below;
        if (self->release) self->release(self);
        free(self->held);
        free(self);
        self = below;
    }
}
