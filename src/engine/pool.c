#include "engine/pool.h"

#include "engine/layout.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    lk_summary *summary;
    bool guards_exactness;
} worker_state;

struct pool {
    const budget *budget;
    lk_config config;
    lk_options options;
    layout layout;
    lk_summary *watching; /* the pattern for every summary, if only some keys are counted */

    pthread_mutex_t lock;
    lk_summary *main;
    worker_state workers[];
};

static bool check(const pool *summaries, lk_status status, const lk_error *error, failure *why) {
    return budget_check(summaries->budget, status, error, summaries->config.parts, why);
}

static bool new_summary(const pool *summaries, lk_top_shape shape, lk_summary **out, failure *why) {
    if (summaries->watching)
        return check(summaries, lk_summary_copy(out, summaries->watching), NULL, why);
    lk_config config = summaries->config;
    lk_error error = {0};
    config.top = shape;
    return check(summaries, lk_summary_new(out, &config, &summaries->options, &error), &error, why);
}

static bool measure_fixed_parts(const pool *summaries, size_t *out, failure *why) {
    lk_config config = summaries->config;
    config.parts &= ~(unsigned)LK_TOP;
    *out = summaries->watching ? lk_summary_memory(summaries->watching)
                               : lk_summary_memory_for(&config);
    if (*out || !config.parts) return true;
    /* The sizes are not valid; the constructor says why. */
    lk_summary *never;
    lk_error error = {0};
    return check(summaries, lk_summary_new(&never, &config, &summaries->options, &error), &error,
                 why);
}

bool pool_new(pool **out, const job *work, const lk_config *config, uint64_t seed,
              const lk_keys *watch, failure *why) {
    pool *summaries = calloc(1, sizeof *summaries + work->threads * sizeof(worker_state));
    if (!summaries) return failed(why, "out of memory");
    summaries->budget = work->budget;
    summaries->config = watch ? (lk_config){0} : *config;
    summaries->options = (lk_options){.seed = seed, .allocator = &work->budget->allocator};
    pthread_mutex_init(&summaries->lock, NULL);
    lk_status status =
        watch ? lk_summary_new_watching(&summaries->watching, *watch, &summaries->options) : LK_OK;
    size_t fixed;
    if (!check(summaries, status, NULL, why) || !measure_fixed_parts(summaries, &fixed, why) ||
        !plan_layout(work, &summaries->config, fixed, &summaries->layout, why)) {
        pool_free(summaries);
        return false;
    }
    *out = summaries;
    return true;
}

void pool_free(pool *summaries) {
    if (!summaries) return;
    for (unsigned i = 0; i < summaries->layout.threads; i++)
        lk_summary_free(summaries->workers[i].summary);
    lk_summary_free(summaries->main);
    lk_summary_free(summaries->watching);
    pthread_mutex_destroy(&summaries->lock);
    free(summaries);
}

unsigned pool_threads(const pool *summaries) {
    return summaries->layout.threads;
}

static bool add_to_main(pool *summaries, lk_keys keys, const lk_weights *weights, failure *why) {
    pthread_mutex_lock(&summaries->lock);
    bool ok =
        (summaries->main ||
         new_summary(summaries, summaries->layout.main, &summaries->main, why)) &&
        check(summaries, lk_summary_add_many(summaries->main, keys, weights, NULL), NULL, why);
    pthread_mutex_unlock(&summaries->lock);
    return ok;
}

static bool hand_over(pool *summaries, worker_state *worker, failure *why) {
    lk_summary *finished = worker->summary;
    if (!finished) return true;
    worker->summary = NULL;
    lk_error error = {0};
    lk_status status = LK_OK;
    pthread_mutex_lock(&summaries->lock);
    if (summaries->main) {
        status = lk_summary_merge(summaries->main, finished, 0, &error);
        lk_summary_free(finished);
    } else {
        summaries->main = finished;
        if (summaries->config.parts & LK_TOP)
            status = lk_summary_reshape_top(finished, summaries->layout.main);
    }
    pthread_mutex_unlock(&summaries->lock);
    return check(summaries, status, &error, why);
}

static bool begin(pool *summaries, worker_state *worker, failure *why) {
    pthread_mutex_lock(&summaries->lock);
    worker->guards_exactness = summaries->main ? lk_summary_top_stays_exact(summaries->main, 1, 1)
                                               : summaries->config.parts & LK_TOP;
    pthread_mutex_unlock(&summaries->lock);
    const layout *plan = &summaries->layout;
    return new_summary(summaries, worker->guards_exactness ? plan->wide : plan->narrow,
                       &worker->summary, why);
}

static bool would_lose_exactness(const worker_state *worker, lk_keys keys) {
    if (!worker->guards_exactness) return false;
    size_t bytes = 0;
    for (size_t i = 0; i < keys.count; i++) bytes += ((const lk_key *)keys.items)[i].size;
    return !lk_summary_top_stays_exact(worker->summary, keys.count, bytes);
}

bool pool_add(pool *summaries, unsigned worker_index, lk_keys keys, const lk_weights *weights,
              failure *why) {
    if (summaries->layout.is_shared) return add_to_main(summaries, keys, weights, why);
    worker_state *worker = &summaries->workers[worker_index];
    if (!worker->summary && !begin(summaries, worker, why)) return false;
    if (would_lose_exactness(worker, keys))
        return hand_over(summaries, worker, why) && add_to_main(summaries, keys, weights, why);
    return check(summaries, lk_summary_add_many(worker->summary, keys, weights, NULL), NULL, why);
}

bool pool_take(pool *summaries, lk_summary **out, failure *why) {
    for (unsigned i = 0; i < summaries->layout.threads; i++)
        if (!hand_over(summaries, &summaries->workers[i], why)) return false;
    if (!summaries->main && !new_summary(summaries, summaries->layout.main, &summaries->main, why))
        return false;
    *out = summaries->main;
    summaries->main = NULL;
    return true;
}
