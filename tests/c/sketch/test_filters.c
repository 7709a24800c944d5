/* What holds for both filters: sizing, batches and kernels, memory, and strict decoding. */
#include "filters.h"

#include <float.h>

typedef struct {
    const part_ops *ops;
    void (*add)(void *filter, lk_key key);
    void (*add_many)(void *filter, lk_keys keys);
    bool (*has)(const void *filter, lk_key key);
    void (*has_many)(const void *filter, lk_keys keys, bool *out);
} filter_kind;

static void bloom_add(void *filter, lk_key key) {
    lk_bloom_add(filter, key.data, key.size);
}

static void bloom_add_many(void *filter, lk_keys keys) {
    lk_bloom_add_many(filter, keys);
}

static bool bloom_has(const void *filter, lk_key key) {
    return lk_bloom_may_contain(filter, key.data, key.size);
}

static void bloom_has_many(const void *filter, lk_keys keys, bool *out) {
    lk_bloom_may_contain_many(filter, keys, out);
}

static void cuckoo_add(void *filter, lk_key key) {
    assert_ok(lk_cuckoo_add(filter, key.data, key.size));
}

static void cuckoo_add_many(void *filter, lk_keys keys) {
    assert_ok(lk_cuckoo_add_many(filter, keys, NULL));
}

static bool cuckoo_has(const void *filter, lk_key key) {
    return lk_cuckoo_may_contain(filter, key.data, key.size);
}

static void cuckoo_has_many(const void *filter, lk_keys keys, bool *out) {
    lk_cuckoo_may_contain_many(filter, keys, out);
}

static filter_kind bloom = {&lk__bloom_ops, bloom_add, bloom_add_many, bloom_has, bloom_has_many};
static filter_kind cuckoo = {&lk__cuckoo_ops, cuckoo_add, cuckoo_add_many, cuckoo_has,
                             cuckoo_has_many};

static const double RATES[] = {0.1, 0.01, 2e-4, 1e-5, 1e-9};

static size_t memory_for(const filter_kind *kind, uint64_t capacity, double rate) {
    return kind->ops->memory_for(&(lk_config){.capacity = capacity, .fp_rate = rate});
}

static lk_status try_create(const filter_kind *kind, void **out, uint64_t capacity, double rate,
                            lk_options options, lk_error *why) {
    if (!options.allocator) options.allocator = lk_default_allocator();
    return kind->ops->create(out, &(lk_config){.capacity = capacity, .fp_rate = rate}, &options,
                             why);
}

static void *filter_of(const filter_kind *kind, uint64_t capacity, double rate, size_t keys) {
    void *filter = NULL;
    char text[KEY_ROOM];
    assert_ok(try_create(kind, &filter, capacity, rate, (lk_options){0}, NULL));
    for (size_t id = 0; id < keys; id++) kind->add(filter, key_of(TEXT, id, text));
    return filter;
}

static void size_grows_with_capacity_or_is_refused(void **state) {
    const double rates[] = {1 - DBL_EPSILON, 0.99, 0.5, 0.01, 1e-6, 1e-9, 1e-15};
    for (size_t r = 0; r < COUNT_OF(rates); r++) {
        size_t last = memory_for(*state, 1, rates[r]);
        assert_true(last > 0);
        for (unsigned bits = 1; bits < 64; bits++) {
            uint64_t capacity = UINT64_C(1) << bits;
            size_t size = memory_for(*state, capacity, rates[r]);
            assert_true(size == 0 || (last > 0 && size >= last && size >= capacity / 8));
            last = size;
        }
        assert_int_equal(last, 0);
    }
    assert_true(memory_for(*state, 1000000000, 1e-9) > 0);
}

static void size_grows_as_the_rate_falls(void **state) {
    for (uint64_t capacity = 1; capacity <= 1000000; capacity *= 1000) {
        size_t last = 1;
        for (int step = 1; step < 500; step++) {
            size_t size = memory_for(*state, capacity, pow(0.95, step));
            assert_true(size >= last);
            last = size;
        }
    }
}

static void impossible_requests_are_refused(void **state) {
    static const struct {
        uint64_t capacity;
        double rate;
        const char *says;
    } cases[] = {
        {0, 0.01, "at least 1"},          {9, 0, "between 0 and 1"},
        {9, 1, "between 0 and 1"},        {9, -1, "between 0 and 1"},
        {9, 2, "between 0 and 1"},        {9, NAN, "between 0 and 1"},
        {9, INFINITY, "between 0 and 1"}, {9, DBL_MAX, "between 0 and 1"},
        {9, DBL_MIN, "64-bit hash"},      {1000000000, 6e-11, "64-bit hash"},
        {UINT64_MAX, 0.5, "too large"},   {UINT64_C(1) << 49, 0.01, "too large"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        void *filter = NULL;
        lk_error why;
        assert_int_equal(memory_for(*state, cases[i].capacity, cases[i].rate), 0);
        assert_int_equal(
            try_create(*state, &filter, cases[i].capacity, cases[i].rate, (lk_options){0}, &why),
            LK_ERANGE);
        assert_non_null(strstr(why.message, cases[i].says));
        assert_null(filter);
    }
}

static void check_batches(const filter_kind *kind, double rate, lk_keys keys,
                          const lk_key *as_bytes) {
    enum { MOST = 4000 };
    size_t members = keys.count / 2;
    assert_ok(lk_use_kernel(lk_kernel_at(0)));
    void *singly = filter_of(kind, members * 3 / 4, rate, 0);
    for (size_t i = 0; i < members; i++) kind->add(singly, as_bytes[i]);
    for (size_t k = 0; use_kernel_at(k); k++) {
        void *batched = filter_of(kind, members * 3 / 4, rate, 0);
        kind->add_many(batched, lk_byte_keys(NULL, 0));
        uint64_t random = k + (uint64_t)(1 / rate);
        for (size_t start = 0, size; start < members; start += size) {
            size = next_random(&random) % (next_random(&random) % 2 ? 70 : 700);
            if (size > members - start) size = members - start;
            kind->add_many(batched, keys_slice(keys, start, size));
        }
        assert_same_encoding(kind->ops, batched, singly);
        for (size_t count = 0; count <= keys.count; count += 1 + count / 40 * 21) {
            bool found[MOST + 1];
            memset(found, true, sizeof found);
            kind->has_many(batched, keys_slice(keys, keys.count - count, count), found);
            for (size_t i = 0; i < count; i++) {
                size_t index = keys.count - count + i;
                assert_int_equal(found[i], kind->has(singly, as_bytes[index]));
                assert_true(found[i] || index >= members);
            }
            assert_true(found[count]);
        }
        kind->ops->destroy(batched);
    }
    kind->ops->destroy(singly);
}

/* The keys repeat, and the distinct ones fill the filter nearly to capacity. */
static void every_call_and_kernel_gives_the_same_bytes(void **state) {
    enum { EVENTS = 4000 };
    uint64_t hashes[EVENTS];
    for (key_style style = TEXT; style < KEY_STYLES; style++) {
        stream s = make_stream(UNIFORM, style, false, EVENTS, 3000, style);
        lk_keys hashed = s.keys;
        lk_hash_many(s.keys, 0, hashes);
        hashed.hashes = hashes;
        for (size_t r = 0; r < COUNT_OF(RATES); r++) {
            check_batches(*state, RATES[r], s.keys, s.bytes);
            check_batches(*state, RATES[r], hashed, s.bytes);
        }
        for (size_t i = 0; i < EVENTS && style == SEQUENTIAL; i++) s.integers[i] -= 1500;
        if (style == SEQUENTIAL) {
            static char texts[EVENTS][INT_TEXT_MAX];
            lk_keys negative = lk_int_keys((const int64_t *)s.integers, EVENTS);
            for (size_t i = 0; i < EVENTS; i++) s.bytes[i] = key_at(negative, i, texts[i]);
            check_batches(*state, 0.01, negative, s.bytes);
        }
        free_stream(&s);
    }
}

static void memory_is_as_reported_and_a_failure_leaks_none(void **state) {
    const filter_kind *kind = *state;
    for (size_t r = 0; r < COUNT_OF(RATES); r++) {
        accounts heap;
        lk_options options = open_accounts(&heap);
        size_t size = memory_for(kind, 5000, RATES[r]);
        void *filter = NULL, *other = NULL;
        assert_ok(try_create(kind, &filter, 5000, RATES[r], options, NULL));
        char text[KEY_ROOM];
        for (size_t id = 0; id < 5000; id++) kind->add(filter, key_of(TEXT, id, text));
        assert_int_equal(heap.peak, size);
        assert_int_equal(kind->ops->memory(filter), size);

        encoding bytes = encoded(kind->ops, filter);
        byte_reader in = {
            .next = bytes.data, .end = bytes.data + bytes.size, .allowance = size - 1};
        assert_int_equal(kind->ops->decode(&other, &in, &options), LK_ELIMIT);
        assert_int_equal(heap.peak, size);
        for (heap.limit = size; heap.limit < 2 * size; heap.limit += size - 1) {
            assert_int_equal(try_create(kind, &other, 5000, RATES[r], options, NULL), LK_ENOMEM);
            assert_int_equal(kind->ops->copy(&other, filter), LK_ENOMEM);
            assert_int_equal(
                decode_bytes(kind->ops, &other, bytes.data, bytes.size, options.allocator),
                LK_ENOMEM);
        }
        assert_null(other);
        free(bytes.data);
        kind->ops->destroy(filter);
        assert_int_equal(heap.held, 0);
    }
}

static void a_merge_names_what_differs(void **state) {
    const filter_kind *kind = *state;
    static const struct {
        uint64_t capacity, seed;
        double rate;
        lk_status status;
        const char *says;
    } cases[] = {{1000, 5, 0.01, LK_ESEED, "seed differs: 0 and 5"},
                 {1001, 0, 0.01, LK_EGEOMETRY, "capacity differs: 1000 and 1001"},
                 {1000, 0, 0.011, LK_EGEOMETRY, "rate differs: 0.01 and 0.011"}};
    void *into = filter_of(kind, 1000, 0.01, 10);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        void *from = NULL, *staged = NULL;
        lk_error why;
        assert_ok(try_create(kind, &from, cases[i].capacity, cases[i].rate,
                             (lk_options){.seed = cases[i].seed}, NULL));
        assert_int_equal(kind->ops->prepare_merge(into, from, &staged, &why), cases[i].status);
        assert_non_null(strstr(why.message, cases[i].says));
        kind->ops->destroy(from);
    }
    kind->ops->destroy(into);
}

/* At every fill, across the change from the short form to the table. */
static void a_loaded_filter_goes_on_like_the_original(void **state) {
    const filter_kind *kind = *state;
    for (size_t r = 0; r < COUNT_OF(RATES); r++) {
        void *original = filter_of(kind, 300, RATES[r], 0), *loaded = reloaded(kind->ops, original);
        for (size_t id = 0; id < 300; id++) {
            char text[KEY_ROOM];
            kind->add(original, key_of(TEXT, id, text));
            kind->add(loaded, key_of(TEXT, id, text));
            void *next = reloaded(kind->ops, loaded);
            kind->ops->destroy(loaded);
            loaded = next;
            assert_same_encoding(kind->ops, loaded, original);
        }
        kind->ops->destroy(original);
        kind->ops->destroy(loaded);
    }
}

static void a_nearly_empty_filter_is_small(void **state) {
    const filter_kind *kind = *state;
    for (size_t keys = 0; keys <= 1000; keys += 1000) {
        void *filter = filter_of(kind, 1000000, 0.01, keys);
        encoding bytes = encoded(kind->ops, filter);
        assert_true(bytes.size < 20 + 12 * keys);
        free(bytes.data);
        kind->ops->destroy(filter);
    }
}

/* Whatever is accepted must be the one encoding of what it loads as. */
static void check_canonical(const part_ops *ops, encoding bytes) {
    byte_reader in = {.next = bytes.data, .end = bytes.data + bytes.size, .allowance = 1 << 20};
    void *filter = NULL;
    lk_status status =
        ops->decode(&filter, &in, &(lk_options){.allocator = lk_default_allocator()});
    assert_true(status == LK_OK || status == LK_ECORRUPT || status == LK_ELIMIT);
    if (status) return;
    assert_encodes_to(ops, filter, bytes.data, bytes.size - reader_left(&in));
    ops->destroy(filter);
}

static void damaged_encodings_are_refused_or_canonical(void **state) {
    const filter_kind *kind = *state;
    for (size_t r = 0; r < COUNT_OF(RATES); r++) {
        for (size_t keys = 0; keys <= 40; keys = 3 * keys + 1) {
            void *filter = filter_of(kind, 28, RATES[r], keys);
            encoding bytes = encoded(kind->ops, filter);
            for (size_t size = 0; size < bytes.size; size++)
                assert_corrupt(kind->ops, bytes.data, size);
            for (size_t bit = 0; bit < 8 * bytes.size; bit++) {
                bytes.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
                check_canonical(kind->ops, bytes);
                bytes.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
            }
            free(bytes.data);
            kind->ops->destroy(filter);
        }
    }
}

#define FOR_BOTH(test)                                                                             \
    {#test " (Bloom)", test, NULL, NULL, &bloom}, {                                                \
#test " (cuckoo)", test, NULL, NULL, &cuckoo                                               \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        FOR_BOTH(size_grows_with_capacity_or_is_refused),
        FOR_BOTH(size_grows_as_the_rate_falls),
        FOR_BOTH(impossible_requests_are_refused),
        FOR_BOTH(every_call_and_kernel_gives_the_same_bytes),
        FOR_BOTH(memory_is_as_reported_and_a_failure_leaks_none),
        FOR_BOTH(a_merge_names_what_differs),
        FOR_BOTH(a_loaded_filter_goes_on_like_the_original),
        FOR_BOTH(a_nearly_empty_filter_is_small),
        FOR_BOTH(damaged_encodings_are_refused_or_canonical),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
