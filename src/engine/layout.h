/* Divides the memory budget among threads and their tables of top keys. Only sizes that merging
 * does not depend on are chosen here. */
#ifndef LAKAR_RUN_LAYOUT_H
#define LAKAR_RUN_LAYOUT_H

#include "engine/job.h"

typedef struct {
    unsigned threads;
    bool is_shared;    /* one summary under a lock: a copy per thread would not fit, or not help */
    lk_top_shape main; /* the result's table */
    lk_top_shape wide; /* a thread's while the result may still be exact */
    lk_top_shape narrow; /* a thread's after that: small enough to stay in cache */
} layout;

/* `fixed` is the memory of one summary without its top keys. */
bool plan_layout(const job *work, const lk_config *config, size_t fixed, layout *out, failure *why);

/* The table in which files are merged. */
lk_top_shape merging_shape(const job *work, size_t keep);

#endif
