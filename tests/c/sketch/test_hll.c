/* HyperLogLog's exact promises: the list, merging across precisions, extremes and the encoding. */
#include "arrays.h"

static const part_ops *const ops = &lk__hll_ops;

static void assert_exactly(lk_interval count, double value) {
    assert_true(count.exact && count.estimate == value);
    assert_true(count.lower == value && count.upper == value);
}

static void test_precision_is_checked_and_memory_is_what_it_says(void **state) {
    (void)state;
    const unsigned bad[] = {0, 3, 19, 64, UINT32_MAX};
    lk_hll *hll = NULL;
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_int_equal(lk_hll_new(&hll, bad[i], NULL), LK_ERANGE);
        assert_int_equal(lk_hll_memory_for(bad[i]), 0);
    }
    for (unsigned precision = 4; precision <= 18; precision++) {
        accounts heap;
        lk_options options = open_accounts(&heap);
        assert_ok(lk_hll_new(&hll, precision, &options));
        for (uint64_t key = 0; key < 40000; key++) lk_hll_add_int(hll, key);
        assert_int_equal(heap.peak, lk_hll_memory_for(precision));
        assert_int_equal(heap.held, lk_hll_memory(hll));
        lk_hll_free(hll);
        assert_int_equal(heap.held, 0);
    }
}

static void test_exact_up_to_an_eighth_and_smooth_after(void **state) {
    (void)state;
    for (unsigned precision = 4; precision <= 18; precision++) {
        uint64_t limit = (1U << precision) / 8;
        lk_hll *hll = new_hll(precision, precision);
        assert_exactly(lk_hll_count(hll), 0);
        for (uint64_t key = 0; key < limit; key++) {
            lk_hll_add_int(hll, key);
            lk_hll_add_int(hll, key / 2);
            assert_exactly(lk_hll_count(hll), (double)key + 1);
        }
        assert_true(lk_hll_describe(hll).fill == 1);
        double before = (double)limit, sigma = lk_hll_error_for(precision);
        for (uint64_t keys = limit + 1; keys < limit + 100; keys++) {
            lk_hll_add_int(hll, keys);
            lk_interval count = lk_hll_count(hll);
            assert_false(count.exact || lk_hll_describe(hll).exact);
            assert_between(count.estimate / (double)keys, 1 - 4 * sigma, 1 + 4 * sigma);
            assert_true(count.lower > (double)limit && count.estimate >= before);
            before = count.estimate;
        }
        lk_hll_free(hll);
    }
}

/* Hashes that crowd the first slots, the last slots and the middle, and the hash 0. */
static void test_crowded_hashes_are_listed_in_any_order(void **state) {
    (void)state;
    enum { PRECISION = 9, LIMIT = 64 };
    uint64_t random = 1, hashes[LIMIT + 1];
    for (int trial = 0; trial < 300; trial++) {
        for (uint64_t i = 0; i <= LIMIT; i++) {
            uint64_t near = next_random(&random) >> (trial % 10 + 8) << 7 | i;
            const uint64_t places[] = {~near, near, near | UINT64_C(1) << 63};
            hashes[i] = places[next_random(&random) % (trial % 3 + 1)];
        }
        if (trial % 2) hashes[0] = 0;
        lk_hll *forward = hll_of(PRECISION, 0, with_hashes(hashes, LIMIT));
        lk_hll *backward = new_hll(PRECISION, 0), *loaded = reloaded(ops, forward);
        for (size_t i = LIMIT; i-- > 0;) lk_hll_add_many(backward, with_hashes(hashes + i, 1));
        lk_hll *all[] = {forward, backward, loaded};
        for (size_t count = LIMIT; count <= LIMIT + 1; count++) {
            for (size_t i = 0; i < COUNT_OF(all); i++) {
                lk_hll_add_many(all[i], with_hashes(hashes, count == LIMIT ? LIMIT : 0));
                if (count == LIMIT)
                    assert_exactly(lk_hll_count(all[i]), LIMIT);
                else
                    lk_hll_add_many(all[i], with_hashes(hashes + LIMIT, 1));
                assert_same_encoding(ops, all[i], forward);
            }
        }
        /* The switch lost no hash. */
        lk_hll_add_many(forward, with_hashes(hashes, LIMIT));
        assert_same_encoding(ops, forward, loaded);
        for (size_t i = 0; i < COUNT_OF(all); i++) lk_hll_free(all[i]);
    }
}

static void test_every_loop_gives_the_same_bytes(void **state) {
    (void)state;
    for (size_t universe = 100; universe < 100000; universe *= 5) {
        stream s = make_stream(ZIPF, universe / 100 % KEY_STYLES, false, 20000, universe, 2);
        lk_hll *single = new_hll(12, 5);
        for (size_t i = 0; i < s.events; i++) lk_hll_add(single, s.bytes[i].data, s.bytes[i].size);
        for (size_t k = 0; use_kernel_at(k); k++) {
            lk_hll *batched = hll_of(12, 5, s.keys);
            assert_same_encoding(ops, batched, single);
            lk_hll_free(batched);
        }
        lk_hll_free(single);
        free_stream(&s);
    }
}

/* Three shards that overlap, merged in each order with queries in between. */
static void assert_merges_to_one_pass(const unsigned precisions[3], lk_keys keys) {
    static const int orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                    {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    size_t n = keys.count;
    lk_hll *shards[] = {hll_of(precisions[0], 0, keys_slice(keys, 0, n / 2)),
                        hll_of(precisions[1], 0, keys_slice(keys, n / 3, n - n / 3)),
                        hll_of(precisions[2], 0, keys_slice(keys, n / 4, n / 20))};
    unsigned lowest = (unsigned)fmin(precisions[0], fmin(precisions[1], precisions[2]));
    lk_hll *whole = hll_of(lowest, 0, keys);
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        lk_hll *merged = reloaded(ops, shards[orders[i][0]]);
        for (size_t j = 1; j < 3; j++) {
            assert_true(lk_hll_count(merged).estimate >= 0);
            assert_ok(lk_hll_merge(merged, shards[orders[i][j]], NULL));
        }
        assert_ok(lk_hll_merge(merged, merged, NULL));
        assert_same_encoding(ops, merged, whole);
        assert_true(lk_hll_count(merged).estimate == lk_hll_count(whole).estimate);
        lk_hll_free(merged);
    }
    for (size_t i = 0; i < 3; i++) lk_hll_free(shards[i]);
    lk_hll_free(whole);
}

static void test_any_merge_equals_one_pass_at_the_lowest_precision(void **state) {
    (void)state;
    const unsigned mixes[][3] = {{8, 8, 8}, {8, 10, 12}, {12, 8, 9}, {11, 12, 4}, {15, 15, 14}};
    const size_t sizes[] = {0,  1,   2,   3,    31,   32,   33,   64,
                            66, 129, 500, 1025, 2048, 2049, 9000, 50000};
    stream s = distinct_keys(SEQUENTIAL, 50000);
    for (size_t i = 0; i < COUNT_OF(mixes); i++)
        for (size_t j = 0; j < COUNT_OF(sizes); j++)
            assert_merges_to_one_pass(mixes[i], keys_slice(s.keys, 0, sizes[j]));
    free_stream(&s);
}

static void test_a_refused_merge_changes_nothing(void **state) {
    (void)state;
    accounts heap;
    lk_options options = open_accounts(&heap);
    lk_hll *hll = NULL, *coarser = new_hll(8, 0), *foreign = new_hll(10, 1);
    assert_ok(lk_hll_new(&hll, 10, &options));
    lk_hll_add_int(hll, 1);
    lk_hll_add_int(coarser, 2);
    lk_hll_add_int(foreign, 3);
    heap.limit = heap.held + 100;
    lk_overlap overlap;
    assert_int_equal(lk_hll_merge(hll, coarser, NULL), LK_ENOMEM);
    assert_int_equal(lk_hll_merge(hll, foreign, NULL), LK_ESEED);
    assert_int_equal(lk_hll_overlap(hll, foreign, &overlap), LK_ESEED);
    assert_exactly(lk_hll_count(hll), 1);
    assert_int_equal(lk_hll_describe(hll).precision, 10);
    lk_hll_free(hll);
    lk_hll_free(coarser);
    lk_hll_free(foreign);
    assert_int_equal(heap.held, 0);
}

static void test_extreme_registers_give_finite_counts(void **state) {
    (void)state;
    uint64_t hashes[256];
    for (size_t full = 1; full <= 256; full++) {
        /* Either every hash hits register 0, or each fills its own to the top. */
        for (uint64_t i = 0; i < 256; i++) hashes[i] = i < full ? i << 56 : i;
        lk_hll *hll = hll_of(8, 0, with_hashes(hashes, 256));
        lk_hll *lower = new_hll(5, 0), *direct = hll_of(5, 0, with_hashes(hashes, 256));
        lk_interval count = lk_hll_count(hll);
        assert_between(count.estimate, count.lower, count.upper);
        assert_between(count.lower, full, 0x1p64);
        assert_true(isfinite(count.upper));
        assert_ok(lk_hll_merge(lower, hll, NULL));
        assert_same_encoding(ops, lower, direct);
        assert_decodes_strictly(ops, lower);
        lk_hll_free(hll);
        lk_hll_free(lower);
        lk_hll_free(direct);
    }
}

static void test_overlap_of_lists_is_exact_even_if_the_union_is_too_long(void **state) {
    (void)state;
    stream s = distinct_keys(TEXT, 1000);
    lk_hll *a = hll_of(8, 0, keys_slice(s.keys, 0, 30)),
           *b = hll_of(12, 0, keys_slice(s.keys, 20, 480));
    lk_hll *none = new_hll(4, 0), *dense = hll_of(8, 0, s.keys);
    lk_overlap overlap;
    assert_ok(lk_hll_overlap(a, b, &overlap));
    assert_exactly(overlap.a, 30);
    assert_exactly(overlap.b, 480);
    assert_exactly(overlap.both, 10);
    assert_exactly(overlap.either, 500);
    assert_exactly(overlap.jaccard, 0.02);
    assert_ok(lk_hll_overlap(none, none, &overlap));
    assert_exactly(overlap.jaccard, 1);
    assert_ok(lk_hll_overlap(none, dense, &overlap));
    assert_exactly(overlap.both, 0);
    assert_true(!overlap.either.exact && overlap.either.estimate == overlap.b.estimate);
    assert_ok(lk_hll_overlap(dense, dense, &overlap));
    assert_true(!overlap.jaccard.exact && overlap.jaccard.estimate == 1);
    lk_hll *all[] = {a, b, none, dense};
    for (size_t i = 0; i < COUNT_OF(all); i++) lk_hll_free(all[i]);
    free_stream(&s);
}

static void test_the_specified_examples_hold(void **state) {
    (void)state;
    lk_hll *hll = new_hll(16, 0);
    lk_hll_position position = lk_hll_register(hll, "/index.html", 11);
    assert_true(position.index == 43663 && position.rank == 4);
    lk_hll_add(hll, "/index.html", 11);
    assert_encodes_to(ops, hll, "\x10\x00\x01\x28\xf8\xb5\x73\xab\x18\x8f\xaa", 11);
    lk_hll_free(hll);

    uint64_t hashes[16];
    for (uint64_t i = 0; i < 16; i++)
        hashes[i] = i << 60 | UINT64_C(1) << (60 - (i == 1 ? 5 : i == 2 ? 20 : 2));
    hll = hll_of(4, 0, with_hashes(hashes, 16));
    assert_encodes_to(ops, hll, "\x04\x01\x02\x30\x0f\0\0\0\0\0\0\x03", 12);
    lk_hll_free(hll);
    assert_corrupt(ops, "\x04\x01\0\0\0\0\0\0\0\0\0", 11);
    assert_corrupt(ops, "\x04\x01\x3d\x10\0\0\0\0\0\0\0", 11);
}

static void test_each_state_has_one_encoding(void **state) {
    (void)state;
    lk_hll *hll = new_hll(6, 0);
    for (uint64_t key = 0; key < 100000; key++) {
        if (key < 12 || key % 9973 == 0) assert_decodes_strictly(ops, hll);
        lk_hll_add_int(hll, key);
    }
    lk_hll_free(hll);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_precision_is_checked_and_memory_is_what_it_says),
        cmocka_unit_test(test_exact_up_to_an_eighth_and_smooth_after),
        cmocka_unit_test(test_crowded_hashes_are_listed_in_any_order),
        cmocka_unit_test(test_every_loop_gives_the_same_bytes),
        cmocka_unit_test(test_any_merge_equals_one_pass_at_the_lowest_precision),
        cmocka_unit_test(test_a_refused_merge_changes_nothing),
        cmocka_unit_test(test_extreme_registers_give_finite_counts),
        cmocka_unit_test(test_overlap_of_lists_is_exact_even_if_the_union_is_too_long),
        cmocka_unit_test(test_the_specified_examples_hold),
        cmocka_unit_test(test_each_state_has_one_encoding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
