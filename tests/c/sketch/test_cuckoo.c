/* The cuckoo filter's load, refusals, counts, removal and merging. test_filters.c has what it
 * shares with the Bloom filter. */
#include "filters.h"
#include "sketch/cuckoo/state.h"

/* Slots of 2 to 8 bytes, with fingerprints on both sides of the 16-bit head. */
static const double RATES[] = {0.1,  0.01, 2e-3,  1e-3,  1.3e-4, 1e-4,
                               1e-6, 1e-9, 1e-12, 1e-14, 1e-15};

static void add_range(lk_cuckoo *cuckoo, uint64_t first, uint64_t end) {
    for (uint64_t key = first; key < end; key++) assert_ok(lk_cuckoo_add_int(cuckoo, key));
}

static lk_cuckoo *cuckoo_of_range(uint64_t capacity, double rate, uint64_t first, uint64_t end) {
    lk_cuckoo *cuckoo = new_cuckoo(capacity, rate, 0);
    add_range(cuckoo, first, end);
    return cuckoo;
}

static uint64_t count_present(const lk_cuckoo *cuckoo, uint64_t first, uint64_t end) {
    uint64_t present = 0;
    for (uint64_t key = first; key < end; key++) present += lk_cuckoo_may_contain_int(cuckoo, key);
    return present;
}

static lk_cuckoo *copy_of(const lk_cuckoo *cuckoo) {
    lk_cuckoo *copy = NULL;
    assert_ok(lk_cuckoo_copy(&copy, cuckoo));
    return copy;
}

static void every_size_and_width_holds_its_capacity(void **state) {
    (void)state;
    unsigned widths = 0;
    for (size_t r = 0; r < COUNT_OF(RATES); r++) {
        for (uint64_t capacity = 1; capacity < 1900; capacity += 1 + capacity / 100 * 3) {
            lk_cuckoo *cuckoo =
                cuckoo_of_range(capacity, RATES[r], capacity << 20, (capacity << 20) + capacity);
            assert_int_equal(count_present(cuckoo, capacity << 20, (capacity << 20) + capacity),
                             capacity);
            lk_cuckoo_info info = lk_cuckoo_describe(cuckoo);
            assert_true((double)capacity > 0.95 * (double)(info.slots - BUCKET_SLOTS) - 0.01);
            assert_true(info.current_fp_rate <= RATES[r]);
            widths |= 1U << cuckoo->shape.slot_bytes;
            lk_cuckoo_free(cuckoo);
        }
    }
    assert_int_equal(widths, 0x1fc);
}

static void a_large_table_has_room_to_spare(void **state) {
    (void)state;
    lk_cuckoo *cuckoo = cuckoo_of_range(1000003, 0.1, 0, 1000003);
    assert_int_equal(cuckoo->stashed, 0);
    lk_cuckoo_free(cuckoo);
    cuckoo = new_cuckoo(1000003, 0.1, 1);
    fill_until_refused(cuckoo);
    lk_cuckoo_info info = lk_cuckoo_describe(cuckoo);
    assert_true((double)info.entries > 0.97 * (double)info.slots);
    lk_cuckoo_free(cuckoo);
}

static void the_other_bucket_leads_back(void **state) {
    (void)state;
    uint64_t random = 1;
    for (uint64_t buckets = 1; buckets < UINT64_C(1) << 45; buckets += 1 + buckets / 64) {
        cuckoo_table table = {NULL, buckets, (UINT64_C(1) << (8 + buckets % 50)) - 1, 8};
        const uint64_t hashes[] = {0, UINT64_MAX, 1 << 16, next_random(&random),
                                   next_random(&random)};
        for (size_t i = 0; i < COUNT_OF(hashes); i++) {
            lk_cuckoo_position at = position_of_hash(table, hashes[i]);
            assert_true(at.buckets[0] < buckets && at.buckets[1] < buckets);
            assert_int_equal(other_bucket(table, at.buckets[1], at.fingerprint), at.buckets[0]);
            assert_int_not_equal(at.fingerprint & 0xffff, 0);
        }
    }
}

static void a_hash_of_zero_is_a_key_like_any_other(void **state) {
    (void)state;
    const uint64_t zero = 0;
    lk_keys key = {LK_KEYS_UINT64, &zero, 1, &zero};
    for (size_t r = 0; r < COUNT_OF(RATES); r++) {
        lk_cuckoo *cuckoo = new_cuckoo(100, RATES[r], 0);
        bool found;
        lk_cuckoo_may_contain_many(cuckoo, key, &found);
        assert_false(found);
        assert_ok(lk_cuckoo_add_many(cuckoo, key, NULL));
        lk_cuckoo_may_contain_many(cuckoo, key, &found);
        assert_true(found);
        assert_ok(lk_cuckoo_remove_many(cuckoo, key, NULL));
        lk_cuckoo_free(cuckoo);
    }
}

static void buckets_reach_past_2_to_the_32(void **state) {
    (void)state;
    lk_options options = address_space_only();
    lk_cuckoo *cuckoo = NULL;
    assert_ok(lk_cuckoo_new(&cuckoo, UINT64_C(19) << 31, 0.01, &options));
    add_range(cuckoo, 0, 500);
    double beyond = 0;
    for (size_t id = 0; id < 500; id++) {
        char text[KEY_ROOM];
        lk_key key = key_of(SEQUENTIAL, id, text);
        lk_cuckoo_position at = lk_cuckoo_buckets(cuckoo, key.data, key.size);
        assert_int_equal(get_slot(cuckoo->table, at.buckets[0], 0), at.fingerprint);
        beyond += (at.buckets[0] >> 32 != 0) + (at.buckets[1] >> 32 != 0);
    }
    assert_count_near(beyond, 1000 * 0.6);
    lk_cuckoo_free(cuckoo);
}

static void sampled_rate_is_the_one_reported(void **state) {
    (void)state;
    for (size_t r = 0; RATES[r] >= 1e-6; r++) {
        lk_cuckoo *cuckoo = cuckoo_of_range(30000, RATES[r], 0, 30000);
        double rate = lk_cuckoo_describe(cuckoo).current_fp_rate;
        assert_true(rate <= RATES[r]);
        assert_count_near((double)count_present(cuckoo, 30000, 1030000), rate * 1e6);
        lk_cuckoo_free(cuckoo);
    }
}

static void a_refused_add_changes_nothing(void **state) {
    (void)state;
    enum { MORE = 1000 };
    for (size_t r = 0; r < COUNT_OF(RATES); r += 3) {
        lk_cuckoo *cuckoo = new_cuckoo(r ? 1000 : 1, RATES[r], 0);
        uint64_t full = fill_until_refused(cuckoo), refusals = 0;
        bool accepted[MORE];
        for (uint64_t i = 0; i < MORE; i++) {
            lk_cuckoo *before = copy_of(cuckoo);
            lk_status status = lk_cuckoo_add_int(cuckoo, full + i);
            accepted[i] = status == LK_OK;
            refusals += status == LK_EFULL;
            if (status) assert_same_encoding(&lk__cuckoo_ops, cuckoo, before);
            lk_cuckoo_free(before);
        }
        assert_true(refusals > MORE * 0.8);
        lk_cuckoo *both[] = {cuckoo, reloaded(&lk__cuckoo_ops, cuckoo)};
        for (int side = 0; side < 2; side++) {
            assert_int_equal(count_present(both[side], 0, full), full);
            for (uint64_t i = 0; i < MORE; i++)
                assert_int_equal(lk_cuckoo_may_contain_int(both[side], full + i), accepted[i]);
            lk_cuckoo_free(both[side]);
        }
    }
}

static void a_batch_stops_at_the_key_refused(void **state) {
    (void)state;
    stream keys = make_stream(DISTINCT, SEQUENTIAL, false, 2000, 2000, 1);
    bool found[2000];
    for (uint64_t capacity = 1; capacity < 1200; capacity += 37) {
        double rate = capacity % 2 ? 0.01 : 1e-9;
        lk_cuckoo *singly = new_cuckoo(capacity, rate, 0), *batched = new_cuckoo(capacity, rate, 0);
        size_t done = 0, fits = fill_until_refused(singly);
        lk_keys batch = capacity % 3 ? keys.keys : lk_byte_keys(keys.bytes, 2000);
        assert_int_equal(lk_cuckoo_add_many(batched, batch, &done), LK_EFULL);
        assert_int_equal(done, fits);
        assert_same_encoding(&lk__cuckoo_ops, batched, singly);
        lk_cuckoo_may_contain_many(batched, batch, found);
        assert_null(memchr(found, false, fits));
        assert_int_equal(lk_cuckoo_remove_many(batched, batch, &done), LK_EABSENT);
        assert_int_equal(done, fits);
        assert_int_equal(lk_cuckoo_describe(batched).entries, 0);
        lk_cuckoo_free(singly);
        lk_cuckoo_free(batched);
    }
    free_stream(&keys);
}

static void a_hot_key_takes_one_slot_for_good(void **state) {
    (void)state;
    lk_cuckoo *cuckoo = new_cuckoo(1000, 0.01, 0);
    for (int i = 0; i < 1000000; i++) assert_ok(lk_cuckoo_add(cuckoo, "hot", 3));
    assert_int_equal(lk_cuckoo_describe(cuckoo).entries, 1);
    add_range(cuckoo, 0, 999);
    assert_int_equal(lk_cuckoo_describe(cuckoo).saturated, 1);
    assert_int_equal(lk_cuckoo_remove(cuckoo, "hot", 3), LK_ESATURATED);
    assert_true(lk_cuckoo_may_contain(cuckoo, "hot", 3));
    lk_cuckoo_free(cuckoo);
}

static void counts_are_exact_up_to_the_stated_limit(void **state) {
    (void)state;
    for (size_t r = 0; r < COUNT_OF(RATES); r++) {
        lk_cuckoo *cuckoo = new_cuckoo(10, RATES[r], 0);
        uint64_t limit = lk_cuckoo_describe(cuckoo).max_count;
        assert_true(limit >= 15);
        for (uint64_t i = 0; i < limit; i++) add_range(cuckoo, 0, 2);
        add_range(cuckoo, 1, 2);
        for (uint64_t i = 0; i < limit; i++) assert_ok(lk_cuckoo_remove_int(cuckoo, 0));
        assert_int_equal(lk_cuckoo_remove_int(cuckoo, 0), LK_EABSENT);
        for (int doublings = 0; doublings < 3; doublings++) {
            assert_int_equal(lk_cuckoo_remove_int(cuckoo, 1), LK_ESATURATED);
            assert_ok(lk_cuckoo_merge(cuckoo, cuckoo, NULL));
        }
        lk_cuckoo_free(cuckoo);
    }
}

/* More keys than room, and at 10% many that share an entry, beside an exact model. */
static void removal_never_loses_another_key(void **state) {
    (void)state;
    enum { UNIVERSE = 400 };
    uint64_t random = 1;
    for (size_t r = 0; r < COUNT_OF(RATES); r++) {
        lk_cuckoo *cuckoo = new_cuckoo(r % 2 ? 150 : 40, RATES[r], r);
        unsigned counts[UNIVERSE] = {0}, most_stashed = 0;
        for (int step = 0; step < 6000; step++) {
            uint64_t key = next_random(&random) % UNIVERSE;
            if (counts[key] && (counts[key] == 3 || next_random(&random) % 4)) {
                assert_ok(lk_cuckoo_remove_int(cuckoo, key));
                counts[key]--;
            } else {
                counts[key] += lk_cuckoo_add_int(cuckoo, key) == LK_OK;
            }
            most_stashed = (unsigned)max_u64(most_stashed, cuckoo->stashed);
            for (key = 0; key < UNIVERSE && step % 8 == 0; key++)
                assert_true(!counts[key] || lk_cuckoo_may_contain_int(cuckoo, key));
        }
        assert_int_equal(most_stashed, STASH_MAX);
        for (uint64_t key = 0; key < UNIVERSE; key++)
            while (counts[key]--) assert_ok(lk_cuckoo_remove_int(cuckoo, key));
        assert_int_equal(lk_cuckoo_describe(cuckoo).entries, 0);
        lk_cuckoo_free(cuckoo);
    }
}

static void a_sliding_window_stays_within_capacity(void **state) {
    (void)state;
    for (uint64_t capacity = 19; capacity < 5000; capacity *= 3) {
        lk_cuckoo *cuckoo = cuckoo_of_range(capacity, 0.01, 0, capacity);
        for (uint64_t key = 0; key < 30000; key++) {
            assert_ok(lk_cuckoo_remove_int(cuckoo, key));
            assert_ok(lk_cuckoo_add_int(cuckoo, key + capacity));
        }
        assert_int_equal(count_present(cuckoo, 30000, 30000 + capacity), capacity);
        lk_cuckoo_free(cuckoo);
    }
}

static lk_status subtract(lk_cuckoo **from, const lk_cuckoo *part, lk_error *why) {
    void *staged = NULL;
    lk_cuckoo *before = copy_of(*from);
    lk_status status = lk__cuckoo_ops.prepare_subtract(*from, part, &staged, why);
    assert_same_encoding(&lk__cuckoo_ops, *from, before);
    lk_cuckoo_free(before);
    if (status) return status;
    lk_cuckoo_free(*from);
    *from = staged;
    return LK_OK;
}

static void overlapping_shards_merge_and_come_back_out(void **state) {
    (void)state;
    enum { SHARDS = 9, STEP = 150, CAPACITY = (SHARDS + 1) * STEP };
    for (size_t r = 0; r < COUNT_OF(RATES); r++) {
        lk_cuckoo *all = new_cuckoo(CAPACITY, RATES[r], 0), *shards[SHARDS];
        for (uint64_t i = 0; i < SHARDS; i++) {
            shards[i] = cuckoo_of_range(CAPACITY, RATES[r], i * STEP, (i + 2) * STEP);
            assert_ok(lk_cuckoo_merge(all, shards[i], NULL));
            if (i == 0) assert_same_encoding(&lk__cuckoo_ops, all, shards[0]);
        }
        for (uint64_t i = 0; i < SHARDS; i++) {
            assert_int_equal(count_present(all, i * STEP, CAPACITY), CAPACITY - i * STEP);
            assert_ok(subtract(&all, shards[i], NULL));
            assert_int_equal(subtract(&all, shards[i], NULL), LK_EABSENT);
            lk_cuckoo_free(shards[i]);
        }
        assert_int_equal(lk_cuckoo_describe(all).entries, 0);
        lk_cuckoo_free(all);
    }
}

static void subtraction_refuses_a_count_too_low_or_saturated(void **state) {
    (void)state;
    lk_cuckoo *from = cuckoo_of_range(500, 0.01, 0, 400),
              *part = cuckoo_of_range(500, 0.01, 0, 300);
    lk_error why;
    add_range(part, 7, 8);
    assert_int_equal(subtract(&from, part, &why), LK_EABSENT);
    for (int i = 0; i < 63; i++) add_range(from, 7, 8);
    assert_int_equal(subtract(&from, part, &why), LK_ESATURATED);
    assert_non_null(strstr(why.message, "more than 63 times"));
    assert_ok(subtract(&part, part, NULL));
    assert_int_equal(lk_cuckoo_describe(part).entries, 0);
    lk_cuckoo_free(from);
    lk_cuckoo_free(part);
}

static void a_refused_merge_says_how_many_did_not_fit(void **state) {
    (void)state;
    lk_cuckoo *into = cuckoo_of_range(1900, 1e-9, 0, 1500),
              *from = cuckoo_of_range(1900, 1e-9, 1400, 3000);
    lk_cuckoo *before = copy_of(into);
    lk_error why;
    assert_int_equal(lk_cuckoo_merge(into, from, &why), LK_EFULL);
    assert_same_encoding(&lk__cuckoo_ops, into, before);
    assert_in_range(why.detail, 3000 - 2000 - STASH_MAX, 3000 - 1900);
    assert_int_equal(strtoull(why.message, NULL, 10), why.detail);
    assert_non_null(strstr(why.message, "sized for the union, here at least 3000 keys"));
    lk_cuckoo_free(into);
    lk_cuckoo_free(from);
    lk_cuckoo_free(before);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_size_and_width_holds_its_capacity),
        cmocka_unit_test(a_large_table_has_room_to_spare),
        cmocka_unit_test(the_other_bucket_leads_back),
        cmocka_unit_test(a_hash_of_zero_is_a_key_like_any_other),
        cmocka_unit_test(buckets_reach_past_2_to_the_32),
        cmocka_unit_test(sampled_rate_is_the_one_reported),
        cmocka_unit_test(a_refused_add_changes_nothing),
        cmocka_unit_test(a_batch_stops_at_the_key_refused),
        cmocka_unit_test(a_hot_key_takes_one_slot_for_good),
        cmocka_unit_test(counts_are_exact_up_to_the_stated_limit),
        cmocka_unit_test(removal_never_loses_another_key),
        cmocka_unit_test(a_sliding_window_stays_within_capacity),
        cmocka_unit_test(overlapping_shards_merge_and_come_back_out),
        cmocka_unit_test(subtraction_refuses_a_count_too_low_or_saturated),
        cmocka_unit_test(a_refused_merge_says_how_many_did_not_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
