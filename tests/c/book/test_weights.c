/* Scales, twins, saturation and subtraction. */
#include "streams.h"

enum { FORGETTING = LK_CMS | LK_CUCKOO | LK_EXACT };

static lk_status try_add(lk_summary *summary, const char *key, const char *weight) {
    lk_amount amount;
    assert_ok(lk_amount_parse(weight, strlen(weight), &amount, NULL));
    lk_key item = {key, strlen(key)};
    lk_weights weights = {&amount.units, &amount.negative, amount.scale};
    return lk_summary_add_many(summary, lk_byte_keys(&item, 1), &weights, NULL);
}

/* From keys and weights in turn, up to a NULL. */
static lk_summary *summary_of(unsigned parts, const char *const *pairs) {
    lk_summary *summary = new_summary(small_config(parts));
    for (; *pairs; pairs += 2) assert_ok(try_add(summary, pairs[0], pairs[1]));
    return summary;
}

#define SUMMARY(parts, ...) summary_of((parts), (const char *const[]){__VA_ARGS__, NULL})

static void assert_count(const lk_summary *summary, const char *key, const char *lower,
                         const char *upper) {
    lk_answer answer;
    char text[LK_AMOUNT_TEXT];
    assert_ok(lk_summary_count(summary, key, strlen(key), &answer));
    assert_string_equal(lk_amount_format(answer.lower, text), lower);
    assert_string_equal(lk_amount_format(answer.upper, text), upper);
}

static void the_scale_is_the_least_that_any_weight_needed(void **state) {
    (void)state;
    lk_summary *summary = new_summary(small_config(LK_ALL_PARTS));
    const uint64_t keys[] = {1, 1, 2}, units[] = {2000000, 0, 1250000};
    const bool negative[] = {false, true, false};
    assert_ok(lk_summary_add_many(summary, lk_uint_keys(keys, 2), &(lk_weights){units, negative, 6},
                                  NULL));
    lk_summary_info info = lk_summary_describe(summary);
    assert_true(info.scale == 0 && !info.has_negative);
    assert_ok(
        lk_summary_add_many(summary, lk_uint_keys(keys, 3), &(lk_weights){units, NULL, 6}, NULL));
    assert_int_equal(lk_summary_describe(summary).scale, 2);
    assert_ok(lk_summary_add_many(summary, lk_uint_keys(keys, 3), NULL, NULL));
    assert_ok(lk_summary_add_int(summary, 2, 10));
    assert_count(summary, "1", "6", "6");
    assert_count(summary, "2", "12.25", "12.25");
    assert_int_equal(lk_summary_add_many(summary, lk_uint_keys(keys, 3),
                                         &(lk_weights){units, NULL, LK_MAX_SCALE + 1}, NULL),
                     LK_ERANGE);
    lk_summary_free(summary);
}

static void weights_use_all_64_bits(void **state) {
    (void)state;
    lk_summary *summary =
        SUMMARY(LK_ALL_PARTS, "a", "18446744073709551614", "b", "-18446744073709551613", "a", "-1");
    assert_count(summary, "a", "18446744073709551613", "18446744073709551613");
    assert_count(summary, "b", "-18446744073709551613", "-18446744073709551613");
    assert_int_equal(lk_summary_describe(summary).total.units, 0);
    lk_summary_free(summary);
}

static void saturation_gives_no_bound_instead_of_a_wrong_one(void **state) {
    (void)state;
    const char *huge = "10000000000000000000", *minus = "-10000000000000000000";
    lk_summary *summed = SUMMARY(LK_CMS | LK_TOP, "a", huge, "a", huge, "a", "-4", "b", "3");
    assert_count(summed, "a", "18446744073709551610", "inf");
    assert_count(summed, "b", "3", "3");
    assert_int_equal(lk_summary_describe(summed).total.units, LK_UNBOUNDED);
    lk_summary *both = SUMMARY(LK_CMS | LK_TOP, "a", huge, "a", huge, "a", minus, "a", minus);
    assert_count(both, "a", "-inf", "inf");
    lk_summary *scaled = SUMMARY(LK_CMS | LK_TOP, "a", huge, "b", "0.5", "c", minus);
    assert_count(scaled, "a", "1844674407370955161.4", "inf");
    assert_count(scaled, "c", "-inf", "-1844674407370955161.4");
    lk_summary_free(summed);
    lk_summary_free(both);
    lk_summary_free(scaled);
}

static void an_exact_table_refuses_what_it_cannot_hold(void **state) {
    (void)state;
    const char *huge = "10000000000000000000";
    const char *cases[][2] = {{huge, huge},   {huge, "0.5"},  {"0.5", huge},
                              {huge, "-0.5"}, {"-0.5", huge}, {"1844674407370955161", "0.9"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lk_summary *summary = SUMMARY(LK_ALL_PARTS, "a", cases[i][0]);
        lk_summary *other = SUMMARY(LK_ALL_PARTS, "b", cases[i][1]);
        lk_buffer before = saved(summary);
        assert_int_equal(try_add(summary, "b", cases[i][1]), LK_EOVERFLOW);
        assert_int_equal(lk_summary_merge(summary, other, 0, NULL), LK_EOVERFLOW);
        assert_saves_as(summary, &before);
        lk_buffer_free(&before);
        lk_summary_free(summary);
        lk_summary_free(other);
    }
}

static void a_refused_batch_stops_at_one_key_in_every_part(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 60; seed++) {
        stream events = make_stream(5000, 4000, seed % 3, seed);
        lk_config config = small_config(LK_ALL_PARTS);
        if (seed % 2)
            config.capacity = 1 + seed * 3;
        else
            config.exact_memory_limit = 1000 + seed * 300;
        lk_summary *summary = new_summary(config);
        size_t added;
        assert_int_equal(try_feed(summary, &events, 0, events.count, &added), LK_EFULL);
        config.exact_memory_limit = 0;
        lk_summary *prefix = summarize(config, &events, 0, added);
        assert_same_bytes(summary, prefix);
        lk_summary_free(summary);
        lk_summary_free(prefix);
        free_stream(&events);
    }
}

static void a_merge_that_one_part_refuses_changes_none(void **state) {
    (void)state;
    lk_config ours = small_config(LK_ALL_PARTS), others[] = {ours, ours, ours, ours, ours};
    others[0].cms.width = 65;
    others[1].cms.depth = 4;
    others[2].cms.counter_bits = 32;
    others[3].capacity = 9000;
    others[4].parts = LK_DEFAULT_PARTS;
    const lk_status expected[] = {LK_EWIDTH, LK_EDEPTH, LK_EBITS, LK_EGEOMETRY, LK_EPARTS};
    const char *words[] = {"64 and 65", "3 and 4", "64 and 32", "9000", "exact and cms,hll,top"};
    lk_summary *summary = SUMMARY(LK_ALL_PARTS, "a", "1");
    lk_buffer before = saved(summary);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        lk_summary *other = new_summary(others[i]);
        assert_ok(try_add(other, "b", "-0.5"));
        lk_error why;
        assert_int_equal(lk_summary_merge(summary, other, LK_FORCE, &why), expected[i]);
        assert_says(why, words[i]);
        assert_saves_as(summary, &before);
        lk_summary_free(other);
    }
    lk_buffer_free(&before);
    lk_summary_free(summary);
}

static void a_merge_keeps_the_larger_keep(void **state) {
    (void)state;
    lk_config wide = small_config(LK_TOP);
    wide.top = (lk_top_shape){.keep = 500};
    lk_summary *small = SUMMARY(LK_TOP, "a", "-1"), *large = new_summary(wide), *reverse;
    assert_ok(lk_summary_copy(&reverse, large));
    assert_ok(lk_summary_merge(reverse, small, 0, NULL));
    assert_ok(lk_summary_merge(small, large, 0, NULL));
    assert_int_equal(lk_summary_describe(small).config.top.keep, 500);
    assert_int_equal(lk_summary_describe(reverse).config.top.keep, 500);
    assert_ok(lk_summary_reshape_top(small, (lk_top_shape){.keep = 2, .capacity = 2}));
    assert_true(lk_summary_top_stays_exact(small, 1, 1));
    assert_false(lk_summary_top_stays_exact(small, 2, 2));
    assert_count(small, "a", "-1", "-1");
    lk_summary_free(small);
    lk_summary_free(large);
    lk_summary_free(reverse);
}

static void subtracting_a_shard_gives_the_bytes_of_a_file_without_it(void **state) {
    (void)state;
    enum { SHARDS = 12, SIZE = 30 };
    lk_config config = small_config(LK_CMS | LK_EXACT);
    size_t scale_drops = 0, twin_drops = 0;
    for (uint64_t seed = 0; seed < 10; seed++) {
        stream events = make_stream(SHARDS * SIZE, 100, SIGNED_DECIMALS, seed);
        lk_summary *all = summarize(config, &events, 0, events.count);
        for (size_t i = 0; i < SHARDS; i++) name_shard(all, i, i);
        for (size_t left = SHARDS; left--;) {
            lk_summary *shard =
                summarize(small_config(LK_ALL_PARTS), &events, left * SIZE, (left + 1) * SIZE);
            lk_summary *rest = summarize(config, &events, 0, left * SIZE);
            name_shard(shard, left, left);
            for (size_t i = 0; i < left; i++) name_shard(rest, i, i);
            lk_summary_info before = lk_summary_describe(all), after = lk_summary_describe(rest);
            scale_drops += left && after.scale < before.scale;
            twin_drops += before.has_negative && !after.has_negative;
            assert_ok(lk_summary_subtract(all, shard, 0, NULL));
            assert_same_bytes(all, rest);
            lk_summary_free(shard);
            lk_summary_free(rest);
        }
        lk_summary_free(all);
        free_stream(&events);
    }
    assert_true(scale_drops && twin_drops);
}

static void halves_that_make_a_whole_keep_their_scale(void **state) {
    (void)state;
    lk_summary *all = SUMMARY(LK_CMS, "a", "0.5", "a", "0.5", "b", "0.125");
    lk_summary *part = SUMMARY(LK_CMS, "b", "0.125"),
               *rest = SUMMARY(LK_CMS, "a", "0.5", "a", "0.5");
    assert_ok(lk_summary_subtract(all, part, 0, NULL));
    assert_int_equal(digest_of(all, LK_CMS), digest_of(rest, LK_CMS));
    lk_summary_free(all);
    lk_summary_free(part);
    lk_summary_free(rest);
}

static void keys_removed_on_trust_mark_the_summary_for_good(void **state) {
    (void)state;
    lk_summary *summary = SUMMARY(FORGETTING, "a", "2", "b", "3");
    lk_summary *nothing = new_summary(small_config(FORGETTING)),
               *keys = SUMMARY(FORGETTING, "a", "2");
    assert_ok(lk_summary_subtract(summary, nothing, 0, NULL));
    assert_false(lk_summary_describe(summary).assumes_removals);
    assert_ok(lk_summary_subtract(summary, keys, 0, NULL));
    assert_count(summary, "a", "0", "0");
    assert_int_equal(lk_cuckoo_describe(lk_summary_cuckoo(summary)).entries, 1);
    lk_summary *loaded = reloaded(summary);
    assert_ok(lk_summary_merge(nothing, loaded, 0, NULL));
    assert_true(lk_summary_describe(nothing).assumes_removals);
    lk_summary *all[] = {summary, nothing, keys, loaded};
    for (size_t i = 0; i < COUNT_OF(all); i++) lk_summary_free(all[i]);
}

static void a_refused_subtraction_changes_nothing(void **state) {
    (void)state;
    const struct {
        unsigned parts, parts_removed;
        const char *weight, *key_removed, *weight_removed;
        lk_status status;
        const char *words;
    } cases[] = {
        {FORGETTING, FORGETTING, "2", "a", "3", LK_EABSENT, "below zero"},
        {FORGETTING, FORGETTING, "2", "b", "1", LK_EABSENT, "below zero"},
        {LK_CMS, LK_CMS, "2", "a", "-1", LK_EABSENT, "negative"},
        {LK_CMS, LK_CMS, "2", "a", "0.25", LK_EABSENT, "2 decimal places"},
        {LK_CMS, LK_CMS, "0.5", "a", "0.3", LK_EABSENT, "1 decimal place"},
        {LK_EXACT, LK_EXACT, "0.5", "a", "0.3", LK_EABSENT, "1 decimal place"},
        {LK_DEFAULT_PARTS, LK_DEFAULT_PARTS, "2", "a", "2", LK_EFORGET, "hll,top"},
        {FORGETTING, LK_CMS, "2", "a", "2", LK_EPARTS, "cms,cuckoo,exact and cms"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lk_summary *summary = SUMMARY(cases[i].parts, "a", cases[i].weight);
        lk_summary *part =
            SUMMARY(cases[i].parts_removed, cases[i].key_removed, cases[i].weight_removed);
        lk_buffer before = saved(summary);
        lk_error why;
        assert_int_equal(lk_summary_subtract(summary, part, LK_FORCE, &why), cases[i].status);
        assert_says(why, cases[i].words);
        assert_saves_as(summary, &before);
        lk_buffer_free(&before);
        lk_summary_free(summary);
        lk_summary_free(part);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scale_is_the_least_that_any_weight_needed),
        cmocka_unit_test(weights_use_all_64_bits),
        cmocka_unit_test(saturation_gives_no_bound_instead_of_a_wrong_one),
        cmocka_unit_test(an_exact_table_refuses_what_it_cannot_hold),
        cmocka_unit_test(a_refused_batch_stops_at_one_key_in_every_part),
        cmocka_unit_test(a_merge_that_one_part_refuses_changes_none),
        cmocka_unit_test(a_merge_keeps_the_larger_keep),
        cmocka_unit_test(subtracting_a_shard_gives_the_bytes_of_a_file_without_it),
        cmocka_unit_test(halves_that_make_a_whole_keep_their_scale),
        cmocka_unit_test(keys_removed_on_trust_mark_the_summary_for_good),
        cmocka_unit_test(a_refused_subtraction_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
