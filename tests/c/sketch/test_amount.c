#include "testing.h"

#include "core/fixed.h"

#include <string.h>

static lk_amount parsed(const char *text) {
    lk_amount amount;
    assert_ok(lk_amount_parse(text, strlen(text), &amount, NULL));
    return amount;
}

static void assert_amount(lk_amount amount, const char *expected) {
    char text[LK_AMOUNT_TEXT];
    assert_string_equal(lk_amount_format(amount, text), expected);
}

static void numbers_take_the_least_scale(void **state) {
    (void)state;
    static const struct {
        const char *text, *plain;
        unsigned scale;
        bool rounded;
    } cases[] = {
        {"0", "0", 0, false},
        {"-0.00", "0", 0, false},
        {"+007", "7", 0, false},
        {"-0.250", "-0.25", 2, false},
        {".5", "0.5", 1, false},
        {"5.", "5", 0, false},
        {"1e3", "1000", 0, false},
        {"1.25E+1", "12.5", 1, false},
        {"1200e-2", "12", 0, false},
        {"1e-6", "0.000001", 6, false},
        {"5e-7", "0.000001", 6, true},
        {"-4.9e-7", "0", 0, true},
        {"9e-8", "0", 0, true},
        {"0.9999995", "1", 0, true},
        {"1.500000000000000000000000000", "1.5", 1, false},
        {"0e999999999999999999999999", "0", 0, false},
        {"7e-999999999999999999999999", "0", 0, true},
        {"18446744073709551614", "18446744073709551614", 0, false},
        {"-18446744073709.551614", "-18446744073709.551614", 6, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lk_amount amount;
        bool rounded = !cases[i].rounded;
        assert_ok(lk_amount_parse(cases[i].text, strlen(cases[i].text), &amount, &rounded));
        assert_amount(amount, cases[i].plain);
        assert_int_equal(amount.scale, cases[i].scale);
        assert_int_equal(rounded, cases[i].rounded);
    }
}

static void other_text_is_refused(void **state) {
    (void)state;
    const char *words[] = {"",    "-",     ".",   "-.", "e3", "1e",
                           "1e+", "1.2.3", "1,5", " 1", "1 ", "inf"};
    const char *huge[] = {"18446744073709551615", "1e20", "1e99999999999999999999",
                          "18446744073709.551616"};
    lk_amount amount;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        assert_int_equal(lk_amount_parse(words[i], strlen(words[i]), &amount, NULL), LK_ERANGE);
    for (size_t i = 0; i < COUNT_OF(huge); i++)
        assert_int_equal(lk_amount_parse(huge[i], strlen(huge[i]), &amount, NULL), LK_EOVERFLOW);
}

static void text_round_trips(void **state) {
    (void)state;
    uint64_t random = 1;
    for (int i = 0; i < 20000; i++) {
        uint64_t units = next_random(&random) >> (1 + i % 63);
        lk_amount amount = {units, (uint8_t)(i % 7), units && i % 2};
        char text[LK_AMOUNT_TEXT];
        assert_int_equal(lk_amount_compare(parsed(lk_amount_format(amount, text)), amount), 0);
    }
}

static void amounts_compare_across_scales(void **state) {
    (void)state;
    const lk_amount rising[] = {
        {LK_UNBOUNDED, 6, true}, {LK_UNBOUNDED - 1, 0, true},  {1, 6, true},
        {0, 3, false},           {999999, 6, false},           {1, 0, false},
        {11, 1, false},          {LK_UNBOUNDED - 1, 0, false}, {LK_UNBOUNDED, 6, false}};
    for (size_t i = 0; i < COUNT_OF(rising); i++)
        for (size_t j = 0; j < COUNT_OF(rising); j++) {
            assert_int_equal(lk_amount_compare(rising[i], rising[j]), (i > j) - (i < j));
            assert_int_equal(lk_amount_value(rising[i]) < lk_amount_value(rising[j]), i < j);
        }
}

static void rounding_goes_outwards(void **state) {
    (void)state;
    assert_amount(lk__amount_above(1250001, 2), "1.26");
    assert_amount(lk__amount_below(1259999, 2), "1.25");
    assert_amount(lk__amount_above(-1259999, 2), "-1.25");
    assert_amount(lk__amount_below(-1250001, 2), "-1.26");
    assert_amount(lk__amount_above(-1, 0), "0");
    assert_amount(lk__amount_above((fixed)UINT64_MAX + 1, 6), "18446744073709.55162");
    fixed too_large = (fixed)1 << 90;
    assert_amount(lk__amount_above(too_large, 3), "inf");
    assert_amount(lk__amount_below(too_large, 3), "18446744073709551614");
    assert_amount(lk__amount_below(-FIXED_INFINITY, 0), "-inf");
}

static void the_middle_lies_between_the_bounds(void **state) {
    (void)state;
    assert_amount(lk_answer_middle(&(lk_answer){.lower = parsed("1"), .upper = parsed("4")}), "3");
    assert_amount(lk_answer_middle(&(lk_answer){.lower = parsed("-4"), .upper = parsed("-1")}),
                  "-3");
    assert_amount(lk_answer_middle(&(lk_answer){.lower = parsed("-1"), .upper = parsed("1.4")}),
                  "0.2");
    lk_answer open = {.lower = parsed("7"), .upper = {LK_UNBOUNDED, 0, false}};
    assert_amount(lk_answer_middle(&open), "7");
    assert_false(lk_answer_is_exact(&open));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_take_the_least_scale),
        cmocka_unit_test(other_text_is_refused),
        cmocka_unit_test(text_round_trips),
        cmocka_unit_test(amounts_compare_across_scales),
        cmocka_unit_test(rounding_goes_outwards),
        cmocka_unit_test(the_middle_lies_between_the_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
