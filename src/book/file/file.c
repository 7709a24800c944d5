/* The .lk container (docs/format.md):
 *
 *     magic | version | kind | seed | provenance | body | length | checksum
 *
 * The length comes last so that a file can be written in one pass; it tells a file that was cut
 * short from one that was altered. Nothing is allocated until the checksum has matched. */
#include <lakar/file.h>

#include "book/timeline/timeline.h"
#include "core/arithmetic.h"
#include "core/memory.h"
#include "core/status.h"

#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FORMAT_VERSION = 1, KIND_SUMMARY = 1, KIND_TIMELINE = 2 };
enum { HEADER_SIZE = LK_MAGIC_SIZE + 2 + 8, TRAILER_SIZE = 8 + 8 };

/* Hashes and counts the bytes on their way to `write`, if there is one. */
typedef struct {
    XXH3_state_t hash;
    uint64_t size;
    lk_write_fn write;
    void *context;
    byte_writer out;
} hashing_writer;

static bool hash_and_pass_on(void *context, const void *data, size_t size) {
    hashing_writer *file = context;
    XXH3_64bits_update(&file->hash, data, size);
    file->size += size;
    return !file->write || file->write(file->context, data, size);
}

static void start_hashing(hashing_writer *file, lk_write_fn write, void *context) {
    *file = (hashing_writer){.write = write, .context = context};
    file->out.write = hash_and_pass_on;
    file->out.context = file;
    XXH3_64bits_reset(&file->hash);
}

static uint64_t hash_so_far(hashing_writer *file) {
    writer_flush(&file->out);
    return XXH3_64bits_digest(&file->hash);
}

static void write_head(byte_writer *out, uint8_t kind, uint64_t seed,
                       const lk_provenance *provenance) {
    write_bytes(out, LK_MAGIC, LK_MAGIC_SIZE);
    write_u8(out, FORMAT_VERSION);
    write_u8(out, kind);
    write_u64(out, seed);
    lk__provenance_encode(provenance, out);
}

static lk_status write_trailer(hashing_writer *file) {
    write_u64(&file->out, file->size + file->out.used + TRAILER_SIZE);
    write_u64(&file->out, hash_so_far(file));
    writer_flush(&file->out);
    return file->out.failed ? LK_EWRITE : LK_OK;
}

lk_status lk_summary_write(const lk_summary *summary, lk_write_fn write, void *context) {
    if (summary->watching) return LK_ERANGE;
    hashing_writer file;
    start_hashing(&file, write, context);
    write_head(&file.out, KIND_SUMMARY, summary->options.seed, &summary->provenance);
    lk_status status = lk__summary_encode(summary, &file.out);
    return status ? status : write_trailer(&file);
}

lk_status lk_timeline_write(const lk_timeline *timeline, lk_write_fn write, void *context) {
    hashing_writer file;
    start_hashing(&file, write, context);
    write_head(&file.out, KIND_TIMELINE, timeline->options.seed, &timeline->provenance);
    lk_status status = lk__timeline_encode(timeline, &file.out);
    return status ? status : write_trailer(&file);
}

static lk_status deliver_buffer(lk_buffer *out, lk_buffer *buffer, lk_status status) {
    if (status)
        lk_buffer_free(buffer);
    else
        *out = *buffer;
    return status == LK_EWRITE ? LK_ENOMEM : status;
}

lk_status lk_summary_save(const lk_summary *summary, lk_buffer *out) {
    lk_buffer buffer = {.allocator = summary->options.allocator};
    return deliver_buffer(out, &buffer, lk_summary_write(summary, lk__buffer_append, &buffer));
}

lk_status lk_timeline_save(const lk_timeline *timeline, lk_buffer *out) {
    lk_buffer buffer = {.allocator = timeline->options.allocator};
    return deliver_buffer(out, &buffer, lk_timeline_write(timeline, lk__buffer_append, &buffer));
}

lk_status lk_timeline_digest(const lk_timeline *timeline, lk_part part, uint64_t *out) {
    hashing_writer digest;
    start_hashing(&digest, NULL, NULL);
    write_u64(&digest.out, timeline->options.seed);
    lk_status status = lk__timeline_encode_part(timeline, part, &digest.out);
    if (!status) *out = hash_so_far(&digest);
    return status;
}

lk_status lk_summary_digest(const lk_summary *summary, lk_part part, uint64_t *out) {
    hashing_writer digest;
    start_hashing(&digest, NULL, NULL);
    write_u64(&digest.out, summary->options.seed);
    lk_status status = lk__summary_encode_part(summary, part, &digest.out);
    if (!status) *out = hash_so_far(&digest);
    return status;
}

/* The magic holds a high byte and both kinds of line end, so a copy made as text spoils it. */
static bool mangled_as_text(const uint8_t *data, size_t size) {
    /* The high byte may have become up to three, as U+FFFD in UTF-8. */
    for (size_t at = 1; at <= 3 && at + 4 <= size; at++)
        if (memcmp(data + at, "LKR\r", 4) == 0 || memcmp(data + at, "LKR\n", 4) == 0) return true;
    return false;
}

static lk_status check_magic(const uint8_t *data, size_t size, lk_error *why) {
    if (size == 0) return refuse(why, LK_ECORRUPT, "the file is empty");
    if (memcmp(data, LK_MAGIC, min_u64(size, LK_MAGIC_SIZE)) == 0) return LK_OK;
    if (mangled_as_text(data, size))
        return refuse(why, LK_ECORRUPT,
                      "the file is damaged: it was copied as text, which changes line ends or "
                      "encoding; copy it again in binary mode");
    return refuse(why, LK_ENOTLK, "not a .lk file, or its first bytes are damaged");
}

static lk_status check_frame(const uint8_t *data, size_t size, lk_error *why) {
    lk_status status = check_magic(data, size, why);
    if (status) return status;
    if (size < HEADER_SIZE + TRAILER_SIZE)
        return refuse(why, LK_ECORRUPT, "the file is truncated: it ends after %zu bytes", size);
    byte_reader trailer = {.next = data + size - TRAILER_SIZE, .end = data + size};
    bool whole = read_u64(&trailer) == size;
    bool intact = whole && read_u64(&trailer) == XXH3_64bits(data, size - sizeof(uint64_t));
    unsigned version = data[LK_MAGIC_SIZE];
    if (version > FORMAT_VERSION)
        return refuse(why, LK_EVERSION,
                      "the file has format version %u and this lakar reads version %d: it %s "
                      "written by a later release, which is needed to read it",
                      version, FORMAT_VERSION, intact ? "was" : "is damaged, or was");
    if (!whole)
        return refuse(why, LK_ECORRUPT,
                      "the file is truncated, or damaged at its end: its %zu bytes are not the "
                      "length that was written",
                      size);
    if (!intact)
        return refuse(why, LK_ECORRUPT, "the file is damaged: its checksum does not match");
    return LK_OK;
}

static lk_status decode_body(lk_contents *out, unsigned kind, byte_reader *in,
                             const lk_options *options) {
    if (kind == KIND_SUMMARY) return lk__summary_decode(&out->summary, in, options);
    if (kind == KIND_TIMELINE) return lk__timeline_decode(&out->timeline, in, options);
    return LK_ECORRUPT;
}

static lk_status decode_file(lk_contents *out, byte_reader *in, lk_options options) {
    unsigned version = read_u8(in), kind = read_u8(in);
    options.seed = read_u64(in);
    if (version != FORMAT_VERSION) return LK_ECORRUPT;
    lk_provenance provenance = empty_provenance(options.allocator);
    lk_status status = lk__provenance_decode(&provenance, in);
    if (!status) status = decode_body(out, kind, in, &options);
    if (!status && (in->failed || reader_left(in))) status = LK_ECORRUPT;
    if (status) {
        lk__provenance_clear(&provenance);
        lk_contents_free(out);
        return status;
    }
    *(out->summary ? &out->summary->provenance : &out->timeline->provenance) = provenance;
    return LK_OK;
}

lk_status lk_load(lk_contents *out, const void *data, size_t size, const lk_options *options,
                  lk_error *why) {
    const uint8_t *bytes = data;
    lk_status status = check_frame(bytes, size, why);
    if (status) return status;
    lk_options resolved = resolve_options(options);
    uint64_t limit = resolved.load_limit;
    if (!limit) limit = add_saturating(LK_DEFAULT_LOAD_LIMIT, multiply_saturating(size, 64));
    byte_reader in = {bytes + LK_MAGIC_SIZE, bytes + size - TRAILER_SIZE, false, limit};
    lk_contents contents = {NULL, NULL};
    status = decode_file(&contents, &in, resolved);
    if (status == LK_ELIMIT)
        return refuse(why, status,
                      "the sketch in this file needs more memory than the limit for loading it, "
                      "%" PRIu64 " bytes",
                      limit);
    if (status == LK_ECORRUPT)
        return refuse(why, status,
                      "the file is damaged: its checksum matches, but its contents are not valid");
    if (!status) *out = contents;
    return explained(why, status);
}

void lk_contents_free(lk_contents *contents) {
    if (!contents) return;
    lk_summary_free(contents->summary);
    lk_timeline_free(contents->timeline);
    *contents = (lk_contents){NULL, NULL};
}

lk_status lk_summary_load(lk_summary **out, const void *data, size_t size,
                          const lk_options *options, lk_error *why) {
    lk_contents contents;
    lk_status status = lk_load(&contents, data, size, options, why);
    if (status) return status;
    if (!contents.summary) {
        lk_contents_free(&contents);
        return refuse(why, LK_EMISSING,
                      "the file holds a timeline, with a summary per time bucket");
    }
    *out = contents.summary;
    return LK_OK;
}

lk_status lk_timeline_load(lk_timeline **out, const void *data, size_t size,
                           const lk_options *options, lk_error *why) {
    lk_contents contents;
    lk_status status = lk_load(&contents, data, size, options, why);
    if (status) return status;
    if (!contents.timeline) {
        lk_contents_free(&contents);
        return refuse(why, LK_EMISSING, "the file holds one summary, without time buckets");
    }
    *out = contents.timeline;
    return LK_OK;
}
