/* A .lk file, with its length and checksum put right. Whatever loads must save as the same bytes
 * (if it has the current version), load measure by measure as it does whole, answer with bounds in
 * order, and after adds, merges and subtractions still make a valid file. */
#include <lakar/lakar.h>

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { KEYS = 40, TRAILER = 16, LOAD_LIMIT = 1 << 20 };

static const uint64_t integers[KEYS] = {1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233, 377, 610};
static const uint64_t units[KEYS] = {100, 0, 250, 7, UINT64_MAX / 1000, 300, 1, 2, 3};
static const bool negative[KEYS] = {false, false, true, false, false, true};
static const int64_t times[KEYS] = {-1, 60, 3600, 86400};

static void require(bool condition) {
    if (!condition) abort();
}

static void require_bytes(const lk_book *book, const uint8_t *data, size_t size) {
    lk_buffer file;
    require(!lk_book_save(book, &file));
    require(file.size == size && memcmp(file.data, data, size) == 0);
    lk_buffer_free(&file);
}

/* Frees the file. */
static void require_loads(lk_buffer file) {
    lk_book *again = NULL;
    require(!lk_load(&again, file.data, file.size, NULL, NULL));
    require_bytes(again, file.data, file.size);
    lk_book_free(again);
    lk_buffer_free(&file);
}

static lk_buffer save(const lk_measure *measure) {
    lk_buffer file;
    require(!(lk_measure_summary(measure) ? lk_summary_save(lk_measure_summary(measure), &file)
                                          : lk_timeline_save(lk_measure_timeline(measure), &file)));
    return file;
}

static void check_answer(const lk_answer *answer) {
    char text[LK_AMOUNT_TEXT];
    lk_amount_format(lk_answer_middle(answer), text);
    require(lk_amount_compare(answer->lower, answer->likely_lower) <= 0);
    require(lk_amount_compare(answer->likely_lower, answer->upper) <= 0);
}

static void check_and_free(lk_ranking *ranking) {
    for (size_t i = 0; i < ranking->count; i++) check_answer(&ranking->rows[i].answer);
    lk_ranking_free(ranking);
}

static void query(const lk_summary *summary, const lk_summary *other) {
    lk_keys keys = lk_uint_keys(integers, KEYS);
    lk_answer answers[KEYS];
    bool seen[KEYS];
    lk_ranking rose, fell;
    lk_overlap overlap;
    if (!lk_summary_count_many(summary, keys, answers))
        for (size_t i = 0; i < KEYS; i++) check_answer(&answers[i]);
    if (!lk_summary_top(summary, 5, false, &rose)) check_and_free(&rose);
    if (!lk_summary_diff(summary, other, 5, &rose, &fell)) {
        check_and_free(&rose);
        check_and_free(&fell);
    }
    if (!lk_summary_overlap(summary, other, &overlap))
        require(overlap.a.lower <= overlap.a.estimate && overlap.a.estimate <= overlap.a.upper);
    lk_summary_may_contain_many(summary, keys, seen);
    require(lk_summary_fp_rate(summary) >= 0 && lk_summary_fp_rate(summary) <= 1);
    require(lk_summary_describe(summary).scale <= LK_MAX_SCALE);
}

/* Top keys grow to the shape that the file names, which the load limit does not cover. */
static bool is_small(lk_config config) {
    return lk_summary_memory_for(&config) < 64 * LOAD_LIMIT;
}

static void use_summary(const lk_measure *measure, lk_measure *copy) {
    const lk_summary *summary = lk_measure_summary(measure);
    lk_summary *changed = lk_measure_summary(copy);
    if (is_small(lk_summary_describe(summary).config)) {
        lk_keys keys = lk_uint_keys(integers, KEYS);
        lk_summary_add_many(changed, keys, NULL, NULL);
        lk_summary_add_many(changed, keys, &(lk_weights){units, negative, 2}, NULL);
        lk_summary_merge(changed, summary, LK_FORCE, NULL);
        require_loads(save(copy));
    }
    query(summary, changed);
    if (!lk_summary_subtract(changed, summary, 0, NULL)) require_loads(save(copy));
}

static void use_timeline(const lk_measure *measure, lk_measure *copy) {
    const lk_timeline *timeline = lk_measure_timeline(measure);
    lk_summary *all;
    if (!lk_timeline_range(timeline, lk_all_time(), &all, NULL)) {
        query(all, all);
        lk_summary_free(all);
    }
    lk_ranking ranking;
    if (!lk_timeline_decayed_top(timeline, lk_all_time(), 600, 5, false, &ranking))
        check_and_free(&ranking);
    lk_weights weights = {units, negative, 2};
    lk_measure_add(copy, (lk_records){lk_uint_keys(integers, KEYS), &weights, times}, NULL);
    lk_measure_merge(copy, measure, LK_FORCE, NULL);
    require_loads(save(copy));
    if (!lk_measure_rebucket(copy, 0, NULL)) require_loads(save(copy));
}

static lk_status check_row(void *context, const lk_table_row *row) {
    (void)context;
    require(lk_amount_compare(row->count.lower, row->count.upper) <= 0);
    return LK_OK;
}

static lk_question question_for(const lk_measure *measure, lk_question_kind kind) {
    lk_question question = {.kind = kind,
                            .keys = lk_uint_keys(integers, 3),
                            .every = lk_measure_describe(measure).period};
    lk_provenance_subject(lk_measure_provenance(measure), &question.subject);
    return question;
}

static void ask(const lk_measure *measure) {
    lk_table table = {.receive = check_row};
    for (lk_question_kind kind = LK_ASK_TOP; kind <= LK_ASK_DIFF; kind++) {
        lk_question question = question_for(measure, kind);
        lk_measure_ask(measure, &question, &table, NULL);
    }
    lk_table_free(&table);
    lk_survey survey;
    lk_measure_survey(measure, &survey);
}

static void use_measure(const lk_measure *measure) {
    lk_measure_info info = lk_measure_describe(measure);
    if (info.period && !is_small(info.config)) return;
    lk_measure *copy = NULL;
    require(!lk_measure_copy(&copy, measure));
    (info.period ? use_timeline : use_summary)(measure, copy);
    lk_measure_free(copy);
    ask(measure);
}

static void require_part_agrees(const lk_book *whole, const lk_question *question,
                                const uint8_t *file, size_t size) {
    lk_book *part = NULL;
    size_t index = 0;
    lk_status status = lk_load_for(&part, file, size, question, 1, 0, NULL, NULL);
    require(status == lk_book_find(whole, question, &index, NULL));
    if (status) return;
    lk_buffer alone = save(lk_book_measure(whole, index));
    require_bytes(part, alone.data, alone.size);
    lk_buffer_free(&alone);
    lk_book_free(part);
}

static void use_book(const lk_book *book, const uint8_t *file, size_t size) {
    if (file[LK_MAGIC_SIZE] > 1) require_bytes(book, file, size);
    lk_buffer again;
    require(!lk_book_save(book, &again));
    require_loads(again);
    for (size_t i = 0; i < lk_book_size(book); i++) {
        const lk_measure *measure = lk_book_measure(book, i);
        lk_question question = question_for(measure, i % 2 ? LK_ASK_TOP : LK_ASK_ANY);
        require_part_agrees(book, &question, file, size);
        use_measure(measure);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t *file = size >= TRAILER ? malloc(size) : NULL;
    if (!file) return 0;
    uint64_t length = size;
    memcpy(file, data, size);
    memcpy(file + size - TRAILER, &length, sizeof length);
    uint64_t checksum = XXH3_64bits(file, size - sizeof checksum);
    memcpy(file + size - sizeof checksum, &checksum, sizeof checksum);

    const lk_options options = {.load_limit = LOAD_LIMIT};
    const lk_question distinct = {.kind = LK_ASK_DISTINCT, .subject.key = "ip"};
    lk_book *book = NULL;
    lk_error why;
    /* What is wrong with a file may lie in a measure that is passed over. */
    if (lk_load(&book, file, size, &options, &why) == LK_OK)
        use_book(book, file, size);
    else if (lk_load_for(&book, file, size, &distinct, 1, LK_FORCE, &options, &why) == LK_OK)
        require_loads(save(lk_book_measure(book, 0)));
    lk_book_free(book);
    free(file);
    return 0;
}
