/* One input as text: unwrapped, sampled, then handed out in blocks of whole records.
 * One thread at a time. Messages leave it to the caller to name the input. */
#ifndef LAKAR_INGEST_STREAMS_SOURCE_H
#define LAKAR_INGEST_STREAMS_SOURCE_H

#include "ingest/formats/quotes.h"
#include "ingest/streams/path.h"
#include "ingest/streams/stream.h"
#include "ingest/streams/window.h"

enum {
    RECORD_LIMIT = 32 << 20,
    SAMPLE_SIZE = 64 << 10,
    BLOCK_SIZE = 256 << 10, /* still in the cache when it is parsed */
};

typedef struct {
    const char *path;
    file_stream *file;
    stream *text; /* the top of the stack */
    unsigned depth;
    bool unwrapped;
    bool is_sketch;
    bool has_hole;
    bool overlong; /* the last failure was a record beyond RECORD_LIMIT */
} source;

bool source_open(source *in, const char *path, failure *why);
void source_close(source *in);

/* Stacks the decoders, and finds out whether this is a sketch file. FLOW_IDLE until a pipe has
 * given enough for that. */
flow source_unwrap(source *in, failure *why);

/* Unwraps and, unless this is a sketch file, gives the start of the text: SAMPLE_SIZE
 * bytes or more, with a line end among them (FLOW_OK), all of it (FLOW_END), or what a pipe has
 * given so far (FLOW_IDLE). Nothing is consumed. */
flow source_sample(source *in, lk_key *sample, failure *why);

/* Consumes the start of the sample. */
void source_skip(source *in, size_t size);

/* All of a sketch file, valid until the source is closed. */
bool source_whole(source *in, lk_key *bytes, failure *why);

/* The next block, which is in `view` after window_load(). It may be empty, and the last one comes
 * with FLOW_END. */
flow source_next(source *in, dialect dialect, window *view, lk_key *block, failure *why);

static inline uint64_t source_bytes_read(const source *in) {
    return in->file->offset - in->file->first;
}

#endif
