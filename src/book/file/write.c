/* Saving a book, and the digests of its parts. */
#include "book/file/format.h"

#include "core/memory.h"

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

static uint64_t size_so_far(const hashing_writer *file) {
    return file->size + file->out.used;
}

static lk_status write_section(const lk_measure *measure, byte_writer *out) {
    write_u8(out, measure->timeline ? KIND_TIMELINE : KIND_SUMMARY);
    lk__subject_encode(lk_measure_provenance(measure), out);
    return measure->timeline ? lk__timeline_encode(measure->timeline, out)
                             : lk__summary_encode(measure->summary, out);
}

lk_status lk_book_write(const lk_book *book, lk_write_fn write, void *context) {
    const lk_provenance *columns[LK_MAX_MEASURES];
    uint64_t sizes[LK_MAX_MEASURES];
    for (size_t i = 0; i < book->size; i++) {
        const lk_summary *summary = book->measures[i]->summary;
        if (summary && summary->watching) return LK_ERANGE;
        columns[i] = lk_measure_provenance(book->measures[i]);
    }
    heading_list held = lk__book_headings(book);
    if (lk__check_distinct(&held, NULL)) return LK_ERANGE;
    hashing_writer file;
    byte_writer *out = &file.out;
    start_hashing(&file, write, context);
    write_bytes(out, LK_MAGIC, LK_MAGIC_SIZE);
    write_u8(out, FORMAT_VERSION);
    write_u8(out, (uint8_t)book->size);
    write_u64(out, lk__measure_options(book->measures[0])->seed);
    lk__ledger_encode(columns, book->size, out);
    for (size_t i = 0; i < book->size; i++) {
        uint64_t start = size_so_far(&file);
        lk_status status = write_section(book->measures[i], out);
        if (status) return status;
        sizes[i] = size_so_far(&file) - start;
    }
    write_bytes(out, sizes, book->size * sizeof *sizes);
    write_u64(out, size_so_far(&file) + TRAILER_SIZE);
    write_u64(out, hash_so_far(&file));
    writer_flush(out);
    return out->failed ? LK_EWRITE : LK_OK;
}

lk_status lk_book_save(const lk_book *book, lk_buffer *out) {
    lk_buffer buffer = {.allocator = lk__measure_options(book->measures[0])->allocator};
    lk_status status = lk_book_write(book, lk__buffer_append, &buffer);
    if (status)
        lk_buffer_free(&buffer);
    else
        *out = buffer;
    return status == LK_EWRITE ? LK_ENOMEM : status;
}

/* Lends a summary or a timeline to a call that only reads. */
#define AS_MEASURE(form) (&(lk_measure){.form = (lk_##form *)(form)})
#define AS_BOOK(form) (&(lk_book){.size = 1, .measures = {AS_MEASURE(form)}})

lk_status lk_summary_write(const lk_summary *summary, lk_write_fn write, void *context) {
    return lk_book_write(AS_BOOK(summary), write, context);
}

lk_status lk_timeline_write(const lk_timeline *timeline, lk_write_fn write, void *context) {
    return lk_book_write(AS_BOOK(timeline), write, context);
}

lk_status lk_summary_save(const lk_summary *summary, lk_buffer *out) {
    return lk_book_save(AS_BOOK(summary), out);
}

lk_status lk_timeline_save(const lk_timeline *timeline, lk_buffer *out) {
    return lk_book_save(AS_BOOK(timeline), out);
}

lk_status lk_measure_digest(const lk_measure *measure, lk_part part, uint64_t *out) {
    hashing_writer digest;
    start_hashing(&digest, NULL, NULL);
    write_u64(&digest.out, lk__measure_options(measure)->seed);
    lk_status status = measure->timeline
                           ? lk__timeline_encode_part(measure->timeline, part, &digest.out)
                           : lk__summary_encode_part(measure->summary, part, &digest.out);
    if (!status) *out = hash_so_far(&digest);
    return status;
}

lk_status lk_summary_digest(const lk_summary *summary, lk_part part, uint64_t *out) {
    return lk_measure_digest(AS_MEASURE(summary), part, out);
}

lk_status lk_timeline_digest(const lk_timeline *timeline, lk_part part, uint64_t *out) {
    return lk_measure_digest(AS_MEASURE(timeline), part, out);
}
