#include "ingest/streams/source.h"

#include "ingest/formats/split.h"

enum {
    WRAPPER_LIMIT = 4,
    SIGNATURE_SIZE = 10,
    PROBE_SIZE = 2048,
    SMALLEST_HOLE = 512,
    LARGEST_BLOCK = RECORD_LIMIT + 2 /* with CR LF */
};

bool source_open(source *in, const char *path, failure *why) {
    *in = (source){.path = path, .file = file_stream_open(path, why)};
    if (in->file) in->text = &in->file->stream;
    return in->file != NULL;
}

void source_close(source *in) {
    stream_free(in->text);
    in->text = NULL;
    in->file = NULL;
}

static bool has_at(lk_key head, size_t offset, const char *bytes, size_t size) {
    return head.size >= offset + size && memcmp(begin_of(head) + offset, bytes, size) == 0;
}

#define HAS_AT(head, offset, literal) has_at(head, offset, literal, sizeof(literal) - 1)

typedef stream *decoder(stream *below);

static decoder *decoder_for(lk_key head) {
    if (HAS_AT(head, 0, "\x1f\x8b")) return gzip_stream_open;
    bool bzip2 = HAS_AT(head, 0, "BZh") && (HAS_AT(head, 4, "1AY&SY") || HAS_AT(head, 4, "\x17rE"));
    bool skippable_frame = HAS_AT(head, 1, "\x2a\x4d\x18"); /* pzstd starts with one */
    if (bzip2 || skippable_frame || HAS_AT(head, 0, "\x28\xb5\x2f\xfd") ||
        HAS_AT(head, 0, "\3757zXZ") || HAS_AT(head, 0, "\x04\x22\x4d\x18") ||
        HAS_AT(head, 0, "\x02\x21\x4c\x18"))
        return archive_stream_open;
    return HAS_AT(head, 0, "\xff\xfe") || HAS_AT(head, 0, "\xfe\xff") ? utf16_stream_open : NULL;
}

/* A sketch file with one byte of its magic changed, or cut inside it, or whose line ends were
 * converted, is still no log. */
static bool is_sketch(const char *path, lk_key head) {
    size_t size = head.size < LK_MAGIC_SIZE ? head.size : LK_MAGIC_SIZE, wrong = 0;
    for (size_t i = 0; i < size; i++) wrong += begin_of(head)[i] != LK_MAGIC[i];
    return (size > 0 && wrong <= (size == LK_MAGIC_SIZE)) || HAS_AT(head, 0, "\x89LKR") ||
           is_named_like_sketch_file(path);
}

/* A few bytes that hold a line are no signature, and a live pipe should not wait for more. */
static bool is_short_line(lk_key head) {
    return memchr(head.data, '\n', head.size) != NULL;
}

flow source_unwrap(source *in, failure *why) {
    while (!in->unwrapped) {
        flow state = stream_hold(in->text, SIGNATURE_SIZE, SAMPLE_SIZE, why);
        lk_key head = stream_held(in->text);
        if (state == FLOW_FAILED || (state == FLOW_IDLE && !is_short_line(head))) return state;
        decoder *open = decoder_for(head);
        if (!open) {
            in->unwrapped = true;
            in->is_sketch = is_sketch(in->path, head);
            if (!in->is_sketch && HAS_AT(head, 0, "\xef\xbb\xbf")) source_skip(in, 3);
            return FLOW_OK;
        }
        if (++in->depth > WRAPPER_LIMIT)
            return flow_failed(why, "it is compressed more than %d times over", WRAPPER_LIMIT);
        stream *decoded = open(in->text);
        if (!decoded) return flow_failed(why, "out of memory");
        in->text = decoded;
    }
    return FLOW_OK;
}

/* Files that would otherwise be counted as lines of noise. */
static const char *foreign_kind(lk_key head) {
    if (HAS_AT(head, 257, "ustar\0") || HAS_AT(head, 257, "ustar  \0"))
        return "a tar archive; unpack it, or pipe it through `tar -xO`";
    if (HAS_AT(head, 0, "PK\3\4"))
        return "a zip archive or a workbook; unpack it or save it as CSV";
    if (HAS_AT(head, 0, "\xd0\xcf\x11\xe0\xa1\xb1")) return "an Excel workbook; save it as CSV";
    if (HAS_AT(head, 0, "7z\xbc\xaf\x27\x1c")) return "a 7z archive; unpack it";
    if (HAS_AT(head, 0, "PAR1\x15")) return "a Parquet file; export it as CSV or JSON Lines";
    return NULL;
}

static flow overlong(source *in, failure *why) {
    in->overlong = true;
    return flow_failed(why, "the record is longer than the limit of %d MiB", RECORD_LIMIT >> 20);
}

static size_t doubled(size_t size) {
    return 2 * size < RECORD_LIMIT ? 2 * size : LARGEST_BLOCK;
}

/* A log that was emptied under its writer, as by logrotate's copytruncate, starts with as many NULs
 * as it had bytes. In a pipe they might never end. Returns whether it dropped any. */
static bool drop_hole(source *in) {
    lk_key held = stream_held(in->text);
    size_t zeros = 0;
    while (zeros < held.size && begin_of(held)[zeros] == '\0') zeros++;
    in->has_hole |= zeros >= SMALLEST_HOLE;
    if (in->has_hole) source_skip(in, zeros);
    return in->has_hole && zeros > 0;
}

flow source_sample(source *in, lk_key *sample, failure *why) {
    *sample = span_of("");
    flow state = source_unwrap(in, why);
    if (state != FLOW_OK || in->is_sketch) return state;
    for (size_t size = SAMPLE_SIZE;; size = doubled(size)) {
        state = stream_hold(in->text, size, size, why);
        if (state == FLOW_FAILED) return state;
        if (in->file->is_regular && drop_hole(in)) return FLOW_IDLE;
        *sample = stream_held(in->text);
        const char *kind = foreign_kind(*sample);
        if (kind) return flow_failed(why, "it is %s", kind);
        const char *last = end_of(*sample) - 1; /* a CR here may be half of CR LF */
        if (state != FLOW_OK || *last == '\n' ||
            find_either(begin_of(*sample), last, '\n', '\r') < last)
            return state;
        if (size == LARGEST_BLOCK) return overlong(in, why);
    }
}

void source_skip(source *in, size_t size) {
    stream_consume(in->text, size);
}

bool source_whole(source *in, lk_key *bytes, failure *why) {
    size_t size = SAMPLE_SIZE + (size_t)(in->file->last - in->file->first);
    for (flow state = FLOW_IDLE; state != FLOW_END; size *= state == FLOW_OK ? 2 : 1) {
        state = stream_hold(in->text, size, size, why);
        if (state == FLOW_FAILED) return false;
        if (stream_held(in->text).size > LK_DEFAULT_LOAD_LIMIT && in->depth > 0)
            return failed(why, "it unpacks to more than 2 GiB; decompress it first");
    }
    *bytes = stream_held(in->text);
    return true;
}

/* Sets the next block of a plain file aside, unread, if a look at its last bytes shows where a
 * record ends. */
static bool claim_block(source *in, dialect dialect, window *view, lk_key *block) {
    file_stream *file = in->file;
    if (in->text != &file->stream || !file->is_regular) return false;
    size_t held = stream_held(in->text).size;
    uint64_t offset = file->offset - held;
    char probe[PROBE_SIZE + TEXT_PADDING] = {0};
    failure met_again;
    if (file->last - offset <= BLOCK_SIZE || !window_reserve(view, BLOCK_SIZE) ||
        !file_stream_read_at(file, probe, PROBE_SIZE, offset + BLOCK_SIZE - PROBE_SIZE, &met_again))
        return false;
    size_t end = PICK_KERNEL(split)->certain_end((lk_key){probe, PROBE_SIZE}, dialect);
    if (end == 0) return false;
    *block = (lk_key){view->buffer, BLOCK_SIZE - PROBE_SIZE + end};
    view->file = file;
    view->offset = offset;
    view->unread = block->size;
    stream_consume(in->text, held);
    file->stream.ended = false;
    file->offset = offset + block->size;
    return true;
}

/* Reads until the buffer holds `least` bytes, and up to `most` if they come at once. */
static flow fill(source *in, window *view, size_t *size, size_t least, size_t most, failure *why) {
    if (!window_reserve(view, most)) return flow_failed(why, "out of memory");
    flow state = FLOW_OK;
    while (state == FLOW_OK && *size < least) {
        size_t got = 0;
        state = stream_read(in->text, view->buffer + *size, most - *size, &got, why);
        if (state == FLOW_OK) *size += got;
    }
    memset(view->buffer + *size, 0, TEXT_PADDING);
    return state;
}

static flow read_block(source *in, dialect dialect, window *view, lk_key *block, failure *why) {
    size_t size = 0, most = BLOCK_SIZE;
    /* A pipe's lines are passed on as they come. */
    size_t least = in->file->is_regular ? most : stream_held(in->text).size + 1;
    for (;;) {
        flow state = fill(in, view, &size, least < most ? least : most, most, why);
        if (state == FLOW_FAILED) return state;
        *block = (lk_key){view->buffer, size};
        if (state == FLOW_END) return state;
        block->size = PICK_KERNEL(split)->whole_records(*block, dialect);
        if (block->size > 0 || state == FLOW_IDLE) {
            bool kept = stream_unread(in->text, span(end_of(*block), view->buffer + size));
            return kept ? state : flow_failed(why, "out of memory");
        }
        if (size == LARGEST_BLOCK) return overlong(in, why);
        /* Doubling keeps the searches through one long record linear. */
        least = doubled(size);
        if (most < least) most = least;
    }
}

flow source_next(source *in, dialect dialect, window *view, lk_key *block, failure *why) {
    if (claim_block(in, dialect, view, block)) return FLOW_OK;
    return read_block(in, dialect, view, block, why);
}
