/* Small files of every kind, in each of the forms that their encodings take. */
#ifndef LAKAR_TESTS_SAMPLES_H
#define LAKAR_TESTS_SAMPLES_H

#include "books.h"

enum { SUMMARY_SAMPLE = LK_PART_COUNT, TIMELINE_SAMPLE, BOOK_SAMPLE, SAMPLE_KINDS };
enum {
    SAMPLE_SIZES = 3,
    CURRENT_SAMPLES = SAMPLE_SIZES * SAMPLE_KINDS,
    SAMPLES = CURRENT_SAMPLES + SAMPLE_SIZES * BOOK_SAMPLE
};

/* The first events are a minute apart, and the rest crowd into three minutes. */
static inline lk_status try_feed_measure(lk_measure *measure, const stream *events, size_t start,
                                         size_t end, size_t *added) {
    int64_t *times = array_of(end, sizeof *times);
    for (size_t i = start; i < end; i++) times[i] = 60 * (int64_t)(i < 6 ? i : i % 3) - 100;
    lk_weights weights = weights_from(events, start);
    lk_records records = {lk_byte_keys(events->keys + start, end - start), &weights, times + start};
    lk_status status = lk_measure_add(measure, records, added);
    free(times);
    return status;
}

static inline lk_measure *sample_measure(size_t kind, size_t size, const char *key) {
    const size_t sizes[SAMPLE_SIZES] = {0, 3, 150};
    bool combined = kind >= SUMMARY_SAMPLE;
    stream events = make_stream(sizes[size], 40, combined ? SIGNED_DECIMALS : WHOLE_WEIGHTS,
                                kind * SAMPLE_SIZES + size);
    lk_config config = {.parts = combined ? LK_ALL_PARTS : 1U << kind,
                        .cms = {16, 2, combined ? 32 : 64},
                        .precision = 5,
                        .top = {.keep = 4, .capacity = 8},
                        .capacity = 40,
                        .fp_rate = 0.01};
    lk_measure_spec spec = {combined ? &(lk_subject){key, "bytes", NULL} : NULL,
                            kind == TIMELINE_SAMPLE ? 60 : 0, &config};
    lk_measure *measure = NULL;
    assert_ok(lk_measure_new(&measure, &spec, &(lk_options){.seed = 7}, NULL));
    assert_ok(try_feed_measure(measure, &events, 0, events.count, NULL));
    for (uint64_t id = 0; combined && id < 2; id++)
        assert_ok(lk_measure_add_shard(measure, &(lk_shard){.id = id, .name = "a"}, 0, NULL));
    free_stream(&events);
    return measure;
}

/* Rebucketing lists the timeline's shards with their times. */
static inline lk_book *sample_book(size_t size) {
    lk_measure *measures[] = {sample_measure(0, size, NULL),
                              sample_measure(TIMELINE_SAMPLE, size / 2, "path"),
                              sample_measure(SUMMARY_SAMPLE, size / 2, "ip")};
    assert_ok(lk_measure_rebucket(measures[1], 120, NULL));
    lk_book *book = NULL;
    assert_ok(lk_book_of(&book, measures, COUNT_OF(measures), NULL));
    return book;
}

/* Each structure alone, all together, a timeline and a book; each empty, nearly so, and crowded.
 * Then all but the book again, in version 1. */
static inline lk_buffer sample_file(size_t index) {
    size_t kind = index % CURRENT_SAMPLES / SAMPLE_SIZES, size = index % SAMPLE_SIZES;
    lk_book *book =
        kind == BOOK_SAMPLE ? sample_book(size) : book_of(sample_measure(kind, size, "path"));
    lk_buffer file = index < CURRENT_SAMPLES ? saved_book(book) : saved_as_version_1(book);
    lk_book_free(book);
    return file;
}

#endif
