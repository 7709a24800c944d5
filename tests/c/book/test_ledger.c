/* The ledger's rule with times, against a model that keeps each shard's hours as a set of bits. */
#include "books.h"

enum { HOUR = 3600, HOURS = 12, SHARDS = 3, START = -4 * HOUR, PIECES = 7 };

static int64_t hour_at(unsigned hour) {
    return START + (int64_t)hour * HOUR;
}

static lk_measure *new_measure(unsigned parts, int64_t period) {
    lk_config config = small_config(parts);
    config.capacity = 100;
    lk_measure *measure = NULL;
    assert_ok(lk_measure_new(&measure, &(lk_measure_spec){NULL, period, &config}, NULL, NULL));
    return measure;
}

/* The hours from `first` up to `end` of a run that has a record in each hour. */
static lk_book *cut(unsigned parts, uint64_t id, unsigned first, unsigned end) {
    lk_measure *run = new_measure(parts, HOUR);
    for (unsigned hour = 0; hour < HOURS; hour++)
        assert_ok(lk_timeline_add_int(lk_measure_timeline(run), hour_at(hour) + 9, id, 1));
    lk_shard shard = {.id = id, .fingerprint = 10 + id, .records = HOURS, .name = "web"};
    assert_ok(lk_measure_add_shard(run, &shard, 0, NULL));
    lk_measure_trim(run, (lk_span){hour_at(first), hour_at(end)});
    return book_of(run);
}

static lk_book *rebucketed(lk_book *book, int64_t period) {
    assert_ok(lk_measure_rebucket(lk_book_measure(book, 0), period, NULL));
    return book;
}

/* Frees `from`, and demands that a refusal changes nothing. */
static lk_status merge_and_free(lk_book *into, lk_book *from, unsigned flags) {
    uint64_t before = state_of(into);
    lk_status status = lk_book_merge(into, from, flags, NULL);
    if (status) assert_int_equal(state_of(into), before);
    lk_book_free(from);
    return status;
}

static size_t line_count(const lk_book *book) {
    return lk_provenance_shards(provenance_at(book, 0), NULL);
}

/* Also demands that the spans rise and do not touch. */
static unsigned hours_listed(const lk_book *book, uint64_t id) {
    const lk_shard *shard = lk_provenance_find(provenance_at(book, 0), id);
    unsigned hours = 0;
    for (size_t i = 0; shard && i < shard->span_count; i++) {
        lk_span span = shard->spans[i];
        assert_true(span.since >= START && span.until <= hour_at(HOURS));
        assert_true(i == 0 || span.since > shard->spans[i - 1].until);
        for (int64_t time = span.since; time < span.until; time += HOUR)
            hours |= 1U << (time - START) / HOUR;
    }
    return hours;
}

typedef struct {
    unsigned id, first, end;
} piece;

typedef struct {
    lk_book *book;
    unsigned hours[SHARDS];
} modelled;

/* Each piece may have gone through a file, or been given longer buckets. */
static modelled model_of(unsigned parts, piece own, int64_t period, uint64_t *random) {
    modelled made = {cut(parts, own.id, own.first, own.end), {0}};
    made.hours[own.id] = (1U << own.end) - (1U << own.first);
    if (next_random(random) % 2) made.book = through_a_file(made.book);
    if (!period || next_random(random) % 2) rebucketed(made.book, period);
    return made;
}

/* Merges pairs at random until one is left. Returns its state, or 0 after a refusal. */
static uint64_t merge_at_random(unsigned parts, const piece *pieces, int64_t period,
                                uint64_t *random) {
    modelled all[PIECES];
    size_t count = PIECES;
    for (size_t i = 0; i < count; i++) all[i] = model_of(parts, pieces[i], period, random);
    bool clash = false;
    while (count > 1 && !clash) {
        size_t taken = next_random(random) % count;
        modelled from = all[taken];
        all[taken] = all[--count];
        modelled *into = &all[next_random(random) % count];
        for (unsigned id = 0; id < SHARDS; id++) {
            clash |= parts != LK_HLL && into->hours[id] & from.hours[id];
            into->hours[id] |= from.hours[id];
        }
        assert_int_equal(next_random(random) % 2 ? merge_and_free(into->book, from.book, 0)
                                                 : lk_book_absorb(into->book, from.book, 0, NULL),
                         clash ? LK_EDUPLICATE : LK_OK);
        if (clash) break;
        if (next_random(random) % 2) into->book = through_a_file(into->book);
        for (unsigned id = 0; id < SHARDS; id++)
            assert_int_equal(hours_listed(into->book, id), into->hours[id]);
    }
    uint64_t state = clash ? 0 : state_of(rebucketed(all[0].book, period));
    while (count) lk_book_free(all[--count].book);
    return state;
}

static void merges_in_any_order_follow_the_model(void **state) {
    (void)state;
    const int64_t periods[] = {HOUR, 3 * HOUR, 24 * HOUR, 0};
    uint64_t random = 1;
    size_t refused = 0, trials = 160;
    for (size_t trial = 0; trial < trials; trial++) {
        unsigned parts = trial % 5 ? LK_CMS | LK_HLL : LK_HLL;
        piece pieces[PIECES];
        for (size_t i = 0; i < PIECES; i++) {
            pieces[i].id = next_random(&random) % SHARDS;
            pieces[i].first = next_random(&random) % (HOURS - 1);
            pieces[i].end = pieces[i].first + 1 + (next_random(&random) % 4 == 0);
        }
        int64_t period = periods[trial % COUNT_OF(periods)];
        uint64_t expected = merge_at_random(parts, pieces, period, &random);
        for (int order = 0; order < 3; order++)
            assert_int_equal(merge_at_random(parts, pieces, period, &random), expected);
        refused += !expected;
    }
    assert_in_range(refused, trials / 5, trials * 4 / 5);
}

static void a_late_hour_fits_its_gap_and_joins_both_sides(void **state) {
    (void)state;
    const int64_t periods[] = {HOUR, 24 * HOUR, 0};
    for (size_t i = 0; i < COUNT_OF(periods); i++) {
        lk_book *day = cut(LK_CMS, 1, 1, 2);
        assert_ok(merge_and_free(day, cut(LK_CMS, 1, 3, 4), 0));
        rebucketed(day, periods[i]);
        assert_int_equal(hours_listed(day, 1), 1 << 1 | 1 << 3);
        assert_int_equal(merge_and_free(day, rebucketed(cut(LK_CMS, 1, 2, 4), periods[i]), 0),
                         LK_EDUPLICATE);
        assert_ok(merge_and_free(day, rebucketed(cut(LK_CMS, 1, 2, 3), periods[i]), 0));
        lk_book *whole = rebucketed(cut(LK_CMS, 1, 1, 4), periods[i]);
        assert_ok(merge_and_free(whole, book_of(new_measure(LK_CMS, periods[i])), 0));
        assert_int_equal(lk_provenance_find(provenance_at(day, 0), 1)->span_count, 1);
        assert_int_equal(state_of(day), state_of(whole));
        lk_book_free(day);
        lk_book_free(whole);
    }
}

static void hours_that_were_dropped_may_come_back(void **state) {
    (void)state;
    lk_book *day = cut(LK_CMS, 1, 0, 3);
    assert_ok(merge_and_free(day, cut(LK_CMS, 1, 3, 6), 0));
    lk_measure_trim(lk_book_measure(day, 0), (lk_span){hour_at(2), hour_at(5)});
    assert_int_equal(merge_and_free(day, cut(LK_CMS, 1, 1, 3), 0), LK_EDUPLICATE);
    assert_ok(merge_and_free(day, cut(LK_CMS, 1, 0, 1), 0));
    assert_int_equal(hours_listed(day, 1), 1 << 0 | 1 << 2 | 1 << 3 | 1 << 4);
    lk_measure_trim(lk_book_measure(day, 0), (lk_span){0, 0});
    assert_ok(merge_and_free(day, cut(LK_CMS, 1, 2, 4), 0));
    assert_int_equal(hours_listed(day, 1), 1 << 2 | 1 << 3);
    lk_book_free(day);
}

static void only_idempotent_parts_take_a_repeat(void **state) {
    (void)state;
    for (unsigned parts = 1; parts <= LK_ALL_PARTS; parts++) {
        bool may_repeat = !(parts & ~(unsigned)(LK_HLL | LK_BLOOM));
        lk_book *book = cut(parts, 1, 0, 2);
        assert_int_equal(merge_and_free(book, cut(parts, 1, 1, 3), 0),
                         may_repeat ? LK_OK : LK_EDUPLICATE);
        assert_int_equal(line_count(book), 1);
        if (may_repeat) assert_int_equal(hours_listed(book, 1), 1 << 0 | 1 << 1 | 1 << 2);
        lk_book_free(book);
    }
}

static void the_piece_with_most_records_speaks_for_a_shard(void **state) {
    (void)state;
    for (unsigned grown = 0; grown < 2; grown++) {
        lk_book *pieces[] = {cut(LK_CMS, 1, 0, 1), cut(LK_CMS, 1, 1, 2)};
        lk_shard later = {.id = 1, .fingerprint = 1, .records = HOURS + 1, .name = "later"};
        lk_provenance_clear_shards(provenance_at(pieces[grown], 0));
        assert_ok(lk_measure_add_shard(lk_book_measure(pieces[grown], 0), &later, 0, NULL));
        assert_ok(merge_and_free(pieces[0], pieces[1], 0));
        assert_int_equal(lk_provenance_totals(provenance_at(pieces[0], 0)).records, HOURS + 1);
        assert_string_equal(lk_provenance_find(provenance_at(pieces[0], 0), 1)->name, "later");
        lk_book_free(pieces[0]);
    }
}

static void version_1_is_refused_beside_its_copy_and_merges_with_others(void **state) {
    (void)state;
    for (int64_t period = 0; period <= HOUR; period += HOUR) {
        lk_book *current = rebucketed(cut(LK_DEFAULT_PARTS, 1, 2, 5), period),
                *other = rebucketed(cut(LK_DEFAULT_PARTS, 2, 2, 5), period),
                *old = loaded_from(saved_as_version_1(current));
        lk_error why;
        assert_int_equal(lk_book_merge(old, current, 0, &why), LK_EDUPLICATE);
        assert_int_equal(why.detail, 1);
        assert_int_equal(merge_and_free(current, copy_of(old), 0), LK_EDUPLICATE);
        assert_int_equal(merge_and_free(old, loaded_from(saved_book(old)), 0), LK_EDUPLICATE);
        assert_ok(merge_and_free(old, copy_of(other), 0));
        assert_ok(merge_and_free(current, other, 0));
        lk_buffer ours = saved_as_version_1(old), theirs = saved_as_version_1(current);
        assert_int_equal(ours.size, theirs.size);
        assert_memory_equal(ours.data, theirs.data, ours.size);
        lk_buffer_free(&ours);
        lk_buffer_free(&theirs);
        /* Without buckets, an old file cannot tell which of a shard's times it holds. */
        assert_int_equal(merge_and_free(old, rebucketed(cut(LK_DEFAULT_PARTS, 1, 5, 6), period), 0),
                         period ? LK_OK : LK_EDUPLICATE);
        lk_book_free(old);
        lk_book_free(current);
    }
}

/* Once both lines are trimmed to one beginning, they change places. */
static void forced_repeats_have_one_order(void **state) {
    (void)state;
    lk_book *books[] = {cut(LK_CMS, 1, 0, 6), cut(LK_CMS, 1, 1, 4)};
    assert_ok(merge_and_free(books[0], cut(LK_CMS, 1, 1, 4), LK_FORCE));
    assert_ok(merge_and_free(books[1], cut(LK_CMS, 1, 0, 6), LK_FORCE));
    assert_int_equal(line_count(books[0]), 2);
    assert_int_equal(state_of(books[0]), state_of(books[1]));
    lk_book_free(books[1]);
    books[1] = copy_of(books[0]);
    assert_int_equal(state_of(books[0]), state_of(books[1]));

    lk_measure_trim(lk_book_measure(books[0], 0), (lk_span){hour_at(2), INT64_MAX});
    assert_ok(merge_and_free(books[0], cut(LK_CMS, 2, 0, 1), 0));
    books[0] = through_a_file(books[0]);
    assert_int_equal(hours_listed(books[0], 1), 1 << 2 | 1 << 3);
    lk_book_free(books[0]);
    lk_book_free(books[1]);
}

static lk_status subtract_and_free(lk_book *from, lk_book *part, lk_error *why) {
    lk_status status = lk_summary_subtract(lk_measure_summary(lk_book_measure(from, 0)),
                                           lk_measure_summary(lk_book_measure(part, 0)), 0, why);
    lk_book_free(part);
    return status;
}

/* All pieces of a run have its fingerprint, and here its one key, so only their times differ. */
static void a_shard_is_subtracted_only_with_the_times_that_went_in(void **state) {
    (void)state;
    lk_book *book = rebucketed(cut(LK_CMS, 1, 0, 3), 0);
    uint64_t before = state_of(book);
    lk_error why;
    for (unsigned hour = 2; hour < 4; hour++) {
        assert_int_equal(
            subtract_and_free(book, rebucketed(cut(LK_CMS, 1, hour, hour + 1), 0), &why),
            LK_EABSENT);
        assert_says(why, "other times");
    }
    assert_ok(merge_and_free(book, rebucketed(cut(LK_CMS, 1, 1, 2), 0), LK_FORCE));
    assert_ok(subtract_and_free(book, rebucketed(cut(LK_CMS, 1, 1, 2), 0), NULL));
    assert_int_equal(state_of(book), before);
    assert_ok(subtract_and_free(book, rebucketed(cut(LK_CMS, 1, 0, 3), 0), NULL));
    assert_int_equal(line_count(book), 0);
    lk_book_free(book);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(merges_in_any_order_follow_the_model),
        cmocka_unit_test(a_late_hour_fits_its_gap_and_joins_both_sides),
        cmocka_unit_test(hours_that_were_dropped_may_come_back),
        cmocka_unit_test(only_idempotent_parts_take_a_repeat),
        cmocka_unit_test(the_piece_with_most_records_speaks_for_a_shard),
        cmocka_unit_test(version_1_is_refused_beside_its_copy_and_merges_with_others),
        cmocka_unit_test(forced_repeats_have_one_order),
        cmocka_unit_test(a_shard_is_subtracted_only_with_the_times_that_went_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
