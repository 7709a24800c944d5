/* UTF-16 with a byte order mark, as Windows saves text, to UTF-8. */
#include "ingest/streams/stream.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>

typedef struct {
    stream stream;
    iconv_t converter;
    /* iconv gives whole characters, and the caller may have room for less than one. */
    char output[16 << 10];
    size_t start, end;
} utf16_stream;

static flow convert(utf16_stream *self, failure *why) {
    stream *below = self->stream.below;
    for (;;) {
        char *in = below->held + below->start, *out = self->output;
        size_t held = stream_held(below).size, left = held, room = sizeof self->output;
        if (iconv(self->converter, &in, &left, &out, &room) == (size_t)-1 && errno == EILSEQ)
            return flow_failed(why, "it starts as UTF-16 but does not go on as such");
        stream_consume(below, held - left);
        self->start = 0;
        self->end = (size_t)(out - self->output);
        if (self->end > 0) return FLOW_OK;
        flow input = stream_hold(below, left + 1, STREAM_INPUT_SIZE, why);
        if (input == FLOW_END && left > 0) return flow_failed(why, "its UTF-16 text is truncated");
        if (input != FLOW_OK) return input;
    }
}

static flow produce(stream *base, char *into, size_t room, size_t *size, failure *why) {
    utf16_stream *self = (utf16_stream *)base;
    flow state = self->start < self->end ? FLOW_OK : convert(self, why);
    if (state != FLOW_OK) return state;
    *size = self->end - self->start < room ? self->end - self->start : room;
    memcpy(into, self->output + self->start, *size);
    self->start += *size;
    return FLOW_OK;
}

static void release(stream *base) {
    iconv_close(((utf16_stream *)base)->converter);
}

stream *utf16_stream_open(stream *below) {
    utf16_stream *self = calloc(1, sizeof *self);
    if (self) self->converter = iconv_open("UTF-8", "UTF-16");
    if (!self || (intptr_t)self->converter == -1) {
        free(self);
        return NULL;
    }
    self->stream = (stream){.produce = produce, .release = release, .below = below};
    return &self->stream;
}
