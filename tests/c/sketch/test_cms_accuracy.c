/* Count-Min's statistical promises, over fixed seeds. */
#include "arrays.h"

typedef struct {
    double asked, over_bound, under_likely;
    double margin, bound; /* sums of the noise, and of epsilon times the total */
} misses;

static void count_misses(const stream *s, uint64_t seed, misses *tally) {
    lk_cms *cms = NULL;
    assert_ok(lk_cms_new(&cms, 0.005, 0.05, &(lk_options){.seed = seed}));
    lk_cms_add_many(cms, s->keys, s->weights);
    assert_int_equal(lk_cms_total(cms), s->total);
    uint64_t bound = lk_cms_describe(cms).error_bound;
    assert_between(bound, 0.00499 * (double)s->total, 0.005 * (double)s->total + 1);
    for (size_t id = 0; id < s->universe; id++) {
        lk_cms_range range = lk_cms_bounds(cms, s->names[id].data, s->names[id].size);
        assert_true(range.upper >= s->truth[id]);
        tally->over_bound += range.upper - s->truth[id] > bound;
        tally->under_likely += s->truth[id] < range.likely_lower;
    }
    tally->asked += (double)s->universe;
    tally->margin += (double)lk_cms_noise(cms);
    tally->bound += (double)bound;
    lk_cms_free(cms);
}

static void test_never_under_and_seldom_far_over(void **state) {
    (void)state;
    for (key_style style = 0; style < KEY_STYLES; style++) {
        for (stream_order order = ZIPF; order <= SORTED; order++) {
            stream s = make_stream(order, style, true, 50000, 20000, order);
            misses tally = {0};
            for (uint64_t seed = 0; seed < 8; seed++) count_misses(&s, seed, &tally);
            double delta = exp(-3);
            assert_between(tally.over_bound / tally.asked, 0, delta);
            /* The likely bound is meant to be wrong for delta of keys, and no fewer. */
            assert_between(tally.under_likely / tally.asked, 0.85 * delta, 1.15 * delta);
            assert_between(tally.margin / tally.bound, 0, 0.5);
            free_stream(&s);
        }
    }
}

/* The worst stream: 99 keys each just heavy enough to push any key that they meet over the bound of
 * epsilon 0.01. A stranger is over only if it meets one in every row, so dependent rows show. */
static double strangers_over(key_style style, unsigned depth, uint64_t seeds, double *expected) {
    enum { HEAVY = 99, STRANGERS = 50000, WIDTH = 272 };
    stream s = distinct_keys(style, HEAVY + STRANGERS);
    uint64_t *estimates = zeroed(STRANGERS, sizeof *estimates), over = 0;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        lk_cms *cms = new_cms(WIDTH, depth, 64, seed);
        lk_cms_add_many(cms, keys_slice(s.keys, 0, HEAVY), NULL);
        lk_cms_estimate_many(cms, keys_slice(s.keys, HEAVY, STRANGERS), estimates);
        for (size_t i = 0; i < STRANGERS; i++) over += estimates[i] > 0;
        lk_cms_free(cms);
    }
    free(estimates);
    free_stream(&s);
    *expected = pow(1 - pow(1 - 1.0 / WIDTH, HEAVY), depth);
    return (double)over / (double)(seeds * STRANGERS);
}

static void test_rows_act_independently(void **state) {
    (void)state;
    for (key_style style = 0; style < KEY_STYLES; style++) {
        double expected, share = strangers_over(style, 5, 40, &expected);
        assert_between(share / expected, 0.9, 1.1);
    }
}

static void test_delta_holds_at_one_in_a_million(void **state) {
    (void)state;
    lk_cms_shape shape;
    assert_ok(lk_cms_shape_for(&shape, 0.01, 1e-6));
    assert_int_equal(shape.width, 272);
    for (key_style style = 0; style < KEY_STYLES; style++) {
        double expected;
        assert_between(strangers_over(style, shape.depth, 160, &expected), 0, 1e-6);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_never_under_and_seldom_far_over),
        cmocka_unit_test(test_rows_act_independently),
        cmocka_unit_test(test_delta_holds_at_one_in_a_million),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
