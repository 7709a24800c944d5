/* The one loader. Nothing is allocated until the checksum has matched, and no measure is decoded
 * unless it is wanted. */
#include "book/file/format.h"

#include "core/memory.h"
#include "core/status.h"

#include <inttypes.h>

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
                      "the file has format version %u and this lakar reads up to version %d: it %s "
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

/* A measure as far as it has been read. */
typedef struct {
    unsigned kind;
    lk_provenance provenance;
    byte_reader body;
} section;

typedef struct {
    lk_options options;
    byte_reader in; /* it keeps the allowance for all sections */
    section sections[LK_MAX_MEASURES];
    heading_list held;
    size_t chosen[LK_MAX_MEASURES], chosen_count;
} loader;

static section *begin_section(loader *file, unsigned kind) {
    section *own = &file->sections[file->held.count];
    *own = (section){.kind = kind, .provenance = empty_provenance(file->options.allocator)};
    file->held.items[file->held.count++] = (heading){.provenance = &own->provenance};
    return own;
}

/* Either body begins with its bucket length, if it has one, and its parts. */
static lk_status note_body(loader *file, section *own, byte_reader body) {
    heading *head = &file->held.items[own - file->sections];
    own->body = body;
    uint64_t period = own->kind == KIND_TIMELINE ? read_varint(&body) : 0;
    head->period = (int64_t)min_u64(period, LK_PERIOD_MAX);
    head->parts = read_u8(&body);
    bool is_valid = (own->kind == KIND_SUMMARY || period) && is_set_of_parts(head->parts);
    return is_valid ? LK_OK : LK_ECORRUPT;
}

/* Version 1 has one measure: its kind, the seed, its subject, its shards and its body. */
static lk_status find_only_section(loader *file, unsigned kind) {
    section *own = begin_section(file, kind);
    lk_status status = lk__subject_decode(&own->provenance, &file->in);
    if (!status) status = lk__shard_list_decode(&own->provenance, &file->in);
    return status ? status : note_body(file, own, file->in);
}

/* Leaves `in` as the ledger. */
static lk_status find_sections(loader *file, size_t count) {
    byte_reader *in = &file->in;
    uint64_t sizes[LK_MAX_MEASURES];
    if (count < 1 || count > LK_MAX_MEASURES || reader_left(in) < count * sizeof *sizes)
        return LK_ECORRUPT;
    in->end -= count * sizeof *sizes;
    memcpy(sizes, in->end, count * sizeof *sizes);
    for (size_t i = 0; i < count; i++) {
        if (sizes[i] > reader_left(in)) return LK_ECORRUPT;
        in->end -= sizes[i];
    }
    lk_status status = LK_OK;
    const uint8_t *start = in->end;
    for (size_t i = 0; !status && i < count; start += sizes[i++]) {
        byte_reader bytes = {start, start + sizes[i], false, in->allowance};
        section *own = begin_section(file, read_u8(&bytes));
        status = lk__subject_decode(&own->provenance, &bytes);
        in->allowance = bytes.allowance;
        if (!status) status = note_body(file, own, bytes);
    }
    return status || !lk__check_distinct(&file->held, NULL) ? status : LK_ECORRUPT;
}

static void choose_once(loader *file, size_t index) {
    for (size_t i = 0; i < file->chosen_count; i++)
        if (file->chosen[i] == index) return;
    file->chosen[file->chosen_count++] = index;
}

static lk_status read_ledger(loader *file) {
    lk_provenance *columns[LK_MAX_MEASURES] = {0};
    for (size_t i = 0; i < file->chosen_count; i++)
        columns[file->chosen[i]] = &file->sections[file->chosen[i]].provenance;
    lk_status status = lk__ledger_decode(columns, file->held.count, &file->in);
    return !status && reader_left(&file->in) ? LK_ECORRUPT : status;
}

static lk_status decode_section(loader *file, section *own, lk_measure **out) {
    lk_measure made = {NULL, NULL};
    own->body.allowance = file->in.allowance;
    lk_status status = own->kind == KIND_TIMELINE
                           ? lk__timeline_decode(&made.timeline, &own->body, &file->options)
                           : lk__summary_decode(&made.summary, &own->body, &file->options);
    file->in.allowance = own->body.allowance;
    if (status) return status;
    *lk_measure_provenance(&made) = own->provenance;
    own->provenance = empty_provenance(file->options.allocator);
    status = made.timeline ? lk_measure_of_timeline(out, made.timeline)
                           : lk_measure_of_summary(out, made.summary);
    return !status && (own->body.failed || reader_left(&own->body)) ? LK_ECORRUPT : status;
}

static lk_status check_one_measure(size_t count, lk_error *why) {
    if (count == 1) return LK_OK;
    return refuse(why, LK_EMISSING, "the file holds a book of %zu measures", count);
}

/* Where a load delivers: one of the two is NULL. */
typedef struct {
    lk_book **book;
    lk_provenance **provenance;
} destination;

static lk_status decode_file(destination out, loader *file, const lk_question *questions,
                             size_t count, unsigned flags, lk_error *why) {
    unsigned version = read_u8(&file->in), second = read_u8(&file->in);
    file->options.seed = read_u64(&file->in);
    lk_status status = version == FORMAT_VERSION ? find_sections(file, second)
                       : version == 1            ? find_only_section(file, second)
                                                 : LK_ECORRUPT;
    for (size_t i = 0; !status && i < (count ? count : file->held.count); i++) {
        size_t index = i;
        if (count) status = lk__choose(&file->held, &questions[i], flags, &index, why);
        if (!status) choose_once(file, index);
    }
    if (!status &&
        !reader_claim(&file->in, sizeof(lk_book) + file->chosen_count * sizeof(lk_measure)))
        status = LK_ELIMIT;
    if (!status && version > 1) status = read_ledger(file);
    if (out.provenance) {
        if (!status) status = check_one_measure(file->held.count, why);
        return status ? status : lk_provenance_copy(out.provenance, &file->sections[0].provenance);
    }
    lk_measure *measures[LK_MAX_MEASURES] = {0};
    for (size_t i = 0; !status && i < file->chosen_count; i++)
        status = decode_section(file, &file->sections[file->chosen[i]], &measures[i]);
    if (!status) return lk_book_of(out.book, measures, file->chosen_count, why);
    for (size_t i = 0; i < file->chosen_count; i++) lk_measure_free(measures[i]);
    return status;
}

static lk_status load(destination out, const void *data, size_t size, const lk_question *questions,
                      size_t count, unsigned flags, const lk_options *options, lk_error *why) {
    const uint8_t *bytes = data;
    lk_status status = check_frame(bytes, size, why);
    if (status) return status;

    loader file;
    file.options = resolve_options(options);
    uint64_t limit = file.options.load_limit;
    if (!limit) limit = add_saturating(LK_DEFAULT_LOAD_LIMIT, multiply_saturating(size, 64));
    file.in = (byte_reader){bytes + LK_MAGIC_SIZE, bytes + size - TRAILER_SIZE, false, limit};
    file.held.count = file.chosen_count = 0;
    status = decode_file(out, &file, questions, count, flags, why);
    for (size_t i = 0; i < file.held.count; i++) lk__provenance_clear(&file.sections[i].provenance);
    if (status == LK_ELIMIT)
        return refuse(why, status,
                      "the sketch in this file needs more memory than the limit for loading it, "
                      "%" PRIu64 " bytes",
                      limit);
    if (status == LK_ECORRUPT)
        return refuse(why, status,
                      "the file is damaged: its checksum matches, but its contents are not valid");
    return status == LK_ENOMEM ? explained(why, status) : status;
}

lk_status lk_load_for(lk_book **out, const void *data, size_t size, const lk_question *questions,
                      size_t count, unsigned flags, const lk_options *options, lk_error *why) {
    return load((destination){.book = out}, data, size, questions, count, flags, options, why);
}

lk_status lk_provenance_load(lk_provenance **out, const void *data, size_t size,
                             const lk_options *options, lk_error *why) {
    return load((destination){.provenance = out}, data, size, NULL, 0, 0, options, why);
}

lk_status lk_load(lk_book **out, const void *data, size_t size, const lk_options *options,
                  lk_error *why) {
    return lk_load_for(out, data, size, NULL, 0, 0, options, why);
}

/* Takes what the file's only measure holds, if that has the form asked for. */
static lk_status load_only(lk_measure *out, bool timed, const void *data, size_t size,
                           const lk_options *options, lk_error *why) {
    lk_book *book = NULL;
    lk_status status = lk_load(&book, data, size, options, why);
    if (status) return status;
    lk_measure *only = book->measures[0];
    status = check_one_measure(book->size, why);
    if (!status && timed != (only->timeline != NULL)) {
        status = refuse(why, LK_EMISSING,
                        timed ? "the file holds one summary, without time buckets"
                              : "the file holds a timeline, with a summary per time bucket");
    } else if (!status) {
        *out = lk__measure_unwrap(only);
        book->measures[0] = NULL;
    }
    lk_book_free(book);
    return status;
}

lk_status lk_summary_load(lk_summary **out, const void *data, size_t size,
                          const lk_options *options, lk_error *why) {
    lk_measure content;
    lk_status status = load_only(&content, false, data, size, options, why);
    if (!status) *out = content.summary;
    return status;
}

lk_status lk_timeline_load(lk_timeline **out, const void *data, size_t size,
                           const lk_options *options, lk_error *why) {
    lk_measure content;
    lk_status status = load_only(&content, true, data, size, options, why);
    if (!status) *out = content.timeline;
    return status;
}
