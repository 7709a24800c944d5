/* Count-Min's exact promises: sizes, saturation, merging, removal and the encoding. */
#include "arrays.h"
#include "filters.h"

static const part_ops *const ops = &lk__cms_ops;

static void test_sizes_follow_epsilon_and_delta(void **state) {
    (void)state;
    lk_cms_shape shape;
    assert_ok(lk_cms_shape_for(&shape, LK_DEFAULT_EPSILON, LK_DEFAULT_DELTA));
    assert_true(shape.width == 27183 && shape.depth == 5 && shape.counter_bits == 64);
    assert_ok(lk_cms_shape_for(&shape, 0.99, 0.99));
    assert_true(shape.width == 3 && shape.depth == 1);

    const double bad[] = {0, 1, -1, 2, NAN, INFINITY, -INFINITY, 1e308, 1e-30, 5e-324};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_int_equal(lk_cms_shape_for(&shape, bad[i], 0.01), LK_ERANGE);
        assert_int_equal(lk_cms_shape_for(&shape, 0.01, bad[i]), LK_ERANGE);
    }
    const lk_cms_shape invalid[] = {
        {0, 1, 64}, {1, 0, 64}, {1, 65, 64}, {1, 1, 16}, {UINT64_MAX, 1, 32}};
    for (size_t i = 0; i < COUNT_OF(invalid); i++) {
        lk_cms *cms = NULL;
        assert_int_equal(lk_cms_new_shaped(&cms, invalid[i], NULL), LK_ERANGE);
    }
}

static void test_sizes_never_wrap(void **state) {
    (void)state;
    for (unsigned power = 0; power < 64; power++) {
        uint64_t width = UINT64_C(1) << power;
        size_t memory = lk_cms_memory_for((lk_cms_shape){width, 64, 64});
        assert_true(power > 50 ? memory == 0 : memory / 512 >= width);
        lk_cms_shape shape;
        if (!lk_cms_shape_for(&shape, 0.5 / (double)width, 0.01))
            assert_true(shape.width / 5 >= width);
    }
}

static void test_memory_is_what_it_says(void **state) {
    (void)state;
    for (unsigned bits = 32; bits <= 64; bits += 32) {
        accounts heap;
        lk_options options = open_accounts(&heap);
        lk_cms_shape shape = {1000, 3, bits};
        lk_cms *cms = NULL, *copy = NULL;
        assert_ok(lk_cms_new_shaped(&cms, shape, &options));
        for (uint64_t key = 0; key < 5000; key++) lk_cms_add_int(cms, key, 1);
        assert_true(lk_cms_noise(cms) > 0);
        assert_int_equal(heap.peak, lk_cms_memory(cms));
        assert_int_equal(heap.peak, lk_cms_memory_for(shape));
        heap.limit = 2 * heap.peak - 1;
        assert_int_equal(lk_cms_copy(&copy, cms), LK_ENOMEM);
        lk_cms_free(cms);
        assert_int_equal(heap.held, 0);
    }
}

static void test_columns_are_as_specified_and_reach_past_32_bits(void **state) {
    (void)state;
    uint64_t columns[LK_CMS_MAX_DEPTH], expected[] = {1975, 18531, 24404, 8494, 3946};
    lk_cms *cms = new_cms(27183, 5, 64, 0);
    assert_int_equal(lk_cms_columns(cms, "/index.html", 11, columns), 5);
    assert_memory_equal(columns, expected, sizeof expected);
    lk_cms_free(cms);

    lk_options options = address_space_only();
    if (lk_cms_new_shaped(&cms, (lk_cms_shape){UINT64_C(1) << 33, 1, 32}, &options)) skip();
    uint64_t keys[1000], estimates[COUNT_OF(keys)], high = 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        char text[KEY_ROOM];
        lk_key key = key_of(SEQUENTIAL, keys[i] = i, text);
        lk_cms_columns(cms, key.data, key.size, columns);
        high += columns[0] >> 32;
    }
    assert_between(high, 420, 580);
    lk_cms_add_many(cms, lk_uint_keys(keys, COUNT_OF(keys)), keys);
    lk_cms_estimate_many(cms, lk_uint_keys(keys, COUNT_OF(keys)), estimates);
    assert_memory_equal(estimates, keys, sizeof keys);
    lk_cms_free(cms);
}

static void assert_batches_equal_single_calls(lk_cms_shape shape, const stream *s) {
    lk_cms *single = new_cms(shape.width, shape.depth, shape.counter_bits, 3);
    for (size_t i = 0; i < s->events; i++)
        lk_cms_add(single, s->bytes[i].data, s->bytes[i].size, s->weights ? s->weights[i] : 1);
    uint64_t *estimates = zeroed(s->events, sizeof *estimates), random = shape.depth;
    lk_cms_range *ranges = zeroed(s->events, sizeof *ranges);
    for (size_t k = 0; use_kernel_at(k); k++) {
        lk_cms *batched = new_cms(shape.width, shape.depth, shape.counter_bits, 3);
        for (size_t start = 0, count; start < s->events; start += count) {
            count = next_random(&random) % 400 % (s->events - start + 1);
            lk_cms_add_many(batched, keys_slice(s->keys, start, count), weights_from(s, start));
        }
        assert_same_encoding(ops, batched, single);
        lk_cms_estimate_many(batched, s->keys, estimates);
        lk_cms_bounds_many(batched, s->keys, ranges);
        for (size_t i = 0; i < s->events; i++) {
            lk_cms_range range = lk_cms_bounds(single, s->bytes[i].data, s->bytes[i].size);
            assert_true(estimates[i] == range.upper && estimates[i] >= s->truth[s->ids[i]]);
            assert_memory_equal(&ranges[i], &range, sizeof range);
        }
        lk_cms_free(batched);
    }
    free(estimates);
    free(ranges);
    lk_cms_free(single);
}

static void test_every_loop_gives_the_same_bytes(void **state) {
    (void)state;
    /* Each strip height, and a table large enough to prefetch. */
    const lk_cms_shape shapes[] = {{1, 1, 0},  {50, 2, 0}, {50, 5, 0},
                                   {50, 8, 0}, {9, 64, 0}, {140000, 8, 0}};
    for (int weighting = 0; weighting < 3; weighting++) {
        stream s = make_stream(ZIPF, (key_style)weighting, weighting > 0, 2000, 500, 1);
        /* Saturates some 32-bit cells. */
        if (weighting == 2) s.weights[700] += UINT32_MAX;
        for (size_t i = 0; i < 2 * COUNT_OF(shapes); i++) {
            lk_cms_shape shape = shapes[i / 2];
            shape.counter_bits = i % 2 ? 32 : 64;
            assert_batches_equal_single_calls(shape, &s);
        }
        free_stream(&s);
    }
}

static void test_counters_saturate_alike_in_add_merge_and_scale(void **state) {
    (void)state;
    for (unsigned bits = 32; bits <= 64; bits += 32) {
        uint64_t max = UINT64_MAX >> (64 - bits), keys[] = {7, 7};
        const uint64_t pairs[][2] = {
            {max - 2, 1}, {max - 1, 1}, {max, 1}, {UINT64_MAX, 5}, {max / 2 + 1, max / 2 + 1}};
        for (size_t i = 0; i < COUNT_OF(pairs); i++) {
            lk_cms *each[4];
            for (size_t j = 0; j < COUNT_OF(each); j++) each[j] = new_cms(100, 3, bits, 0);
            lk_cms_add_int(each[0], 7, pairs[i][0]);
            lk_cms_add_int(each[0], 7, pairs[i][1]);
            uint64_t sum = pairs[i][0] + pairs[i][1];
            assert_int_equal(lk_cms_estimate_int(each[0], 7),
                             sum < pairs[i][0] ? LK_UNBOUNDED : sum);
            assert_int_equal(lk_cms_estimate_int(each[0], 8), 0);
            assert_int_equal(lk_cms_describe(each[0]).saturated, i == 0 ? 0 : 3);

            lk_cms_add_many(each[1], lk_uint_keys(keys, 2), pairs[i]);
            assert_same_encoding(ops, each[1], each[0]);
            lk_cms_add_int(each[2], 7, pairs[i][0]);
            lk_cms_add_int(each[3], 7, pairs[i][1]);
            assert_ok(lk_cms_merge(each[2], each[3], NULL));
            assert_same_encoding(ops, each[2], each[0]);
            assert_decodes_strictly(ops, each[0]);

            ops->scale(each[3], 3);
            lk_cms *thrice = new_cms(100, 3, bits, 0);
            for (int j = 0; j < 3; j++) lk_cms_add_int(thrice, 7, pairs[i][1]);
            assert_same_encoding(ops, each[3], thrice);
            lk_cms_free(thrice);
            for (size_t j = 0; j < COUNT_OF(each); j++) lk_cms_free(each[j]);
        }
    }
}

static void test_the_total_is_no_ground_for_a_lower_bound(void **state) {
    (void)state;
    lk_cms *cms = new_cms(100, 3, 32, 0);
    lk_cms_add_int(cms, 1, UINT64_C(1) << 33);
    lk_cms_add_int(cms, 2, UINT64_C(1) << 40);
    lk_cms_range range = lk_cms_bounds_int(cms, 1);
    assert_int_equal(range.upper, lk_cms_total(cms));
    assert_int_equal(range.likely_lower, UINT32_MAX);
    for (uint64_t key = 0; key < 500; key++) lk_cms_add_int(cms, key, UINT32_MAX);
    assert_int_equal(lk_cms_noise(cms), LK_UNBOUNDED);
    assert_int_equal(lk_cms_bounds_int(cms, 1).likely_lower, 0);
    lk_cms_free(cms);
}

static int by_falling_value(const void *a, const void *b) {
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x < y) - (x > y);
}

static void test_noise_is_the_quantile_and_follows_every_change(void **state) {
    (void)state;
    enum { WIDTH = 300, RANK = 110 };
    uint64_t random = 4;
    for (unsigned shift = 14; shift < 64; shift += 7) {
        lk_cms *cms = new_cms(WIDTH, 1, 64, 0), *copy = NULL;
        uint64_t cells[WIDTH] = {0}, columns[LK_CMS_MAX_DEPTH];
        for (uint64_t key = 0; key < 1000; key++) {
            uint64_t weight = next_random(&random) >> shift, before = lk_cms_noise(cms);
            lk_cms_add(cms, &key, sizeof key, weight);
            lk_cms_columns(cms, &key, sizeof key, columns);
            cells[columns[0]] += weight;
            assert_true(lk_cms_noise(cms) >= before);
        }
        qsort(cells, WIDTH, sizeof *cells, by_falling_value);
        assert_int_equal(lk_cms_noise(cms), cells[RANK]);
        assert_ok(lk_cms_copy(&copy, cms));
        assert_ok(lk_cms_merge(cms, cms, NULL));
        assert_int_equal(lk_cms_noise(cms), 2 * cells[RANK]);
        ops->scale(cms, 2);
        assert_int_equal(lk_cms_noise(cms), 4 * cells[RANK]);
        assert_ok(lk_cms_subtract(cms, copy, NULL));
        assert_int_equal(lk_cms_noise(cms), 3 * cells[RANK]);
        lk_cms_free(cms);
        lk_cms_free(copy);
    }
}

static void test_a_mismatch_is_named_and_changes_nothing(void **state) {
    (void)state;
    const struct {
        lk_cms *other;
        lk_status status;
        const char *words;
    } cases[] = {{new_cms(11, 3, 64, 0), LK_EWIDTH, "width differs: 10 and 11"},
                 {new_cms(10, 4, 64, 0), LK_EDEPTH, "depth differs: 3 and 4"},
                 {new_cms(10, 3, 32, 0), LK_EBITS, "bits differ: 64 and 32"},
                 {new_cms(10, 3, 64, 9), LK_ESEED, "seed differs: 0 and 9"}};
    lk_cms *cms = new_cms(10, 3, 0, 0);
    lk_cms_add_int(cms, 1, 5);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lk_error why;
        lk_cms_add_int(cases[i].other, 1, 1);
        assert_int_equal(lk_cms_merge(cms, cases[i].other, &why), cases[i].status);
        assert_non_null(strstr(why.message, cases[i].words));
        assert_int_equal(lk_cms_subtract(cms, cases[i].other, NULL), cases[i].status);
        assert_true(lk_cms_total(cms) == 5 && lk_cms_estimate_int(cms, 1) == 5);
        lk_cms_free(cases[i].other);
    }
    lk_cms_free(cms);
}

static void test_removal_is_all_or_nothing(void **state) {
    (void)state;
    stream s = make_stream(ZIPF, TEXT, true, 1000, 300, 5);
    lk_keys head = keys_slice(s.keys, 0, 600), tail = keys_slice(s.keys, 600, 400);
    lk_cms *all = new_cms(2000, 4, 32, 0), *first = new_cms(2000, 4, 32, 0), *before = NULL;
    lk_cms_add_many(all, s.keys, s.weights);
    lk_cms_add_many(first, head, s.weights);
    assert_ok(lk_cms_copy(&before, all));

    assert_int_equal(lk_cms_subtract(first, all, NULL), LK_EABSENT);
    s.weights[999]++;
    assert_int_equal(lk_cms_remove_many(all, s.keys, s.weights), LK_EABSENT);
    s.weights[999]--;
    assert_same_encoding(ops, all, before);
    assert_ok(lk_cms_remove_many(all, tail, s.weights + 600));
    assert_same_encoding(ops, all, first);

    lk_cms_add(all, s.bytes[599].data, s.bytes[599].size, UINT32_MAX);
    lk_cms_free(before);
    assert_ok(lk_cms_copy(&before, all));
    assert_int_equal(lk_cms_subtract(all, first, NULL), LK_ESATURATED);
    assert_int_equal(lk_cms_remove_many(all, head, s.weights), LK_ESATURATED);
    assert_same_encoding(ops, all, before);

    assert_ok(lk_cms_subtract(first, first, NULL));
    assert_true(lk_cms_total(first) == 0 && lk_cms_describe(first).fill == 0);
    lk_cms_free(all);
    lk_cms_free(first);
    lk_cms_free(before);
    free_stream(&s);
}

static void test_the_specified_example_loads(void **state) {
    (void)state;
    uint8_t bytes[] = {4, 2, 64, 0xad, 2, 0, 1, 2, 0xad, 2, 1, 1, 0, 0, 0x2c, 1, 3, 1};
    void *cms = NULL;
    assert_ok(decode_bytes(ops, &cms, bytes, sizeof bytes, lk_default_allocator()));
    assert_true(lk_cms_total(cms) == 301 && lk_cms_describe(cms).fill == 3.0 / 8);
    assert_encodes_to(ops, cms, bytes, sizeof bytes);
    lk_cms_free(cms);
    bytes[11] = 2;
    assert_corrupt(ops, bytes, sizeof bytes);
    const uint8_t roomier_than_needed[] = {4, 1, 64, 5, 1, 0, 5, 0, 0, 0};
    assert_corrupt(ops, roomier_than_needed, sizeof roomier_than_needed);
    const uint8_t enormous[] = {0x80, 0x80, 0x80, 0x80, 0x80, 1, 5, 64, 0};
    assert_int_equal(decode_bytes(ops, &cms, enormous, sizeof enormous, NULL), LK_ELIMIT);
}

static void test_every_cell_size_has_one_encoding(void **state) {
    (void)state;
    uint64_t random = 6;
    for (unsigned shift = 63; shift > 2; shift -= 3) {
        lk_cms *cms = new_cms(13, 2, shift % 2 ? 64 : 32, 0);
        for (uint64_t key = 0; key < 12; key++) {
            lk_cms_add_int(cms, key, next_random(&random) >> shift);
            lk_cms *loaded = reloaded(ops, cms);
            for (uint64_t k = 0; k <= key; k++)
                assert_int_equal(lk_cms_estimate_int(loaded, k), lk_cms_estimate_int(cms, k));
            assert_decodes_strictly(ops, loaded);
            lk_cms_free(loaded);
        }
        lk_cms_free(cms);
    }
}

static void test_a_nearly_empty_sketch_is_small(void **state) {
    (void)state;
    lk_cms *cms = new_cms(27183, 5, 64, 0);
    for (uint64_t key = 0; key < 100; key++) {
        encoding bytes = encoded(ops, cms);
        assert_true(bytes.size <= 20 + 20 * key);
        free(bytes.data);
        lk_cms_add_int(cms, key, 1);
    }
    lk_cms_free(cms);
}

enum { CROSSING_KEYS = 50 };

static lk_cms *weighted_keys(uint64_t weight) {
    lk_cms *cms = new_cms(5000, 3, 64, 0);
    for (uint64_t key = 0; key < CROSSING_KEYS; key++) lk_cms_add_int(cms, key, (key + 1) * weight);
    return cms;
}

static void assert_weighted(const lk_cms *cms, uint64_t weight) {
    uint64_t keys[CROSSING_KEYS], counts[CROSSING_KEYS];
    for (uint64_t key = 0; key < CROSSING_KEYS; key++) keys[key] = key;
    lk_cms *copy = NULL;
    assert_ok(lk_cms_copy(&copy, cms));
    lk_cms_estimate_many(copy, lk_uint_keys(keys, CROSSING_KEYS), counts);
    for (uint64_t key = 0; key < CROSSING_KEYS; key++)
        assert_int_equal(counts[key], (key + 1) * weight);
    lk_cms *direct = weighted_keys(weight);
    encoding bytes = encoded(ops, direct);
    assert_encodes_to(ops, cms, bytes.data, bytes.size);
    free(bytes.data);
    lk_cms_free(direct);
    lk_cms_free(copy);
}

static void test_totals_cross_32_bits_by_every_route(void **state) {
    (void)state;
    const uint64_t weights[] = {1, 3000000, UINT32_MAX, UINT64_C(1) << 40};
    for (size_t i = 0; i < COUNT_OF(weights) * COUNT_OF(weights); i++) {
        uint64_t x = weights[i / COUNT_OF(weights)], y = weights[i % COUNT_OF(weights)];
        lk_cms *a = weighted_keys(x), *b = weighted_keys(y), *once = weighted_keys(1);
        assert_ok(lk_cms_merge(a, b, NULL));
        assert_weighted(a, x + y);
        assert_ok(lk_cms_subtract(a, b, NULL));
        assert_weighted(a, x);
        /* `a` may now be wide with a small total. */
        assert_ok(lk_cms_merge(once, a, NULL));
        assert_weighted(once, x + 1);
        assert_ok(lk_cms_subtract(once, a, NULL));
        ops->scale(once, y);
        assert_weighted(once, y);
        lk_cms_free(a);
        lk_cms_free(b);
        lk_cms_free(once);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_sizes_follow_epsilon_and_delta),
        cmocka_unit_test(test_sizes_never_wrap),
        cmocka_unit_test(test_memory_is_what_it_says),
        cmocka_unit_test(test_columns_are_as_specified_and_reach_past_32_bits),
        cmocka_unit_test(test_every_loop_gives_the_same_bytes),
        cmocka_unit_test(test_counters_saturate_alike_in_add_merge_and_scale),
        cmocka_unit_test(test_the_total_is_no_ground_for_a_lower_bound),
        cmocka_unit_test(test_noise_is_the_quantile_and_follows_every_change),
        cmocka_unit_test(test_a_mismatch_is_named_and_changes_nothing),
        cmocka_unit_test(test_totals_cross_32_bits_by_every_route),
        cmocka_unit_test(test_removal_is_all_or_nothing),
        cmocka_unit_test(test_the_specified_example_loads),
        cmocka_unit_test(test_every_cell_size_has_one_encoding),
        cmocka_unit_test(test_a_nearly_empty_sketch_is_small),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
