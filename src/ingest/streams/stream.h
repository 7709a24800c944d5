/* A stack of byte streams: a file at the bottom, and above it whatever decodes it.
 *
 * Each stream holds the bytes that were looked at and not yet consumed, so that the one above it
 * needs no input buffer, and recognising a format consumes nothing. */
#ifndef LAKAR_INGEST_STREAMS_STREAM_H
#define LAKAR_INGEST_STREAMS_STREAM_H

#include "base/failure.h"
#include "ingest/text.h"

#include <time.h>

typedef enum {
    FLOW_OK,
    FLOW_IDLE, /* a pipe had nothing for a moment: call again */
    FLOW_END,
    FLOW_FAILED
} flow;

#define flow_failed(why, ...) (failure_format((why), __VA_ARGS__), FLOW_FAILED)

/* What a decoder asks of the stream below it at a time. */
enum { STREAM_INPUT_SIZE = 128 << 10 };

typedef struct stream stream;

/* The first member of each kind of stream. */
struct stream {
    /* Gives at least one byte with FLOW_OK. */
    flow (*produce)(stream *self, char *into, size_t room, size_t *size, failure *why);
    void (*release)(stream *self); /* optional */
    stream *below;
    char *held;
    size_t start, end, capacity;
    bool ended;
};

/* Followed by TEXT_PADDING. */
static inline lk_key stream_held(const stream *self) {
    return self->held ? span(self->held + self->start, self->held + self->end) : span_of("");
}

static inline void stream_consume(stream *self, size_t size) {
    self->start += size;
}

/* Reads until `least` bytes are held, and up to `most` if they come at once. */
flow stream_hold(stream *self, size_t least, size_t most, failure *why);

/* Consumes held bytes, or else new ones. */
flow stream_read(stream *self, char *into, size_t room, size_t *size, failure *why);

/* Puts back the end of what was read; false without memory. */
bool stream_unread(stream *self, lk_key bytes);

/* Also frees those below. */
void stream_free(stream *self);

typedef struct {
    stream stream;
    int descriptor;
    bool is_standard_input;
    /* A regular file is read from `first` to `last`, whatever is appended meanwhile. */
    bool is_regular;
    uint64_t first, offset, last;
    uint64_t device, inode;
    /* To tell if it is rewritten: when it had last changed, and its first bytes as they were read.
     */
    struct timespec changed;
    uint64_t head_hash;
    size_t head_size;
    int64_t waited; /* on a pipe since it was last idle, in microseconds */
} file_stream;

/* "-" is standard input. */
file_stream *file_stream_open(const char *path, failure *why);

/* All of `size` bytes of a regular file. Several threads may call it at once. */
bool file_stream_read_at(const file_stream *file, char *into, size_t size, uint64_t offset,
                         failure *why);

/* Fails if a regular file has become shorter than what was to be read, or begins otherwise, as when
 * it was emptied and has grown again. `*end_hash` is of the bytes that it now has before `last`. */
bool file_stream_check(const file_stream *file, uint64_t *end_hash, failure *why);

/* Decoders. Each owns `below` unless it returns NULL, for lack of memory. */
stream *gzip_stream_open(stream *below);
stream *archive_stream_open(stream *below); /* zstd, xz, bzip2, lz4 */
stream *utf16_stream_open(stream *below);

#endif
