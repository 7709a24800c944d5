/* A summary's answers and rankings, against an exact model in thousandths. */
#include "streams.h"

#include <math.h>

enum { EVENTS = 6000, KEYS = 900 };

static const unsigned counting_sets[] = {
    LK_CMS, LK_TOP, LK_EXACT, LK_CMS | LK_TOP, LK_TOP | LK_BLOOM, LK_ALL_PARTS};

typedef struct {
    int64_t sums[KEYS];
    bool seen[KEYS];
} model;

static model model_of(const stream *events, size_t start, size_t end) {
    model truth = {0};
    for (size_t i = start; i < end; i++) {
        int64_t size =
            (int64_t)events->units[i] * (events->weighting == SIGNED_DECIMALS ? 1 : 1000);
        truth.sums[events->ids[i]] += events->negative[i] ? -size : size;
        truth.seen[events->ids[i]] = true;
    }
    return truth;
}

static int64_t thousandths(lk_amount amount) {
    assert_true(amount.units != LK_UNBOUNDED && amount.scale <= 3);
    return llround(lk_amount_value(amount) * 1000);
}

static void assert_bounds(const lk_answer *answer, int64_t truth) {
    assert_true(thousandths(answer->lower) <= truth && truth <= thousandths(answer->upper));
    assert_true(lk_amount_compare(answer->lower, answer->likely_lower) <= 0);
    assert_true(lk_amount_compare(answer->likely_lower, answer->upper) <= 0);
}

static int byte_order(lk_key a, lk_key b) {
    int order = memcmp(a.data, b.data, a.size < b.size ? a.size : b.size);
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static size_t id_of(const stream *events, lk_key key) {
    size_t id = 0;
    while (id < KEYS && byte_order(events->names[id], key) != 0) id++;
    assert_true(id < KEYS);
    return id;
}

/* In three shards, so that scales and twins have to be matched. */
static lk_summary *merged_summary(unsigned parts, const stream *events, size_t start, size_t end) {
    lk_summary *all = summarize(small_config(parts), events, start, start + 5);
    const size_t cuts[] = {start + 5, end - 5, end};
    for (size_t i = 0; i < 2; i++) {
        lk_summary *shard = summarize(small_config(parts), events, cuts[i], cuts[i + 1]);
        assert_ok(lk_summary_merge(all, shard, 0, NULL));
        lk_summary_free(shard);
    }
    return all;
}

typedef void (*check)(unsigned parts, const stream *events);

static void for_every_case(check run) {
    for (uint64_t seed = 0; seed < 9; seed++) {
        stream events = make_stream(EVENTS, KEYS, seed % 3, seed);
        for (size_t i = 0; i < COUNT_OF(counting_sets); i++) run(counting_sets[i], &events);
        free_stream(&events);
    }
}

static void counts_lie_within_their_bounds(unsigned parts, const stream *events) {
    model truth = model_of(events, 0, EVENTS);
    lk_summary *summary = merged_summary(parts, events, 0, EVENTS);
    static lk_answer answers[KEYS];
    assert_ok(lk_summary_count_many(summary, lk_byte_keys(events->names, KEYS), answers));
    int64_t total = 0;
    for (size_t id = 0; id < KEYS; id++) {
        assert_bounds(&answers[id], truth.sums[id]);
        assert_int_equal(answers[id].has_likely_lower, (parts & LK_CMS) != 0);
        if (parts & LK_EXACT) assert_true(lk_answer_is_exact(&answers[id]));
        if (parts == LK_CMS) assert_true(thousandths(answers[id].lower) <= 0);
        total += truth.sums[id];
    }
    assert_int_equal(thousandths(lk_summary_describe(summary).total), total);
    lk_summary_free(summary);
}

static void check_ranking(const lk_ranking *ranking, const stream *events, const model *truth) {
    bool listed[KEYS] = {false};
    for (size_t i = 0; i < ranking->count; i++) {
        const lk_row *row = &ranking->rows[i];
        size_t id = id_of(events, row->key);
        assert_false(listed[id]);
        listed[id] = true;
        assert_bounds(&row->answer, truth->sums[id]);
        int order = i ? lk_amount_compare(row[-1].answer.upper, row->answer.upper) : 1;
        assert_true(order > 0 || (order == 0 && byte_order(row[-1].key, row->key) < 0));
    }
    for (size_t id = 0; id < KEYS; id++) {
        if (listed[id] || !truth->seen[id]) continue;
        assert_false(ranking->complete);
        assert_true(truth->sums[id] <= thousandths(ranking->ceiling));
    }
}

static void rankings_are_ordered_and_their_ceilings_hold(unsigned parts, const stream *events) {
    model truth = model_of(events, 0, EVENTS);
    lk_summary *summary = merged_summary(parts, events, 0, EVENTS);
    const size_t limits[] = {0, 1, 10, 60};
    for (int drop = 0; drop < 2 && parts != LK_CMS; drop++) {
        lk_ranking all, some;
        assert_ok(lk_summary_top(summary, SIZE_MAX, drop, &all));
        check_ranking(&all, events, &truth);
        assert_int_equal(all.complete, (parts & LK_EXACT) != 0);
        for (size_t i = 0; drop && i < all.count; i++) {
            int64_t lower = thousandths(all.rows[i].answer.lower);
            int64_t upper = thousandths(all.rows[i].answer.upper);
            assert_true(lower >= 0 ? upper <= 2 * lower : lower >= 2 * upper);
        }
        for (size_t i = 0; i < COUNT_OF(limits); i++) {
            assert_ok(lk_summary_top(summary, limits[i], drop, &some));
            check_ranking(&some, events, &truth);
            assert_int_equal(some.count, limits[i] < all.count ? limits[i] : all.count);
            for (size_t row = 0; row < some.count; row++)
                assert_int_equal(byte_order(some.rows[row].key, all.rows[row].key), 0);
            if (all.complete)
                assert_int_equal(thousandths(some.ceiling),
                                 thousandths(all.rows[some.count].answer.upper));
            lk_ranking_free(&some);
        }
        lk_ranking_free(&all);
    }
    lk_summary_free(summary);
}

static void check_changes(const lk_ranking *ranking, int sign, const stream *events,
                          const model *before, const model *after) {
    bool listed[KEYS] = {false};
    int64_t previous = INT64_MAX;
    for (size_t i = 0; i < ranking->count; i++) {
        const lk_answer *answer = &ranking->rows[i].answer;
        size_t id = id_of(events, ranking->rows[i].key);
        assert_false(listed[id]);
        listed[id] = true;
        assert_bounds(answer, after->sums[id] - before->sums[id]);
        assert_true(sign * thousandths(answer->lower) > 0 && sign * thousandths(answer->upper) > 0);
        assert_true(sign * thousandths(lk_answer_middle(answer)) <= previous);
        previous = sign * thousandths(lk_answer_middle(answer));
    }
    int64_t most = ranking->complete ? 0 : thousandths(ranking->ceiling);
    for (size_t id = 0; id < KEYS; id++)
        assert_true(listed[id] || sign * (after->sums[id] - before->sums[id]) <= most);
}

static void changes_lie_within_their_bounds(unsigned parts, const stream *events) {
    model before = model_of(events, 0, EVENTS / 4), after = model_of(events, EVENTS / 4, EVENTS);
    lk_summary *first = merged_summary(LK_EXACT, events, 0, EVENTS / 4);
    lk_summary *second = merged_summary(parts, events, EVENTS / 4, EVENTS);
    const size_t limits[] = {3, SIZE_MAX};
    for (size_t i = 0; i < COUNT_OF(limits) && parts != LK_CMS; i++) {
        lk_ranking rose, fell, rose_back, fell_back;
        assert_ok(lk_summary_diff(first, second, limits[i], &rose, &fell));
        assert_ok(lk_summary_diff(second, first, limits[i], &rose_back, &fell_back));
        check_changes(&rose, 1, events, &before, &after);
        check_changes(&fell, -1, events, &before, &after);
        check_changes(&rose_back, 1, events, &after, &before);
        check_changes(&fell_back, -1, events, &after, &before);
        assert_true(rose.count >= 3 && fell_back.count == rose.count);
        if (parts & LK_EXACT) assert_int_equal(rose.complete, limits[i] == SIZE_MAX);
        lk_ranking *all[] = {&rose, &fell, &rose_back, &fell_back};
        for (size_t n = 0; n < COUNT_OF(all); n++) lk_ranking_free(all[n]);
    }
    lk_summary_free(first);
    lk_summary_free(second);
}

static void check_cases(void **state) {
    for_every_case(*(check *)*state);
}

static void parts_tighten_each_other(void **state) {
    (void)state;
    stream events = make_stream(EVENTS, KEYS, WHOLE_WEIGHTS, 1);
    lk_config config = small_config(LK_CMS | LK_TOP);
    config.cms.width = 500;
    lk_summary *summary = summarize(config, &events, 0, EVENTS);
    size_t top_wins = 0, cms_wins = 0, likelier = 0;
    for (size_t id = 0; id < KEYS; id++) {
        lk_key key = events.names[id];
        lk_answer answer;
        assert_ok(lk_summary_count(summary, key.data, key.size, &answer));
        lk_bounds top = lk_top_estimate(lk_summary_top_keys(summary), key.data, key.size);
        uint64_t cms = lk_cms_estimate(lk_summary_cms(summary), key.data, key.size);
        assert_int_equal(answer.upper.units, top.upper < cms ? top.upper : cms);
        assert_int_equal(answer.lower.units, top.lower);
        top_wins += top.upper < cms;
        cms_wins += cms < top.upper;
        likelier += answer.likely_lower.units > top.lower;
    }
    assert_true(top_wins && cms_wins && likelier);
    lk_summary_free(summary);
    free_stream(&events);
}

static void exact_tables_count_distinct_keys_of_either_sign(void **state) {
    (void)state;
    stream events = make_stream(EVENTS, KEYS, SIGNED_DECIMALS, 2);
    model first = model_of(&events, 0, 500), second = model_of(&events, 500, 1500);
    lk_summary *a = summarize(small_config(LK_EXACT), &events, 0, 500);
    bool seen[KEYS];
    assert_ok(lk_summary_may_contain_many(a, lk_byte_keys(events.names, KEYS), seen));
    assert_memory_equal(seen, first.seen, KEYS);
    double in_a = 0, both = 0, either = 0;
    for (size_t id = 0; id < KEYS; id++) {
        in_a += first.seen[id];
        both += first.seen[id] && second.seen[id];
        either += first.seen[id] || second.seen[id];
    }
    lk_interval distinct;
    assert_ok(lk_summary_distinct(a, &distinct));
    assert_true(distinct.exact && distinct.estimate == in_a);
    for (int sketched = 0; sketched < 2; sketched++) {
        lk_config config = small_config(sketched ? LK_HLL : LK_EXACT);
        config.precision = 14;
        lk_summary *b = summarize(config, &events, 500, 1500);
        lk_overlap overlap;
        assert_ok(lk_summary_overlap(a, b, &overlap));
        assert_true(overlap.a.estimate == in_a && overlap.both.estimate == both);
        assert_true(overlap.either.estimate == either && overlap.jaccard.estimate == both / either);
        lk_summary_free(b);
    }
    lk_summary_free(a);
    free_stream(&events);
}

static void a_watching_summary_recounts_exactly(void **state) {
    (void)state;
    enum { FIRST = 300, WATCHED = 500 };
    stream events = make_stream(EVENTS, KEYS, SIGNED_DECIMALS, 3);
    model truth = model_of(&events, 0, EVENTS);
    lk_summary *a, *b;
    assert_ok(lk_summary_new_watching(&a, lk_byte_keys(events.names + FIRST, WATCHED), NULL));
    assert_ok(lk_summary_copy(&b, a));
    feed(a, &events, 0, 3);
    feed(b, &events, 3, EVENTS);
    assert_ok(lk_summary_merge(a, b, 0, NULL));
    size_t present = 0;
    for (size_t id = 0; id < KEYS; id++) {
        bool watched = id >= FIRST && id < FIRST + WATCHED, seen;
        lk_answer answer;
        assert_ok(lk_summary_count_many(a, lk_byte_keys(&events.names[id], 1), &answer));
        assert_ok(lk_summary_may_contain_many(a, lk_byte_keys(&events.names[id], 1), &seen));
        assert_bounds(&answer, truth.sums[id]);
        assert_int_equal(lk_answer_is_exact(&answer), watched);
        assert_int_equal(seen, truth.seen[id] || !watched);
        present += watched && seen;
    }
    lk_ranking ranking;
    lk_buffer file;
    lk_interval distinct;
    assert_ok(lk_summary_top(a, SIZE_MAX, false, &ranking));
    assert_int_equal(ranking.count, present);
    assert_int_equal(lk_summary_save(a, &file), LK_ERANGE);
    assert_int_equal(lk_summary_distinct(a, &distinct), LK_EMISSING);
    lk_ranking_free(&ranking);
    lk_summary_free(a);
    lk_summary_free(b);
    free_stream(&events);
}

static void a_question_without_its_structure_is_refused(void **state) {
    (void)state;
    lk_summary *hll = new_summary(small_config(LK_HLL)), *cms = new_summary(small_config(LK_CMS));
    lk_answer answer;
    lk_ranking rose, fell;
    lk_overlap overlap;
    uint64_t key = 1;
    bool seen;
    assert_int_equal(lk_summary_count_int(hll, key, &answer), LK_EMISSING);
    assert_int_equal(lk_summary_top(cms, 1, false, &rose), LK_EMISSING);
    assert_int_equal(lk_summary_diff(cms, cms, 1, &rose, &fell), LK_EMISSING);
    assert_int_equal(lk_summary_distinct(cms, &overlap.a), LK_EMISSING);
    assert_int_equal(lk_summary_overlap(hll, cms, &overlap), LK_EMISSING);
    assert_int_equal(lk_summary_may_contain_many(hll, lk_uint_keys(&key, 1), &seen), LK_EMISSING);
    assert_int_equal(lk_summary_digest(hll, LK_CMS, &key), LK_EMISSING);
    assert_int_equal(lk_summary_keep_only(hll, LK_CMS), LK_EMISSING);
    lk_summary_free(hll);
    lk_summary_free(cms);
}

#define CASES(name)                                                                                \
    {                                                                                              \
#name, check_cases, NULL, NULL, &(check) {                                                 \
            name                                                                                   \
        }                                                                                          \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        CASES(counts_lie_within_their_bounds),
        CASES(rankings_are_ordered_and_their_ceilings_hold),
        CASES(changes_lie_within_their_bounds),
        cmocka_unit_test(parts_tighten_each_other),
        cmocka_unit_test(exact_tables_count_distinct_keys_of_either_sign),
        cmocka_unit_test(a_watching_summary_recounts_exactly),
        cmocka_unit_test(a_question_without_its_structure_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
