#include "engine/count/pass.h"

#include "engine/count/pool.h"
#include "engine/count/repeats.h"
#include "engine/count/shards.h"
#include "engine/memory/machine.h"

#include <lakar/hash.h>

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

_Static_assert((int)RECORD_BATCH_MAX <= (int)ROOM_RECORDS &&
                   (int)LK_MAX_MEASURES <= (int)SELECTION_LIMIT,
               "the scan and the library agree on their limits");

typedef struct {
    const job *work;
    size_t count;
    selection selections[LK_MAX_MEASURES];
    measure_plan plans[LK_MAX_MEASURES];
    pool *pools[LK_MAX_MEASURES];
    repeats **repeats; /* for each thread and measure; NULL until a batch is worth it */
    size_t repeat_count;
    uint64_t seed;
    lk_span span;

    /* Only in the first pass. */
    input_set *set;
    origins *known;
    bool takes_fingerprints;
    pthread_mutex_t noting; /* guards set->found */
} pass;

static void note_left_out(pass *state, log_share *share, lk_records all, size_t inside) {
    int64_t earliest = all.times[0], latest = earliest;
    for (size_t i = 1; i < all.keys.count; i++) {
        if (all.times[i] < earliest) earliest = all.times[i];
        if (all.times[i] > latest) latest = all.times[i];
    }
    share->outside += all.keys.count - inside;
    pthread_mutex_lock(&state->noting);
    note_outside(&state->set->found, earliest, latest);
    pthread_mutex_unlock(&state->noting);
}

/* Whether each key's records can go in as one: a filter that forgets must see every one. */
static bool can_fold(const measure_plan *plan, lk_records records) {
    return !records.weights && !plan->only &&
           !(plan->config.parts & ~lk_parts_with(LK_SUMS | LK_IDEMPOTENT)) &&
           (!plan->period || all_within(records, lk_span_at(records.times[0], plan->period)));
}

static repeats *repeats_for(pass *state, unsigned worker, const record_batch *batch) {
    repeats **own = &state->repeats[worker * state->count + batch->selection];
    if (!*own && batch->count >= RECORD_BATCH_MAX / 2) *own = calloc(1, sizeof **own);
    return *own;
}

static bool on_batch(void *context, unsigned worker, size_t input, const record_batch *batch,
                     failure *why) {
    pass *state = context;
    log_share *share =
        state->set ? &state->set->shares[input * state->count + batch->selection] : NULL;
    uint64_t hashes[RECORD_BATCH_MAX];
    record_room rooms[2];
    lk_records all = {lk_byte_keys(batch->keys, batch->count), batch->weights, batch->times};
    const measure_plan *plan = &state->plans[batch->selection];
    repeats *known = repeats_for(state, worker, batch);
    /* No more than the top keys hold exactly, for then the order of adds makes no difference. */
    size_t most = plan->config.top.keep ? plan->config.top.keep : SIZE_MAX;
    bool is_listed =
        known && !known->is_given_up &&
        PICK_KERNEL(repeats)->hash(known, batch->keys, batch->count, most, state->seed, hashes);
    if (!is_listed) lk_hash_many(all.keys, state->seed, hashes);
    all.keys.hashes = hashes;
    lk_records records =
        state->work->range.is_set ? records_within(all, state->span, &rooms[0]) : all;
    if (share && records.keys.count < all.keys.count)
        note_left_out(state, share, all, records.keys.count);
    if (share && state->takes_fingerprints)
        share->fingerprint +=
            lk_fingerprint(records.keys, records.weights, records.times, state->seed);
    if (is_listed && records.keys.count == all.keys.count && can_fold(plan, all))
        records = repeats_folded(known, all.times ? all.times[0] : 0, &rooms[0]);
    if (plan->only) records = lk__watch_sift(plan->only, records, &rooms[1]);
    return records.keys.count == 0 ||
           pool_add(state->pools[batch->selection], worker, records, why);
}

static void note_progress(const job *work, input_set *set) {
    set->found.records_outside = 0;
    for (size_t i = 0; i < work->topic_count; i++) {
        uint64_t outside = 0;
        for (size_t log = 0; log < set->log_count; log++)
            outside += set->shares[log * work->topic_count + i].outside;
        if (outside > set->found.records_outside) set->found.records_outside = outside;
        set->found.any_inside |= figures_of_logs(work, set, i, 0, set->log_count).records > 0;
    }
}

/* Moves what the threads have counted into the set's book. */
static bool collect(pass *state, failure *why) {
    const job *work = state->work;
    input_set *set = state->set;
    bool lists_shards = !set->observer && (work->purpose != FOR_ANSWER || set->file_count),
         ok = true;
    lk_measure *measures[LK_MAX_MEASURES] = {0};
    for (size_t i = 0; ok && i < state->count; i++)
        ok = pool_take(state->pools[i], &measures[i], why) &&
             budget_allowed(work->budget,
                            lk_provenance_set_subject(lk_measure_provenance(measures[i]),
                                                      work->topics[i].subject),
                            why) &&
             (!lists_shards || list_shards(work, set, i, measures[i], why));
    for (size_t i = 0; !ok && i < state->count; i++) lk_measure_free(measures[i]);
    lk_book *book = NULL;
    lk_error error;
    return ok &&
           budget_check(work->budget, lk_book_of(&book, measures, state->count, &error), &error, 0,
                        0, why) &&
           add_book(work, set, state->known,
                    set->log_count == 1 ? source_name(set->logs->path) : "the logs", book, true,
                    why);
}

static bool slide(pass *state, failure *why) {
    state->span = span_up_to(time(NULL), state->work->range.last);
    const lk_book *book = state->set->book;
    for (size_t i = 0; book && i < lk_book_size(book); i++)
        lk_measure_trim(lk_book_measure(book, i), (lk_span){state->span.since, INT64_MAX});
    bool ok = true;
    for (size_t i = 0; ok && i < state->count; i++)
        ok = pool_expire(state->pools[i], state->span.since, why);
    return ok;
}

static bool on_tick(void *context, uint64_t done, uint64_t total, bool *finish, failure *why) {
    pass *state = context;
    const observer *watcher = state->set ? state->set->observer : NULL;
    if (state->work->progress && !watcher) state->work->progress(done, total);
    if (state->set && state->work->range.slides && !slide(state, why)) return false;
    if (!watcher || !watcher->is_due(watcher->context, done, finish)) return true;
    note_progress(state->work, state->set);
    return collect(state, why) && watcher->look(watcher->context, state->set, why);
}

static bool run_pass(pass *state, const input_set *set, log_input *logs, failure *why) {
    const job *work = state->work;
    memory_plan plan = {state->plans, state->count, set->decoder_memory, work->threads,
                        set->log_count};
    bool ok = plan_memory(&plan, work->budget, why) &&
              ((state->repeats = calloc(plan.threads * state->count, sizeof(repeats *))) ||
               failed(why, "out of memory"));
    if (ok) state->repeat_count = plan.threads * state->count;
    for (size_t i = 0; ok && i < state->count; i++)
        ok = pool_new(&state->pools[i], &state->plans[i], plan.threads, state->seed, work->budget,
                      why);
    if (plan.open_logs < min_u64(plan.threads, set->log_count)) hand_back_large_blocks();
    scan_job scan = {state->selections,
                     state->count,
                     logs,
                     set->log_count,
                     plan.threads,
                     set->decoder_memory ? plan.open_logs : 0,
                     state->set ? NULL : set->logs};
    bool ticks = work->progress || set->observer || work->range.slides;
    return ok && scan_logs(&scan, &(scan_consumer){state, on_batch, ticks ? on_tick : NULL}, why);
}

static void end_pass(pass *state) {
    for (size_t i = 0; i < state->count; i++) pool_free(state->pools[i]);
    for (size_t i = 0; i < state->repeat_count; i++) free(state->repeats[i]);
    free(state->repeats);
}

/* Rows that will be asked for, or 0 if the measure is to be kept as it was chosen. */
static size_t rows_of(const job *work, const topic *wanted) {
    if (work->purpose == FOR_FILE) return 0;
    size_t rows = wanted->question.limit ? wanted->question.limit : LK_DEFAULT_ROWS;
    return rows > wanted->sizes.top.keep ? rows : wanted->sizes.top.keep;
}

static measure_plan plan_for_watch(const job *work, const topic *wanted, const watch *only) {
    return (measure_plan){
        lk__watch_period(only), *lk__watch_config(only),       only,
        rows_of(work, wanted),  wanted->selection.sum != NULL, .needs_wide_buckets = true};
}

static measure_plan plan_for_topic(pass *state, const topic *wanted, const lk_book *model) {
    const job *work = state->work;
    const input_set *set = state->set;
    measure_plan plan = {period_for_logs(work, wanted), .rows = rows_of(work, wanted),
                         .has_weights = wanted->selection.sum != NULL};
    plan.config = plan.period && keeps_buckets(work, wanted) ? lk_default_bucket_config()
                                                             : lk_default_config();
    plan.config.parts = wanted->parts;
    const lk_measure *beside = model ? measure_for(wanted, model) : NULL;
    if (beside) {
        lk_measure_info info = lk_measure_describe(beside);
        plan.config = info.config;
        if (info.period) plan.period = info.period;
    }
    plan.config = lk_config_overlay(plan.config, &wanted->sizes);
    bool is_watched = set->observer && work->purpose == FOR_ANSWER;
    plan.needs_wide_buckets = !is_watched && (wanted->question.half_life > 0 || set->has_pipe);
    return plan;
}

bool watch_keys(const job *work, const topic *wanted, lk_keys keys, watch **out, failure *why) {
    lk_options options = {.seed = work->seed, .allocator = &work->budget->allocator};
    lk_status status = lk__watch_new(out, period_for_logs(work, wanted), NULL, &options);
    if (!status)
        status =
            lk__watch_keys(*out, keys, !work->range.slides && !(wanted->question.half_life > 0));
    return budget_allowed(work->budget, status, why);
}

static bool any_records(const job *work, const input_set *set) {
    for (size_t i = 0; i < set->log_count * work->topic_count; i++)
        if (set->tallies[i].records) return true;
    return false;
}

bool count_logs(const job *work, input_set *set, const lk_book *model, origins *known,
                failure *why) {
    if (set->book) model = set->book;
    pass state = {work,
                  work->topic_count,
                  .seed = model ? lk_measure_describe(lk_book_measure(model, 0)).seed : work->seed,
                  .span = set->span,
                  .set = set,
                  .known = known,
                  .takes_fingerprints = work->purpose == FOR_FILE || set->file_count,
                  .noting = PTHREAD_MUTEX_INITIALIZER};
    if (work->range.slides) state.span = span_up_to(time(NULL), work->range.last);
    if (set->watched && !model && !watch_keys(work, work->topics, *set->watched, &set->watch, why))
        return false;
    for (size_t i = 0; i < state.count; i++) {
        const topic *wanted = &work->topics[i];
        state.plans[i] = set->watch ? plan_for_watch(work, wanted, set->watch)
                                    : plan_for_topic(&state, wanted, model);
        state.selections[i] = wanted->selection;
        state.selections[i].needs_time =
            work->range.is_set || state.plans[i].period || period_for_logs(work, wanted);
        set->with_time |= (uint32_t)state.selections[i].needs_time << i;
    }
    set->is_partial = true;
    bool ok = run_pass(&state, set, set->logs, why);
    set->is_partial = false;
    if (set->observer && set->observer->end) set->observer->end(set->observer->context);
    note_progress(work, set);
    if (ok && (!set->book || any_records(work, set))) ok = collect(&state, why);
    end_pass(&state);
    return ok;
}

bool count_logs_again(const job *work, const input_set *set, size_t topic_index, const watch *only,
                      lk_measure **out, failure *why) {
    const topic *wanted = &work->topics[topic_index];
    pass state = {work,
                  1,
                  {wanted->selection},
                  {plan_for_watch(work, wanted, only)},
                  .seed = lk__watch_seed(only),
                  .span = set->span};
    state.selections->needs_time = set->with_time >> topic_index & 1;
    log_input *logs = calloc(set->log_count, sizeof *logs);
    pick_tally *tallies = calloc(set->log_count, sizeof *tallies);
    bool ok = (logs && tallies) || failed(why, "out of memory");
    for (size_t i = 0; ok && i < set->log_count; i++)
        logs[i] = (log_input){set->logs[i].path, .picks = &tallies[i]};
    ok = ok && run_pass(&state, set, logs, why) && pool_take(state.pools[0], out, why);
    end_pass(&state);
    free(logs);
    free(tallies);
    return ok;
}
