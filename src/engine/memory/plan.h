/* The one memory plan: divides the budget among measures, decoders, threads and their tables of top
 * keys. Only sizes that merging does not depend on are chosen here. */
#ifndef LAKAR_ENGINE_MEMORY_PLAN_H
#define LAKAR_ENGINE_MEMORY_PLAN_H

#include "book/questions/watch.h"
#include "engine/memory/budget.h"

/* A measure that is to be counted from logs. */
typedef struct {
    int64_t period;
    lk_config config;
    const watch *only; /* optional */
    size_t rows;       /* of top keys that will be asked for; 0 if it is to be saved */
    bool has_weights;
    bool needs_wide_buckets; /* narrow tables are faster, but need a second pass to fall back on */

    /* Set by the plan. */
    bool has_copies;     /* threads may count on their own; otherwise they take turns */
    lk_top_shape shared; /* the result's table */
    lk_top_shape wide;   /* a thread's while the result may still be exact; 0 if that is no aim */
    lk_top_shape narrow; /* a thread's otherwise: small enough to stay in cache */
    bool may_shrink;     /* the tables of its buckets are wider than they have to be */
} measure_plan;

typedef struct {
    measure_plan *measures;
    size_t count;
    size_t decoder_memory; /* the most that any one log takes while it is open */
    unsigned threads;      /* at most; the plan lowers it */
    size_t open_logs;      /* the same */
} memory_plan;

bool plan_memory(memory_plan *plan, const budget *account, failure *why);

/* The table in which the files of one of `count` measures are merged. */
lk_top_shape merging_shape(const budget *account, size_t count, size_t keep);

/* A bucket's table, half as large; false if it is as small as it gets. */
bool shrink_bucket_shape(lk_top_shape *shape);

#endif
