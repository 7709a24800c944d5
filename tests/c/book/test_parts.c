/* What the structures say of themselves: their traits, sizes and descriptions. */
#include "streams.h"

#include <math.h>

static void names_lead_back_to_their_parts(void **state) {
    (void)state;
    for (unsigned part = 1; part <= LK_ALL_PARTS; part *= 2)
        assert_int_equal(lk_part_named(lk_part_name(part), strlen(lk_part_name(part))), part);
    assert_int_equal(lk_part_named("cms", 2), 0);
    assert_string_equal(lk_name_parts(LK_ALL_PARTS, " or ").text,
                        "cms or hll or top or bloom or cuckoo or exact");
}

static bool has(lk_part part, lk_trait trait) {
    return lk_parts_with(trait) & part;
}

static void each_part_does_just_what_its_traits_say(void **state) {
    (void)state;
    stream events = make_stream(300, 100, WHOLE_WEIGHTS, 1),
           crowd = make_stream(20000, 20000, UNWEIGHTED, 2);
    for (unsigned part = 1; part <= LK_ALL_PARTS; part *= 2) {
        lk_config config = small_config(part);
        config.capacity = 100;
        lk_summary *summary = summarize(config, &events, 0, events.count);
        lk_keys key = lk_byte_keys(events.keys, 1);
        lk_ranking top = {0};
        assert_int_equal(!lk_summary_count_many(summary, key, &(lk_answer){0}), has(part, LK_SUMS));
        assert_int_equal(!lk_summary_top(summary, 1, false, &top), has(part, LK_LISTS));
        lk_ranking_free(&top);
        assert_int_equal(!lk_summary_distinct(summary, &(lk_interval){0}),
                         has(part, LK_COUNTS_KEYS));
        assert_int_equal(!lk_summary_may_contain_many(summary, key, &(bool){0}),
                         has(part, LK_RECOGNISES));
        assert_int_equal(!lk_summary_reshape_top(summary, config.top), has(part, LK_RESHAPES));
        uint64_t once = digest_of(summary, part);
        feed(summary, &events, 0, events.count);
        assert_int_equal(digest_of(summary, part) == once, has(part, LK_IDEMPOTENT));
        lk_summary_free(summary);

        summary = summarize(config, &events, 0, 3);
        assert_int_equal(!lk_summary_subtract(summary, summary, 0, NULL), has(part, LK_FORGETS));
        lk_summary_free(summary);

        config.exact_memory_limit = 100000;
        summary = new_summary(config);
        assert_int_equal(try_feed(summary, &crowd, 0, crowd.count, NULL),
                         has(part, LK_FILLS_UP) ? LK_EFULL : LK_OK);
        lk_description described;
        assert_ok(lk_summary_describe_part(summary, part, &described));
        assert_int_equal(described.is_overfull, has(part, LK_OVERFILLS));
        assert_int_equal(isnan(described.fill) != 0, has(part, LK_GROWS));
        lk_summary_free(summary);
    }
    free_stream(&events);
    free_stream(&crowd);
}

static void the_usual_parts_answer_in_fixed_memory(void **state) {
    (void)state;
    for (lk_question_kind kind = LK_ASK_ANY; kind <= LK_ASK_OVERLAP; kind++) {
        lk_question_parts parts = lk_parts_for(kind);
        assert_true(parts.usual & parts.answering);
        assert_false((parts.usual | parts.answering) & ~parts.useful);
        assert_false(parts.usual & lk_parts_with(LK_GROWS));
    }
    assert_int_equal(lk_parts_for(LK_ASK_TOP).usual, LK_CMS | LK_TOP);
}

static void chosen_sizes_lie_over_the_others(void **state) {
    (void)state;
    const lk_config base = small_config(LK_DEFAULT_PARTS),
                    chosen = {.cms.depth = 7, .top.keep = 9, .fp_rate = 0.5};
    lk_config same = lk_config_overlay(base, &(lk_config){0}),
              both = lk_config_overlay(base, &chosen);
    assert_true(same.parts == base.parts && same.top.capacity == base.top.capacity);
    assert_true(both.cms.depth == 7 && both.top.keep == 9 && both.fp_rate == 0.5);
    assert_true(both.cms.width == base.cms.width && both.precision == base.precision &&
                both.capacity == base.capacity && both.parts == base.parts);
    assert_int_equal(both.top.capacity, 0); /* it follows from `keep` */
    assert_int_equal(lk_config_overlay(base, &(lk_config){.parts = LK_HLL}).parts, LK_HLL);
    assert_int_equal(lk_parts_sized(&chosen), LK_CMS | LK_TOP | LK_BLOOM | LK_CUCKOO);
    assert_int_equal(lk_parts_sized(&(lk_config){.parts = LK_ALL_PARTS}), 0);
}

static void only_a_fixed_size_of_a_part_that_is_there_can_disagree(void **state) {
    (void)state;
    lk_config config = small_config(LK_DEFAULT_PARTS);
    lk_error why;
    assert_ok(lk_config_agrees(&config, &config, NULL));
    assert_ok(lk_config_agrees(&config, &(lk_config){.top.keep = 9, .fp_rate = 0.5}, NULL));
    assert_int_equal(lk_config_agrees(&config, &(lk_config){.precision = 9}, &why), LK_ERANGE);
    assert_string_equal(why.field, "precision");
    config.parts = ~0U;
    assert_ok(lk_config_agrees(&config, &config, NULL));
    config.parts = LK_CUCKOO;
    assert_int_equal(lk_config_agrees(&config, &(lk_config){.fp_rate = 0.5}, &why), LK_ERANGE);
    assert_says(why, "its fp_rate is 0.01, not 0.5");
}

static const lk_fact *fact_named(const lk_description *part, const char *name, size_t size) {
    for (const lk_fact *fact = part->facts; fact < part->facts + part->fact_count; fact++)
        if (strlen(fact->name) == size && memcmp(fact->name, name, size) == 0) return fact;
    return NULL;
}

static void assert_names_are_facts(const lk_description *part, const char *sentence) {
    for (const char *name = sentence; name && (name = strchr(name, '{'));) {
        bool is_setting = *++name == '=';
        name += is_setting;
        size_t size = strcspn(name, " }");
        const lk_fact *fact = fact_named(part, name, size);
        bool fits = name[size] == ' ' ? fact && fact->type == LK_FACT_COUNT
                                      : fact || (is_setting && lk_part_named(name, size));
        if (!fits || !strchr(name, '}')) fail_msg("%s, at: %s", part->title, name);
    }
}

/* Returns whether it warns. */
static bool check_description(const lk_summary *summary, lk_part part) {
    lk_description described;
    assert_ok(lk_summary_describe_part(summary, part, &described));
    assert_in_range(described.fact_count, 1, LK_MAX_FACTS);
    for (const lk_fact *fact = described.facts; fact < described.facts + described.fact_count;
         fact++)
        assert_ptr_equal(fact_named(&described, fact->name, strlen(fact->name)), fact);
    assert_names_are_facts(&described, described.size);
    assert_names_are_facts(&described, described.error.name);
    assert_names_are_facts(&described, described.warning);
    return described.warning;
}

/* Crowds and heavy keys bring out each warning. */
static void every_name_in_a_sentence_is_a_fact(void **state) {
    (void)state;
    unsigned crowded = 0, saturated = 0;
    for (unsigned part = 1; part <= LK_ALL_PARTS; part *= 2)
        for (unsigned bits = 32; bits <= 64; bits += 32) {
            lk_config config = small_config(part);
            config.cms.counter_bits = bits;
            lk_description planned = lk_config_describe(&config, part);
            assert_names_are_facts(&planned, planned.size);
            lk_summary *crowd = new_summary(config), *heavy = new_summary(config);
            assert_false(check_description(crowd, part));
            for (uint64_t i = 0; i < 2 * config.capacity; i++) {
                lk_summary_add_int(crowd, i, 1);
                lk_summary_add_int(heavy, 1, UINT64_MAX / 100);
            }
            crowded |= check_description(crowd, part) ? part : 0;
            saturated |= check_description(heavy, part) ? part : 0;
            lk_summary_free(crowd);
            lk_summary_free(heavy);
        }
    assert_int_equal(crowded, LK_TOP | LK_BLOOM | LK_CUCKOO);
    assert_int_equal(saturated & ~LK_TOP, LK_CMS | LK_CUCKOO);
}

static void the_fullest_bucket_speaks_for_a_filter_that_fills_up(void **state) {
    (void)state;
    lk_config config = small_config(LK_CMS | LK_CUCKOO | LK_EXACT);
    config.capacity = 100;
    lk_measure *measure = NULL;
    assert_ok(lk_measure_new(&measure, &(lk_measure_spec){NULL, 60, &config}, NULL, NULL));
    lk_survey survey;
    assert_ok(lk_measure_survey(measure, &survey));
    assert_true(survey.part_count == 3 && survey.parts[1].fill == 0);
    const uint64_t sizes[] = {40, 80, 60};
    for (uint64_t minute = 0; minute < COUNT_OF(sizes); minute++)
        for (uint64_t key = 0; key < sizes[minute]; key++)
            assert_ok(lk_timeline_add_int(lk_measure_timeline(measure), 60 * (int64_t)minute,
                                          100 * minute + key, 2));
    assert_ok(lk_measure_survey(measure, &survey));
    assert_int_equal(survey.from_fullest, LK_CUCKOO);
    assert_true(survey.sum.total.units == 360 && survey.distinct.estimate == 180);
    assert_in_range(fact_named(&survey.parts[1], "entries", 7)->value.count, 78, 80);
    assert_int_equal(fact_named(&survey.parts[2], "keys", 4)->value.count, 180);
    assert_int_equal(lk_measure_fullest(measure, LK_HLL, survey.parts), LK_EMISSING);
    lk_measure_free(measure);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_lead_back_to_their_parts),
        cmocka_unit_test(each_part_does_just_what_its_traits_say),
        cmocka_unit_test(the_usual_parts_answer_in_fixed_memory),
        cmocka_unit_test(chosen_sizes_lie_over_the_others),
        cmocka_unit_test(only_a_fixed_size_of_a_part_that_is_there_can_disagree),
        cmocka_unit_test(every_name_in_a_sentence_is_a_fact),
        cmocka_unit_test(the_fullest_bucket_speaks_for_a_filter_that_fills_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
