/* The laws that every structure obeys, alone and in a summary, under every kind of weight. */
#include "streams.h"

enum { EVENTS = 4000, KEYS = 1200, SAME_BYTES_PARTS = LK_CMS | LK_HLL | LK_BLOOM | LK_EXACT };

typedef void (*law)(lk_config config, const stream *events);

static void for_every_structure(law holds) {
    const unsigned sets[] = {LK_CMS,    LK_HLL,   LK_TOP,           LK_BLOOM,
                             LK_CUCKOO, LK_EXACT, LK_DEFAULT_PARTS, LK_ALL_PARTS};
    for (weighting kind = UNWEIGHTED; kind <= SIGNED_DECIMALS; kind++) {
        stream events = make_stream(EVENTS, KEYS, kind, 11 + kind);
        for (size_t i = 0; i < COUNT_OF(sets); i++) holds(small_config(sets[i]), &events);
        lk_config narrow = small_config(LK_CMS);
        narrow.cms.counter_bits = 32;
        holds(narrow, &events);
        free_stream(&events);
    }
}

static void assert_same_digests(const lk_summary *a, const lk_summary *b, unsigned parts) {
    for (unsigned part = 1; part <= parts; part *= 2)
        if (part & parts) assert_int_equal(digest_of(a, part), digest_of(b, part));
}

static void assert_contains_all(const lk_summary *summary, const stream *events) {
    bool seen[EVENTS];
    if (lk_summary_may_contain_many(summary, lk_byte_keys(events->keys, EVENTS), seen) == LK_OK)
        assert_null(memchr(seen, false, EVENTS));
}

static void empty_is_the_identity(lk_config config, const stream *events) {
    lk_summary *empty = new_summary(config), *left = new_summary(config);
    assert_ok(lk_summary_merge(left, empty, 0, NULL));
    assert_same_bytes(left, empty);

    lk_summary *full = summarize(config, events, 0, EVENTS), *right;
    assert_ok(lk_summary_copy(&right, full));
    assert_ok(lk_summary_merge(right, empty, 0, NULL));
    assert_same_bytes(right, full);
    assert_ok(lk_summary_merge(left, full, 0, NULL));
    assert_same_digests(left, full, config.parts & ~(unsigned)LK_CUCKOO);
    assert_contains_all(left, events);
    lk_summary *all[] = {empty, left, full, right};
    for (size_t i = 0; i < COUNT_OF(all); i++) lk_summary_free(all[i]);
}

static void shuffle(size_t *order, size_t count, uint64_t *random) {
    for (size_t i = 0; i < count; i++) {
        size_t other = next_random(random) % (i + 1);
        order[i] = other < i ? order[other] : i;
        order[other] = i;
    }
}

/* Each shard goes through a file, and into one of a few partial merges. */
static void shards_in_any_order_equal_one_pass(lk_config config, const stream *events) {
    enum { SHARDS = 100, GROUPS = 3, SIZE = EVENTS / SHARDS };
    lk_summary *whole = summarize(config, events, 0, EVENTS), *shards[SHARDS];
    for (size_t i = 0; i < SHARDS; i++) {
        lk_summary *shard = summarize(config, events, i * SIZE, (i + 1) * SIZE);
        name_shard(shard, i, i);
        name_shard(whole, i, i);
        shards[i] = reloaded(shard);
        lk_summary_free(shard);
    }
    for (uint64_t round = 0, random = 5; round < 3; round++) {
        size_t order[SHARDS];
        shuffle(order, SHARDS, &random);
        lk_summary *groups[GROUPS];
        for (size_t i = 0; i < GROUPS; i++) groups[i] = new_summary(config);
        for (size_t i = 0; i < SHARDS; i++)
            assert_ok(lk_summary_merge(groups[i % (round + 1)], shards[order[i]], 0, NULL));
        for (size_t i = 1; i < GROUPS; i++)
            assert_ok(lk_summary_merge(groups[0], groups[i], 0, NULL));
        assert_same_digests(groups[0], whole, config.parts & SAME_BYTES_PARTS);
        if (!(config.parts & ~(unsigned)SAME_BYTES_PARTS)) assert_same_bytes(groups[0], whole);
        assert_contains_all(groups[0], events);
        for (size_t i = 0; i < GROUPS; i++) lk_summary_free(groups[i]);
    }
    for (size_t i = 0; i < SHARDS; i++) lk_summary_free(shards[i]);
    lk_summary_free(whole);
}

static void assert_same_answers(const lk_summary *a, const lk_summary *b, const stream *events) {
    lk_keys keys = lk_byte_keys(events->names, KEYS);
    static lk_answer first[KEYS], second[KEYS];
    lk_status status = lk_summary_count_many(a, keys, first);
    assert_int_equal(lk_summary_count_many(b, keys, second), status);
    for (size_t i = 0; !status && i < KEYS; i++) {
        assert_int_equal(lk_amount_compare(first[i].lower, second[i].lower), 0);
        assert_int_equal(lk_amount_compare(first[i].upper, second[i].upper), 0);
        assert_int_equal(lk_amount_compare(first[i].likely_lower, second[i].likely_lower), 0);
    }
    bool seen[2][KEYS] = {{false}};
    assert_int_equal(lk_summary_may_contain_many(a, keys, seen[0]),
                     lk_summary_may_contain_many(b, keys, seen[1]));
    assert_memory_equal(seen[0], seen[1], KEYS);
    lk_interval distinct[2] = {{0}};
    assert_int_equal(lk_summary_distinct(a, &distinct[0]), lk_summary_distinct(b, &distinct[1]));
    assert_true(distinct[0].estimate == distinct[1].estimate);
}

static void loaded_behaves_like_the_original(lk_config config, const stream *events) {
    const size_t stops[] = {0, 1, 20, EVENTS / 2};
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        lk_summary *original = summarize(config, events, 0, stops[i]), *loaded = reloaded(original);
        assert_same_bytes(loaded, original);
        assert_same_answers(loaded, original, events);
        feed(original, events, stops[i], EVENTS);
        feed(loaded, events, stops[i], EVENTS);
        assert_same_digests(loaded, original, config.parts & SAME_BYTES_PARTS);
        assert_contains_all(loaded, events);
        lk_summary_free(original);
        lk_summary_free(loaded);
    }
}

static void a_copy_goes_on_like_the_original(lk_config config, const stream *events) {
    lk_summary *original = summarize(config, events, 0, EVENTS / 2), *copy;
    assert_ok(lk_summary_copy(&copy, original));
    feed(original, events, EVENTS / 2, EVENTS);
    lk_buffer expected = saved(original);
    lk_summary_free(original);
    feed(copy, events, EVENTS / 2, EVENTS);
    assert_saves_as(copy, &expected);
    lk_buffer_free(&expected);
    lk_summary_free(copy);
}

static void batching_and_kernel_change_no_byte(lk_config config, const stream *events) {
    const char *usual = lk_kernel();
    const size_t longest[] = {1, 7, 700};
    lk_summary *whole = summarize(config, events, 0, EVENTS);
    uint64_t random = 3;
    for (size_t k = 0; use_kernel_at(k); k++)
        for (size_t i = 0; i < COUNT_OF(longest); i++) {
            lk_summary *pieces = new_summary(config);
            for (size_t start = 0, end; start < EVENTS; start = end) {
                end = start + next_random(&random) % (longest[i] + 1);
                feed(pieces, events, start, end < EVENTS ? end : EVENTS);
            }
            assert_same_bytes(pieces, whole);
            lk_summary_free(pieces);
        }
    assert_ok(lk_use_kernel(usual));
    lk_summary_free(whole);
}

enum { AS_TEXT, AS_UNSIGNED, AS_SIGNED, AS_HASHED, ONE_TEXT, ONE_INTEGER, ENTRY_POINTS };

/* The stream's ids as keys, spread over every length of integer. */
static lk_summary *enter_integers(lk_config config, const stream *events, int entry) {
    static uint64_t integers[EVENTS], hashes[EVENTS];
    static char text[EVENTS][24];
    static lk_key texts[EVENTS];
    lk_summary *summary = new_summary(config);
    for (size_t i = 0; i < EVENTS; i++) {
        integers[i] = (events->ids[i] * 0x9e3779b97f4a7c15U) >> (1 + events->ids[i] % 63);
        int size = snprintf(text[i], sizeof text[i], "%llu", (unsigned long long)integers[i]);
        texts[i] = (lk_key){text[i], (size_t)size};
        if (entry == ONE_TEXT)
            assert_ok(lk_summary_add(summary, text[i], (size_t)size, events->units[i]));
        if (entry == ONE_INTEGER)
            assert_ok(lk_summary_add_int(summary, integers[i], events->units[i]));
    }
    lk_keys keys = entry == AS_UNSIGNED ? lk_uint_keys(integers, EVENTS)
                   : entry == AS_SIGNED ? lk_int_keys((int64_t *)integers, EVENTS)
                                        : lk_byte_keys(texts, EVENTS);
    lk_hash_many(keys, 7, hashes);
    if (entry == AS_HASHED) keys.hashes = hashes;
    if (entry < ONE_TEXT)
        assert_ok(lk_summary_add_many(summary, keys, &(lk_weights){.units = events->units}, NULL));
    return summary;
}

static void every_entry_point_gives_the_same_bytes(lk_config config, const stream *events) {
    lk_summary *expected = enter_integers(config, events, AS_TEXT);
    for (int entry = AS_UNSIGNED; entry < ENTRY_POINTS; entry++) {
        lk_summary *summary = enter_integers(config, events, entry);
        assert_same_bytes(summary, expected);
        lk_summary_free(summary);
    }
    lk_summary_free(expected);
}

static void merging_with_itself_equals_merging_a_copy(lk_config config, const stream *events) {
    lk_summary *self = summarize(config, events, 0, EVENTS), *other, *copy;
    name_shard(self, 1, 1);
    assert_ok(lk_summary_copy(&other, self));
    assert_ok(lk_summary_copy(&copy, self));
    assert_ok(lk_summary_merge(self, self, LK_FORCE, NULL));
    assert_ok(lk_summary_merge(other, copy, LK_FORCE, NULL));
    assert_same_bytes(self, other);
    lk_summary_free(self);
    lk_summary_free(other);
    lk_summary_free(copy);
}

static void parts_do_not_disturb_each_other(lk_config config, const stream *events) {
    lk_summary *alone = summarize(config, events, 0, EVENTS);
    unsigned parts = config.parts;
    config.parts = LK_ALL_PARTS;
    lk_summary *together = summarize(config, events, 0, EVENTS);
    assert_same_digests(together, alone, parts);
    assert_ok(lk_summary_keep_only(together, parts));
    assert_same_bytes(together, alone);
    lk_summary_free(alone);
    lk_summary_free(together);
}

static void another_seed_is_refused(lk_config config, const stream *events) {
    lk_summary *ours = summarize(config, events, 0, 100), *theirs;
    assert_ok(lk_summary_new(&theirs, &config, &(lk_options){.seed = 8}, NULL));
    lk_buffer before = saved(ours);
    lk_error why;
    assert_int_equal(lk_summary_merge(ours, theirs, LK_FORCE, &why), LK_ESEED);
    assert_says(why, "7 and 8");
    assert_saves_as(ours, &before);
    lk_buffer_free(&before);
    lk_summary_free(ours);
    lk_summary_free(theirs);
}

static void check_law(void **state) {
    for_every_structure(*(law *)*state);
}

/* Builds a lone structure, and demands the file of a summary with that one part, there and back. */
#define CHECK_LONE(name, part, make, fill)                                                         \
    do {                                                                                           \
        lk_##name *lone, *loaded;                                                                  \
        assert_ok(make);                                                                           \
        (fill);                                                                                    \
        lk_summary *summary = summarize(small_config(part), &events, 0, EVENTS);                   \
        lk_buffer file, again;                                                                     \
        assert_ok(lk_##name##_save(lone, &file));                                                  \
        assert_saves_as(summary, &file);                                                           \
        assert_ok(lk_##name##_load(&loaded, everything.data, everything.size, NULL, NULL));        \
        assert_ok(lk_##name##_save(loaded, &again));                                               \
        assert_saves_as(summary, &again);                                                          \
        lk_buffer_free(&file);                                                                     \
        lk_buffer_free(&again);                                                                    \
        lk_summary_free(summary);                                                                  \
        lk_##name##_free(lone);                                                                    \
        lk_##name##_free(loaded);                                                                  \
    } while (0)

static void a_lone_structure_is_a_summary_of_one_part(void **state) {
    (void)state;
    stream events = make_stream(EVENTS, KEYS, WHOLE_WEIGHTS, 1);
    lk_keys keys = lk_byte_keys(events.keys, EVENTS);
    lk_config config = small_config(LK_ALL_PARTS);
    lk_options options = {.seed = 7};
    lk_summary *all = summarize(config, &events, 0, EVENTS);
    lk_buffer everything = saved(all);
    CHECK_LONE(cms, LK_CMS, lk_cms_new_shaped(&lone, config.cms, &options),
               lk_cms_add_many(lone, keys, events.units));
    CHECK_LONE(hll, LK_HLL, lk_hll_new(&lone, config.precision, &options),
               lk_hll_add_many(lone, keys));
    CHECK_LONE(top, LK_TOP, lk_top_new(&lone, config.top, &options),
               lk_top_add_many(lone, keys, events.units, NULL));
    CHECK_LONE(bloom, LK_BLOOM, lk_bloom_new(&lone, config.capacity, config.fp_rate, &options),
               lk_bloom_add_many(lone, keys));
    CHECK_LONE(cuckoo, LK_CUCKOO, lk_cuckoo_new(&lone, config.capacity, config.fp_rate, &options),
               lk_cuckoo_add_many(lone, keys, NULL));
    CHECK_LONE(exact, LK_EXACT, lk_exact_new(&lone, 0, &options),
               lk_exact_add_many(lone, keys, events.units, NULL));
    lk_buffer_free(&everything);
    lk_summary_free(all);
    free_stream(&events);
}

#define LAW(name)                                                                                  \
    {                                                                                              \
#name, check_law, NULL, NULL, &(law) {                                                     \
            name                                                                                   \
        }                                                                                          \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        LAW(empty_is_the_identity),
        LAW(shards_in_any_order_equal_one_pass),
        LAW(loaded_behaves_like_the_original),
        LAW(a_copy_goes_on_like_the_original),
        LAW(batching_and_kernel_change_no_byte),
        LAW(every_entry_point_gives_the_same_bytes),
        LAW(merging_with_itself_equals_merging_a_copy),
        LAW(parts_do_not_disturb_each_other),
        LAW(another_seed_is_refused),
        cmocka_unit_test(a_lone_structure_is_a_summary_of_one_part),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
