/* Top keys against an exact model: bounds, ceilings and merges. */
#include "sketch/top/state.h"
#include "tables.h"

static lk_top *new_top(size_t keep, size_t capacity, size_t key_bytes) {
    lk_top *top = NULL;
    assert_ok(lk_top_new(&top, (lk_top_shape){keep, capacity, key_bytes}, NULL));
    return top;
}

static lk_top *fed(lk_top *top, const stream *s, size_t start, size_t end) {
    assert_ok(lk_top_add_many(top, keys_slice(s->keys, start, end - start), weights_from(s, start),
                              NULL));
    return top;
}

static void assert_bounds(lk_bounds bounds, uint64_t lower, uint64_t upper) {
    assert_int_equal(bounds.lower, lower);
    assert_int_equal(bounds.upper, upper);
}

static void assert_bounds_hold(const lk_top *top, const stream *s) {
    lk_top_info info = lk_top_describe(top);
    assert_int_equal(info.total, s->total);
    assert_true(info.keys <= info.shape.capacity);
    lk_bounds *bounds = zeroed(s->universe, sizeof *bounds);
    lk_top_estimate_many(top, lk_byte_keys(s->names, s->universe), bounds);
    for (size_t id = 0; id < s->universe; id++) {
        assert_in_range(s->truth[id], bounds[id].lower, bounds[id].upper);
        assert_true(bounds[id].upper - bounds[id].lower <= info.ceiling);
    }
    lk_entry *list = zeroed(info.keys, sizeof *list);
    assert_int_equal(lk_top_list(top, list, info.keys), info.keys);
    assert_ranked(list, info.keys);
    free(list);
    free(bounds);
}

static void assert_ceiling_is_low(const lk_top *top, size_t capacity) {
    lk_top_info info = lk_top_describe(top);
    assert_true(info.ceiling * capacity <= 4 * info.total);
}

static void for_each_stream(void (*check)(const stream *s)) {
    uint64_t seed = 0;
    for (stream_order order = 0; order < ORDERS; order++)
        for (key_style style = 0; style < KEY_STYLES; style++)
            for (int weighted = 0; weighted < 2; weighted++) {
                stream s = make_stream(order, style, weighted, 20000, 6000, ++seed);
                check(&s);
                free_stream(&s);
            }
}

static void check_one_pass(const stream *s) {
    static const size_t capacities[] = {1, 2, 7, 64, 500, 6000};
    for (size_t i = 0; i < COUNT_OF(capacities); i++) {
        lk_top *top = fed(new_top(100, capacities[i], 0), s, 0, s->events);
        assert_bounds_hold(top, s);
        assert_ceiling_is_low(top, capacities[i]);
        assert_true(lk_top_describe(top).exact == (capacities[i] >= s->universe));
        lk_top *loaded = reloaded(&lk__top_ops, top);
        assert_bounds_hold(loaded, s);
        assert_same_encoding(&lk__top_ops, loaded, top);
        lk_top_free(loaded);
        lk_top_free(top);
    }
}

static void bounds_hold_after_one_pass_and_a_reload(void **state) {
    (void)state;
    for_each_stream(check_one_pass);
}

/* A caller's hashes stand in for keys crafted to share one bucket and one cell of the tail. */
static void check_one_hash(const stream *s) {
    stream crafted = *s;
    uint64_t *hashes = zeroed(s->events, sizeof *hashes);
    crafted.keys = (lk_keys){LK_KEYS_BYTES, s->bytes, s->events, hashes};
    lk_top *top = fed(new_top(500, 500, 0), &crafted, 0, s->events);
    lk_top *rehashed = reloaded(&lk__top_ops, top);
    assert_bounds_hold(rehashed, s);
    assert_ceiling_is_low(rehashed, 500);
    lk_top_free(rehashed);
    lk_top_free(top);
    free(hashes);
}

static void promises_hold_when_all_keys_collide(void **state) {
    (void)state;
    for_each_stream(check_one_hash);
}

static void check_small_arena(const stream *s) {
    static const size_t key_bytes[] = {1, 50, 700};
    for (size_t i = 0; i < COUNT_OF(key_bytes); i++) {
        lk_top *top = fed(new_top(100, 500, key_bytes[i]), s, 0, s->events);
        assert_bounds_hold(top, s);
        if (key_bytes[i] > 2 * KEY_ROOM) assert_ceiling_is_low(top, key_bytes[i] / KEY_ROOM);
        lk_top_free(top);
    }
}

static void bounds_hold_when_text_runs_out_first(void **state) {
    (void)state;
    for_each_stream(check_small_arena);
}

/* Merges random pairs until one table is left, which then takes the last of the stream itself. */
static lk_top *merge_shards(const stream *s, size_t capacity, bool through_files, uint64_t random) {
    enum { SHARDS = 19 };
    lk_top *shards[SHARDS];
    size_t step = s->events / (SHARDS + 1);
    for (size_t i = 0; i < SHARDS; i++)
        shards[i] = fed(new_top(capacity / 4, capacity, 0), s, i * step, (i + 1) * step);
    for (size_t left = SHARDS - 1; left > 0; left--) {
        size_t taken = next_random(&random) % (left + 1);
        lk_top *from = through_files ? reloaded(&lk__top_ops, shards[taken]) : shards[taken];
        if (through_files) lk_top_free(shards[taken]);
        shards[taken] = shards[left];
        assert_ok(lk_top_merge(shards[next_random(&random) % left], from, NULL));
        lk_top_free(from);
    }
    return fed(shards[0], s, SHARDS * step, s->events);
}

static void check_merges(const stream *s) {
    for (size_t capacity = 12; capacity < 3000; capacity *= 12)
        for (int through_files = 0; through_files < 2; through_files++) {
            lk_top *top = merge_shards(s, capacity, through_files, capacity + s->total);
            assert_bounds_hold(top, s);
            assert_ceiling_is_low(top, through_files ? capacity / 4 : capacity);
            lk_top *loaded = reloaded(&lk__top_ops, top);
            assert_bounds_hold(loaded, s);
            lk_top_free(loaded);
            lk_top_free(top);
        }
}

static void bounds_hold_after_merges_in_any_order(void **state) {
    (void)state;
    for_each_stream(check_merges);
}

static void check_splits(const stream *s) {
    lk_top *single = new_top(300, 300, 9000);
    for (size_t i = 0; i < s->events; i++) {
        uint64_t weight = s->weights ? s->weights[i] : 1;
        assert_ok(s->keys.type == LK_KEYS_BYTES || i % 2
                      ? lk_top_add(single, s->bytes[i].data, s->bytes[i].size, weight)
                      : lk_top_add_int(single, s->integers[i], weight));
    }
    uint64_t random = s->total;
    for (size_t k = 0; use_kernel_at(k); k++) {
        lk_top *top = new_top(300, 300, 9000);
        for (size_t start = 0, end = 0; start < s->events; start = end) {
            end = min_u64(start + next_random(&random) % 700, s->events);
            fed(top, s, start, end);
        }
        assert_same_encoding(&lk__top_ops, top, single);
        lk_top_free(top);
    }
    lk_top_free(single);
}

static void every_kernel_and_split_gives_the_same_bytes(void **state) {
    (void)state;
    for_each_stream(check_splits);
}

static void part_full_shards_stay_exact_through_files(void **state) {
    (void)state;
    stream s = make_stream(UNIFORM, TEXT, true, 20000, 1000, 1);
    lk_top *whole = fed(new_top(1000, 1000, 0), &s, 0, s.events), *merged = new_top(1000, 1000, 0);
    for (size_t start = 0; start < s.events; start += 1000) {
        lk_top *shard = fed(new_top(1000, 1000, 0), &s, start, start + 1000);
        lk_top *loaded = reloaded(&lk__top_ops, shard);
        assert_ok(lk_top_merge(merged, loaded, NULL));
        lk_top_free(loaded);
        lk_top_free(shard);
    }
    assert_true(lk_top_describe(merged).exact);
    assert_same_encoding(&lk__top_ops, merged, whole);
    lk_top_free(merged);
    lk_top_free(whole);
    free_stream(&s);
}

static void hundreds_of_full_shards_keep_their_heavy_keys(void **state) {
    (void)state;
    stream s = make_stream(ZIPF, STRIDED, false, 300000, 100000, 2);
    lk_top *merged = new_top(64, 256, 0);
    for (size_t start = 0; start < s.events; start += 1000) {
        lk_top *shard = fed(new_top(64, 256, 0), &s, start, start + 1000);
        assert_false(lk_top_describe(shard).exact);
        assert_ok(lk_top_merge(merged, shard, NULL));
        lk_top_free(shard);
    }
    assert_bounds_hold(merged, &s);
    assert_ceiling_is_low(merged, 256);
    assert_bounds(lk_top_estimate_int(merged, 0), s.truth[0], s.truth[0]);
    lk_top_free(merged);
    free_stream(&s);
}

static void early_heavy_keys_are_proven_exact(void **state) {
    (void)state;
    stream s = make_stream(ZIPF, SEQUENTIAL, false, 1000000, 300000, 3);
    lk_top *top = fed(new_top(0, 65536, 0), &s, 0, s.events);
    assert_false(lk_top_describe(top).exact);
    for (size_t id = 0; id < 1000; id++)
        assert_bounds(lk_top_estimate_int(top, id), s.truth[id], s.truth[id]);
    lk_top_free(top);
    free_stream(&s);
}

static void distinct_keys_leave_a_table_with_its_total_and_ceiling(void **state) {
    (void)state;
    stream s = make_stream(DISTINCT, TEXT, false, 20000, 20000, 4);
    lk_top *top = fed(new_top(10, 100, 0), &s, 0, s.events), *merged = new_top(10, 100, 0);
    lk_top *loaded = reloaded(&lk__top_ops, top);
    assert_ok(lk_top_merge(merged, loaded, NULL));
    assert_same_encoding(&lk__top_ops, merged, top);
    lk_top_info info = lk_top_describe(merged);
    assert_int_equal(info.keys, 10);
    assert_int_equal(info.total, s.events);
    assert_true(info.ceiling >= 1 && !info.exact);
    lk_top_free(merged);
    lk_top_free(loaded);
    lk_top_free(top);
    free_stream(&s);
}

static void a_late_long_key_is_kept_if_heavy(void **state) {
    (void)state;
    static char url[2048];
    memset(url, 'u', sizeof url);
    lk_top *top = new_top(25, 0, 0);
    for (uint64_t i = 0; i < 50000; i++) {
        assert_ok(lk_top_add_int(top, i, 1));
        if (i >= 40000 && i % 4 == 0) assert_ok(lk_top_add(top, url, sizeof url, 1));
    }
    lk_entry first;
    assert_int_equal(lk_top_list(top, &first, 1), 1);
    assert_int_equal(first.key.size, sizeof url);
    assert_in_range(2500, first.count.lower, first.count.upper);
    assert_true(first.count.lower > 2000);
    lk_top_free(top);
}

static void a_key_too_long_raises_the_ceiling_and_evicts_nothing(void **state) {
    (void)state;
    static const char giant[1001];
    lk_top *top = new_top(10, 10, 1000);
    assert_ok(lk_top_add(top, "a", 1, 3));
    assert_false(lk_top_stays_exact(top, 1, sizeof giant));
    assert_ok(lk_top_add(top, giant, sizeof giant, 50));
    assert_bounds(lk_top_estimate(top, giant, sizeof giant), 0, 50);
    assert_bounds(lk_top_estimate(top, "a", 1), 3, 3);
    assert_false(lk_top_describe(top).exact);
    lk_top_free(top);
}

static void is_exact_to_the_last_key_and_byte(void **state) {
    (void)state;
    enum { KEYS = 100000, SIZE = 100 };
    lk_top *top = new_top(0, KEYS, KEYS * SIZE);
    assert_true(lk_top_memory_for(lk_top_describe(top).shape) < 20000000);
    assert_true(lk_top_stays_exact(top, KEYS, KEYS * SIZE));
    assert_false(lk_top_stays_exact(top, KEYS + 1, 0));
    assert_false(lk_top_stays_exact(top, 1, KEYS * SIZE + 1));
    char key[SIZE] = {0};
    for (size_t i = 0; i < 2 * KEYS; i++) {
        size_t id = i % KEYS;
        memcpy(key + 50, &id, sizeof id);
        assert_ok(lk_top_add(top, key, SIZE, 1));
    }
    assert_true(lk_top_describe(top).exact);
    assert_int_equal(lk_top_describe(top).keys, KEYS);
    assert_ok(lk_top_add(top, "", 0, 1));
    assert_false(lk_top_stays_exact(top, 0, 0));
    lk_top_free(top);
}

static void zero_weights_are_listed_but_never_evict(void **state) {
    (void)state;
    lk_top *top = new_top(4, 4, 0);
    assert_ok(lk_top_add(top, "a", 1, 7));
    for (uint64_t i = 0; i < 100; i++) assert_ok(lk_top_add_int(top, i, 0));
    lk_top_info info = lk_top_describe(top);
    assert_true(info.exact && info.keys == 4 && info.total == 7);
    assert_ok(lk_top_add(top, "b", 1, 2));
    assert_bounds(lk_top_estimate(top, "b", 1), 2, 2);
    assert_bounds(lk_top_estimate(top, "a", 1), 7, 7);
    assert_true(lk_top_describe(top).exact);
    lk_top_free(top);
}

static void counts_saturate_in_adds_and_merges(void **state) {
    (void)state;
    lk_top *top = new_top(8, 8, 0);
    assert_ok(lk_top_add(top, "half", 4, UINT64_C(1) << 63));
    assert_ok(lk_top_add(top, "small", 5, UINT64_C(1) << 40));
    assert_ok(lk_top_merge(top, top, NULL));
    assert_bounds(lk_top_estimate(top, "half", 4), UINT64_MAX - 1, LK_UNBOUNDED);
    assert_bounds(lk_top_estimate(top, "small", 5), UINT64_C(1) << 41, UINT64_C(1) << 41);
    assert_false(lk_top_describe(top).exact);
    for (uint64_t i = 0; i < 200; i++) assert_ok(lk_top_add_int(top, i % 100, UINT64_MAX));
    lk_top *loaded = reloaded(&lk__top_ops, top);
    assert_ok(lk_top_merge(top, loaded, NULL));
    for (uint64_t i = 0; i < 100; i++)
        assert_int_equal(lk_top_estimate_int(top, i).upper, LK_UNBOUNDED);
    assert_true(lk_top_estimate(top, "small", 5).lower <= UINT64_C(1) << 42);
    lk_top_free(reloaded(&lk__top_ops, top));
    lk_top_free(loaded);
    lk_top_free(top);
}

static void a_short_list_is_the_start_of_the_long_one(void **state) {
    (void)state;
    stream s = make_stream(UNIFORM, TEXT, false, 5000, 3000, 5);
    lk_top *top = fed(new_top(0, 0, 0), &s, 0, s.events);
    lk_entry *all = zeroed(s.universe, sizeof *all);
    size_t keys = lk_top_list(top, all, s.universe);
    for (size_t limit = 0; limit < keys; limit += 1 + limit / 3) {
        lk_entry *list = malloc((limit ? limit : 1) * sizeof *list);
        assert_int_equal(lk_top_list(top, list, limit), limit);
        assert_memory_equal(list, all, limit * sizeof *list);
        free(list);
    }
    size_t cursor = 0, walked = 0;
    for (lk_entry entry; lk__top_next(top, &cursor, &entry);) walked += entry.count.upper;
    assert_int_equal(walked, s.total);
    free(all);
    lk_top_free(top);
    free_stream(&s);
}

static void reshaping_keeps_the_bounds(void **state) {
    (void)state;
    stream s = make_stream(ZIPF, TEXT, true, 20000, 6000, 6);
    lk_top *top = fed(new_top(100, 400, 0), &s, 0, s.events);
    for (size_t capacity = 10; capacity <= 10000; capacity *= 10) {
        lk_top *reshaped = NULL;
        assert_ok(lk__top_reshape(&reshaped, top, (lk_top_shape){.capacity = capacity}));
        assert_bounds_hold(reshaped, &s);
        if (capacity >= 400)
            assert_int_equal(lk_top_describe(reshaped).ceiling, lk_top_describe(top).ceiling);
        lk_top_free(reshaped);
    }
    lk_top_free(top);
    free_stream(&s);
}

static void memory_is_as_stated_at_every_moment(void **state) {
    (void)state;
    stream s = make_stream(UNIFORM, TEXT, false, 100000, 60000, 7);
    for (size_t capacity = 3; capacity < 50000; capacity *= 6) {
        accounts heap;
        lk_options options = open_accounts(&heap);
        lk_top_shape shape = {capacity / 2, capacity, capacity * 50};
        lk_top *top = NULL, *other = fed(new_top(0, 0, 0), &s, 0, s.events);
        assert_ok(lk_top_new(&top, shape, &options));
        assert_true(heap.held < 256);
        for (size_t start = 0; start < s.events; start += 100) {
            fed(top, &s, start, start + 100);
            assert_int_equal(lk_top_memory(top), heap.held);
        }
        encoding bytes = encoded(&lk__top_ops, top);
        lk_top_free(top);
        void *loaded = NULL;
        assert_ok(decode_bytes(&lk__top_ops, &loaded, bytes.data, bytes.size, options.allocator));
        assert_ok(lk_top_merge(loaded, other, NULL));
        assert_in_range(heap.peak, lk_top_memory_for(shape) * 2 / 3, lk_top_memory_for(shape));
        lk_top_free(loaded);
        assert_int_equal(heap.held, 0);
        lk_top_free(other);
        free(bytes.data);
    }
    free_stream(&s);
}

static void running_out_of_memory_loses_nothing(void **state) {
    (void)state;
    stream s = make_stream(ZIPF, TEXT, false, 10000, 6000, 8);
    lk_top *whole = fed(new_top(500, 500, 0), &s, 0, s.events), *top = NULL;
    accounts heap;
    lk_options options = open_accounts(&heap);
    assert_ok(lk_top_new(&top, lk_top_describe(whole).shape, &options));
    size_t done = 0, refusals = 0;
    for (heap.limit = 1000; done < s.events; heap.limit += 1000) {
        size_t added = 0;
        refusals += lk_top_add_many(top, keys_slice(s.keys, done, s.events - done), NULL, &added) ==
                    LK_ENOMEM;
        done += added;
    }
    assert_true(refusals > 10);
    assert_same_encoding(&lk__top_ops, top, whole);
    lk_top_free(top);
    lk_top_free(whole);
    free_stream(&s);
}

static void a_copy_goes_on_like_its_original(void **state) {
    (void)state;
    stream s = make_stream(ZIPF, TEXT, false, 20000, 6000, 9);
    lk_top *top = fed(new_top(200, 200, 0), &s, 0, 10000), *copy = NULL;
    assert_ok(lk_top_copy(&copy, top));
    assert_same_encoding(&lk__top_ops, fed(copy, &s, 10000, s.events),
                         fed(top, &s, 10000, s.events));
    lk_top_free(copy);
    lk_top_free(top);
    free_stream(&s);
}

static void bad_shapes_and_seeds_are_refused(void **state) {
    (void)state;
    const lk_top_shape shapes[] = {{SIZE_MAX, 0, 0}, {0, SIZE_MAX, 0}, {0, 0, SIZE_MAX}};
    lk_top *top = new_top(0, 0, 0), *other = NULL;
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        assert_int_equal(lk_top_memory_for(shapes[i]), 0);
        assert_int_equal(lk_top_new(&other, shapes[i], NULL), LK_ERANGE);
    }
    assert_ok(lk_top_new(&other, (lk_top_shape){0}, &(lk_options){.seed = 1}));
    assert_int_equal(lk_top_merge(top, other, NULL), LK_ESEED);
    lk_top_free(other);
    lk_top_free(top);
}

static void the_encoding_is_as_documented_and_strict(void **state) {
    (void)state;
    const uint8_t good[] = {2, 4, 100, 11, 1, 2, 3, 7, 0, 1, 'b', 4, 0, 2, 'a', 'a'};
    lk_top *top = new_top(2, 4, 100);
    assert_ok(lk_top_add(top, "aa", 2, 3));
    assert_ok(lk_top_add(top, "b", 1, 7));
    assert_ok(lk_top_add(top, "c", 1, 1));
    assert_encodes_to(&lk__top_ops, top, good, sizeof good);
    lk_top_free(top);
    for (size_t size = 0; size < sizeof good; size++) assert_corrupt(&lk__top_ops, good, size);
    static const struct {
        size_t at;
        uint8_t value;
    } edits[] = {{0, 0}, {0, 1}, {1, 1},  {2, 2}, {3, 9}, {4, 0},  {4, 12}, {5, 1},
                 {5, 3}, {6, 2}, {7, 12}, {8, 2}, {9, 2}, {11, 0}, {11, 8}, {13, 1}};
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        uint8_t bad[sizeof good];
        memcpy(bad, good, sizeof good);
        bad[edits[i].at] = edits[i].value;
        assert_corrupt(&lk__top_ops, bad, sizeof bad);
    }
    const uint8_t twice[] = {2, 4, 100, 11, 1, 2, 2, 7, 0, 1, 'b', 4, 0, 1, 'b'};
    assert_corrupt(&lk__top_ops, twice, sizeof twice);
}

static void a_loaded_table_takes_memory_for_its_entries(void **state) {
    (void)state;
    lk_top *top = new_top(0, 1 << 27, 0);
    assert_ok(lk_top_add(top, "a", 1, 1));
    lk_top *loaded = reloaded(&lk__top_ops, top);
    assert_true(lk_top_memory(loaded) < 512);
    lk_top_free(loaded);
    lk_top_free(top);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_hold_after_one_pass_and_a_reload),
        cmocka_unit_test(promises_hold_when_all_keys_collide),
        cmocka_unit_test(bounds_hold_when_text_runs_out_first),
        cmocka_unit_test(bounds_hold_after_merges_in_any_order),
        cmocka_unit_test(every_kernel_and_split_gives_the_same_bytes),
        cmocka_unit_test(part_full_shards_stay_exact_through_files),
        cmocka_unit_test(hundreds_of_full_shards_keep_their_heavy_keys),
        cmocka_unit_test(early_heavy_keys_are_proven_exact),
        cmocka_unit_test(distinct_keys_leave_a_table_with_its_total_and_ceiling),
        cmocka_unit_test(a_late_long_key_is_kept_if_heavy),
        cmocka_unit_test(a_key_too_long_raises_the_ceiling_and_evicts_nothing),
        cmocka_unit_test(is_exact_to_the_last_key_and_byte),
        cmocka_unit_test(zero_weights_are_listed_but_never_evict),
        cmocka_unit_test(counts_saturate_in_adds_and_merges),
        cmocka_unit_test(a_short_list_is_the_start_of_the_long_one),
        cmocka_unit_test(reshaping_keeps_the_bounds),
        cmocka_unit_test(memory_is_as_stated_at_every_moment),
        cmocka_unit_test(running_out_of_memory_loses_nothing),
        cmocka_unit_test(a_copy_goes_on_like_its_original),
        cmocka_unit_test(bad_shapes_and_seeds_are_refused),
        cmocka_unit_test(the_encoding_is_as_documented_and_strict),
        cmocka_unit_test(a_loaded_table_takes_memory_for_its_entries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
