/* A book: making it, choosing among its measures, merging it and loading a part of it. */
#include "books.h"

enum { MINUTE = 60, HOUR = 3600, ROWS_MAX = 4 };

typedef struct {
    lk_subject subject;
    unsigned parts;
    int64_t period;
} row;

#define BOOK(...) book_with((const row[]){__VA_ARGS__, {{0}, 0, 0}})

static const row PATHS = {{"path", "", ""}, LK_DEFAULT_PARTS, 0},
                 PATHS_BY_MINUTE = {{"path", "", ""}, LK_DEFAULT_PARTS, MINUTE},
                 PATHS_BY_HOUR = {{"path", "", ""}, LK_DEFAULT_PARTS, HOUR},
                 ERRORS = {{"path", "", "status=5xx"}, LK_TOP, 0},
                 TRAFFIC = {{"ip", "bytes", ""}, LK_CMS | LK_TOP, 0},
                 USERS = {{"user", "", ""}, LK_HLL, 0};

/* A row without a key gives a measure without a subject. Each measure has a key of its own. */
static lk_measure *measure_with(const row *own, uint64_t seed) {
    lk_config config = small_config(own->parts);
    lk_measure *measure = NULL;
    lk_measure_spec spec = {own->subject.key ? &own->subject : NULL, own->period, &config};
    assert_ok(lk_measure_new(&measure, &spec, &(lk_options){.seed = seed}, NULL));
    uint64_t key = own->parts + (uint64_t)own->period;
    assert_ok(
        lk_measure_add(measure, (lk_records){lk_uint_keys(&key, 1), NULL, &(int64_t){5}}, NULL));
    return measure;
}

/* Up to a row without parts. */
static lk_book *book_with(const row *rows) {
    lk_measure *measures[ROWS_MAX];
    size_t count = 0;
    for (; rows[count].parts; count++) measures[count] = measure_with(&rows[count], 0);
    lk_book *book = NULL;
    assert_ok(lk_book_of(&book, measures, count, NULL));
    return book;
}

static void a_book_has_distinct_measures_of_one_seed(void **state) {
    (void)state;
    lk_config config = small_config(LK_HLL);
    lk_measure_spec specs[LK_MAX_MEASURES + 1];
    for (size_t i = 0; i < COUNT_OF(specs); i++)
        specs[i] = (lk_measure_spec){&PATHS.subject, (int64_t)i, &config};
    lk_book *book = NULL;
    lk_error why;
    assert_int_equal(lk_book_new(&book, specs, 0, NULL, &why), LK_ERANGE);
    assert_int_equal(lk_book_new(&book, specs, COUNT_OF(specs), NULL, &why), LK_ERANGE);
    assert_says(why, "1 to 32 measures");
    assert_ok(lk_book_new(&book, specs, LK_MAX_MEASURES, NULL, NULL));
    book = through_a_file(book);
    for (size_t i = 0; i < LK_MAX_MEASURES; i++)
        assert_int_equal(lk_measure_describe(lk_book_measure(book, i)).period, i);
    assert_null(lk_book_measure(book, LK_MAX_MEASURES));
    lk_book_free(book);

    specs[2].period = 1;
    assert_int_equal(lk_book_new(&book, specs, 3, NULL, &why), LK_ERANGE);
    assert_says(why, "one subject and one bucket length");
    specs[2].period = -1;
    assert_int_equal(lk_book_new(&book, specs, 3, NULL, &why), LK_ERANGE);
    lk_measure *measures[] = {measure_with(&PATHS, 1), measure_with(&USERS, 2)};
    assert_int_equal(lk_book_of(&book, measures, 2, &why), LK_ESEED);
}

static void an_add_stops_at_the_measure_that_fails(void **state) {
    (void)state;
    lk_book *book = BOOK(PATHS, PATHS_BY_HOUR, USERS);
    const uint64_t keys[] = {1, 2, 3};
    const int64_t times[] = {0, INT64_MAX, 0};
    lk_records records[] = {{lk_uint_keys(keys, 2), NULL, NULL},
                            {lk_uint_keys(keys, 3), NULL, times},
                            {lk_uint_keys(keys, 3), NULL, NULL}};
    size_t added[] = {9, 9, 9};
    assert_int_equal(lk_book_add(book, records, added), LK_ERANGE);
    assert_memory_equal(added, ((size_t[]){2, 1, 0}), sizeof added);
    records[1].times = NULL;
    assert_int_equal(lk_book_add(book, records, added), LK_ERANGE);
    assert_memory_equal(added, ((size_t[]){2, 0, 0}), sizeof added);
    records[1].keys.count = 0;
    assert_ok(lk_book_add(book, records, added));
    assert_memory_equal(added, ((size_t[]){2, 0, 3}), sizeof added);
    lk_book_free(book);
}

/* A file must choose as its book does. */
static lk_status find(const lk_book *book, lk_question question, size_t *index, lk_error *why) {
    lk_status status = lk_book_find(book, &question, index, why);
    lk_buffer file = saved_book(book);
    lk_book *part = NULL;
    lk_error same;
    assert_int_equal(lk_load_for(&part, file.data, file.size, &question, 1, 0, NULL, &same),
                     status);
    if (status) {
        assert_string_equal(same.message, why->message);
    } else {
        lk_measure *chosen = NULL;
        assert_ok(lk_measure_copy(&chosen, lk_book_measure(book, *index)));
        lk_book *alone = book_of(chosen);
        assert_int_equal(state_of(part), state_of(alone));
        lk_book_free(alone);
    }
    lk_book_free(part);
    lk_buffer_free(&file);
    return status;
}

static size_t choice(const lk_book *book, lk_question question) {
    size_t index = SIZE_MAX;
    lk_error why;
    if (find(book, question, &index, &why)) fail_msg("%s", why.message);
    return index;
}

static lk_error refusal(const lk_book *book, lk_question question, lk_status expected) {
    size_t index = 0;
    lk_error why;
    assert_int_equal(find(book, question, &index, &why), expected);
    return why;
}

static void a_subject_chooses_its_measure(void **state) {
    (void)state;
    lk_book *book = BOOK(ERRORS, PATHS, TRAFFIC, USERS);
    assert_int_equal(choice(book, ASK(TOP, .subject = ERRORS.subject)), 0);
    assert_int_equal(choice(book, ASK(TOP, .subject.key = "path")), 1);
    assert_int_equal(choice(book, ASK(COUNT, .subject = TRAFFIC.subject)), 2);
    assert_int_equal(choice(book, ASK(ANY, .subject.key = "user")), 3);
    const lk_subject unclear[] = {{0}, {.key = "ip"}, {.key = "host"}};
    for (size_t i = 0; i < COUNT_OF(unclear); i++) {
        lk_error why = refusal(book, ASK(TOP, .subject = unclear[i]), LK_ESUBJECT);
        assert_says(why, "path where status=5xx (top); path (cms,hll,top); "
                         "ip summing bytes (cms,top); user (hll)");
    }
    assert_says(refusal(book, ASK(SEEN), LK_EMISSING), "needs bloom or cuckoo or exact");
    lk_book_free(book);
}

static void the_only_measure_that_can_answer_needs_no_name(void **state) {
    (void)state;
    lk_book *book = BOOK(TRAFFIC, USERS);
    assert_int_equal(choice(book, ASK(TOP)), 0);
    assert_says(refusal(book, ASK(TOP, .subject.key = "ip"), LK_ESUBJECT), "no such measure");
    assert_int_equal(choice(book, ASK(DISTINCT)), 1);
    assert_says(refusal(book, ASK(TOP, .subject.key = "user"), LK_EMISSING), "needs top or exact");
    assert_says(refusal(book, ASK(TOP, .subject.key = "path"), LK_ESUBJECT), "ip summing bytes");
    assert_says(refusal(book, ASK(ANY), LK_ESUBJECT), "user (hll)");
    lk_book_free(book);

    book = BOOK(TRAFFIC);
    lk_error why = refusal(book, ASK(TOP, .subject.key = "path"), LK_ESUBJECT);
    assert_says(why, "its key is 'ip', not 'path'");
    assert_string_equal(why.field, "key");
    why = refusal(book, ASK(TOP, .subject.filter = "a=1"), LK_ESUBJECT);
    assert_string_equal(why.field, "filter");
    lk_buffer file = saved_book(book);
    lk_book_free(book);
    assert_ok(lk_load_for(&book, file.data, file.size, &ASK(TOP, .subject.key = "path"), 1,
                          LK_FORCE, NULL, NULL));
    lk_buffer_free(&file);
    lk_book_free(book);

    book = BOOK({{0}, LK_TOP, 0});
    assert_int_equal(choice(book, ASK(TOP, .subject = ERRORS.subject)), 0);
    lk_book_free(book);
}

static void the_buckets_that_suit_best_answer(void **state) {
    (void)state;
    lk_book *book = BOOK(PATHS_BY_HOUR, PATHS, PATHS_BY_MINUTE);
    assert_int_equal(choice(book, ASK(TOP)), 1);
    assert_int_equal(choice(book, ASK(TOP, .every = HOUR)), 0);
    assert_int_equal(choice(book, ASK(TOP, .every = 2 * MINUTE)), 2);
    assert_int_equal(choice(book, ASK(TOP, .span = &(lk_span){0, MINUTE})), 2);
    assert_int_equal(choice(book, ASK(TOP, .half_life = HOUR)), 2);
    lk_table table = {0};
    assert_int_equal(lk_book_ask(book, &ASK(TOP, .every = 90), &table, NULL), LK_EPERIOD);
    lk_book_free(book);
}

/* Frees `from`. Absorbing must be refused alike. */
static lk_error refused_merge(lk_book *into, lk_book *from, unsigned flags, lk_status expected) {
    uint64_t before = state_of(into);
    lk_error why;
    assert_int_equal(lk_book_merge(into, from, flags, &why), expected);
    assert_int_equal(state_of(into), before);
    lk_book *spare = copy_of(into);
    assert_int_equal(lk_book_absorb(spare, from, flags, NULL), expected);
    lk_book_free(spare);
    return why;
}

static void a_merge_that_fails_at_its_last_measure_changes_none(void **state) {
    (void)state;
    lk_book *book = BOOK(PATHS_BY_MINUTE, TRAFFIC, ERRORS);
    row other_parts = ERRORS, timed = ERRORS;
    other_parts.parts = LK_EXACT;
    timed.period = HOUR;
    refused_merge(book, BOOK(PATHS_BY_HOUR, TRAFFIC, other_parts), LK_FORCE, LK_EPARTS);
    refused_merge(book, BOOK(PATHS_BY_HOUR, TRAFFIC, timed), LK_FORCE, LK_EPERIOD);
    assert_ok(lk_measure_add_shard(lk_book_measure(book, 2), &(lk_shard){.id = 4}, 0, NULL));
    assert_int_equal(refused_merge(book, copy_of(book), 0, LK_EDUPLICATE).detail, 4);
    assert_says(refused_merge(book, BOOK(PATHS_BY_HOUR, TRAFFIC, USERS), LK_FORCE, LK_ESUBJECT),
                "user (hll)");
    refused_merge(book, BOOK(TRAFFIC), LK_FORCE, LK_ESUBJECT);
    refused_merge(book, BOOK(PATHS_BY_HOUR, TRAFFIC, ERRORS, USERS), 0, LK_ESUBJECT);
    lk_book_free(book);
}

static void measures_of_one_subject_pair_up_by_their_buckets(void **state) {
    (void)state;
    lk_book *book = BOOK(PATHS_BY_HOUR, PATHS, PATHS_BY_MINUTE), *twice = copy_of(book);
    assert_ok(lk_book_merge(twice, twice, 0, NULL));
    assert_ok(lk_book_absorb(book, BOOK(PATHS_BY_MINUTE, PATHS_BY_HOUR, PATHS), 0, NULL));
    assert_int_equal(state_of(book), state_of(twice));
    lk_book_free(book);
    lk_book_free(twice);
}

static void force_mixes_books_of_one_measure(void **state) {
    (void)state;
    lk_book *book = BOOK(ERRORS);
    const row other = {{"ip", "", ""}, LK_TOP, 0};
    assert_string_equal(refused_merge(book, BOOK(other), 0, LK_ESUBJECT).field, "key");
    assert_ok(lk_book_absorb(book, BOOK(other), LK_FORCE, NULL));
    lk_book_free(book);
}

static void a_question_loads_only_its_measure(void **state) {
    (void)state;
    lk_config large = lk_default_config(), small = small_config(LK_DEFAULT_PARTS);
    const lk_measure_spec specs[] = {
        {&PATHS.subject, 0, &large}, {&USERS.subject, 0, &small}, {&TRAFFIC.subject, HOUR, &small}};
    lk_book *book = NULL, *part = NULL;
    assert_ok(lk_book_new(&book, specs, COUNT_OF(specs), NULL, NULL));
    for (uint64_t id = 0; id < 5000; id++)
        assert_ok(lk_provenance_add_shard(provenance_at(book, 0), &(lk_shard){.id = id}, false));
    assert_ok(lk_provenance_add_shard(provenance_at(book, 2), &(lk_shard){.id = 9}, false));
    lk_buffer file = saved_book(book);
    accounts memory;
    lk_options options = open_accounts(&memory);
    options.load_limit = 200000;
    const lk_question questions[] = {
        ASK(TOP, .subject = USERS.subject), ASK(TOP, .subject = TRAFFIC.subject),
        ASK(DISTINCT, .subject = USERS.subject), ASK(TOP, .subject = PATHS.subject)};
    assert_ok(lk_load_for(&part, file.data, file.size, questions, 3, 0, &options, NULL));
    assert_in_range(memory.peak, 1, options.load_limit);
    assert_int_equal(lk_book_size(part), 2);
    assert_int_equal(lk_provenance_shards(provenance_at(part, 0), NULL), 0);
    assert_non_null(lk_provenance_find(provenance_at(part, 1), 9));
    lk_book_free(part);
    assert_int_equal(lk_load_for(&part, file.data, file.size, questions, 4, 0, &options, NULL),
                     LK_ELIMIT);
    assert_int_equal(lk_load(&part, file.data, file.size, &options, NULL), LK_ELIMIT);
    assert_int_equal(memory.held, 0);
    lk_summary *summary = NULL;
    lk_error why;
    assert_int_equal(lk_summary_load(&summary, file.data, file.size, NULL, &why), LK_EMISSING);
    assert_says(why, "3 measures");
    lk_buffer_free(&file);
    lk_book_free(book);
}

static void measures_that_became_alike_are_neither_saved_nor_merged(void **state) {
    (void)state;
    lk_book *book = BOOK(PATHS_BY_MINUTE, PATHS_BY_HOUR), *other = copy_of(book);
    assert_ok(lk_measure_rebucket(lk_book_measure(book, 0), HOUR, NULL));
    lk_buffer file = {0};
    assert_int_equal(lk_book_save(book, &file), LK_ERANGE);
    assert_int_equal(lk_book_merge(other, book, 0, NULL), LK_ERANGE);
    assert_int_equal(lk_book_absorb(book, other, 0, NULL), LK_ERANGE);
    lk_book_free(book);
}

static void every_plays_no_part_beside_a_half_life(void **state) {
    (void)state;
    lk_book *book = BOOK(PATHS_BY_HOUR, PATHS_BY_MINUTE);
    assert_int_equal(choice(book, ASK(TOP, .half_life = HOUR, .every = HOUR)), 1);
    lk_table table = {0};
    assert_ok(lk_book_ask(book, &ASK(TOP, .half_life = HOUR, .every = 90), &table, NULL));
    assert_int_equal(table.count, 1);
    lk_table_free(&table);
    lk_book_free(book);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_book_has_distinct_measures_of_one_seed),
        cmocka_unit_test(an_add_stops_at_the_measure_that_fails),
        cmocka_unit_test(a_subject_chooses_its_measure),
        cmocka_unit_test(the_only_measure_that_can_answer_needs_no_name),
        cmocka_unit_test(the_buckets_that_suit_best_answer),
        cmocka_unit_test(a_merge_that_fails_at_its_last_measure_changes_none),
        cmocka_unit_test(measures_of_one_subject_pair_up_by_their_buckets),
        cmocka_unit_test(force_mixes_books_of_one_measure),
        cmocka_unit_test(a_question_loads_only_its_measure),
        cmocka_unit_test(measures_that_became_alike_are_neither_saved_nor_merged),
        cmocka_unit_test(every_plays_no_part_beside_a_half_life),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
