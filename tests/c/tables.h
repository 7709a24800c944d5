/* For the tests of top keys and the exact table: numbered keys, streams of them with their true
 * counts, and encodings. */
#ifndef LAKAR_TESTS_TABLES_H
#define LAKAR_TESTS_TABLES_H

#include "accounts.h"
#include "sketch/structure.h"
#include "testing.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum { TEXT, SEQUENTIAL, STRIDED, KEY_STYLES } key_style;
typedef enum { ZIPF, UNIFORM, SORTED, BURSTY, DISTINCT, ORDERS } stream_order;
enum { KEY_ROOM = 96 };

static inline uint64_t integer_key(key_style style, size_t id) {
    return style == STRIDED ? (uint64_t)id << 32 : id;
}

/* Text keys are 1 to about 80 bytes long, and differ only at their ends. */
static inline lk_key key_of(key_style style, size_t id, char text[KEY_ROOM]) {
    int size = style == TEXT ? snprintf(text, KEY_ROOM, "%0*zx/", (int)(id % 80), id)
                             : snprintf(text, KEY_ROOM, "%" PRIu64, integer_key(style, id));
    return (lk_key){text, (size_t)size};
}

typedef struct {
    size_t events, universe;
    size_t *ids;
    uint64_t *weights; /* NULL for 1 each */
    uint64_t *truth;   /* by id */
    uint64_t total;
    char (*texts)[KEY_ROOM];
    lk_key *names; /* by id */
    lk_key *bytes;
    uint64_t *integers;
    lk_keys keys;
} stream;

static inline void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory) abort();
    return memory;
}

static inline int by_id(const void *a, const void *b) {
    size_t x = *(const size_t *)a, y = *(const size_t *)b;
    return (x < y) - (x > y);
}

static inline void draw_ids(stream *s, stream_order order, uint64_t *random) {
    for (size_t i = 0; i < s->events; i++) {
        double unit = (double)(next_random(random) >> 11) * 0x1p-53;
        size_t zipf = (size_t)pow((double)s->universe, unit) - 1;
        if (order == BURSTY && i && next_random(random) % 20)
            s->ids[i] = s->ids[i - 1];
        else if (order == UNIFORM || order == BURSTY)
            s->ids[i] = next_random(random) % s->universe;
        else
            s->ids[i] = order == DISTINCT ? i % s->universe : zipf;
    }
    /* Heaviest last, when the table is full of others. */
    if (order == SORTED) qsort(s->ids, s->events, sizeof *s->ids, by_id);
}

static inline stream make_stream(stream_order order, key_style style, bool weighted, size_t events,
                                 size_t universe, uint64_t random) {
    stream s = {.events = events, .universe = universe};
    s.ids = zeroed(events, sizeof *s.ids);
    s.weights = weighted ? zeroed(events, sizeof *s.weights) : NULL;
    s.truth = zeroed(universe, sizeof *s.truth);
    s.texts = zeroed(universe, sizeof *s.texts);
    s.names = zeroed(universe, sizeof *s.names);
    s.bytes = zeroed(events, sizeof *s.bytes);
    s.integers = zeroed(events, sizeof *s.integers);
    for (size_t id = 0; id < universe; id++) s.names[id] = key_of(style, id, s.texts[id]);
    draw_ids(&s, order, &random);
    for (size_t i = 0; i < events; i++) {
        uint64_t weight = 1;
        if (weighted) {
            unsigned bits = (unsigned)(next_random(&random) % 20);
            weight = s.weights[i] = next_random(&random) % (UINT64_C(1) << bits);
        }
        s.truth[s.ids[i]] += weight;
        s.total += weight;
        s.bytes[i] = s.names[s.ids[i]];
        s.integers[i] = integer_key(style, s.ids[i]);
    }
    s.keys = style == TEXT ? lk_byte_keys(s.bytes, events) : lk_uint_keys(s.integers, events);
    return s;
}

static inline void free_stream(stream *s) {
    void *blocks[] = {s->ids, s->weights, s->truth, s->texts, s->names, s->bytes, s->integers};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
}

static inline const uint64_t *weights_from(const stream *s, size_t start) {
    return s->weights ? s->weights + start : NULL;
}

typedef struct {
    uint8_t *data;
    size_t size;
} encoding;

static inline bool append_to_encoding(void *context, const void *data, size_t size) {
    encoding *out = context;
    uint8_t *grown = realloc(out->data, out->size + size);
    if (!grown) abort();
    memcpy(grown + out->size, data, size);
    *out = (encoding){grown, out->size + size};
    return true;
}

static inline encoding encoded(const part_ops *ops, const void *state) {
    encoding result = {0};
    byte_writer out = {.write = append_to_encoding, .context = &result};
    assert_ok(ops->encode(state, &out));
    writer_flush(&out);
    return result;
}

static inline lk_status decode_bytes(const part_ops *ops, void **out, const void *data, size_t size,
                                     const lk_allocator *allocator) {
    byte_reader in = {.next = data, .end = (const uint8_t *)data + size, .allowance = 1 << 30};
    lk_options options = {.allocator = allocator};
    return ops->decode(out, &in, &options);
}

static inline void *reloaded(const part_ops *ops, const void *state) {
    encoding bytes = encoded(ops, state);
    void *loaded = NULL;
    assert_ok(decode_bytes(ops, &loaded, bytes.data, bytes.size, ops->allocator(state)));
    free(bytes.data);
    return loaded;
}

static inline void assert_encodes_to(const part_ops *ops, const void *state, const void *data,
                                     size_t size) {
    encoding bytes = encoded(ops, state);
    assert_int_equal(bytes.size, size);
    assert_memory_equal(bytes.data, data, size);
    free(bytes.data);
}

static inline void assert_same_encoding(const part_ops *ops, const void *a, const void *b) {
    encoding bytes = encoded(ops, b);
    assert_encodes_to(ops, a, bytes.data, bytes.size);
    free(bytes.data);
}

static inline void assert_corrupt(const part_ops *ops, const void *data, size_t size) {
    void *state = NULL;
    assert_int_equal(decode_bytes(ops, &state, data, size, lk_default_allocator()), LK_ECORRUPT);
}

static inline void assert_ranked(const lk_entry *list, size_t count) {
    for (size_t i = 1; i < count; i++) {
        lk_key a = list[i - 1].key, b = list[i].key;
        assert_true(list[i - 1].count.upper >= list[i].count.upper);
        if (list[i - 1].count.upper > list[i].count.upper) continue;
        int order = memcmp(a.data, b.data, a.size < b.size ? a.size : b.size);
        assert_true(order < 0 || (order == 0 && a.size < b.size));
    }
}

#endif
