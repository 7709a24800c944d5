/* zstd, xz, bzip2 and lz4, through libarchive's filters. */
#include "ingest/streams/stream.h"

#include <archive.h>
#include <stdlib.h>

typedef struct {
    stream stream;
    struct archive *archive;
    bool started;
    bool input_failed;
    la_int64_t supplied;
    failure *why; /* of the call in progress */
} archive_stream;

/* libarchive cannot resume, so this waits out an idle pipe. */
static la_ssize_t supply(struct archive *archive, void *context, const void **bytes) {
    (void)archive;
    archive_stream *self = context;
    flow state;
    do state = stream_hold(self->stream.below, 1, STREAM_INPUT_SIZE, self->why);
    while (state == FLOW_IDLE);
    self->input_failed = state == FLOW_FAILED;
    if (self->input_failed) return ARCHIVE_FATAL;
    lk_key held = stream_held(self->stream.below);
    stream_consume(self->stream.below, held.size);
    self->supplied += (la_int64_t)held.size;
    *bytes = held.data;
    return (la_ssize_t)held.size;
}

static int start(archive_stream *self) {
    self->started = true;
    archive_read_support_filter_zstd(self->archive);
    archive_read_support_filter_xz(self->archive);
    archive_read_support_filter_bzip2(self->archive);
    archive_read_support_filter_lz4(self->archive);
    archive_read_support_format_raw(self->archive);
    archive_read_support_format_empty(self->archive);
    struct archive_entry *entry;
    int status = archive_read_open(self->archive, self, NULL, supply, NULL);
    if (status == ARCHIVE_OK && archive_filter_count(self->archive) < 2) return ARCHIVE_FATAL;
    return status == ARCHIVE_OK ? archive_read_next_header(self->archive, &entry) : status;
}

/* libarchive stops without a word at bytes that it does not know, and at an empty lz4 frame. */
static flow finish(archive_stream *self, failure *why) {
    const void *more;
    if (archive_filter_bytes(self->archive, -1) == self->supplied && supply(NULL, self, &more) == 0)
        return FLOW_END;
    if (self->input_failed) return FLOW_FAILED;
    return flow_failed(
        why, "its compressed data is damaged, or goes on after an empty part; decompress it first");
}

static flow produce(stream *base, char *into, size_t room, size_t *size, failure *why) {
    archive_stream *self = (archive_stream *)base;
    self->why = why;
    int status = self->started ? ARCHIVE_OK : start(self);
    if (status == ARCHIVE_EOF) return finish(self, why);
    la_ssize_t got = status == ARCHIVE_OK ? archive_read_data(self->archive, into, room) : -1;
    if (self->input_failed) return FLOW_FAILED;
    if (got < 0) {
        const char *detail = archive_error_string(self->archive);
        if (detail && strstr(detail, "too much memory"))
            return flow_failed(why, "its zstd window is over the limit of 128 MiB; pipe it through "
                                    "`zstd -dc --long=31`");
        return flow_failed(why, "its compressed data is truncated or damaged (%s)",
                           detail ? detail : "it ends early");
    }
    *size = (size_t)got;
    return got > 0 ? FLOW_OK : finish(self, why);
}

static void release(stream *base) {
    archive_read_free(((archive_stream *)base)->archive);
}

stream *archive_stream_open(stream *below) {
    archive_stream *self = calloc(1, sizeof *self);
    if (self) self->archive = archive_read_new();
    if (!self || !self->archive) {
        free(self);
        return NULL;
    }
    self->stream = (stream){.produce = produce, .release = release, .below = below};
    return &self->stream;
}
