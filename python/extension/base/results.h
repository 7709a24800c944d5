/* The library's answers as numbers that carry their bounds (lakar/_results.py). Each function gives
 * a new reference, or raises. */
#ifndef LAKAR_PYTHON_BASE_RESULTS_H
#define LAKAR_PYTHON_BASE_RESULTS_H

#include "base/bridge.h"

bool results_init(void);

/* A plain int or Decimal. */
PyObject *amount_object(lk_amount amount);

/* A count of which only the upper bound is known. */
PyObject *upper_bound_object(uint64_t upper);
PyObject *answer_object(const lk_answer *answer);
PyObject *distinct_object(lk_interval interval);
PyObject *overlap_object(const lk_overlap *overlap);

/* These free the rankings, or raise for the status of the call that was to fill them. */
PyObject *take_ranking(lk_status status, lk_ranking *ranking);
PyObject *take_changes(lk_status status, lk_ranking *rose, lk_ranking *fell);

#define TOP_DOC                                                                                    \
    "The n heaviest keys (all for None), as a list of (key, count).\n\n"                           \
    "Counts that are mostly error, with upper > 2 * lower, are left out unless `doubtful`."
#define ESTIMATE_DOC "The key's count: its certain upper bound, which also carries `lower`."
#define ESTIMATE_MANY_DOC "estimate() for each key, as a list."
#define BOUNDS_DOC                                                                                 \
    "The estimate with its `likely_lower`, which is wrong for about delta of keys.\n\n"            \
    "The first call after a change reads every counter."
#define DISTINCT_DOC "How many distinct keys, with a 99% interval from `lower` to `upper`."
#define OVERLAP_DOC "Distinct keys in each, in both and in either, and their Jaccard index."

static inline lk_amount whole_amount(uint64_t units) {
    return (lk_amount){.units = units};
}

static inline lk_answer whole_answer(lk_bounds bounds) {
    return (lk_answer){.lower = whole_amount(bounds.lower), .upper = whole_amount(bounds.upper)};
}

#endif
