/* The Bloom filter's rate, size and set operations. test_filters.c has what it shares with the
 * cuckoo filter. */
#include "filters.h"
#include "sketch/bloom/state.h"

static const double RATES[] = {0.1, 0.03, 0.01, 1e-3, 9e-4, 1e-4, 1e-5, 1e-6, 9e-7, 1e-8, 1e-9};

static lk_bloom *bloom_of_range(uint64_t capacity, double rate, uint64_t first, uint64_t end) {
    lk_bloom *bloom = new_bloom(capacity, rate, 0);
    for (uint64_t key = first; key < end; key++) lk_bloom_add_int(bloom, key);
    return bloom;
}

static double count_passing(const lk_bloom *bloom, key_style style, size_t first, size_t end) {
    char text[KEY_ROOM];
    size_t passed = 0;
    for (size_t id = first; id < end; id++) {
        if (style == TEXT) {
            lk_key key = key_of(style, id, text);
            passed += lk_bloom_may_contain(bloom, key.data, key.size);
        } else {
            passed += lk_bloom_may_contain_int(bloom, integer_key(style, id));
        }
    }
    return (double)passed;
}

static void sampled_rate_is_the_one_reported(void **state) {
    (void)state;
    enum { KEYS = 20000, STRANGERS = 400000 };
    for (key_style style = TEXT; style < KEY_STYLES; style++) {
        stream members = make_stream(DISTINCT, style, false, KEYS, KEYS, 1);
        for (size_t r = 0; RATES[r] >= 1e-4; r++) {
            lk_bloom *bloom = new_bloom(KEYS, RATES[r], r);
            lk_bloom_add_many(bloom, members.keys);
            assert_true(count_passing(bloom, style, 0, KEYS) == KEYS);
            double reported = lk_bloom_describe(bloom).current_fp_rate;
            assert_true(reported <= RATES[r] && reported > 0.5 * RATES[r]);
            assert_count_near(count_passing(bloom, style, KEYS, KEYS + STRANGERS),
                              reported * STRANGERS);
            lk_bloom_free(bloom);
        }
        free_stream(&members);
    }
}

/* Overfilling brings the rates of two and three blocks per key within reach of a sample. */
static void past_capacity_it_reports_the_rate_it_has(void **state) {
    (void)state;
    const double asked[] = {0.01, 1e-5, 1e-9};
    for (unsigned i = 0; i < COUNT_OF(asked); i++) {
        lk_bloom *bloom = bloom_of_range(5000, asked[i], 0, 17000);
        lk_bloom_info info = lk_bloom_describe(bloom);
        assert_int_equal(info.blocks_per_key, i + 1);
        assert_true(info.over_capacity && info.current_fp_rate > 1e-3);
        assert_true(count_passing(bloom, SEQUENTIAL, 0, 17000) == 17000);
        assert_count_near(count_passing(bloom, SEQUENTIAL, 17000, 1017000),
                          info.current_fp_rate * 1e6);
        lk_bloom_free(bloom);
    }
}

static void every_small_filter_meets_its_rate(void **state) {
    (void)state;
    const uint64_t capacities[] = {1, 2, 10, 100, 500, 2000, 10000};
    for (size_t c = 0; c < COUNT_OF(capacities); c++) {
        for (size_t r = 0; r < COUNT_OF(RATES); r++) {
            for (uint64_t trial = 0; trial < 30; trial++) {
                uint64_t first = trial << 20, capacity = capacities[c];
                lk_bloom *bloom = bloom_of_range(capacity, RATES[r], first, first + capacity);
                lk_bloom_info info = lk_bloom_describe(bloom);
                assert_true(info.current_fp_rate <= RATES[r]);
                assert_false(info.over_capacity);
                if (trial == 0)
                    assert_count_near(count_passing(bloom, SEQUENTIAL, 1 << 20, 17 << 16),
                                      info.current_fp_rate * (1 << 16));
                lk_bloom_free(bloom);
            }
        }
    }
}

/* By inclusion and exclusion over the lanes, where the library sums a Poisson series. */
static double calculated_rate(bloom_shape shape) {
    static const int choose[] = {1, -8, 28, -56, 70, -56, 28, -8, 1};
    long double keys = (long double)shape.request.capacity, pass = 0;
    for (int lanes = 0; lanes <= 8; lanes++) {
        long double touched = (1 - powl(31.0L / 32, lanes)) / (long double)shape.blocks;
        pass += choose[lanes] * expl(keys * shape.blocks_per_key * log1pl(-touched));
    }
    return (double)(powl(pass, shape.blocks_per_key) + keys * 0x1p-64L);
}

static void large_filters_meet_their_rate_by_calculation(void **state) {
    (void)state;
    for (uint64_t capacity = 10000; capacity <= 1000000000; capacity *= 10) {
        for (size_t r = 0; r < COUNT_OF(RATES); r++) {
            bloom_shape shape;
            assert_ok(lk__bloom_shape_for(&shape, (filter_request){capacity, RATES[r]}, NULL));
            double rate = calculated_rate(shape);
            assert_true(rate < 0.96 * RATES[r] && rate > 0.25 * RATES[r]);
        }
    }
}

static void space_is_near_the_classic_filter(void **state) {
    (void)state;
    for (uint64_t capacity = 10000; capacity <= 2000000000; capacity += capacity / 16) {
        double classic_bytes_per_nat = (double)capacity / (M_LN2 * M_LN2) / 8;
        assert_true((double)lk_bloom_memory_for(capacity, 0.01) <=
                    1.15 * classic_bytes_per_nat * log(1e2));
        assert_true((double)lk_bloom_memory_for(capacity, 1e-6) <=
                    1.25 * classic_bytes_per_nat * log(1e6));
    }
}

static void positions_spread_over_2_to_the_36_bits(void **state) {
    (void)state;
    enum { KEYS = 1 << 16, BANDS = 64, STORED = 200 };
    lk_options options = address_space_only();
    lk_bloom *bloom = NULL;
    assert_ok(lk_bloom_new(&bloom, 2100000000, 1e-6, &options));
    uint64_t bits = bloom->shape.blocks * BLOOM_BLOCK_BITS;
    assert_true(bits > UINT64_C(1) << 36);
    double by_band[BANDS] = {0}, by_low_bits[BANDS] = {0};
    for (size_t id = 0; id < KEYS; id++) {
        char text[KEY_ROOM];
        lk_key key = key_of(SEQUENTIAL, id, text);
        uint64_t set[LK_BLOOM_MAX_BITS_PER_KEY];
        assert_int_equal(lk_bloom_bits(bloom, key.data, key.size, set), 16);
        for (int first = 0; first < 16; first += BLOOM_LANES) {
            by_band[set[first] * BANDS / bits]++;
            by_low_bits[set[first] / BLOOM_BLOCK_BITS % BANDS]++;
        }
        if (id >= STORED) continue;
        assert_false(lk_bloom_may_contain(bloom, key.data, key.size));
        lk_bloom_add_many(bloom, lk_byte_keys(&key, 1));
        assert_true(lk_bloom_may_contain(bloom, key.data, key.size));
        for (int i = 0; i < 16; i++)
            assert_true(((uint8_t *)bloom->table)[set[i] / 8] >> set[i] % 8 & 1);
    }
    for (int band = 0; band < BANDS; band++) {
        assert_count_near(by_band[band], 2.0 * KEYS / BANDS);
        assert_count_near(by_low_bits[band], 2.0 * KEYS / BANDS);
    }
    lk_bloom_free(bloom);
}

static void union_gives_the_bytes_of_one_pass(void **state) {
    (void)state;
    for (size_t r = 0; r < COUNT_OF(RATES); r++) {
        lk_bloom *whole = bloom_of_range(3000, RATES[r], 0, 3000);
        lk_bloom *a = bloom_of_range(3000, RATES[r], 0, 2000),
                 *b = bloom_of_range(3000, RATES[r], 1000, 3000);
        assert_ok(lk_bloom_merge(a, b, NULL));
        assert_same_encoding(&lk__bloom_ops, a, whole);
        assert_ok(lk_bloom_merge(a, a, NULL));
        assert_same_encoding(&lk__bloom_ops, a, whole);
        lk_bloom_free(whole);
        lk_bloom_free(a);
        lk_bloom_free(b);
    }
}

static void intersection_is_loose_and_stays_marked(void **state) {
    (void)state;
    lk_bloom *a = bloom_of_range(9000, 0.01, 0, 9000), *b = bloom_of_range(9000, 0.01, 8000, 17000);
    lk_bloom *both = bloom_of_range(9000, 0.01, 8000, 9000);
    assert_ok(lk_bloom_intersect_loosely(a, b, NULL));
    assert_true(count_passing(a, SEQUENTIAL, 8000, 9000) == 1000);
    double rate = lk_bloom_describe(a).current_fp_rate, count;
    assert_true(rate > 10 * lk_bloom_describe(both).current_fp_rate && rate < 1e-3);
    assert_count_near(count_passing(a, SEQUENTIAL, 17000, 1017000), rate * 1e6);

    lk_bloom *copy = NULL;
    assert_ok(lk_bloom_copy(&copy, a));
    assert_ok(lk_bloom_merge(both, a, NULL));
    lk_bloom *marked[] = {a, copy, both, reloaded(&lk__bloom_ops, a)};
    for (size_t i = 0; i < COUNT_OF(marked); i++) {
        assert_true(lk_bloom_describe(marked[i]).intersected);
        assert_int_equal(lk_bloom_count(marked[i], &count), LK_EUNKNOWN);
        lk_bloom_free(marked[i]);
    }
    lk_bloom *other = new_bloom(9001, 0.01, 0);
    assert_int_equal(lk_bloom_intersect_loosely(b, other, NULL), LK_EGEOMETRY);
    assert_false(lk_bloom_describe(b).intersected);
    lk_bloom_free(other);
    lk_bloom_free(b);
}

static void count_follows_the_keys_until_every_bit_is_set(void **state) {
    (void)state;
    double count = -1;
    for (uint64_t keys = 0; keys < 20000; keys = 2 * keys + 1) {
        lk_bloom *bloom = bloom_of_range(10000, keys % 3 ? 1e-9 : 0.01, 0, keys);
        assert_ok(lk_bloom_count(bloom, &count));
        assert_true(fabs(count - (double)keys) <= 2 * sqrt((double)keys));
        assert_int_equal(lk_bloom_describe(bloom).over_capacity, keys > 10000);
        lk_bloom_free(bloom);
    }
    lk_bloom *full = bloom_of_range(1, 0.01, 0, 10000);
    assert_int_equal(lk_bloom_count(full, &count), LK_EUNKNOWN);
    assert_true(lk_bloom_describe(full).current_fp_rate == 1);
    lk_bloom_free(full);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sampled_rate_is_the_one_reported),
        cmocka_unit_test(past_capacity_it_reports_the_rate_it_has),
        cmocka_unit_test(every_small_filter_meets_its_rate),
        cmocka_unit_test(large_filters_meet_their_rate_by_calculation),
        cmocka_unit_test(space_is_near_the_classic_filter),
        cmocka_unit_test(positions_spread_over_2_to_the_36_bits),
        cmocka_unit_test(union_gives_the_bytes_of_one_pass),
        cmocka_unit_test(intersection_is_loose_and_stays_marked),
        cmocka_unit_test(count_follows_the_keys_until_every_bit_is_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
