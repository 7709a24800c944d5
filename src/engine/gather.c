#include "engine/gather.h"

#include "engine/combine.h"
#include "engine/pool.h"
#include "engine/shards.h"

#include <lakar/hash.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const job *work;
    const char *const *paths;
    combination *files;
    gathered *result; /* NULL unless this is the first pass over the logs */
    pool *pool;       /* logs go into one of these two */
    bucket_pool *buckets;
    uint64_t seed;
    bool records_shards;
    record_sieve sieve;
    lk_span span;
    pthread_mutex_t noting; /* guards files->found */
} pass;

static pass begin_pass(const job *work, const char *const *paths, combination *files) {
    return (pass){work,
                  paths,
                  files,
                  .seed = work->sizes.seed,
                  .span = current_span(&work->time),
                  .noting = PTHREAD_MUTEX_INITIALIZER};
}

static hashed_records within_span(pass *state, size_t input, hashed_records all,
                                  record_room *room) {
    hashed_records inside = records_within(all, state->span, room);
    if (!state->result || inside.keys.count == all.keys.count) return inside;
    state->result->logs.outside[input] += all.keys.count - inside.keys.count;
    time_extent extent = extent_of(all);
    pthread_mutex_lock(&state->noting);
    note_outside(&state->files->found, extent);
    pthread_mutex_unlock(&state->noting);
    return inside;
}

static bool on_batch(void *context, unsigned worker, size_t input, const record_batch *batch,
                     failure *why) {
    pass *state = context;
    if (!state->pool && !state->buckets)
        return failed(why, "%s is not a .lk file; make one from a log with 'lakar save'",
                      input_name(state->paths[input]));
    uint64_t hashes[RECORD_BATCH_MAX];
    record_room rooms[2];
    hashed_records records = {lk_byte_keys(batch->keys, batch->count), batch->weights,
                              batch->times};
    lk_hash_many(records.keys, state->seed, hashes);
    records.keys.hashes = hashes;
    if (state->work->time.has_span) records = within_span(state, input, records, &rooms[0]);
    if (state->sieve.sift) records = state->sieve.sift(state->sieve.context, records, &rooms[1]);
    if (records.keys.count == 0) return true;
    if (state->records_shards)
        state->result->logs.fingerprints[input] +=
            lk_fingerprint(records.keys, records.weights, records.times, state->seed);
    if (state->buckets) return bucket_pool_add(state->buckets, worker, records, why);
    return pool_add(state->pool, worker, records.keys, records.weights, why);
}

static bool on_sketch_file(void *context, size_t input, const void *data, size_t size,
                           failure *why) {
    pass *state = context;
    return combine_file(state->files, input_name(state->paths[input]), data, size, why);
}

/* Moves what the threads have counted into the sum. */
static bool collect_logs(pass *state, failure *why) {
    const log_inputs *logs = &state->result->logs;
    /* A sketch file that is not named as one shows only while the logs are read. */
    bool lists_logs = state->records_shards || state->files->files > 0;
    lk_contents piece = {0};
    bool ok = (state->buckets ? bucket_pool_take(state->buckets, &piece.timeline, why)
                              : pool_take(state->pool, &piece.summary, why)) &&
              (!lists_logs || record_provenance(state->work, logs, &piece, why));
    if (ok)
        return combine_piece(
            state->files, logs->count == 1 ? input_name(logs->paths[0]) : "the logs", piece, why);
    lk_contents_free(&piece);
    return false;
}

static void note_findings(const combination *files, gathered *out) {
    out->sketch_files = files->files;
    out->time = files->found;
    for (size_t i = 0; i < out->logs.count; i++) {
        out->time.records_outside += out->logs.outside[i];
        out->time.any_inside |= out->logs.tallies[i].records > out->logs.outside[i];
    }
}

static bool show_observer(pass *state, failure *why) {
    const job *work = state->work;
    if (!collect_logs(state, why)) return false;
    gathered so_far = *state->result;
    so_far.is_partial = true;
    note_findings(state->files, &so_far);
    const lk_contents *sum = &state->files->sum;
    bool flattens = sum->timeline && !work->time.keeps_buckets;
    if (!flattens) so_far.contents = *sum;
    bool ok = (!flattens || sum_buckets(work, sum->timeline, &so_far.contents.summary, why)) &&
              work->observer->look(work->observer->context, &so_far, why);
    if (flattens) lk_contents_free(&so_far.contents);
    return ok;
}

static bool slide(pass *state, failure *why) {
    state->span = current_span(&state->work->time);
    if (state->files->sum.timeline)
        lk_timeline_expire(state->files->sum.timeline, state->span.since);
    return bucket_pool_expire(state->buckets, state->span.since, why);
}

static bool on_tick(void *context, uint64_t done, uint64_t total, bool *finish, failure *why) {
    pass *state = context;
    const job *work = state->work;
    if (work->progress) work->progress(done, total);
    if (!state->result) return true;
    if (work->time.slides && state->buckets && !slide(state, why)) return false;
    return !work->observer || !work->observer->is_due(work->observer->context, done, finish) ||
           show_observer(state, why);
}

static bool run_pass(pass *state, size_t path_count, const scan_tally *repeat, scan_tally *tallies,
                     failure *why) {
    const job *work = state->work;
    selection wanted = work->selection;
    wanted.needs_time = state->buckets || (state->pool && work->time.has_span);
    unsigned threads = state->buckets ? bucket_pool_threads(state->buckets)
                       : state->pool  ? pool_threads(state->pool)
                                      : 1;
    scan_job scan = {&wanted, state->paths, path_count, threads, repeat};
    bool ticks = work->progress || work->observer || work->time.slides;
    scan_consumer consumer = {state, on_batch, on_sketch_file, ticks ? on_tick : NULL};
    return path_count == 0 || scan_inputs(&scan, &consumer, tallies, why);
}

bool is_named_like_sketch_file(const char *path) {
    size_t size = strlen(path);
    return size >= 3 && strcmp(path + size - 3, ".lk") == 0;
}

static bool read_sketch_file(const char *const *path, combination *files, failure *why) {
    pass state = begin_pass(files->work, path, files);
    scan_tally unused;
    return run_pass(&state, 1, NULL, &unused, why);
}

/* A span picks among the new records; only --last, as a limit on age, applies to the old. Buckets
 * past its end stay, since the clock may have been set back. */
static bool read_base(const job *work, combination *files, failure *why) {
    job loading = *work;
    loading.time.has_span = work->time.last != 0;
    loading.time.span.until = INT64_MAX;
    if (!work->time.every && !work->time.usual_period) loading.time.needs_buckets = NULL;
    files->work = &loading;
    bool ok = read_sketch_file(&work->base, files, why);
    files->work = work;
    files->found = (span_findings){0};
    return ok;
}

/* Files named *.lk go first, so that logs beside them can be counted with their sizes. */
static bool read_named_sketch_files(const job *work, combination *files, log_inputs *rest,
                                    failure *why) {
    if (work->base && !read_base(work, files, why)) return false;
    for (size_t i = 0; i < work->path_count; i++) {
        if (!is_named_like_sketch_file(work->paths[i]))
            rest->paths[rest->count++] = work->paths[i];
        else if (!read_sketch_file(&work->paths[i], files, why))
            return false;
    }
    return true;
}

/* Where the span cuts through a file's buckets it grows to hold them, for every input alike. Files
 * with shorter buckets have been trimmed too far by then, and are read again. */
static bool read_files_and_widen(job *work, combination *files, log_inputs *rest,
                                 span_findings *cut, failure *why) {
    while (read_named_sketch_files(work, files, rest, why)) {
        if (!files->found.cut_period) return true;
        *cut = files->found;
        work->time.span = cut->answered;
        files->found.cut_period = 0;
        if (!cut->periods_differ) return true;
        combination_free(files);
        *files = (combination){.work = work};
        rest->count = 0;
    }
    return false;
}

static bool new_log_pool(pass *state, failure *why) {
    const job *work = state->work;
    const lk_contents *model = state->files->pieces ? &state->files->sum : work->model;
    int64_t period = work->time.every ? work->time.every : work->time.usual_period;
    if (model && model->timeline) period = lk_timeline_describe(model->timeline).period;
    lk_config config =
        period && work->time.keeps_buckets ? lk_default_bucket_config() : lk_default_config();
    config.parts = work->log_parts;
    if (model) config = config_of(model, &state->seed);
    config = with_typed_sizes(config, &work->sizes);
    if ((config.parts & (LK_BLOOM | LK_CUCKOO)) && !config.capacity)
        return failed(why, "a filter needs --capacity: how many distinct keys it is to hold, in "
                           "all shards together");
    const lk_keys *watch = model ? NULL : work->watch;
    if (!period) return pool_new(&state->pool, work, &config, state->seed, watch, why);
    bucket_layout layout = {period, config, state->seed, work->time.wide_top, watch};
    return bucket_pool_new(&state->buckets, work, &layout, why);
}

static bool any_log_had_records(const log_inputs *logs) {
    for (size_t i = 0; i < logs->count; i++)
        if (logs->tallies[i].records) return true;
    return false;
}

static bool any_pipe_had_records(const log_inputs *logs) {
    for (size_t i = 0; i < logs->count; i++)
        if (logs->tallies[i].records && !logs->tallies[i].is_file) return true;
    return false;
}

static bool read_logs(const job *work, combination *files, gathered *out, failure *why) {
    const log_inputs *logs = &out->logs;
    pass state = begin_pass(work, logs->paths, files);
    state.result = out;
    state.records_shards = work->records_shards || files->files > 0;
    bool ok = (!work->takes_logs || new_log_pool(&state, why)) &&
              run_pass(&state, logs->count, NULL, logs->tallies, why);
    if (work->observer && work->observer->end) work->observer->end(work->observer->context);
    if (ok && !work->takes_logs && files->files < work->path_count)
        ok = failed(why, "an input is empty, and so not a .lk file");
    if (ok && work->takes_logs && (files->pieces == 0 || any_log_had_records(logs))) {
        /* It is too late to count all keys, or to take the fingerprint that a pipe is known by. */
        if (!state.records_shards && files->files > 0 &&
            (work->watch || any_pipe_had_records(logs)))
            ok = failed(why, "%s is a sketch file; name it *.lk to combine it with logs",
                        files->first);
        ok = ok && collect_logs(&state, why);
    }
    pool_free(state.pool);
    bucket_pool_free(state.buckets);
    return ok;
}

bool gather(const job *work, gathered *out, failure *why) {
    *out = (gathered){.logs = {calloc(work->path_count, sizeof *out->logs.paths),
                               calloc(work->path_count, sizeof *out->logs.tallies),
                               calloc(work->path_count, sizeof *out->logs.fingerprints),
                               calloc(work->path_count, sizeof *out->logs.outside), 0}};
    if (!out->logs.paths || !out->logs.tallies || !out->logs.fingerprints || !out->logs.outside)
        return failed(why, "out of memory");
    job widened = *work;
    combination files = {.work = &widened};
    span_findings cut = {0};
    bool ok = read_files_and_widen(&widened, &files, &out->logs, &cut, why) &&
              (!out->logs.count || read_logs(&widened, &files, out, why));
    if (!files.found.cut_period) {
        files.found.cut_period = cut.cut_period;
        files.found.answered = cut.answered;
    } else if (ok && (files.found.periods_differ || any_log_had_records(&out->logs))) {
        ok = refuse_uneven_cut(&files.found, why);
    }
    if (ok && files.sum.timeline && work->time.slides)
        note_slid_span(work, files.sum.timeline, &files.found);
    note_findings(&files, out);
    out->contents = files.sum;
    files.sum = (lk_contents){0};
    combination_free(&files);
    return ok && (!out->contents.timeline || work->time.keeps_buckets ||
                  flatten(work, &out->contents, why));
}

void gathered_free(gathered *result) {
    lk_contents_free(&result->contents);
    free(result->logs.paths);
    free(result->logs.tallies);
    free((void *)result->logs.fingerprints);
    free((void *)result->logs.outside);
    *result = (gathered){0};
}

bool can_recount(const gathered *result) {
    for (size_t i = 0; i < result->logs.count; i++)
        if (!result->logs.tallies[i].is_file) return false;
    return result->sketch_files == 0 && !result->is_partial;
}

static bool repeat_pass(pass *state, const gathered *first, failure *why) {
    scan_tally *tallies = calloc(first->logs.count, sizeof *tallies);
    bool ok = tallies ? run_pass(state, first->logs.count, first->logs.tallies, tallies, why)
                      : failed(why, "out of memory");
    free(tallies);
    return ok;
}

static bool repeat_into_summary(const job *work, const gathered *first, const lk_config *config,
                                const lk_keys *watch, lk_summary **out, failure *why) {
    pass state = begin_pass(work, first->logs.paths, NULL);
    bool ok = pool_new(&state.pool, work, config, state.seed, watch, why) &&
              repeat_pass(&state, first, why) && pool_take(state.pool, out, why);
    pool_free(state.pool);
    return ok;
}

bool recount(const job *work, const gathered *first, lk_keys keys, lk_summary **out, failure *why) {
    return repeat_into_summary(work, first, NULL, &keys, out, why);
}

bool recount_top_keys(const job *work, const gathered *first, lk_summary **out, failure *why) {
    lk_config config = with_typed_sizes(lk_default_config(), &work->sizes);
    config.parts = LK_TOP;
    return repeat_into_summary(work, first, &config, NULL, out, why);
}

bool recount_buckets(const job *work, const gathered *first, const bucket_layout *layout,
                     record_sieve sieve, lk_timeline **out, failure *why) {
    pass state = begin_pass(work, first->logs.paths, NULL);
    state.sieve = sieve;
    bool ok = bucket_pool_new(&state.buckets, work, layout, why) &&
              repeat_pass(&state, first, why) && bucket_pool_take(state.buckets, out, why);
    bucket_pool_free(state.buckets);
    return ok;
}
