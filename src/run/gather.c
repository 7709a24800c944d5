#include "run/gather.h"

#include "run/combine.h"
#include "run/pool.h"
#include "run/shards.h"

#include <lakar/hash.h>

#include <stdlib.h>
#include <string.h>

typedef struct {
    const job *work;
    const char *const *paths;
    combination *files;
    pool *pool;
    uint64_t seed;
    _Atomic uint64_t *fingerprints; /* NULL if shards are not recorded */
} pass;

static bool on_batch(void *context, unsigned worker, size_t input, const record_batch *batch,
                     failure *why) {
    pass *state = context;
    if (!state->pool)
        return failed(why, "%s is not a .lk file; make one from a log with 'lakar save'",
                      input_name(state->paths[input]));
    uint64_t hashes[RECORD_BATCH_MAX];
    lk_keys keys = lk_byte_keys(batch->keys, batch->count);
    lk_hash_many(keys, state->seed, hashes);
    keys.hashes = hashes;
    if (state->fingerprints)
        state->fingerprints[input] +=
            lk_fingerprint(keys, batch->weights, batch->times, state->seed);
    return pool_add(state->pool, worker, keys, batch->weights, why);
}

static bool on_sketch_file(void *context, size_t input, const void *data, size_t size,
                           failure *why) {
    pass *state = context;
    return combine_file(state->files, input_name(state->paths[input]), data, size, why);
}

static bool on_tick(void *context, uint64_t done, uint64_t total, bool *finish, failure *why) {
    (void)finish, (void)why;
    ((pass *)context)->work->progress(done, total);
    return true;
}

static bool run_pass(pass *state, size_t path_count, const scan_tally *repeat, scan_tally *tallies,
                     failure *why) {
    const job *work = state->work;
    scan_job scan = {&work->selection, state->paths, path_count,
                     state->pool ? pool_threads(state->pool) : 1, repeat};
    scan_consumer consumer = {state, on_batch, on_sketch_file, work->progress ? on_tick : NULL};
    return path_count == 0 || scan_inputs(&scan, &consumer, tallies, why);
}

bool is_named_like_sketch_file(const char *path) {
    size_t size = strlen(path);
    return size >= 3 && strcmp(path + size - 3, ".lk") == 0;
}

/* Files named *.lk go first, so that logs beside them can be counted with their sizes. */
static bool read_named_sketch_files(const job *work, combination *files, log_inputs *rest,
                                    failure *why) {
    for (size_t i = 0; i < work->path_count; i++) {
        pass state = {work, &work->paths[i], .files = files};
        scan_tally unused;
        if (!is_named_like_sketch_file(work->paths[i]))
            rest->paths[rest->count++] = work->paths[i];
        else if (!run_pass(&state, 1, NULL, &unused, why))
            return false;
    }
    return true;
}

static bool new_log_pool(pass *state, failure *why) {
    const job *work = state->work;
    const lk_contents *model = state->files->pieces ? &state->files->sum : work->model;
    lk_config config = lk_default_config();
    config.parts = work->log_parts;
    state->seed = work->sizes.seed;
    if (model) config = config_of(model, &state->seed);
    config = with_typed_sizes(config, &work->sizes);
    if ((config.parts & (LK_BLOOM | LK_CUCKOO)) && !config.capacity)
        return failed(why, "a filter needs --capacity: how many distinct keys it is to hold, in "
                           "all shards together");
    return pool_new(&state->pool, work, &config, state->seed, model ? NULL : work->watch, why);
}

static bool any_log_had_records(const log_inputs *logs) {
    for (size_t i = 0; i < logs->count; i++)
        if (logs->tallies[i].records) return true;
    return false;
}

static bool read_logs(const job *work, combination *files, log_inputs *logs, size_t *sketch_files,
                      failure *why) {
    size_t named_files = files->pieces;
    bool records_shards = work->records_shards || named_files > 0;
    pass state = {work, logs->paths, files,
                  .fingerprints = records_shards ? logs->fingerprints : NULL};
    bool ok = (!work->takes_logs || new_log_pool(&state, why)) &&
              run_pass(&state, logs->count, NULL, logs->tallies, why);
    *sketch_files = files->pieces;
    if (ok && !state.pool && files->pieces < work->path_count)
        ok = failed(why, "an input is empty, and so not a .lk file");
    if (ok && state.pool && (files->pieces == 0 || any_log_had_records(logs))) {
        lk_contents piece = {0};
        if (work->watch && named_files == 0 && files->pieces > 0)
            ok = failed(why, "%s is a sketch file; name it *.lk to combine it with logs",
                        files->first);
        ok = ok && pool_take(state.pool, &piece.summary, why) &&
             (!records_shards || record_provenance(work, logs, &piece, why));
        if (ok)
            ok = combine_piece(files, logs->count == 1 ? input_name(logs->paths[0]) : "the logs",
                               piece, why);
        else
            lk_contents_free(&piece);
    }
    pool_free(state.pool);
    return ok;
}

bool gather(const job *work, gathered *out, failure *why) {
    *out = (gathered){.logs = {calloc(work->path_count, sizeof *out->logs.paths),
                               calloc(work->path_count, sizeof *out->logs.tallies),
                               calloc(work->path_count, sizeof *out->logs.fingerprints), 0}};
    if (!out->logs.paths || !out->logs.tallies || !out->logs.fingerprints)
        return failed(why, "out of memory");
    combination files = {.work = work};
    bool ok = read_named_sketch_files(work, &files, &out->logs, why);
    out->sketch_files = files.pieces;
    if (ok && out->logs.count) ok = read_logs(work, &files, &out->logs, &out->sketch_files, why);
    out->contents = files.sum;
    files.sum = (lk_contents){0};
    combination_free(&files);
    return ok;
}

void gathered_free(gathered *result) {
    lk_contents_free(&result->contents);
    free(result->logs.paths);
    free(result->logs.tallies);
    free((void *)result->logs.fingerprints);
    *result = (gathered){0};
}

bool can_recount(const gathered *result) {
    for (size_t i = 0; i < result->logs.count; i++)
        if (!result->logs.tallies[i].is_file) return false;
    return result->sketch_files == 0;
}

bool recount(const job *work, const gathered *first, lk_keys keys, lk_summary **out, failure *why) {
    pass state = {work, first->logs.paths, .seed = work->sizes.seed};
    scan_tally *tallies = calloc(first->logs.count, sizeof *tallies);
    if (!tallies) return failed(why, "out of memory");
    bool ok = pool_new(&state.pool, work, NULL, state.seed, &keys, why) &&
              run_pass(&state, first->logs.count, first->logs.tallies, tallies, why) &&
              pool_take(state.pool, out, why);
    pool_free(state.pool);
    free(tallies);
    return ok;
}
