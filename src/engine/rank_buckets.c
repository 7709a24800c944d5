#include "engine/rank_buckets.h"

#include "engine/bucket_pool.h"

#include <lakar/hash.h>

#include <stdlib.h>

typedef struct {
    const job *work;
    const gathered *inputs;
    bool changes;
    size_t limit;
    lk_timeline_info shape;
    lk_summary *nothing; /* for a period without records */
    standings_series *series;
} ranking_job;

static bool check(const ranking_job *task, lk_status status, failure *why) {
    return check_buckets(task->work->budget, status, NULL, 0, why);
}

static bool list_periods(const ranking_job *task, const lk_timeline *timeline, failure *why) {
    size_t count = lk_timeline_bucket_count(timeline);
    standings_series *series = task->series;
    series->buckets = calloc((task->changes ? 2 * count : count) + 1, sizeof *series->buckets);
    if (!series->buckets) return failed(why, "out of memory");
    for (size_t i = task->changes; i < count; i++) {
        int64_t start = lk_timeline_bucket_span(timeline, i).since;
        int64_t gap = task->changes ? lk_timeline_bucket_span(timeline, i - 1).until : start;
        if (gap < start) series->buckets[series->count++].time = gap;
        series->buckets[series->count++].time = start;
    }
    return true;
}

static lk_status bucket_at(const ranking_job *task, const lk_timeline *timeline, int64_t time,
                           lk_bucket *out) {
    size_t index = lk_timeline_find(timeline, time);
    lk_span span = lk_timeline_bucket_span(timeline, index);
    if (span.since == time && span.until > time) return lk_timeline_bucket(timeline, index, out);
    *out = (lk_bucket){.summary = task->nothing};
    return LK_OK;
}

typedef lk_status (*ranking_step)(const ranking_job *task, comparison sides,
                                  bucket_standings *entry);
typedef bool (*entry_test)(const bucket_standings *entry);

/* Takes the step for each entry that is `wanted`, or for all. */
static bool take_step(const ranking_job *task, const lk_timeline *timeline, entry_test wanted,
                      ranking_step step, failure *why) {
    lk_status status = LK_OK;
    for (size_t i = 0; !status && i < task->series->count; i++) {
        bucket_standings *entry = &task->series->buckets[i];
        if (wanted && !wanted(entry)) continue;
        lk_bucket before = {0}, after = {0};
        if (task->changes)
            status = bucket_at(task, timeline, entry->time - task->shape.period, &before);
        if (!status) status = bucket_at(task, timeline, entry->time, &after);
        if (!status) status = step(task, (comparison){before.summary, after.summary}, entry);
        lk_bucket_free(&before);
        lk_bucket_free(&after);
    }
    return check(task, status, why);
}

static lk_status rank(const ranking_job *task, comparison sides, bucket_standings *entry) {
    entry->total = total_for_shares(sides.after);
    standings_free(&entry->lists);
    if (!can_recount(task->inputs)) return first_standings(sides, task->limit, &entry->lists);
    return find_contenders(sides, task->limit, &entry->lists, &entry->state);
}

static lk_status settle(const ranking_job *task, comparison sides, bucket_standings *entry) {
    return settle_contenders(sides, task->limit, &entry->lists);
}

static bool is_open(const bucket_standings *entry) {
    return entry->state == STANDINGS_OPEN;
}

static bool is_inexact(const bucket_standings *entry) {
    return needs_recount(&entry->lists);
}

/* Lets through the records of some buckets or, `by_key`, of some keys in some buckets. */
typedef struct {
    lk_exact *tags;
    int64_t period;
    bool by_key;
} sieve;

static uint64_t tag_of(int64_t start, uint64_t key_hash) {
    return (uint64_t)start + key_hash;
}

static hashed_records sift(const void *context, hashed_records all, record_room *room) {
    const sieve *mesh = context;
    uint64_t tags[RECORD_BATCH_MAX];
    lk_span bucket = {0, 0};
    for (size_t i = 0; i < all.keys.count; i++) {
        if (all.times[i] < bucket.since || all.times[i] >= bucket.until)
            bucket = lk_span_at(all.times[i], mesh->period);
        tags[i] = tag_of(bucket.since, mesh->by_key ? all.keys.hashes[i] : 0);
    }
    bool passes[RECORD_BATCH_MAX];
    lk_exact_contains_many(mesh->tags, lk_uint_keys(tags, all.keys.count), passes);
    return records_marked(all, passes, room);
}

static lk_status admit(const ranking_job *task, const sieve *mesh, int64_t time,
                       uint64_t key_hash) {
    lk_status status = lk_exact_add_int(mesh->tags, tag_of(time, key_hash), 1);
    if (status || !task->changes) return status;
    return lk_exact_add_int(mesh->tags, tag_of(time - mesh->period, key_hash), 1);
}

static lk_status admit_entry(const ranking_job *task, const sieve *mesh,
                             const bucket_standings *entry) {
    if (!mesh->by_key) return admit(task, mesh, entry->time, 0);
    size_t count = 0;
    lk_key *keys = keys_of(&entry->lists, &count);
    lk_status status = keys ? LK_OK : LK_ENOMEM;
    for (size_t i = 0; !status && i < count; i++)
        status =
            admit(task, mesh, entry->time, lk_hash(keys[i].data, keys[i].size, task->shape.seed));
    free(keys);
    return status;
}

/* Reads the logs again if any entry is `wanted`: for its whole bucket in a wide table or, `by_key`,
 * for its contenders alone. */
static bool read_again(const ranking_job *task, entry_test wanted, bool by_key, failure *why) {
    lk_options options = {.allocator = &task->work->budget->allocator};
    sieve mesh = {.period = task->shape.period, .by_key = by_key};
    lk_status status = lk_exact_new(&mesh.tags, 0, &options);
    for (size_t i = 0; !status && i < task->series->count; i++)
        if (wanted(&task->series->buckets[i]))
            status = admit_entry(task, &mesh, &task->series->buckets[i]);
    bool ok = check(task, status, why);
    if (ok && lk_exact_describe(mesh.tags).keys > 0) {
        lk_timeline_expire(task->inputs->contents.timeline, INT64_MAX);
        bucket_layout layout = {task->shape.period, task->shape.config, task->shape.seed,
                                .wide_top = true};
        if (by_key) layout.config = (lk_config){.parts = LK_EXACT};
        lk_timeline *again = NULL;
        ok = recount_buckets(task->work, task->inputs, &layout, (record_sieve){sift, &mesh}, &again,
                             why) &&
             take_step(task, again, wanted, by_key ? settle : rank, why);
        lk_timeline_free(again);
    }
    lk_exact_free(mesh.tags);
    return ok;
}

bool rank_buckets(const job *work, gathered *inputs, bool changes, size_t limit,
                  standings_series *out, failure *why) {
    const lk_timeline *timeline = inputs->contents.timeline;
    ranking_job task = {work, inputs, changes, limit, lk_timeline_describe(timeline), NULL, out};
    *out = (standings_series){0};
    lk_options options = {.allocator = &work->budget->allocator};
    bool ok =
        check(&task, lk_summary_new(&task.nothing, &(lk_config){.parts = LK_EXACT}, &options, NULL),
              why) &&
        list_periods(&task, timeline, why) && take_step(&task, timeline, NULL, rank, why);
    if (ok && can_recount(inputs))
        ok = read_again(&task, is_open, false, why) && read_again(&task, is_inexact, true, why);
    for (size_t i = 0; i < out->count; i++) cut_to_leaders(&out->buckets[i].lists, limit);
    lk_summary_free(task.nothing);
    return ok;
}

void series_free(standings_series *series) {
    for (size_t i = 0; i < series->count; i++) standings_free(&series->buckets[i].lists);
    free(series->buckets);
    *series = (standings_series){0};
}
