#include "streams.h"

static lk_summary *shard_of(unsigned parts, uint64_t id, uint64_t fingerprint) {
    lk_summary *summary = new_summary(small_config(parts));
    assert_ok(lk_summary_add_int(summary, id, 1));
    name_shard(summary, id, fingerprint);
    return summary;
}

static lk_status merge_shard(lk_summary *into, uint64_t id, uint64_t fingerprint, unsigned flags,
                             lk_error *why) {
    lk_summary *shard = shard_of(lk_summary_describe(into).config.parts, id, fingerprint);
    lk_status status = lk_summary_merge(into, shard, flags, why);
    lk_summary_free(shard);
    return status;
}

static lk_status subtract_shard(lk_summary *from, uint64_t id, uint64_t fingerprint,
                                lk_error *why) {
    lk_summary *shard = shard_of(LK_CMS, id, fingerprint);
    lk_status status = lk_summary_subtract(from, shard, LK_FORCE, why);
    lk_summary_free(shard);
    return status;
}

static size_t shard_count(const lk_summary *summary) {
    return lk_provenance_shards(lk_summary_provenance(summary), NULL);
}

static void a_shard_inside_an_earlier_merge_is_refused(void **state) {
    (void)state;
    const unsigned sets[] = {LK_CMS, LK_TOP, LK_CUCKOO, LK_EXACT, LK_DEFAULT_PARTS};
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        lk_summary *first = shard_of(sets[i], 1, 1);
        assert_ok(merge_shard(first, 2, 2, 0, NULL));
        assert_ok(merge_shard(first, 3, 3, 0, NULL));
        lk_summary *hour = reloaded(first);
        lk_error why;
        assert_int_equal(merge_shard(hour, 2, 99, 0, &why), LK_EDUPLICATE);
        assert_int_equal(why.detail, 2);
        assert_says(why, "'web2'");
        assert_same_bytes(hour, first);
        lk_summary_free(first);
        lk_summary_free(hour);
    }
}

static void forced_repeats_stay_listed_and_leave_one_by_one(void **state) {
    (void)state;
    lk_summary *summary = shard_of(LK_CMS, 5, 50), *once = shard_of(LK_CMS, 5, 50);
    assert_ok(merge_shard(summary, 5, 50, LK_FORCE, NULL));
    assert_ok(merge_shard(summary, 5, 40, LK_FORCE, NULL));
    lk_summary *loaded = reloaded(summary);
    assert_int_equal(shard_count(loaded), 3);
    assert_int_equal(lk_summary_subtract(once, loaded, 0, NULL), LK_EABSENT);
    assert_ok(subtract_shard(loaded, 5, 50, NULL));
    assert_ok(subtract_shard(loaded, 5, 40, NULL));
    assert_same_bytes(loaded, once);
    lk_summary_free(summary);
    lk_summary_free(once);
    lk_summary_free(loaded);
}

static void only_the_very_shard_can_be_subtracted(void **state) {
    (void)state;
    lk_summary *summary = shard_of(LK_CMS, 1, 10);
    lk_error why;
    assert_int_equal(subtract_shard(summary, 2, 10, &why), LK_EABSENT);
    assert_says(why, "'web2' did not go in");
    assert_int_equal(subtract_shard(summary, 1, 11, &why), LK_EABSENT);
    assert_says(why, "10 then, 11 now");
    assert_ok(lk_summary_subtract(summary, summary, 0, NULL));
    assert_int_equal(shard_count(summary), 0);
    assert_false(lk_summary_describe(summary).assumes_removals);
    lk_summary_free(summary);
}

static void sets_merge_with_themselves_unchanged(void **state) {
    (void)state;
    const unsigned sets[] = {LK_HLL, LK_BLOOM, LK_HLL | LK_BLOOM};
    stream events = make_stream(2000, 500, SIGNED_DECIMALS, 1);
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        lk_summary *summary = summarize(small_config(sets[i]), &events, 0, events.count);
        name_shard(summary, 1, 1);
        lk_shard again = {.id = 1, .fingerprint = 1};
        assert_ok(lk_provenance_add_shard(lk_summary_edit_provenance(summary), &again, true));
        lk_summary *twin = reloaded(summary);
        assert_ok(lk_summary_merge(summary, twin, 0, NULL));
        assert_ok(lk_summary_merge(summary, summary, LK_FORCE, NULL));
        assert_same_bytes(summary, twin);
        assert_ok(merge_shard(summary, 1, 2, 0, NULL));
        assert_int_equal(shard_count(summary), 3);
        lk_summary_free(summary);
        lk_summary_free(twin);
    }
    free_stream(&events);
}

static lk_summary *about(lk_subject subject) {
    lk_summary *summary = new_summary(small_config(LK_CMS));
    assert_ok(lk_provenance_set_subject(lk_summary_edit_provenance(summary), subject));
    return summary;
}

static void different_subjects_do_not_mix(void **state) {
    (void)state;
    const lk_subject others[] = {{"ip", NULL, NULL}, {"path", "bytes", ""}, {"path", "", "a=1"}};
    const char *words[] = {"key is path in one and ip", "weight is none in one and bytes", "a=1"};
    lk_summary *plain = new_summary(small_config(LK_CMS)),
               *paths = about((lk_subject){"path", "", ""});
    lk_subject subject;
    assert_false(lk_provenance_subject(lk_summary_provenance(plain), &subject));
    assert_ok(lk_summary_merge(plain, paths, 0, NULL));
    assert_same_bytes(plain, paths);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        lk_summary *other = about(others[i]);
        lk_error why;
        assert_int_equal(lk_summary_merge(paths, other, 0, &why), LK_ESUBJECT);
        assert_says(why, words[i]);
        assert_int_equal(lk_summary_subtract(paths, other, 0, NULL), LK_ESUBJECT);
        assert_ok(lk_summary_merge(paths, other, LK_FORCE, NULL));
        assert_same_bytes(paths, plain);
        lk_summary_free(other);
    }
    lk_summary_free(plain);
    lk_summary_free(paths);
}

static void many_shards_stay_in_order(void **state) {
    (void)state;
    enum { SHARDS = 20000 };
    lk_summary *halves[2] = {new_summary(small_config(LK_CMS)), new_summary(small_config(LK_CMS))};
    for (uint64_t i = 0; i < SHARDS; i++)
        assert_ok(merge_shard(halves[i % 3 == 0], i * 7919 % SHARDS, i, 0, NULL));
    assert_ok(lk_summary_merge(halves[1], halves[0], 0, NULL));
    const lk_provenance *provenance = lk_summary_provenance(halves[1]);
    const lk_shard *shards;
    assert_int_equal(lk_provenance_shards(provenance, &shards), SHARDS);
    for (uint64_t id = 0; id < SHARDS; id++)
        assert_ptr_equal(lk_provenance_find(provenance, id), &shards[id]);
    assert_null(lk_provenance_find(provenance, SHARDS));
    lk_summary_free(halves[0]);
    lk_summary_free(halves[1]);
}

static uint64_t fingerprint_of(uint64_t key, uint64_t units, unsigned scale, bool negative,
                               int64_t time) {
    return lk_fingerprint(lk_uint_keys(&key, 1), &(lk_weights){&units, &negative, scale}, &time, 0);
}

static void a_fingerprint_sees_records_but_not_batches(void **state) {
    (void)state;
    enum { COUNT = 600 };
    uint64_t keys[COUNT], units[COUNT], sum = 0, plain_sum = 0;
    int64_t times[COUNT];
    for (size_t i = COUNT; i--;) {
        keys[i] = i % 50;
        units[i] = i * 100;
        times[i] = (int64_t)i - 9;
        sum += fingerprint_of(keys[i], i, 0, false, times[i]);
        plain_sum += fingerprint_of(keys[i], 1000, 3, false, 0);
    }
    lk_keys all = lk_uint_keys(keys, COUNT);
    assert_int_equal(lk_fingerprint(all, &(lk_weights){units, NULL, 2}, times, 0), sum);
    assert_int_equal(lk_fingerprint(all, NULL, NULL, 0), plain_sum);
    assert_int_equal(lk_fingerprint(all, &(lk_weights){0}, NULL, 0), plain_sum);
    const uint64_t variants[] = {
        fingerprint_of(1, 2, 0, false, 3), fingerprint_of(9, 2, 0, false, 3),
        fingerprint_of(1, 2, 1, false, 3), fingerprint_of(1, 2, 0, true, 3),
        fingerprint_of(1, 2, 0, false, 4), fingerprint_of(1, 3, 0, false, 2)};
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        for (size_t j = 0; j < i; j++) assert_int_not_equal(variants[i], variants[j]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shard_inside_an_earlier_merge_is_refused),
        cmocka_unit_test(forced_repeats_stay_listed_and_leave_one_by_one),
        cmocka_unit_test(only_the_very_shard_can_be_subtracted),
        cmocka_unit_test(sets_merge_with_themselves_unchanged),
        cmocka_unit_test(different_subjects_do_not_mix),
        cmocka_unit_test(many_shards_stay_in_order),
        cmocka_unit_test(a_fingerprint_sees_records_but_not_batches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
