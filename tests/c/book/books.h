/* Books to and from files of both versions, for the suites of this folder. */
#ifndef LAKAR_TESTS_BOOKS_H
#define LAKAR_TESTS_BOOKS_H

#include "accounts.h"
#include "streams.h"

#include "core/codec.h"
#include "core/memory.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { VERSION_AT = 8, SEED_AT = 10, HEADER = 18, TRAILER = 16 };

#define ASK(what, ...) ((lk_question){.kind = LK_ASK_##what, __VA_ARGS__})

static inline lk_book *book_of(lk_measure *measure) {
    lk_book *book = NULL;
    assert_ok(lk_book_of(&book, &measure, 1, NULL));
    return book;
}

static inline lk_book *copy_of(const lk_book *book) {
    lk_book *copy = NULL;
    assert_ok(lk_book_copy(&copy, book));
    return copy;
}

static inline lk_provenance *provenance_at(const lk_book *book, size_t index) {
    return lk_measure_provenance(lk_book_measure(book, index));
}

static inline lk_buffer saved_book(const lk_book *book) {
    lk_buffer file = {0};
    assert_ok(lk_book_save(book, &file));
    return file;
}

/* Frees the file. */
static inline lk_book *loaded_from(lk_buffer file) {
    lk_book *book = NULL;
    assert_ok(lk_load(&book, file.data, file.size, NULL, NULL));
    lk_buffer_free(&file);
    return book;
}

/* Frees the book. */
static inline lk_book *through_a_file(lk_book *book) {
    lk_buffer file = saved_book(book);
    lk_book_free(book);
    return loaded_from(file);
}

/* Equal for books that save as the same bytes. */
static inline uint64_t state_of(const lk_book *book) {
    lk_buffer file = saved_book(book);
    uint64_t state = XXH3_64bits(file.data, file.size);
    lk_buffer_free(&file);
    return state;
}

/* Puts the length and the checksum right. */
static inline void seal(uint8_t *data, uint64_t size) {
    memcpy(data + size - TRAILER, &size, sizeof size);
    uint64_t checksum = XXH3_64bits(data, size - sizeof checksum);
    memcpy(data + size - sizeof checksum, &checksum, sizeof checksum);
}

/* A book of one measure as release 0.1.0 wrote it: with its shards, but not their times. */
static inline lk_buffer saved_as_version_1(const lk_book *book) {
    assert_int_equal(lk_book_size(book), 1);
    lk_buffer current = saved_book(book), file = {.allocator = lk_default_allocator()};
    uint64_t size;
    const uint8_t *end = current.data + current.size - TRAILER - sizeof size, *section;
    memcpy(&size, end, sizeof size);
    section = end - size;
    byte_reader body = {.next = section + 1, .end = end};
    for (int texts = 3 * read_u8(&body); texts; texts--) read_bytes(&body, read_varint(&body));

    byte_writer out = {.write = lk__buffer_append, .context = &file};
    write_bytes(&out, LK_MAGIC "\x01", LK_MAGIC_SIZE + 1);
    write_u8(&out, section[0]);
    write_bytes(&out, current.data + SEED_AT, HEADER - SEED_AT);
    write_bytes(&out, section + 1, (size_t)(body.next - section - 1));
    const lk_shard *shards;
    size_t count = lk_provenance_shards(provenance_at(book, 0), &shards);
    write_varint(&out, count);
    for (size_t i = 0; i < count; i++) {
        write_u64(&out, shards[i].id);
        write_u64(&out, shards[i].fingerprint);
        write_varint(&out, shards[i].records);
        write_varint(&out, shards[i].skipped);
        write_varint(&out, shards[i].rounded);
        write_text(&out, shards[i].name);
    }
    write_bytes(&out, body.next, reader_left(&body));
    write_bytes(&out, (uint8_t[TRAILER]){0}, TRAILER);
    writer_flush(&out);
    seal(file.data, file.size);
    lk_buffer_free(&current);
    return file;
}

#endif
