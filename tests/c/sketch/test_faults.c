/* Every call that allocates, with each of its allocations failing in turn. It must say so, leak
 * nothing and change nothing, or else give the result that it always does. */
#include "samples.h"

enum { EVENTS = 1500, KEYS = 400, EARLY = 40, MIDDLE = 700 };

/* `ours` has whole, positive weights, so that adding or merging has to rescale it and make twins.
 */
typedef struct {
    ledger memory;
    lk_options options;
    lk_config config;
    lk_contents ours, theirs;
    lk_buffer file; /* theirs */
    lk_error why;
} world;

static stream plain, mixed;

static lk_status try_feed_either(lk_contents contents, const stream *events, size_t start,
                                 size_t end, size_t *added) {
    return contents.summary ? try_feed(contents.summary, events, start, end, added)
                            : try_feed_timeline(contents.timeline, events, start, end, added);
}

static lk_provenance *provenance_of(lk_contents contents) {
    return contents.summary ? lk_summary_edit_provenance(contents.summary)
                            : lk_timeline_edit_provenance(contents.timeline);
}

static lk_status make(lk_contents *out, world *w, int64_t period) {
    *out = (lk_contents){NULL, NULL};
    return period ? lk_timeline_new(&out->timeline, period, &w->config, &w->options, &w->why)
                  : lk_summary_new(&out->summary, &w->config, &w->options, &w->why);
}

static lk_status merge(world *w) {
    return w->ours.summary ? lk_summary_merge(w->ours.summary, w->theirs.summary, 0, &w->why)
                           : lk_timeline_merge(w->ours.timeline, w->theirs.timeline, 0, &w->why);
}

static lk_status merge_back(world *w) {
    return w->ours.summary ? lk_summary_merge(w->theirs.summary, w->ours.summary, 0, &w->why)
                           : lk_timeline_merge(w->theirs.timeline, w->ours.timeline, 0, &w->why);
}

static lk_status subtract(world *w) {
    return lk_summary_subtract(w->ours.summary, w->theirs.summary, 0, &w->why);
}

static lk_status create(world *w) {
    lk_contents made;
    lk_status status = make(&made, w, w->ours.timeline ? 60 : 0);
    lk_contents_free(&made);
    return status;
}

static lk_status copy(world *w) {
    lk_contents made = {NULL, NULL};
    lk_status status = w->theirs.summary ? lk_summary_copy(&made.summary, w->theirs.summary)
                                         : lk_timeline_copy(&made.timeline, w->theirs.timeline);
    lk_contents_free(&made);
    return status;
}

/* A batch that stops says where. Going on from there must end as if it had not. */
static lk_status add(world *w) {
    size_t added = 0;
    lk_status status = try_feed_either(w->ours, &mixed, 0, EVENTS, &added);
    if (!status) return LK_OK;
    assert_int_equal(status, LK_ENOMEM);
    return try_feed_either(w->ours, &mixed, added, EVENTS, NULL);
}

static lk_status save(world *w) {
    lk_buffer file = {0};
    lk_status status = w->theirs.summary ? lk_summary_save(w->theirs.summary, &file)
                                         : lk_timeline_save(w->theirs.timeline, &file);
    if (!status)
        assert_true(file.size == w->file.size && !memcmp(file.data, w->file.data, file.size));
    lk_buffer_free(&file);
    return status;
}

static lk_status load(world *w) {
    lk_contents loaded = {NULL, NULL};
    lk_status status = lk_load(&loaded, w->file.data, w->file.size, &w->options, &w->why);
    lk_contents_free(&loaded);
    return status;
}

static lk_status digest(world *w) {
    uint64_t value;
    return w->theirs.summary ? lk_summary_digest(w->theirs.summary, LK_TOP, &value)
                             : lk_timeline_digest(w->theirs.timeline, LK_TOP, &value);
}

static lk_status rank(world *w) {
    lk_ranking ranking = {0};
    lk_status status =
        w->theirs.summary
            ? lk_summary_top(w->theirs.summary, 50, false, &ranking)
            : lk_timeline_decayed_top(w->theirs.timeline, lk_all_time(), 60, 50, false, &ranking);
    if (!status) assert_int_equal(ranking.count, 50);
    lk_ranking_free(&ranking);
    return status;
}

static lk_status diff(world *w) {
    lk_ranking rose = {0}, fell = {0};
    lk_status status = lk_summary_diff(w->ours.summary, w->theirs.summary, SIZE_MAX, &rose, &fell);
    lk_ranking_free(&rose);
    lk_ranking_free(&fell);
    return status;
}

static lk_status overlap(world *w) {
    lk_overlap result;
    return lk_summary_overlap(w->ours.summary, w->theirs.summary, &result);
}

static lk_status reshape(world *w) {
    return lk_summary_reshape_top(w->theirs.summary, (lk_top_shape){.keep = 5});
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
    return lk_provenance_set_subject(provenance_of(w->theirs), (lk_subject){"a", "b", "c"});
}

static lk_status add_shard(world *w) {
    return lk_provenance_add_shard(provenance_of(w->ours), &(lk_shard){.id = 9, .name = "c"},
                                   false);
}

static lk_status range(world *w) {
    lk_summary *summary = NULL;
    lk_status status = lk_timeline_range(w->theirs.timeline, lk_all_time(), &summary, NULL);
    lk_summary_free(summary);
    return status;
}

static lk_status decayed_count(world *w) {
    lk_answer answers[10];
    return lk_timeline_decayed_count_many(w->theirs.timeline, lk_all_time(), 60,
                                          lk_byte_keys(mixed.names, 10), answers);
}

typedef struct {
    lk_status (*call)(world *w);
    unsigned parts;
    int64_t period; /* of `theirs`; 0 for summaries */
} scenario;

/* The two differ in all that a merge allows. */
static void build(world *w, const scenario *plan) {
    w->options = open_ledger(&w->memory);
    w->config = small_config(plan->parts);
    assert_ok(make(&w->ours, w, plan->period ? 60 : 0));
    w->config.precision--;
    w->config.top = (lk_top_shape){.keep = 80, .capacity = 80};
    assert_ok(make(&w->theirs, w, plan->period));
    assert_ok(try_feed_either(w->ours, &plain, 0, EARLY, NULL));
    assert_ok(try_feed_either(w->theirs, &mixed, 0, MIDDLE, NULL));
    assert_ok(lk_provenance_add_shard(provenance_of(w->ours), &(lk_shard){.id = 1}, false));
    assert_ok(lk_provenance_add_shard(provenance_of(w->theirs), &(lk_shard){.id = 2}, false));
    assert_ok(lk_provenance_set_subject(provenance_of(w->theirs), (lk_subject){.key = "path"}));
    if (plan->call == subtract) assert_ok(merge(w));
    w->file = saved_contents(w->theirs);
}

static uint64_t state_of(const world *w) {
    lk_buffer ours = saved_contents(w->ours), theirs = saved_contents(w->theirs);
    uint64_t state = lk_hash(ours.data, ours.size, lk_hash(theirs.data, theirs.size, 0));
    lk_buffer_free(&ours);
    lk_buffer_free(&theirs);
    return state;
}

/* Returns how many allocations the call made. With `fail_at` 0 it sets `*expected`. */
static size_t attempt(const scenario *plan, size_t fail_at, uint64_t *expected) {
    world w;
    build(&w, plan);
    uint64_t before = state_of(&w);
    w.memory.calls = 0;
    w.memory.fail_at = fail_at;
    lk_status status = plan->call(&w);
    size_t calls = w.memory.calls;
    w.memory.fail_at = 0;
    if (status && fail_at) {
        assert_int_equal(status, LK_ENOMEM);
        assert_int_equal(state_of(&w), before);
        status = plan->call(&w);
    }
    assert_ok(status);
    if (!fail_at) *expected = state_of(&w);
    assert_int_equal(state_of(&w), *expected);
    lk_contents_free(&w.ours);
    lk_contents_free(&w.theirs);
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

#define FAULTS(call, parts, period)                                                                \
    {                                                                                              \
#call "(" #parts ", " #period ")", fail_each_allocation, NULL, NULL, &(scenario) {         \
            call, parts, period                                                                    \
        }                                                                                          \
    }

int main(void) {
    enum { ALL = LK_ALL_PARTS, FORGETTING = LK_CMS | LK_CUCKOO | LK_EXACT };
    const struct CMUnitTest tests[] = {
        FAULTS(create, ALL, 0),         FAULTS(copy, ALL, 0),       FAULTS(add, ALL, 0),
        FAULTS(merge, ALL, 0),          FAULTS(merge_back, ALL, 0), FAULTS(subtract, FORGETTING, 0),
        FAULTS(save, ALL, 0),           FAULTS(load, ALL, 0),       FAULTS(digest, ALL, 0),
        FAULTS(rank, ALL, 0),           FAULTS(diff, ALL, 0),       FAULTS(overlap, LK_HLL, 0),
        FAULTS(reshape, ALL, 0),        FAULTS(watch, LK_CMS, 0),   FAULTS(set_subject, LK_CMS, 0),
        FAULTS(add_shard, LK_CMS, 0),   FAULTS(create, ALL, 60),    FAULTS(copy, ALL, 60),
        FAULTS(add, ALL, 60),           FAULTS(merge, ALL, 60),     FAULTS(merge, ALL, 120),
        FAULTS(merge_back, ALL, 120),   FAULTS(save, ALL, 60),      FAULTS(load, ALL, 60),
        FAULTS(digest, ALL, 60),        FAULTS(rank, ALL, 60),      FAULTS(range, ALL, 60),
        FAULTS(decayed_count, ALL, 60),
    };
    plain = make_stream(EVENTS, KEYS, WHOLE_WEIGHTS, 1);
    mixed = make_stream(EVENTS, KEYS, SIGNED_DECIMALS, 2);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    free_stream(&plain);
    free_stream(&mixed);
    return failures;
}
