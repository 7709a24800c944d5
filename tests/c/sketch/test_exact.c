/* The exact table against a model, and the key storage that it shares with top keys. */
#include "sketch/exact/state.h"
#include "tables.h"

static lk_exact *new_exact(void) {
    lk_exact *exact = NULL;
    assert_ok(lk_exact_new(&exact, 0, NULL));
    return exact;
}

static lk_exact *fed(lk_exact *exact, const stream *s, size_t start, size_t end) {
    assert_ok(lk_exact_add_many(exact, keys_slice(s->keys, start, end - start),
                                weights_from(s, start), NULL));
    return exact;
}

static void assert_matches(const lk_exact *exact, const stream *s) {
    uint64_t *counts = zeroed(s->universe, sizeof *counts);
    bool *present = zeroed(s->universe, 1), *expected = zeroed(s->universe, 1);
    for (size_t i = 0; i < s->events; i++) expected[s->ids[i]] = true;
    lk_exact_count_many(exact, lk_byte_keys(s->names, s->universe), counts);
    lk_exact_contains_many(exact, lk_byte_keys(s->names, s->universe), present);
    assert_memory_equal(counts, s->truth, s->universe * sizeof *counts);
    assert_memory_equal(present, expected, s->universe);
    assert_int_equal(lk_exact_describe(exact).total, s->total);
    lk_entry *list = zeroed(s->universe, sizeof *list);
    size_t listed = lk_exact_list(exact, list, s->universe);
    assert_int_equal(listed, lk_exact_describe(exact).keys);
    assert_ranked(list, listed);
    free(list);
    free(expected);
    free(present);
    free(counts);
}

static void check_merge_and_subtract(const stream *s) {
    size_t cut = s->events / 3;
    lk_exact *whole = fed(new_exact(), s, 0, s->events), *head = fed(new_exact(), s, 0, cut);
    lk_exact *tail = fed(new_exact(), s, cut, s->events), *merged = reloaded(&lk__exact_ops, tail);
    assert_matches(whole, s);
    assert_ok(lk_exact_merge(merged, head, NULL));
    assert_matches(merged, s);
    assert_same_encoding(&lk__exact_ops, merged, whole);
    assert_int_equal(lk_exact_subtract(head, whole, NULL), LK_EABSENT);
    assert_ok(lk_exact_subtract(merged, tail, NULL));
    assert_same_encoding(&lk__exact_ops, merged, head);
    assert_ok(lk_exact_subtract(merged, merged, NULL));
    assert_int_equal(lk_exact_describe(merged).keys, 0);
    lk_exact *tables[] = {whole, head, tail, merged};
    for (size_t i = 0; i < COUNT_OF(tables); i++) lk_exact_free(tables[i]);
}

static void counts_are_exact_through_merges_and_subtractions(void **state) {
    (void)state;
    for (size_t k = 0; use_kernel_at(k); k++)
        for (stream_order order = 0; order < ORDERS; order++)
            for (key_style style = 0; style < KEY_STYLES; style++) {
                stream s = make_stream(order, style, (order + style + k) % 2, 20000, 6000, order);
                check_merge_and_subtract(&s);
                free_stream(&s);
            }
}

static void odd_bytes_stay_apart_and_integers_are_their_text(void **state) {
    (void)state;
    const lk_key keys[] = {{NULL, 0}, {"\0", 1},   {"\0\0", 2}, {"-7", 2},   {"042", 3},
                           {"42", 2}, {"a\0b", 3}, {"a\0c", 3}, {"\xFE", 1}, {"\xFF", 1}};
    lk_exact *exact = new_exact();
    for (size_t i = COUNT_OF(keys); i-- > 0;)
        assert_ok(lk_exact_add(exact, keys[i].data, keys[i].size, 1));
    lk_exact *loaded = reloaded(&lk__exact_ops, exact);
    lk_entry list[COUNT_OF(keys)];
    assert_int_equal(lk_exact_list(loaded, list, COUNT_OF(list)), COUNT_OF(keys));
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        assert_int_equal(list[i].key.size, keys[i].size);
        assert_memory_equal(list[i].key.data, keys[i].data, keys[i].size);
    }
    const int64_t integers[] = {42, -7};
    assert_ok(lk_exact_add_many(exact, lk_int_keys(integers, 2), NULL, NULL));
    assert_int_equal(lk_exact_count(exact, "-7", 2), 2);
    assert_int_equal(lk_exact_count_int(exact, 42), 2);
    assert_int_equal(lk_exact_count_int(exact, (uint64_t)-7), 0);
    lk_exact_free(loaded);
    lk_exact_free(exact);
}

static void assert_spelt_as_by_printf(int64_t value) {
    char text[INT_TEXT_MAX], expected[INT_TEXT_MAX + 1];
    for (int is_signed = 0; is_signed < 2; is_signed++) {
        int size = is_signed ? snprintf(expected, sizeof expected, "%" PRId64, value)
                             : snprintf(expected, sizeof expected, "%" PRIu64, (uint64_t)value);
        lk_key key = integer_text((uint64_t)value, is_signed, text);
        assert_int_equal(key.size, size);
        assert_memory_equal(key.data, expected, key.size);
    }
}

static void integers_are_kept_as_decimal_text(void **state) {
    (void)state;
    uint64_t random = 1;
    for (int64_t value = -10; value < 10000; value++) assert_spelt_as_by_printf(value * 10001);
    for (int i = 0; i < 20000; i++)
        assert_spelt_as_by_printf((int64_t)(next_random(&random) >> i % 64));
    for (int64_t power = INT64_C(1000000000000000000); power; power /= 10) {
        assert_spelt_as_by_printf(power);
        assert_spelt_as_by_printf(power - 1);
        assert_spelt_as_by_printf(-power);
    }
    assert_spelt_as_by_printf(INT64_MIN);
}

/* A caller's hashes stand in for keys crafted to collide in all 64 bits. */
static void keys_with_one_hash_differ_by_any_one_byte(void **state) {
    (void)state;
    const uint64_t hashes[2] = {0};
    for (size_t k = 0; use_kernel_at(k); k++)
        for (size_t size = 1; size <= 150; size++) {
            unsigned char *plain = calloc(size, 1), *marked = calloc(size, 1);
            const lk_key pair[] = {{plain, size}, {marked, size}};
            for (size_t at = 0; at < size; at++) {
                lk_exact *exact = new_exact();
                lk_keys keys = {LK_KEYS_BYTES, pair, 2, hashes};
                uint64_t counts[2];
                marked[at] = 1;
                assert_ok(lk_exact_add_many(exact, keys_slice(keys, 0, 1), NULL, NULL));
                lk_exact_count_many(exact, keys, counts);
                assert_true(counts[0] == 1 && counts[1] == 0);
                marked[at] = 0;
                lk_exact_free(exact);
            }
            free(marked);
            free(plain);
        }
}

static void colliding_keys_are_spread_over_the_index(void **state) {
    (void)state;
    stream s = make_stream(UNIFORM, TEXT, false, 100000, 50000, 1);
    uint64_t *hashes = zeroed(s.events, sizeof *hashes);
    lk_exact *plain = fed(new_exact(), &s, 0, s.events);
    s.keys.hashes = hashes;
    lk_exact *attacked = fed(new_exact(), &s, 0, s.events);
    assert_same_encoding(&lk__exact_ops, attacked, plain);
    assert_true(attacked->table.salt && !plain->table.salt);
    size_t full = 0;
    for (size_t i = 0; i < attacked->table.buckets; i++)
        full += attacked->table.tags[i].state >= BUCKET_SLOTS;
    assert_true(full < attacked->table.buckets / 4);
    lk_exact_free(attacked);
    lk_exact_free(plain);
    free(hashes);
    free_stream(&s);
}

static void the_limit_stops_new_keys_and_nothing_else(void **state) {
    (void)state;
    for (key_style style = TEXT; style <= SEQUENTIAL; style++) {
        stream s = make_stream(DISTINCT, style, false, 60000, 60000, 2);
        lk_exact *whole = fed(new_exact(), &s, 0, s.events);
        for (size_t limit = 40000; limit < 2000000; limit += limit / 2) {
            accounts heap;
            lk_options options = open_accounts(&heap);
            lk_exact *exact = NULL;
            size_t added = 0;
            assert_ok(lk_exact_new(&exact, limit, &options));
            assert_int_equal(lk_exact_add_many(exact, s.keys, NULL, &added), LK_EFULL);
            assert_int_equal(lk_exact_memory(exact), heap.held);
            assert_true(lk_exact_memory_for(added, exact->table.text / added) > limit * 6 / 10);
            fed(exact, &s, 0, added);
            lk_error why;
            assert_int_equal(lk_exact_merge(exact, whole, &why), LK_EFULL);
            assert_int_equal(why.detail, s.events - added);
            assert_int_equal(lk_exact_describe(exact).keys, added);
            assert_int_equal(lk_exact_describe(exact).total, 2 * added);
            assert_true(heap.peak <= limit);
            lk_exact_free(exact);
            assert_int_equal(heap.held, 0);
        }
        lk_exact_free(whole);
        free_stream(&s);
    }
}

static void overflow_is_an_error_that_changes_nothing(void **state) {
    (void)state;
    const uint64_t keys[] = {1, 1, 2}, weights[] = {UINT64_MAX - 1, 1, 1};
    lk_exact *exact = new_exact();
    size_t added = 0;
    assert_int_equal(lk_exact_add_many(exact, lk_uint_keys(keys, 3), weights, &added),
                     LK_EOVERFLOW);
    assert_int_equal(added, 2);
    assert_int_equal(lk_exact_add_many(exact, lk_uint_keys(keys, 3), NULL, NULL), LK_EOVERFLOW);
    assert_int_equal(lk_exact_merge(exact, exact, NULL), LK_EOVERFLOW);
    assert_int_equal(lk__exact_ops.prepare_scale(exact, 10), LK_EOVERFLOW);
    assert_int_equal(lk_exact_count_int(exact, 1), UINT64_MAX);
    assert_int_equal(lk_exact_describe(exact).keys, 1);
    lk_exact_free(exact);
}

static void a_frozen_table_counts_only_what_it_watches(void **state) {
    (void)state;
    const uint64_t keys[] = {1, 2, 3, 4}, weights[] = {5, 0, 9}, events[] = {1, 2, 4};
    lk_exact *exact = new_exact(), *copy = NULL, *open = new_exact();
    assert_ok(lk_exact_add_many(exact, lk_uint_keys(keys, 3), NULL, NULL));
    lk__exact_freeze(exact);
    assert_ok(lk_exact_copy(&copy, exact));
    assert_ok(lk_exact_add_many(copy, lk_uint_keys(events, 3), weights, NULL));
    assert_ok(lk_exact_merge(exact, copy, NULL));
    assert_int_equal(lk_exact_merge(open, exact, NULL), LK_EPARTS);
    assert_int_equal(lk_exact_describe(exact).total, 14);
    bool added[4], known[4];
    lk_exact_contains_many(exact, lk_uint_keys(keys, 4), added);
    lk__exact_knows_many(exact, lk_uint_keys(keys, 4), known);
    assert_memory_equal(added, ((bool[]){true, true, false, false}), sizeof added);
    assert_memory_equal(known, ((bool[]){true, true, true, false}), sizeof known);
    lk_entry list[4];
    assert_int_equal(lk_exact_list(exact, list, 4), 2);
    assert_int_equal(list[0].count.lower, 5);
    size_t cursor = 0, walked = 0;
    while (lk_exact_next(exact, &cursor, list)) walked++;
    assert_int_equal(walked, 2);
    lk_exact_free(open);
    lk_exact_free(copy);
    lk_exact_free(exact);
}

static void the_encoding_is_as_documented_and_strict(void **state) {
    (void)state;
    const uint8_t good[] = {2, 3, 7, 0, 1, 'b', 7, 1, 2, 'a', 'a'};
    lk_exact *exact = new_exact();
    assert_ok(lk_exact_add(exact, "aa", 2, 0));
    assert_ok(lk_exact_add(exact, "b", 1, 7));
    assert_encodes_to(&lk__exact_ops, exact, good, sizeof good);
    lk_exact_free(exact);
    const uint8_t never_added[] = {1, 1, 0, 0, 1, 'a'}, text_alone[] = {0, 1, 0};
    const uint8_t overflowing[] = {2,    2,    0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80,
                                   0x80, 0x01, 0,    1,    'a',  0,    0,    1,    'b'};
    const uint8_t boastful[] = {0xff, 0xff, 0xff, 0xff, 0x7f, 0, 1, 0, 0};
    assert_corrupt(&lk__exact_ops, never_added, sizeof never_added);
    assert_corrupt(&lk__exact_ops, text_alone, sizeof text_alone);
    assert_corrupt(&lk__exact_ops, overflowing, sizeof overflowing);
    assert_corrupt(&lk__exact_ops, boastful, sizeof boastful);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_exact_through_merges_and_subtractions),
        cmocka_unit_test(odd_bytes_stay_apart_and_integers_are_their_text),
        cmocka_unit_test(integers_are_kept_as_decimal_text),
        cmocka_unit_test(keys_with_one_hash_differ_by_any_one_byte),
        cmocka_unit_test(colliding_keys_are_spread_over_the_index),
        cmocka_unit_test(the_limit_stops_new_keys_and_nothing_else),
        cmocka_unit_test(overflow_is_an_error_that_changes_nothing),
        cmocka_unit_test(a_frozen_table_counts_only_what_it_watches),
        cmocka_unit_test(the_encoding_is_as_documented_and_strict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
