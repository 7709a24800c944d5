/* HyperLogLog's statistical promises, over fixed seeds. */
#include "arrays.h"

enum { SIZES = 40 };

typedef struct {
    size_t keys;
    double error, squares, misses; /* sums over the trials */
} checkpoint;

static bool covers(lk_interval interval, double truth) {
    assert_between(interval.estimate, interval.lower, interval.upper);
    return interval.lower <= truth && truth <= interval.upper;
}

/* A 99% interval may miss 1% of trials, give or take three standard deviations, and
 * two more for the skew of a small count. */
static void assert_covered(double misses, double trials) {
    assert_between(misses, 0, 0.01 * trials + 3 * sqrt(0.01 * trials) + 2);
}

static void judge(checkpoint at, unsigned precision, double trials) {
    double m = 1U << precision, load = (double)at.keys / m, sigma = lk_hll_error_for(precision);
    double mean = at.error / trials, rms = sqrt(at.squares / trials);
    assert_covered(at.misses, trials);
    if (load <= 1.0 / 8) {
        assert_true(rms == 0);
        return;
    }
    /* Over T trials a mean wanders by sigma/sqrt(T), an RMS by sigma/sqrt(2T). Allow five of each,
     * and for the RMS 1/m besides. Just past the list, the estimate cannot err downwards. */
    double wander = 5 / sqrt(trials), slack = wander / sqrt(2) + 1 / m;
    bool at_the_switch = load * (1 - 2 * sigma) < 1.0 / 8 + 1 / m;
    assert_between(mean / sigma, -wander, wander + (at_the_switch ? 0.3 : 0));
    /* While registers are empty the error is that of linear counting, 0.7 sigma, and no less. */
    double least = load >= 20 ? 1 : at_the_switch ? 0 : 0.68;
    assert_between(rms / sigma, least * (1 - slack), 1 + slack);
}

static void sweep(unsigned precision, lk_keys keys, uint64_t trials) {
    checkpoint points[SIZES] = {0};
    for (size_t i = 0; i < SIZES; i++)
        points[i].keys = (size_t)round(pow((double)keys.count, (double)i / (SIZES - 1)));
    for (uint64_t seed = 0; seed < trials; seed++) {
        lk_hll *hll = new_hll(precision, seed);
        for (size_t i = 0, added = 0; i < SIZES; added = points[i++].keys) {
            lk_hll_add_many(hll, keys_slice(keys, added, points[i].keys - added));
            lk_interval count = lk_hll_count(hll);
            double error = count.estimate / (double)points[i].keys - 1;
            points[i].error += error;
            points[i].squares += error * error;
            points[i].misses += !covers(count, (double)points[i].keys);
        }
        lk_hll_free(hll);
    }
    for (size_t i = 0; i < SIZES; i++) judge(points[i], precision, (double)trials);
}

static void shuffle(stream *s, uint64_t random) {
    for (size_t i = s->events; i > 1; i--) {
        size_t j = next_random(&random) % i;
        lk_key bytes = s->bytes[j];
        uint64_t integer = s->integers[j];
        s->bytes[j] = s->bytes[i - 1];
        s->integers[j] = s->integers[i - 1];
        s->bytes[i - 1] = bytes;
        s->integers[i - 1] = integer;
    }
}

static void test_bias_and_error_match_theory_from_one_key_up(void **state) {
    (void)state;
    for (key_style style = 0; style < KEY_STYLES; style++) {
        stream s = distinct_keys(style, 40 << 10);
        for (int shuffled = 0; shuffled < 2; shuffled++) {
            sweep(4, keys_slice(s.keys, 0, 40 << 4), 3000);
            sweep(7, keys_slice(s.keys, 0, 40 << 7), 1000);
            sweep(10, s.keys, 200);
            shuffle(&s, style);
        }
        free_stream(&s);
    }
}

/* A weak mixer of integers shows only when there are many registers, and at some strides. */
static void test_high_precisions_hold_on_strided_integers(void **state) {
    (void)state;
    enum { KEYS = 1 << 21 };
    const uint64_t strides[] = {1, 1000, 1 << 16, UINT64_C(1) << 43};
    uint64_t *keys = zeroed(KEYS, sizeof *keys);
    for (size_t i = 0; i < COUNT_OF(strides); i++) {
        for (size_t j = 0; j < KEYS; j++) keys[j] = j * strides[i];
        sweep(i ? 16 : 18, lk_uint_keys(keys, KEYS), 30);
    }
    free(keys);
}

typedef struct {
    unsigned precision_a, precision_b;
    size_t a, b;
} set_sizes;

/* Returns the mean width of the interval for `both`. */
static double check_overlap(set_sizes sets, size_t both, lk_keys keys, uint64_t trials) {
    double either = (double)(sets.a + sets.b - both), misses[3] = {0}, width = 0;
    for (uint64_t seed = 0; seed < trials; seed++) {
        lk_hll *a = hll_of(sets.precision_a, seed, keys_slice(keys, 0, sets.a));
        lk_hll *b = hll_of(sets.precision_b, seed, keys_slice(keys, sets.a - both, sets.b));
        lk_overlap found;
        assert_ok(seed % 2 ? lk_hll_overlap(a, b, &found) : lk_hll_overlap(b, a, &found));
        misses[0] += !covers(found.both, (double)both);
        misses[1] += !covers(found.either, either);
        misses[2] += !covers(found.jaccard, (double)both / either);
        assert_between(found.a.estimate, found.both.estimate, found.either.estimate);
        assert_true(found.both.lower >= 0 && found.jaccard.lower >= 0 && found.jaccard.upper <= 1);
        width += found.both.upper - found.both.lower;
        lk_hll_free(a);
        lk_hll_free(b);
    }
    for (size_t i = 0; i < COUNT_OF(misses); i++) assert_covered(misses[i], (double)trials);
    return width / (double)trials;
}

static void test_overlap_intervals_cover_and_are_not_idle(void **state) {
    (void)state;
    const set_sizes cases[] = {{4, 4, 2, 3},       {4, 4, 300, 300},   {7, 7, 13, 18},
                               {7, 7, 640, 2500},  {7, 7, 10, 2500},   {9, 9, 500, 10000},
                               {9, 9, 5000, 5000}, {12, 7, 400, 1000}, {6, 10, 1000, 1000}};
    const double shares[] = {0, 0.3, 0.7, 0.97, 1};
    stream s = distinct_keys(SEQUENTIAL, 200000);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (size_t j = 0; j < COUNT_OF(shares); j++)
            check_overlap(cases[i], (size_t)(shares[j] * (double)cases[i].a), s.keys, 600);
    /* Adding up the intervals of a, b and either would give 3.5 times that of one set. */
    double width = check_overlap((set_sizes){12, 12, 100000, 100000}, 50000, s.keys, 20);
    assert_between(width / (2 * 2.6 * lk_hll_error_for(12) * 100000), 0.9, 1.2);
    free_stream(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_bias_and_error_match_theory_from_one_key_up),
        cmocka_unit_test(test_high_precisions_hold_on_strided_integers),
        cmocka_unit_test(test_overlap_intervals_cover_and_are_not_idle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
