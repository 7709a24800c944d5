/* Seeded streams of weighted keys, and small summaries of them, for the suites that span every
 * structure. */
#ifndef LAKAR_TESTS_STREAMS_H
#define LAKAR_TESTS_STREAMS_H

#include "testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KEY_MAX = 300, SUMMING = LK_CMS | LK_TOP | LK_EXACT };

typedef enum { UNWEIGHTED, WHOLE_WEIGHTS, SIGNED_DECIMALS } weighting;

typedef struct {
    size_t count, universe;
    weighting weighting;
    unsigned char (*text)[KEY_MAX];
    lk_key *names; /* the universe of keys */
    size_t *ids;   /* from here on, one per event */
    lk_key *keys;
    uint64_t *units; /* thousandths for SIGNED_DECIMALS */
    bool *negative;
} stream;

/* Distinct for each id: awkward keys first, then integers, short text and long binary keys. */
static inline size_t spell_key(size_t id, unsigned char text[KEY_MAX]) {
    static const lk_key awkward[] = {{"", 0},     {"\xFE", 1}, {"\xFF", 1}, {"a\0b", 3},
                                     {"a\0c", 3}, {"042", 3},  {"-7", 2},   {"\0", 1}};
    if (id < COUNT_OF(awkward)) {
        memcpy(text, awkward[id].data, awkward[id].size);
        return awkward[id].size;
    }
    size_t size = (size_t)snprintf((char *)text, KEY_MAX, id % 3 ? "/%zu/" : "%zu", id);
    uint64_t random = id;
    while (id % 3 == 2 && size < id / 3 % (KEY_MAX + 1))
        text[size++] = (unsigned char)next_random(&random);
    return size;
}

static inline void *array_of(size_t count, size_t size) {
    void *items = calloc(count + 1, size);
    if (!items) abort();
    return items;
}

/* Low ids are much the most frequent. Decimal places and negative weights are rare enough that some
 * shards have none. */
static inline stream make_stream(size_t count, size_t universe, weighting kind, uint64_t random) {
    stream events = {count,
                     universe,
                     kind,
                     array_of(universe, KEY_MAX),
                     array_of(universe, sizeof(lk_key)),
                     array_of(count, sizeof(size_t)),
                     array_of(count, sizeof(lk_key)),
                     array_of(count, sizeof(uint64_t)),
                     array_of(count, sizeof(bool))};
    for (size_t id = 0; id < universe; id++)
        events.names[id] = (lk_key){events.text[id], spell_key(id, events.text[id])};
    for (size_t i = 0; i < count; i++) {
        size_t reach = 1 + (universe - 1) / (1U << next_random(&random) % 8);
        events.ids[i] = next_random(&random) % reach;
        events.keys[i] = events.names[events.ids[i]];
        events.units[i] = kind == UNWEIGHTED ? 1 : next_random(&random) % 20;
        if (kind != SIGNED_DECIMALS) continue;
        uint64_t draw = next_random(&random) % 200;
        events.units[i] *= draw < 1 ? 1 : draw < 3 ? 10 : draw < 6 ? 100 : 1000;
        events.negative[i] = next_random(&random) % (events.ids[i] % 5 == 4 ? 2 : 100) == 0;
    }
    return events;
}

static inline void free_stream(stream *events) {
    free(events->text);
    free(events->names);
    free(events->ids);
    free(events->keys);
    free(events->units);
    free(events->negative);
}

static inline lk_weights weights_from(const stream *events, size_t start) {
    return (lk_weights){events->units + start, events->negative + start,
                        events->weighting == SIGNED_DECIMALS ? 3 : 0};
}

static inline lk_status try_feed(lk_summary *summary, const stream *events, size_t start,
                                 size_t end, size_t *added) {
    lk_weights weights = weights_from(events, start);
    return lk_summary_add_many(summary, lk_byte_keys(events->keys + start, end - start),
                               events->weighting == UNWEIGHTED ? NULL : &weights, added);
}

static inline void feed(lk_summary *summary, const stream *events, size_t start, size_t end) {
    size_t added = 0;
    assert_ok(try_feed(summary, events, start, end, &added));
    assert_int_equal(added, end - start);
}

/* Small enough that a few thousand keys collide, and overflow the top keys. */
static inline lk_config small_config(unsigned parts) {
    return (lk_config){.parts = parts,
                       .cms = {64, 3, 64},
                       .precision = 8,
                       .top = {.keep = 64, .capacity = 64},
                       .capacity = 3000,
                       .fp_rate = 0.01};
}

static inline lk_summary *new_summary(lk_config config) {
    lk_summary *summary = NULL;
    assert_ok(lk_summary_new(&summary, &config, &(lk_options){.seed = 7}, NULL));
    return summary;
}

static inline lk_summary *summarize(lk_config config, const stream *events, size_t start,
                                    size_t end) {
    lk_summary *summary = new_summary(config);
    feed(summary, events, start, end);
    return summary;
}

static inline void name_shard(lk_summary *summary, uint64_t id, uint64_t fingerprint) {
    char name[32];
    snprintf(name, sizeof name, "web%u", (unsigned)id);
    lk_shard shard = {.id = id, .fingerprint = fingerprint, .records = fingerprint, .name = name};
    assert_ok(lk_provenance_add_shard(lk_summary_edit_provenance(summary), &shard, false));
}

static inline lk_buffer saved(const lk_summary *summary) {
    lk_buffer file = {0};
    assert_ok(lk_summary_save(summary, &file));
    return file;
}

static inline lk_summary *reloaded(const lk_summary *summary) {
    lk_buffer file = saved(summary);
    lk_summary *loaded = NULL;
    assert_ok(lk_summary_load(&loaded, file.data, file.size, NULL, NULL));
    lk_buffer_free(&file);
    return loaded;
}

static inline void assert_saves_as(const lk_summary *summary, const lk_buffer *expected) {
    lk_buffer file = saved(summary);
    assert_int_equal(file.size, expected->size);
    assert_true(memcmp(file.data, expected->data, file.size) == 0);
    lk_buffer_free(&file);
}

static inline void assert_same_bytes(const lk_summary *a, const lk_summary *b) {
    lk_buffer expected = saved(b);
    assert_saves_as(a, &expected);
    lk_buffer_free(&expected);
}

static inline uint64_t digest_of(const lk_summary *summary, lk_part part) {
    uint64_t digest = 0;
    assert_ok(lk_summary_digest(summary, part, &digest));
    return digest;
}

#define assert_says(why, words)                                                                    \
    do {                                                                                           \
        if (!strstr((why).message, (words))) fail_msg("no \"%s\" in: %s", (words), (why).message); \
    } while (0)

#endif
