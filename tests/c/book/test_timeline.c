#include "tables.h"

#include <pthread.h>

enum { PERIOD = 60, START = -5 * PERIOD };

/* Keys, and for each a time in one of `buckets` buckets. Every third bucket is nearly empty. */
typedef struct {
    stream s;
    int64_t *times;
} timed_stream;

static int ascending(const void *a, const void *b) {
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

static timed_stream make_timed(key_style style, size_t events, size_t universe, size_t buckets,
                               bool ordered) {
    timed_stream t = {make_stream(ZIPF, style, true, events, universe, events),
                      zeroed(events, sizeof *t.times)};
    uint64_t random = buckets;
    for (size_t i = 0; i < events; i++) {
        size_t bucket = next_random(&random) % buckets;
        if (bucket % 3 == 1 && next_random(&random) % 100) bucket--;
        t.times[i] = START + (int64_t)(bucket * PERIOD + next_random(&random) % PERIOD);
    }
    if (ordered) qsort(t.times, events, sizeof *t.times, ascending);
    return t;
}

static void free_timed(timed_stream *t) {
    free_stream(&t->s);
    free(t->times);
}

static lk_status feed(lk_timeline *timeline, const timed_stream *t, size_t start, size_t end,
                      size_t *added) {
    lk_weights weights = {.units = t->s.weights + start};
    return lk_timeline_add_many(timeline, t->times + start,
                                keys_slice(t->s.keys, start, end - start), &weights, added);
}

static lk_timeline *built(const timed_stream *t, size_t start, size_t end, int64_t period,
                          const lk_config *config, const lk_options *options) {
    lk_timeline *timeline = NULL;
    assert_ok(lk_timeline_new(&timeline, period, config, options, NULL));
    uint64_t random = start;
    while (start < end) {
        size_t next = start + 1 + next_random(&random) % 600;
        assert_ok(feed(timeline, t, start, next < end ? next : end, NULL));
        start = next;
    }
    return timeline;
}

static lk_timeline *through_a_file(lk_timeline *timeline, const lk_options *options) {
    lk_buffer file, again;
    lk_timeline *loaded = NULL;
    assert_ok(lk_timeline_save(timeline, &file));
    assert_ok(lk_timeline_load(&loaded, file.data, file.size, options, NULL));
    assert_ok(lk_timeline_save(loaded, &again));
    assert_int_equal(again.size, file.size);
    assert_memory_equal(again.data, file.data, file.size);
    lk_buffer_free(&file);
    lk_buffer_free(&again);
    lk_timeline_free(timeline);
    return loaded;
}

static uint64_t digest_of(const lk_timeline *timeline, lk_part part) {
    uint64_t digest = 0;
    assert_ok(lk_timeline_digest(timeline, part, &digest));
    return digest;
}

static void assert_same_sketches(const lk_timeline *a, const lk_timeline *b) {
    assert_int_equal(digest_of(a, LK_CMS), digest_of(b, LK_CMS));
    assert_int_equal(digest_of(a, LK_HLL), digest_of(b, LK_HLL));
}

/* Count-Min and HyperLogLog are those of one plain summary, and the bounds hold for every key. */
static void assert_matches_model(const lk_summary *found, const timed_stream *t, lk_span span) {
    lk_config config = lk_summary_describe(found).config;
    lk_summary *model = NULL;
    uint64_t *truth = zeroed(t->s.universe, sizeof *truth), ours = 0, theirs = 0;
    assert_ok(lk_summary_new(&model, &config, NULL, NULL));
    for (size_t i = 0; i < t->s.events; i++) {
        if (t->times[i] < span.since || t->times[i] >= span.until) continue;
        truth[t->s.ids[i]] += t->s.weights[i];
        assert_ok(lk_summary_add(model, t->s.bytes[i].data, t->s.bytes[i].size, t->s.weights[i]));
    }
    for (unsigned part = LK_CMS; part <= LK_HLL; part *= 2) {
        assert_ok(lk_summary_digest(found, (lk_part)part, &ours));
        assert_ok(lk_summary_digest(model, (lk_part)part, &theirs));
        assert_int_equal(ours, theirs);
    }
    for (size_t id = 0; id < t->s.universe; id++) {
        lk_answer answer;
        assert_ok(lk_summary_count(found, t->s.names[id].data, t->s.names[id].size, &answer));
        assert_in_range(truth[id], answer.lower.units, answer.upper.units);
        if (t->s.universe <= config.top.keep) assert_true(lk_answer_is_exact(&answer));
    }
    lk_summary_free(model);
    free(truth);
}

static void assert_buckets_match(const lk_timeline *timeline, const timed_stream *t) {
    for (size_t i = 0; i < lk_timeline_bucket_count(timeline); i++) {
        lk_bucket bucket;
        assert_ok(lk_timeline_bucket(timeline, i, &bucket));
        assert_matches_model(bucket.summary, t, bucket.span);
        lk_bucket_free(&bucket);
    }
    lk_summary *all = NULL;
    assert_ok(lk_timeline_range(timeline, lk_all_time(), &all, NULL));
    assert_matches_model(all, t, lk_all_time());
    lk_summary_free(all);
}

static void buckets_and_ranges_match_a_model(void **state) {
    (void)state;
    for (unsigned round = 0; round < 4; round++) {
        timed_stream t =
            make_timed(round % 2 ? TEXT : STRIDED, 60000, round % 3 ? 900 : 20000, 9, round >= 2);
        lk_timeline *timeline = built(&t, 0, t.s.events, PERIOD, NULL, NULL);
        assert_buckets_match(timeline, &t);
        assert_ok(lk_timeline_compact(timeline));
        assert_buckets_match(timeline, &t);
        timeline = through_a_file(timeline, NULL);
        assert_buckets_match(timeline, &t);

        lk_summary *part = NULL;
        lk_span answered;
        assert_ok(lk_timeline_range(timeline, (lk_span){-61, 1}, &part, &answered));
        assert_true(answered.since == -120 && answered.until == 60);
        assert_matches_model(part, &t, answered);
        lk_summary_free(part);
        lk_timeline_free(timeline);
        free_timed(&t);
    }
}

/* Shards differ in period, precision and form; few keys over many buckets get packed on the way. */
static void merges_equal_one_pass(void **state) {
    (void)state;
    static const int64_t periods[] = {20, 60, 5, 120, 60, 40};
    for (unsigned round = 0; round < 4; round++) {
        timed_stream t =
            make_timed(TEXT, 120000, round % 2 ? 20 : 5000, round % 2 ? 400 : 12, round >= 2);
        lk_config config = lk_default_bucket_config();
        lk_timeline *sum = NULL;
        for (size_t i = 0; i < COUNT_OF(periods); i++) {
            config.precision = i == 2 ? 10 : 14;
            lk_timeline *shard = built(&t, i * 20000, (i + 1) * 20000, periods[i], &config, NULL);
            if (i % 3 == 1) shard = through_a_file(shard, NULL);
            if (!sum) {
                sum = shard;
            } else if ((i + round) % 2) {
                assert_ok(lk_timeline_absorb(sum, shard, 0, NULL));
            } else {
                assert_ok(lk_timeline_merge(sum, shard, 0, NULL));
                lk_timeline_free(shard);
            }
        }
        config.precision = 10;
        lk_timeline *whole = built(&t, 0, t.s.events, 120, &config, NULL), *copy = NULL;
        assert_same_sketches(sum, whole);
        assert_ok(lk_timeline_copy(&copy, sum));
        assert_buckets_match(copy, &t);

        assert_ok(lk_timeline_merge(sum, sum, 0, NULL));
        assert_ok(feed(whole, &t, 0, t.s.events, NULL));
        assert_same_sketches(sum, whole);
        lk_timeline_free(copy);
        lk_timeline_free(whole);
        lk_timeline_free(sum);
        free_timed(&t);
    }
}

static void mismatches_are_refused(void **state) {
    (void)state;
    lk_config narrow = lk_default_bucket_config();
    narrow.cms.width = 100;
    lk_timeline *into = NULL, *others[3] = {0};
    assert_int_equal(lk_timeline_new(&into, 0, NULL, NULL, NULL), LK_ERANGE);
    assert_ok(lk_timeline_new(&into, 60, NULL, NULL, NULL));
    assert_ok(lk_timeline_new(&others[0], 90, NULL, NULL, NULL));
    assert_ok(lk_timeline_new(&others[1], 60, &narrow, NULL, NULL));
    assert_ok(lk_timeline_new(&others[2], 60, NULL, &(lk_options){.seed = 9}, NULL));
    static const lk_status expected[] = {LK_EPERIOD, LK_EWIDTH, LK_ESEED};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_int_equal(lk_timeline_absorb(into, others[i], LK_FORCE, NULL), expected[i]);
    lk_shard shard = {.id = 7, .name = "web1"};
    assert_ok(lk_provenance_add_shard(lk_timeline_edit_provenance(into), &shard, false));
    assert_ok(lk_timeline_add_int(into, 0, 1, 1));
    into = through_a_file(into, NULL);
    assert_int_equal(lk_timeline_merge(into, into, 0, NULL), LK_EDUPLICATE);
    lk_timeline_free(into);
}

static void running_out_of_memory_loses_nothing(void **state) {
    (void)state;
    timed_stream t = make_timed(TEXT, 8000, 500, 6, false);
    accounts heap;
    lk_options options = open_accounts(&heap);
    lk_timeline *whole = built(&t, 0, 8000, 120, NULL, NULL),
                *late = built(&t, 4000, 8000, 120, NULL, NULL);
    lk_timeline *early = built(&t, 0, 4000, PERIOD, NULL, NULL),
                *tight = built(&t, 0, 0, PERIOD, NULL, &options);
    size_t refusals = 0;
    heap.limit = heap.held;
    for (size_t done = 0, added = 0; done < 4000; done += added) {
        if (feed(tight, &t, done, 4000, &added) == LK_OK) continue;
        refusals++;
        heap.limit += 3000;
    }
    assert_int_equal(lk_timeline_memory(tight), heap.held);
    for (size_t limit = heap.held;; limit += 50000, refusals++) {
        heap.limit = 0;
        assert_same_sketches(tight, early);
        heap.limit = limit;
        if (lk_timeline_merge(tight, late, 0, NULL) == LK_OK) break;
    }
    heap.limit = 0;
    assert_true(refusals > 100);
    assert_same_sketches(tight, whole);
    lk_timeline *all[] = {whole, late, early, tight};
    for (size_t i = 0; i < COUNT_OF(all); i++) lk_timeline_free(all[i]);
    assert_int_equal(heap.held, 0);
    free_timed(&t);
}

static void a_full_filter_refuses_at_once(void **state) {
    (void)state;
    lk_config config = {.parts = LK_CUCKOO, .capacity = 10, .fp_rate = 0.001};
    lk_timeline *timeline = NULL;
    assert_ok(lk_timeline_new(&timeline, PERIOD, &config, NULL, NULL));
    uint64_t key = 0;
    while (key < 200 && lk_timeline_add_int(timeline, 0, key, 1) == LK_OK) key++;
    assert_in_range(key, 10, 199);
    lk_timeline_free(through_a_file(timeline, NULL));
}

static void quiet_buckets_cost_little(void **state) {
    (void)state;
    enum { BUCKETS = 5000, REPEATS = 2000 };
    lk_timeline *timeline = NULL;
    assert_ok(lk_timeline_new(&timeline, PERIOD, NULL, NULL, NULL));
    for (int64_t i = 0; i < 3 * BUCKETS; i++)
        assert_ok(lk_timeline_add(timeline, i * 7919 % BUCKETS * PERIOD, "/index.html", 11, 1));
    assert_int_equal(lk_timeline_bucket_count(timeline), BUCKETS);
    assert_true(lk_timeline_memory(timeline) < 200 * BUCKETS);
    lk_buffer file;
    assert_ok(lk_timeline_save(timeline, &file));
    assert_true(file.size < 100 * BUCKETS);
    lk_buffer_free(&file);

    /* Many events of few keys: a thousand open buckets would take 125 MB. */
    static int64_t times[REPEATS];
    static uint64_t keys[REPEATS];
    for (int64_t bucket = 0; bucket < 1000; bucket++) {
        for (size_t i = 0; i < REPEATS; i++) times[i] = bucket * PERIOD, keys[i] = i % 5;
        assert_ok(lk_timeline_add_many(timeline, times, lk_uint_keys(keys, REPEATS), NULL, NULL));
    }
    assert_true(lk_timeline_memory(timeline) < 30 << 20);
    lk_timeline_free(timeline);
}

static void expiry_and_wild_times(void **state) {
    (void)state;
    static const int64_t times[] = {-LK_TIME_MAX, -8, -7, -1, 0, 6, 7, 70, LK_TIME_MAX};
    lk_timeline *timeline = NULL;
    assert_ok(lk_timeline_new(&timeline, 7, NULL, NULL, NULL));
    for (size_t i = 0; i < COUNT_OF(times); i++)
        assert_ok(lk_timeline_add_int(timeline, times[i], 1, 1));
    assert_int_equal(lk_timeline_add_int(timeline, INT64_MIN, 1, 1), LK_ERANGE);
    assert_int_equal(lk_timeline_add_int(timeline, LK_TIME_MAX + 1, 1, 1), LK_ERANGE);
    timeline = through_a_file(timeline, NULL);
    assert_int_equal(lk_timeline_bucket_count(timeline), 7);
    assert_true(lk_timeline_bucket_span(timeline, 1).since == -14);
    lk_timeline_expire(timeline, -1);
    assert_true(lk_timeline_bucket_span(timeline, 0).since == -7);
    lk_timeline_expire(timeline, 0);
    assert_int_equal(lk_timeline_bucket_count(timeline), 4);
    lk_timeline_trim(timeline, (lk_span){13, 70});
    assert_int_equal(lk_timeline_bucket_count(timeline), 1);
    assert_ok(lk_timeline_add_int(timeline, 70, 1, 1));
    assert_int_equal(lk_timeline_bucket_count(timeline), 2);
    lk_timeline_free(timeline);
}

static void signed_decimal_weights_survive_the_backlog(void **state) {
    (void)state;
    lk_timeline *timeline = NULL;
    assert_ok(lk_timeline_new(&timeline, PERIOD, NULL, NULL, NULL));
    const int64_t times[] = {0, 60}, keys[] = {-7, -7};
    lk_weights weights = {(const uint64_t[]){125, 50}, (const bool[]){true, false}, 2};
    assert_ok(lk_timeline_add(timeline, 1, "-7", 2, 1));
    assert_ok(lk_timeline_add_many(timeline, times, lk_int_keys(keys, 2), &weights, NULL));
    lk_answer answer;
    char text[LK_AMOUNT_TEXT];
    assert_ok(
        lk_timeline_decayed_count_many(timeline, lk_all_time(), 60, lk_int_keys(keys, 1), &answer));
    assert_true(lk_answer_is_exact(&answer));
    assert_string_equal(lk_amount_format(answer.upper, text), "0.375");
    lk_timeline_free(timeline);
}

static void check_decay(const lk_timeline *timeline, const timed_stream *t, int64_t until,
                        double half_life) {
    double *truth = zeroed(t->s.universe, sizeof *truth);
    for (size_t i = 0; i < t->s.events; i++) {
        lk_span bucket = lk_span_at(t->times[i], PERIOD);
        double age = fmax(0, (double)(until - bucket.until));
        if (bucket.since < until)
            truth[t->s.ids[i]] += (double)t->s.weights[i] * exp2(-age / half_life);
    }
    lk_ranking top;
    assert_ok(
        lk_timeline_decayed_top(timeline, (lk_span){INT64_MIN, until}, half_life, 10, false, &top));
    assert_int_equal(top.count, 10);
    for (size_t i = 0; i < top.count; i++) {
        const lk_row *row = &top.rows[i];
        size_t id = strtoul(memcpy((char[KEY_ROOM]){0}, row->key.data, row->key.size), NULL, 10);
        double lower = lk_amount_value(row->answer.lower),
               upper = lk_amount_value(row->answer.upper);
        assert_true(lower <= truth[id] * (1 + 1e-13) && truth[id] * (1 - 1e-13) <= upper);
        assert_true(upper - lower < 0.1 * upper + 1e-5);
        truth[id] = 0;
    }
    for (size_t id = 0; id < t->s.universe; id++)
        assert_true(truth[id] <= lk_amount_value(top.ceiling));
    assert_true(lk_amount_compare(top.ceiling, top.rows[9].answer.upper) <= 0);
    lk_ranking_free(&top);
    free(truth);
}

static void decay_bounds_hold(void **state) {
    (void)state;
    timed_stream t = make_timed(SEQUENTIAL, 200000, 50000, 9, false);
    lk_timeline *timeline = through_a_file(built(&t, 0, t.s.events, PERIOD, NULL, NULL), NULL);
    check_decay(timeline, &t, 240, 60);
    check_decay(timeline, &t, 30, 77.5);
    check_decay(timeline, &t, 240, 0.5);
    check_decay(timeline, &t, 5000, 1000);
    lk_ranking top;
    assert_int_equal(lk_timeline_decayed_top(timeline, lk_all_time(), NAN, 1, false, &top),
                     LK_ERANGE);
    assert_ok(lk_timeline_decayed_top(timeline, (lk_span){9000, 9999}, 1, 1, false, &top));
    assert_true(top.count == 0 && top.complete);
    lk_ranking_free(&top);
    assert_ok(lk_timeline_keep_only(timeline, LK_HLL));
    assert_int_equal(lk_timeline_decayed_top(timeline, lk_all_time(), 1, 1, false, &top),
                     LK_EMISSING);
    lk_timeline_free(through_a_file(timeline, NULL));
    free_timed(&t);
}

typedef struct {
    const lk_timeline *timeline;
    uint64_t digest;
} reading;

static void *read_digest(void *context) {
    reading *job = context;
    return lk_timeline_digest(job->timeline, LK_TOP, &job->digest) ? NULL : job;
}

static void many_threads_may_read(void **state) {
    (void)state;
    timed_stream t = make_timed(TEXT, 20000, 900, 9, false);
    lk_timeline *timeline = built(&t, 0, t.s.events, PERIOD, NULL, NULL);
    pthread_t threads[3];
    reading jobs[] = {{timeline, 0}, {timeline, 0}, {timeline, 0}};
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, read_digest, &jobs[i]), 0);
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
        assert_int_equal(jobs[i].digest, digest_of(timeline, LK_TOP));
    }
    lk_timeline_free(timeline);
    free_timed(&t);
}

static void empty_weights_count_one_each(void **state) {
    (void)state;
    timed_stream t = make_timed(TEXT, 3000, 200, 4, false);
    lk_timeline *timelines[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        assert_ok(lk_timeline_new(&timelines[i], PERIOD, NULL, NULL, NULL));
        assert_ok(lk_timeline_add_many(timelines[i], t.times, t.s.keys, i ? &(lk_weights){0} : NULL,
                                       NULL));
    }
    assert_same_sketches(timelines[0], timelines[1]);
    lk_timeline_free(timelines[0]);
    lk_timeline_free(timelines[1]);
    free_timed(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buckets_and_ranges_match_a_model),
        cmocka_unit_test(merges_equal_one_pass),
        cmocka_unit_test(mismatches_are_refused),
        cmocka_unit_test(running_out_of_memory_loses_nothing),
        cmocka_unit_test(a_full_filter_refuses_at_once),
        cmocka_unit_test(quiet_buckets_cost_little),
        cmocka_unit_test(expiry_and_wild_times),
        cmocka_unit_test(signed_decimal_weights_survive_the_backlog),
        cmocka_unit_test(decay_bounds_hold),
        cmocka_unit_test(many_threads_may_read),
        cmocka_unit_test(empty_weights_count_one_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
