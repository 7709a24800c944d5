/* Each question put to a book, against the same question put by hand to a summary or a timeline
 * that was fed alone. */
#include "books.h"

#include <math.h>

enum { MINUTE = 60, MINUTES = 12, START = -3 * MINUTE, EVENTS = 2400, ASKED = 12, LIMIT = 5 };
enum { MEASURES = 4, PIECES = 3, SKETCHES = LK_DEFAULT_PARTS, SETS = LK_HLL | LK_BLOOM };

static const struct {
    lk_subject subject;
    int64_t period;
    unsigned parts;
    weighting weighting;
} PLANS[MEASURES] = {
    {{"path", "", ""}, 0, SKETCHES | LK_BLOOM, UNWEIGHTED},
    {{"path", "bytes", ""}, MINUTE, SKETCHES, SIGNED_DECIMALS},
    {{"path", "", "status=5xx"}, MINUTE, LK_EXACT, WHOLE_WEIGHTS},
    {{"ip", "", ""}, MINUTE, SETS, UNWEIGHTED},
};

static stream streams[MEASURES];
static int64_t times[EVENTS];

/* Top keys depend on the order of merging only once they overflow, which these do only in a file.
 */
static lk_config config_of(size_t plan) {
    lk_config config = small_config(PLANS[plan].parts);
    config.top = (lk_top_shape){.keep = 40, .capacity = 2000};
    config.capacity = 400;
    return config;
}

/* Later measures lack the last records of each piece. */
static lk_records piece_of(size_t plan, size_t piece, lk_weights *weights) {
    size_t start = piece * (EVENTS / PIECES);
    *weights = weights_from(&streams[plan], start);
    return (lk_records){lk_byte_keys(streams[plan].keys + start, EVENTS / PIECES - 100 * plan),
                        weights, times + start};
}

/* Its measures begin with plan `first`. */
static lk_book *book_of_piece(size_t piece, size_t first) {
    lk_config configs[MEASURES];
    lk_measure_spec specs[MEASURES];
    lk_records records[MEASURES];
    lk_weights weights[MEASURES];
    for (size_t i = 0; i < MEASURES; i++) {
        size_t plan = (first + i) % MEASURES;
        configs[i] = config_of(plan);
        specs[i] = (lk_measure_spec){&PLANS[plan].subject, PLANS[plan].period, &configs[i]};
        records[i] = piece_of(plan, piece, &weights[i]);
    }
    lk_book *book = NULL;
    assert_ok(lk_book_new(&book, specs, MEASURES, NULL, NULL));
    assert_ok(lk_book_add(book, records, NULL));
    return book;
}

static lk_measure *fed_alone(size_t plan, size_t first_piece, size_t end_piece) {
    lk_config config = config_of(plan);
    lk_summary *summary = NULL;
    lk_timeline *timeline = NULL;
    assert_ok(PLANS[plan].period ? lk_timeline_new(&timeline, MINUTE, &config, NULL, NULL)
                                 : lk_summary_new(&summary, &config, NULL, NULL));
    for (size_t piece = first_piece; piece < end_piece; piece++) {
        lk_weights weights;
        lk_records own = piece_of(plan, piece, &weights);
        assert_ok(summary ? lk_summary_add_many(summary, own.keys, &weights, NULL)
                          : lk_timeline_add_many(timeline, own.times, own.keys, &weights, NULL));
    }
    lk_measure *measure = NULL;
    assert_ok(summary ? lk_measure_of_summary(&measure, summary)
                      : lk_measure_of_timeline(&measure, timeline));
    return measure;
}

/* Rows as text, so that a failure shows the first difference. */
typedef struct {
    char text[1 << 17];
    size_t size;
    bool is_timed;
} listing;

static lk_status list_row(void *context, const lk_table_row *row) {
    listing *list = context;
    char lower[LK_AMOUNT_TEXT], upper[LK_AMOUNT_TEXT], likely[LK_AMOUNT_TEXT];
    list->size += (size_t)snprintf(
        list->text + list->size, sizeof list->text - list->size, "%d %x %s %s %s %a %a %a %d %a\n",
        list->is_timed ? (int)row->time : 0, (unsigned)lk_hash(row->key.data, row->key.size, 0),
        lk_amount_format(row->count.lower, lower), lk_amount_format(row->count.upper, upper),
        row->count.has_likely_lower ? lk_amount_format(row->count.likely_lower, likely) : "-",
        row->estimate.lower, row->estimate.estimate, row->estimate.upper, row->estimate.exact,
        row->total);
    assert_true(list->size < sizeof list->text);
    return LK_OK;
}

static listing *begin_listing(listing *list, const lk_question *question) {
    list->text[list->size = 0] = 0;
    list->is_timed = question->every;
    return list;
}

static void list_and_free(listing *list, lk_table_row row, lk_ranking *ranking) {
    for (size_t i = 0; i < ranking->count; i++) {
        row.key = ranking->rows[i].key;
        row.count = ranking->rows[i].answer;
        list_row(list, &row);
    }
    lk_ranking_free(ranking);
}

static void list_answers(listing *list, lk_table_row row, lk_keys keys, const lk_answer *answers) {
    for (size_t i = 0; i < keys.count; i++) {
        row.key = ((const lk_key *)keys.items)[i];
        row.count = answers[i];
        list_row(list, &row);
    }
}

static lk_summary *sum_of(const lk_measure *measure, lk_span span) {
    lk_summary *sum = NULL;
    assert_ok(lk_measure_summary(measure)
                  ? lk_summary_copy(&sum, lk_measure_summary(measure))
                  : lk_timeline_range(lk_measure_timeline(measure), span, &sum, NULL));
    return sum;
}

static void list_overlap(listing *list, const lk_summary *before, const lk_summary *after) {
    lk_overlap found;
    assert_ok(lk_summary_overlap(before, after, &found));
    const char *names[] = {"a", "b", "both", "either", "jaccard"};
    const lk_interval sets[] = {found.a, found.b, found.both, found.either, found.jaccard};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        list_row(list, &(lk_table_row){.key = {names[i], strlen(names[i])}, .estimate = sets[i]});
}

static void list_period(listing *list, const lk_question *question, int64_t time,
                        const lk_summary *before, const lk_summary *sum) {
    lk_summary_info info = lk_summary_describe(sum);
    lk_table_row row = {.time = time, .key = {"", 0}};
    lk_table_row share = {.time = time,
                          .total = info.has_negative ? 0 : lk_amount_value(info.total)};
    lk_answer answers[ASKED];
    bool seen[ASKED];
    lk_ranking rose, fell;
    switch (question->kind) {
    case LK_ASK_TOP:
        assert_ok(lk_summary_top(sum, LIMIT, !question->doubtful, &rose));
        list_and_free(list, share, &rose);
        break;
    case LK_ASK_COUNT:
        assert_ok(lk_summary_count_many(sum, question->keys, answers));
        list_answers(list, share, question->keys, answers);
        break;
    case LK_ASK_SEEN:
        assert_ok(lk_summary_may_contain_many(sum, question->keys, seen));
        for (size_t i = 0; i < ASKED; i++)
            answers[i] = (lk_answer){.lower.units = seen[i] && lk_summary_exact(sum),
                                     .upper.units = seen[i]};
        list_answers(list, share, question->keys, answers);
        break;
    case LK_ASK_DISTINCT:
        assert_ok(lk_summary_distinct(sum, &row.estimate));
        list_row(list, &row);
        break;
    case LK_ASK_DIFF:
        assert_ok(lk_summary_diff(before, sum, LIMIT, &rose, &fell));
        list_and_free(list, row, &rose);
        list_and_free(list, row, &fell);
        break;
    default: list_overlap(list, before, sum);
    }
}

static void list_decayed(listing *list, const lk_timeline *timeline, const lk_question *question,
                         lk_span span) {
    lk_answer answers[ASKED];
    lk_ranking top;
    if (question->kind == LK_ASK_TOP) {
        assert_ok(lk_timeline_decayed_top(timeline, span, question->half_life, LIMIT,
                                          !question->doubtful, &top));
        list_and_free(list, (lk_table_row){0}, &top);
    } else {
        assert_ok(lk_timeline_decayed_count_many(timeline, span, question->half_life,
                                                 question->keys, answers));
        list_answers(list, (lk_table_row){0}, question->keys, answers);
    }
}

static lk_span within(lk_span span, int64_t since, int64_t length) {
    return (lk_span){since > span.since ? since : span.since,
                     since + length < span.until ? since + length : span.until};
}

static bool holds_records(const lk_measure *measure, lk_span span) {
    const lk_timeline *timeline = lk_measure_timeline(measure);
    size_t first = lk_timeline_find(timeline, span.since);
    return span.since < span.until && first < lk_timeline_bucket_count(timeline) &&
           lk_timeline_bucket_span(timeline, first).since < span.until;
}

/* A diff has no rows for the first period, and none between two that are empty. */
static void list_each_period(listing *list, const lk_measure *measure, const lk_question *question,
                             lk_span span) {
    int64_t every = question->every;
    for (int64_t time = -10 * every; time < MINUTES * MINUTE; time += every) {
        lk_span own = within(span, time, every), earlier = within(span, time - every, every);
        bool is_listed = question->kind != LK_ASK_DIFF
                             ? holds_records(measure, own)
                             : holds_records(measure, (lk_span){span.since, earlier.until}) &&
                                   holds_records(measure, (lk_span){own.since, span.until});
        if (!is_listed) continue;
        lk_summary *before = sum_of(measure, earlier), *sum = sum_of(measure, own);
        list_period(list, question, time, before, sum);
        lk_summary_free(before);
        lk_summary_free(sum);
    }
}

static const char *answer_by_hand(const lk_measure *measure, const lk_question *question) {
    static listing list;
    begin_listing(&list, question);
    lk_span span = question->span ? *question->span : lk_all_time();
    if (question->half_life > 0) {
        list_decayed(&list, lk_measure_timeline(measure), question, span);
    } else if (question->every) {
        list_each_period(&list, measure, question, span);
    } else {
        lk_summary *before = question->before ? sum_of(question->before, span) : NULL,
                   *sum = sum_of(measure, span);
        list_period(&list, question, 0, before, sum);
        lk_summary_free(before);
        lk_summary_free(sum);
    }
    return list.text;
}

static void assert_same_remarks(const lk_table *a, const lk_table *b) {
    assert_int_equal(a->remark_count, b->remark_count);
    for (const lk_remark *ours = a->remarks; ours < a->remarks + a->remark_count; ours++) {
        const lk_remark *theirs = lk_table_remark(b, ours->kind);
        assert_true(theirs && ours->rows == theirs->rows && ours->size == theirs->size &&
                    lk_amount_compare(ours->ceiling, theirs->ceiling) == 0);
    }
}

static void assert_answers(const lk_book *book, const lk_question *question, const char *expected) {
    static listing list;
    lk_table kept = {0}, lent = {.receive = list_row, .context = begin_listing(&list, question)};
    assert_ok(lk_book_ask(book, question, &lent, NULL));
    assert_int_equal(lent.count, 0);
    assert_string_equal(list.text, expected);
    assert_ok(lk_book_ask(book, question, &kept, NULL));
    begin_listing(&list, question);
    for (size_t i = 0; i < kept.count; i++) list_row(&list, &kept.rows[i]);
    assert_string_equal(list.text, expected);
    assert_same_remarks(&kept, &lent);
    lk_table_free(&kept);
    lk_table_free(&lent);
}

/* The question in one of the forms that time can take; false if it has no such form. */
static bool form_question(lk_question *question, size_t plan, size_t form,
                          const lk_measure *other) {
    static const lk_span cut = {START + MINUTE + 5, START + 9 * MINUTE + 1};
    lk_question_kind kind = question->kind;
    if (!(PLANS[plan].parts & lk_parts_for(kind).answering)) return false;
    question->subject = PLANS[plan].subject;
    question->limit = LIMIT;
    question->doubtful = form % 3 == 0;
    question->keys = lk_byte_keys(streams[plan].names + 140, ASKED);
    question->span = form % 2 ? &cut : NULL;
    question->every = form / 2 == 1 ? MINUTE : form / 2 == 2 ? 3 * MINUTE : 0;
    question->half_life = form / 2 == 3 ? 100 : 0;
    if (kind == LK_ASK_OVERLAP || (kind == LK_ASK_DIFF && !question->every))
        question->before = other;
    if (form && !PLANS[plan].period) return false;
    if (question->half_life > 0) return kind == LK_ASK_TOP || kind == LK_ASK_COUNT;
    return !(question->every && question->before);
}

/* With `file`, each question also loads its own measure from that. */
static void compare_all(const lk_book *book, const lk_buffer *file) {
    enum { FORMS = 8 };
    size_t asked = 0;
    for (size_t plan = 0; plan < MEASURES; plan++) {
        lk_book *alone = book_of(fed_alone(plan, 0, PIECES));
        lk_measure *other = fed_alone(plan, 1, 2);
        if (file) alone = through_a_file(alone);
        for (lk_question_kind kind = LK_ASK_TOP; kind <= LK_ASK_OVERLAP; kind++)
            for (size_t form = 0; form < FORMS; form++) {
                lk_question question = {.kind = kind};
                if (!form_question(&question, plan, form, other)) continue;
                const char *expected = answer_by_hand(lk_book_measure(alone, 0), &question);
                asked += *expected != 0;
                assert_answers(book, &question, expected);
                if (!file) continue;
                lk_book *part = NULL;
                assert_ok(lk_load_for(&part, file->data, file->size, &question, 1, 0, NULL, NULL));
                assert_answers(part, &question, expected);
                lk_book_free(part);
            }
        lk_measure_free(other);
        lk_book_free(alone);
    }
    assert_true(asked > 80);
}

static void a_merged_book_answers_as_its_measures_fed_alone(void **state) {
    (void)state;
    for (size_t first = 0; first < PIECES; first++) {
        lk_book *book = book_of_piece(first, first),
                *second = book_of_piece((first + 2) % PIECES, 3);
        assert_ok(lk_book_merge(book, second, 0, NULL));
        assert_ok(lk_book_absorb(book, book_of_piece((first + 1) % PIECES, 1), 0, NULL));
        lk_book_free(second);
        compare_all(book, NULL);
        lk_buffer file = saved_book(book);
        book = through_a_file(book);
        compare_all(book, &file);
        lk_buffer_free(&file);
        lk_book_free(book);
    }
}

static lk_table table_of(const lk_measure *measure, lk_question question) {
    lk_table table = {0};
    assert_ok(lk_measure_ask(measure, &question, &table, NULL));
    return table;
}

static const lk_remark *remark_of(const lk_table *table, lk_remark_kind kind) {
    const lk_remark *remark = lk_table_remark(table, kind);
    if (!remark) abort();
    return remark;
}

static void exact_answers_remark_only_on_keys_left_out(void **state) {
    (void)state;
    lk_measure *exact = fed_alone(2, 0, PIECES);
    lk_keys keys = lk_byte_keys(streams[2].names, ASKED);
    const lk_question questions[] = {ASK(TOP, .limit = SIZE_MAX), ASK(COUNT, .keys = keys),
                                     ASK(SEEN, .keys = keys), ASK(DISTINCT),
                                     ASK(OVERLAP, .before = exact)};
    lk_table all = {0}, ten = table_of(exact, ASK(TOP));
    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        size_t earlier = all.count;
        assert_ok(lk_measure_ask(exact, &questions[i], &all, NULL));
        assert_true(all.count > earlier);
    }
    assert_int_equal(all.remark_count, 0);
    assert_int_equal(ten.count, 10);
    assert_int_equal(ten.remark_count, 1);
    assert_memory_equal(ten.rows[0].key.data, all.rows[0].key.data, ten.rows[0].key.size);
    assert_int_equal(
        lk_amount_compare(remark_of(&ten, LK_REMARK_LEFT_OUT)->ceiling, all.rows[10].count.upper),
        0);
    lk_table_free(&all);
    lk_table_free(&ten);
    lk_measure_free(exact);
}

static void sketched_answers_say_how_far_off_they_may_be(void **state) {
    (void)state;
    lk_book *book = through_a_file(book_of(fed_alone(0, 0, PIECES)));
    const lk_measure *measure = lk_book_measure(book, 0);
    uint64_t integers[3000], inexact = 0, probable = 0;
    for (size_t i = 0; i < COUNT_OF(integers); i++) integers[i] = i;
    lk_keys keys = lk_uint_keys(integers, COUNT_OF(integers));
    lk_table counts = table_of(measure, ASK(COUNT, .keys = keys)),
             seen = table_of(measure, ASK(SEEN, .keys = keys));
    assert_true(counts.count == keys.count && seen.count == keys.count);
    assert_memory_equal(counts.rows[2999].key.data, "2999", 4);
    double widest = 0, likely = 0;
    for (size_t i = 0; i < keys.count; i++) {
        const lk_answer *count = &counts.rows[i].count;
        inexact += !lk_answer_is_exact(count);
        widest = fmax(widest, (double)(count->upper.units - count->lower.units));
        likely = fmax(likely, (double)(count->upper.units - count->likely_lower.units));
        probable += seen.rows[i].count.upper.units;
    }
    const lk_remark *remark = remark_of(&counts, LK_REMARK_INEXACT);
    assert_true(remark->rows == inexact && remark->size == widest && remark->likely_size == likely);
    remark = remark_of(&seen, LK_REMARK_PROBABLE);
    assert_true(remark->rows == probable &&
                remark->size == lk_summary_fp_rate(lk_measure_summary(measure)));

    lk_table distinct = table_of(measure, ASK(DISTINCT));
    lk_interval interval = distinct.rows[0].estimate;
    remark = remark_of(&distinct, LK_REMARK_ESTIMATED);
    assert_true(remark->rows == 1 && remark->size == interval.upper / interval.estimate - 1);
    assert_int_equal(counts.remark_count + seen.remark_count + distinct.remark_count, 3);

    lk_table proven = table_of(measure, ASK(TOP, .limit = 3)),
             short_list = table_of(measure, ASK(TOP, .limit = 100));
    assert_null(lk_table_remark(&proven, LK_REMARK_DISPLACED));
    remark = remark_of(&short_list, LK_REMARK_DISPLACED);
    assert_true(short_list.count == 40 && remark->rows == 1);
    assert_int_equal(remark->ceiling.units,
                     lk_top_describe(lk_summary_top_keys(lk_measure_summary(measure))).ceiling);
    lk_table *tables[] = {&counts, &seen, &distinct, &proven, &short_list};
    for (size_t i = 0; i < COUNT_OF(tables); i++) lk_table_free(tables[i]);
    lk_book_free(book);
}

static void a_span_that_cuts_a_bucket_is_widened(void **state) {
    (void)state;
    lk_measure *exact = fed_alone(2, 0, 1);
    lk_table whole = table_of(exact, ASK(DISTINCT, .span = &(lk_span){-MINUTE, 2 * MINUTE})),
             cut = table_of(exact, ASK(DISTINCT, .span = &(lk_span){-1, MINUTE + 1}));
    lk_span answered = remark_of(&cut, LK_REMARK_WIDENED)->span;
    assert_true(answered.since == -MINUTE && answered.until == 2 * MINUTE);
    assert_int_equal(whole.remark_count, 0);
    assert_true(whole.rows[0].estimate.estimate == cut.rows[0].estimate.estimate);
    lk_table_free(&whole);
    lk_table_free(&cut);
    lk_measure_free(exact);
}

static lk_status take_two(void *context, const lk_table_row *row) {
    (void)row;
    return ++*(int *)context == 2 ? LK_EWRITE : LK_OK;
}

static void a_receiver_can_end_a_question(void **state) {
    (void)state;
    lk_measure *exact = fed_alone(2, 0, 1);
    lk_keys keys = lk_byte_keys(streams[2].names, ASKED);
    for (lk_question_kind kind = LK_ASK_TOP; kind <= LK_ASK_DIFF; kind++) {
        int rows = 0;
        lk_table table = {.receive = take_two, .context = &rows};
        lk_question question = {.kind = kind, .keys = keys, .every = MINUTE};
        assert_int_equal(lk_measure_ask(exact, &question, &table, NULL), LK_EWRITE);
        assert_int_equal(rows, 2);
    }
    lk_measure_free(exact);
}

static void questions_that_make_no_sense_are_refused(void **state) {
    (void)state;
    lk_measure *plain = fed_alone(0, 0, 1), *timed = fed_alone(1, 0, 1), *sets = fed_alone(3, 0, 1);
    const struct {
        lk_status status;
        const lk_measure *measure;
        lk_question question;
    } cases[] = {
        {LK_ERANGE, plain, ASK(ANY)},
        {LK_ERANGE, plain, {.kind = LK_ASK_OVERLAP + 1}},
        {LK_ERANGE, plain, ASK(DIFF)},
        {LK_ERANGE, plain, ASK(TOP, .before = plain)},
        {LK_ERANGE, timed, ASK(DIFF, .before = timed, .every = MINUTE)},
        {LK_ERANGE, timed, ASK(TOP, .every = -MINUTE)},
        {LK_ERANGE, timed, ASK(TOP, .half_life = NAN)},
        {LK_ERANGE, timed, ASK(DISTINCT, .half_life = 1)},
        {LK_EPERIOD, timed, ASK(TOP, .every = 90)},
        {LK_EPERIOD, plain, ASK(TOP, .every = MINUTE)},
        {LK_EPERIOD, plain, ASK(COUNT, .half_life = 1)},
        {LK_EPERIOD, timed, ASK(DIFF, .before = plain, .span = &(lk_span){0, MINUTE})},
        {LK_EMISSING, timed, ASK(SEEN)},
        {LK_EMISSING, timed, ASK(DIFF, .before = sets)},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lk_table table = {0};
        lk_error why = {.message = ""};
        if (lk_measure_ask(cases[i].measure, &cases[i].question, &table, &why) != cases[i].status ||
            table.count || !why.message[0])
            fail_msg("case %zu", i);
    }
    lk_measure_free(plain);
    lk_measure_free(timed);
    lk_measure_free(sets);
}

/* The minutes from 3 to 5 after the start hold no record. */
static int make_streams(void **state) {
    (void)state;
    uint64_t random = 5;
    for (size_t i = 0; i < EVENTS; i++) {
        int64_t second = (int64_t)(next_random(&random) % ((MINUTES - 3) * MINUTE));
        times[i] = START + second + (second < 3 * MINUTE ? 0 : 3 * MINUTE);
    }
    for (size_t plan = 0; plan < MEASURES; plan++)
        streams[plan] = make_stream(EVENTS, 300, PLANS[plan].weighting, plan);
    return 0;
}

static int free_streams(void **state) {
    (void)state;
    for (size_t plan = 0; plan < MEASURES; plan++) free_stream(&streams[plan]);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_merged_book_answers_as_its_measures_fed_alone),
        cmocka_unit_test(exact_answers_remark_only_on_keys_left_out),
        cmocka_unit_test(sketched_answers_say_how_far_off_they_may_be),
        cmocka_unit_test(a_span_that_cuts_a_bucket_is_widened),
        cmocka_unit_test(a_receiver_can_end_a_question),
        cmocka_unit_test(questions_that_make_no_sense_are_refused),
    };
    return cmocka_run_group_tests(tests, make_streams, free_streams);
}
