/* A timeline cut into few enough steps to draw. Each step is a merge of its buckets, so distinct
 * keys are never added up. */
#ifndef LAKAR_PAGES_REPORT_HISTORY_H
#define LAKAR_PAGES_REPORT_HISTORY_H

#include "pages/document/chart.h"

#include <lakar/question.h>

enum { MOVERS = 5 };

typedef struct {
    lk_span span;
    bool is_gap; /* a long stretch without events, shortened to one step */
    lk_amount total;
    lk_interval distinct;
} history_step;

typedef struct {
    lk_row row;   /* owns its key */
    int64_t time; /* of the step that differs from the one before */
} mover;

/* The keys with the largest changes one way, largest first, each key once. */
typedef struct {
    mover items[MOVERS];
    size_t count;
    lk_amount ceiling; /* no other key changed by more */
} mover_list;

typedef struct {
    int64_t period, step_length;
    size_t buckets, steps;
    bool has_totals, has_distinct;
    history_step step[MOST_POINTS];
    lk_answer *curves; /* see curve_of() */
    mover_list rose, fell;
} history;

/* `heaviest` may be NULL. There are no steps without buckets, or without figures to draw.
 * Release `out` with history_free(), also after a failure. */
lk_status trace_history(const lk_measure *measure, const lk_survey *survey,
                        const lk_table *heaviest, history *out);
void history_free(history *past);

/* The next multiple of `period` that is a round time, or else twice the length. */
int64_t longer_step(int64_t length, int64_t period);

/* The counts, step by step, of a row of `heaviest`. */
static inline lk_answer *curve_of(const history *past, size_t row) {
    return past->curves + row * past->steps;
}

#endif
