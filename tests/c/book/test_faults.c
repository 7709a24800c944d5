/* Every call that allocates, with each of its allocations failing in turn. It must say so, leak
 * nothing and change nothing, or else give the result that it always does. */
#include "samples.h"

enum { EVENTS = 1500, KEYS = 400, SEVERAL = 3, EARLY = 40, MIDDLE = 700 };

/* `ours` has whole, positive weights, so that adding or merging has to rescale it and make twins.
 */
typedef struct {
    accounts memory;
    lk_options options;
    lk_config config;
    size_t measures;
    lk_book *ours, *theirs;
    lk_buffer file; /* theirs */
    lk_error why;
} world;

static stream plain, mixed;

static lk_summary *summary_of(const lk_book *book) {
    return lk_measure_summary(lk_book_measure(book, 0));
}

static lk_timeline *timeline_of(const lk_book *book) {
    return lk_measure_timeline(lk_book_measure(book, 0));
}

/* A book of several measures has two more after the first, in an order that depends on `period`. */
static lk_status make(lk_book **out, world *w, int64_t period) {
    lk_config small = small_config(LK_CMS | LK_HLL);
    lk_measure_spec specs[] = {{&(lk_subject){.key = "path"}, period, &w->config},
                               {&(lk_subject){.key = "ip"}, 0, &small},
                               {&(lk_subject){.key = "ip"}, 60, &small}};
    if (w->measures == 1) specs[0].subject = NULL;
    if (period > 60) specs[1].period = period, specs[2].period = 0;
    return lk_book_new(out, specs, w->measures, &w->options, &w->why);
}

static lk_status merge(world *w) {
    return lk_book_merge(w->ours, w->theirs, 0, &w->why);
}

static lk_status merge_back(world *w) {
    return lk_book_merge(w->theirs, w->ours, 0, &w->why);
}

static lk_status subtract(world *w) {
    return lk_summary_subtract(summary_of(w->ours), summary_of(w->theirs), 0, &w->why);
}

static lk_status create(world *w) {
    lk_book *made = NULL;
    lk_status status = make(&made, w, timeline_of(w->ours) ? 60 : 0);
    lk_book_free(made);
    return status;
}

static lk_status copy(world *w) {
    lk_book *made = NULL;
    lk_status status = lk_book_copy(&made, w->theirs);
    lk_book_free(made);
    return status;
}

/* A batch that stops says where. Going on from there must end as if it had not. */
static lk_status add(world *w) {
    size_t added = 0;
    lk_measure *measure = lk_book_measure(w->ours, 0);
    lk_status status = try_feed_measure(measure, &mixed, 0, EVENTS, &added);
    if (!status) return LK_OK;
    assert_int_equal(status, LK_ENOMEM);
    return try_feed_measure(measure, &mixed, added, EVENTS, NULL);
}

static lk_status save(world *w) {
    lk_buffer file = {0};
    lk_status status = lk_book_save(w->theirs, &file);
    if (!status)
        assert_true(file.size == w->file.size && !memcmp(file.data, w->file.data, file.size));
    lk_buffer_free(&file);
    return status;
}

static lk_status load(world *w) {
    lk_book *loaded = NULL;
    lk_status status = lk_load(&loaded, w->file.data, w->file.size, &w->options, &w->why);
    lk_book_free(loaded);
    return status;
}

static lk_status digest(world *w) {
    uint64_t value;
    return lk_measure_digest(lk_book_measure(w->theirs, 0), LK_TOP, &value);
}

static lk_status rank(world *w) {
    lk_ranking ranking = {0};
    lk_status status = summary_of(w->theirs)
                           ? lk_summary_top(summary_of(w->theirs), 50, false, &ranking)
                           : lk_timeline_decayed_top(timeline_of(w->theirs), lk_all_time(), 60, 50,
                                                     false, &ranking);
    if (!status) assert_int_equal(ranking.count, 50);
    lk_ranking_free(&ranking);
    return status;
}

static lk_status diff(world *w) {
    lk_ranking rose = {0}, fell = {0};
    lk_status status =
        lk_summary_diff(summary_of(w->ours), summary_of(w->theirs), SIZE_MAX, &rose, &fell);
    lk_ranking_free(&rose);
    lk_ranking_free(&fell);
    return status;
}

static lk_status overlap(world *w) {
    lk_overlap result;
    return lk_summary_overlap(summary_of(w->ours), summary_of(w->theirs), &result);
}

static lk_status reshape(world *w) {
    return lk_summary_reshape_top(summary_of(w->theirs), (lk_top_shape){.keep = 5});
}

static lk_status watch(world *w) {
    lk_summary *watching = NULL;
    lk_status status =
        lk_summary_new_watching(&watching, lk_byte_keys(mixed.names, KEYS), &w->options);
    if (!status) status = try_feed(watching, &mixed, 0, EVENTS, NULL);
    lk_summary_free(watching);
    return status;
}

static lk_status set_subject(world *w) {
    return lk_provenance_set_subject(provenance_at(w->theirs, 0), (lk_subject){"a", "b", "c"});
}

static lk_status add_shard(world *w) {
    return lk_provenance_add_shard(provenance_at(w->ours, 0), &(lk_shard){.id = 9, .name = "c"},
                                   false);
}

static lk_status range(world *w) {
    lk_summary *summary = NULL;
    lk_status status = lk_timeline_range(timeline_of(w->theirs), lk_all_time(), &summary, NULL);
    lk_summary_free(summary);
    return status;
}

static lk_status decayed_count(world *w) {
    lk_answer answers[10];
    return lk_timeline_decayed_count_many(timeline_of(w->theirs), lk_all_time(), 60,
                                          lk_byte_keys(mixed.names, 10), answers);
}

static lk_status list_shard(world *w) {
    return lk_measure_add_shard(lk_book_measure(w->ours, 0), &(lk_shard){.id = 9, .name = "c"}, 0,
                                &w->why);
}

static lk_status copy_provenance(world *w) {
    lk_provenance *made = NULL;
    lk_status status = lk_provenance_copy(&made, provenance_at(w->theirs, 0));
    lk_provenance_free(made);
    return status;
}

static lk_status add_to_book(world *w) {
    static const int64_t times[MIDDLE];
    size_t done[SEVERAL] = {0}, added[SEVERAL];
    for (int tries = 0; tries < 2; tries++) {
        lk_weights weights[SEVERAL];
        lk_records records[SEVERAL];
        for (size_t i = 0; i < SEVERAL; i++) {
            weights[i] = weights_from(&mixed, done[i]);
            records[i] = (lk_records){lk_byte_keys(mixed.keys + done[i], MIDDLE - done[i]),
                                      &weights[i], times};
        }
        lk_status status = lk_book_add(w->ours, records, added);
        if (!status) return LK_OK;
        assert_int_equal(status, LK_ENOMEM);
        for (size_t i = 0; i < SEVERAL; i++) done[i] += added[i];
    }
    return LK_ENOMEM;
}

/* For calls after whose failure a book is only fit to be freed: it becomes ours if all went well.
 */
static lk_status adopt(world *w, lk_book *changed, lk_status status) {
    lk_book_free(status ? changed : w->ours);
    if (!status) w->ours = changed;
    return status;
}

static lk_status absorb(world *w) {
    lk_book *into = NULL, *from = NULL;
    lk_status status = lk_book_copy(&into, w->ours);
    if (!status) status = lk_book_copy(&from, w->theirs);
    return adopt(w, into, status ? status : lk_book_absorb(into, from, 0, &w->why));
}

static lk_status rebucket(world *w) {
    lk_book *book = NULL;
    lk_status status = lk_book_copy(&book, w->theirs);
    if (!status) status = lk_measure_rebucket(lk_book_measure(book, 0), 180, &w->why);
    if (!status) status = lk_measure_rebucket(lk_book_measure(book, 0), 0, &w->why);
    return adopt(w, book, status);
}

static lk_status compact(world *w) {
    return lk_measure_compact(lk_book_measure(w->theirs, 0));
}

static lk_status load_for(world *w) {
    lk_book *loaded = NULL;
    lk_status status =
        lk_load_for(&loaded, w->file.data, w->file.size, &ASK(TOP), 1, 0, &w->options, &w->why);
    lk_book_free(loaded);
    return status;
}

static lk_status load_only(world *w) {
    lk_timeline *loaded = NULL;
    lk_status status = lk_timeline_load(&loaded, w->file.data, w->file.size, &w->options, &w->why);
    lk_timeline_free(loaded);
    return status;
}

static lk_status load_version_1(world *w) {
    size_t fail_at = w->memory.fail_at;
    w->memory.fail_at = 0;
    lk_buffer file = saved_as_version_1(w->theirs);
    w->memory.calls = 0;
    w->memory.fail_at = fail_at;
    lk_book *loaded = NULL;
    lk_status status = lk_load(&loaded, file.data, file.size, &w->options, &w->why);
    lk_book_free(loaded);
    lk_buffer_free(&file);
    return status;
}

static lk_status ask_each(world *w, const lk_question *questions, size_t count) {
    lk_table table = {0};
    lk_status status = LK_OK;
    for (size_t i = 0; !status && i < count; i++) {
        size_t earlier = table.count;
        status = lk_book_ask(w->theirs, &questions[i], &table, &w->why);
        if (!status) assert_true(table.count > earlier);
    }
    lk_table_free(&table);
    return status;
}

static lk_status ask(world *w) {
    lk_keys keys = lk_byte_keys(mixed.names, KEYS);
    const lk_measure *before = lk_book_measure(w->ours, 0);
    const lk_question questions[] = {ASK(TOP, .doubtful = true),  ASK(COUNT, .keys = keys),
                                     ASK(SEEN, .keys = keys),     ASK(DISTINCT),
                                     ASK(DIFF, .before = before), ASK(OVERLAP, .before = before)};
    return ask_each(w, questions, COUNT_OF(questions));
}

static lk_status ask_by_time(world *w) {
    lk_keys keys = lk_byte_keys(mixed.names, 10);
    const lk_question questions[] = {
        ASK(TOP, .doubtful = true, .every = 120), ASK(DIFF, .every = 120),
        ASK(COUNT, .keys = keys, .every = 120), ASK(TOP, .doubtful = true, .half_life = 60),
        ASK(COUNT, .keys = keys, .half_life = 60)};
    return ask_each(w, questions, COUNT_OF(questions));
}

static lk_status survey(world *w) {
    lk_survey found;
    return lk_measure_survey(lk_book_measure(w->theirs, 0), &found);
}

typedef struct {
    lk_status (*call)(world *w);
    unsigned parts;
    int64_t period; /* of the first measure of `theirs`; 0 for summaries */
    size_t measures;
} scenario;

/* The two differ in all that a merge allows. */
static void build(world *w, const scenario *plan) {
    w->options = open_accounts(&w->memory);
    w->config = small_config(plan->parts);
    w->measures = plan->measures;
    assert_ok(make(&w->ours, w, plan->period ? 60 : 0));
    w->config.precision--;
    w->config.top = (lk_top_shape){.keep = 80, .capacity = 80};
    assert_ok(make(&w->theirs, w, plan->period));
    for (size_t i = 0; i < w->measures; i++) {
        size_t events = i ? EARLY : MIDDLE;
        assert_ok(try_feed_measure(lk_book_measure(w->ours, i), &plain, 0, EARLY, NULL));
        assert_ok(try_feed_measure(lk_book_measure(w->theirs, i), &mixed, 0, events, NULL));
        assert_ok(lk_provenance_add_shard(provenance_at(w->ours, i), &(lk_shard){.id = 1}, false));
        assert_ok(
            lk_provenance_add_shard(provenance_at(w->theirs, i), &(lk_shard){.id = 2}, false));
    }
    assert_ok(lk_provenance_set_subject(provenance_at(w->theirs, 0), (lk_subject){.key = "path"}));
    if (plan->call == subtract) assert_ok(merge(w));
    w->file = saved_book(w->theirs);
}

static uint64_t world_state(const world *w) {
    uint64_t ours = state_of(w->ours);
    return lk_hash(&ours, sizeof ours, state_of(w->theirs));
}

/* Returns how many allocations the call made. With `fail_at` 0 it sets `*expected`. */
static size_t attempt(const scenario *plan, size_t fail_at, uint64_t *expected) {
    world w;
    build(&w, plan);
    uint64_t before = world_state(&w);
    w.memory.calls = 0;
    w.memory.fail_at = fail_at;
    lk_status status = plan->call(&w);
    size_t calls = w.memory.calls;
    w.memory.fail_at = 0;
    if (status && fail_at) {
        assert_int_equal(status, LK_ENOMEM);
        assert_int_equal(world_state(&w), before);
        status = plan->call(&w);
    }
    assert_ok(status);
    if (!fail_at) *expected = world_state(&w);
    assert_int_equal(world_state(&w), *expected);
    lk_book_free(w.ours);
    lk_book_free(w.theirs);
    lk_buffer_free(&w.file);
    assert_int_equal(w.memory.held, 0);
    return calls;
}

static void fail_each_allocation(void **state) {
    uint64_t expected;
    size_t calls = attempt(*state, 0, &expected);
    assert_true(calls > 0);
    for (size_t fail_at = 1; fail_at <= calls; fail_at++) attempt(*state, fail_at, &expected);
}

/* clang-format off */
#define SCENARIO(call, parts, period, measures)                                                    \
    {#call "(" #parts ", " #period ", " #measures ")", fail_each_allocation, NULL, NULL,           \
     &(scenario){call, parts, period, measures}}
/* clang-format on */
#define FAULTS(call, parts, period) SCENARIO(call, parts, period, 1)
#define BOOK_FAULTS(call, period) SCENARIO(call, LK_DEFAULT_PARTS, period, SEVERAL)

int main(void) {
    enum { ALL = LK_ALL_PARTS, FORGETTING = LK_CMS | LK_CUCKOO | LK_EXACT };
    const struct CMUnitTest tests[] = {
        FAULTS(create, ALL, 0),
        FAULTS(copy, ALL, 0),
        FAULTS(add, ALL, 0),
        FAULTS(merge, ALL, 0),
        FAULTS(merge_back, ALL, 0),
        FAULTS(subtract, FORGETTING, 0),
        FAULTS(save, ALL, 0),
        FAULTS(load, ALL, 0),
        FAULTS(digest, ALL, 0),
        FAULTS(rank, ALL, 0),
        FAULTS(diff, ALL, 0),
        FAULTS(overlap, LK_HLL, 0),
        FAULTS(reshape, ALL, 0),
        FAULTS(watch, LK_CMS, 0),
        FAULTS(set_subject, LK_CMS, 0),
        FAULTS(add_shard, LK_CMS, 0),
        FAULTS(create, ALL, 60),
        FAULTS(copy, ALL, 60),
        FAULTS(add, ALL, 60),
        FAULTS(merge, ALL, 60),
        FAULTS(merge, ALL, 120),
        FAULTS(merge_back, ALL, 120),
        FAULTS(save, ALL, 60),
        FAULTS(load, ALL, 60),
        FAULTS(digest, ALL, 60),
        FAULTS(rank, ALL, 60),
        FAULTS(range, ALL, 60),
        FAULTS(decayed_count, ALL, 60),
        FAULTS(list_shard, LK_CMS, 0),
        FAULTS(list_shard, LK_CMS, 60),
        FAULTS(copy_provenance, LK_CMS, 0),
        FAULTS(rebucket, ALL, 60),
        FAULTS(compact, LK_CMS | LK_EXACT, 60),
        FAULTS(load_only, LK_CMS, 60),
        FAULTS(load_version_1, ALL, 0),
        FAULTS(ask, ALL, 0),
        FAULTS(ask, LK_TOP | LK_HLL | LK_BLOOM, 60),
        FAULTS(ask_by_time, LK_DEFAULT_PARTS, 60),
        FAULTS(survey, LK_CMS | LK_CUCKOO, 60),
        BOOK_FAULTS(create, 60),
        BOOK_FAULTS(copy, 60),
        BOOK_FAULTS(add_to_book, 0),
        BOOK_FAULTS(merge, 0),
        BOOK_FAULTS(merge, 120),
        BOOK_FAULTS(merge_back, 120),
        BOOK_FAULTS(absorb, 120),
        BOOK_FAULTS(save, 60),
        BOOK_FAULTS(load, 60),
        BOOK_FAULTS(load_for, 60),
    };
    plain = make_stream(EVENTS, KEYS, WHOLE_WEIGHTS, 1);
    mixed = make_stream(EVENTS, KEYS, SIGNED_DECIMALS, 2);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    free_stream(&plain);
    free_stream(&mixed);
    return failures;
}
