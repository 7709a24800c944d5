/* Inside a measure. */
#ifndef LAKAR_BOOK_MEASURE_H
#define LAKAR_BOOK_MEASURE_H

#include <lakar/measure.h>

#include "book/timeline/timeline.h"

struct lk_measure {
    lk_summary *summary; /* the endless bucket, or else */
    lk_timeline *timeline;
};

const lk_options *lk__measure_options(const lk_measure *measure);

/* Releases the measure, but not what it holds. */
lk_measure lk__measure_unwrap(lk_measure *measure);

/* Periods that hold records, oldest first. Each is `every` long, or with 0 the whole of `span`.
 * `*period` starts as LK__BEFORE_PERIODS; false after the last. */
#define LK__BEFORE_PERIODS ((lk_span){INT64_MIN, INT64_MIN})
bool lk__measure_next_period(const lk_measure *measure, lk_span span, int64_t every,
                             lk_span *period);

/* lk_measure_merge() in two steps, as a summary's. */
typedef struct {
    bool is_timed;
    union {
        summary_merge whole;
        timeline_merge buckets;
    };
} measure_merge;

lk_status lk__measure_prepare_merge(measure_merge *merge, lk_measure *into, const lk_measure *from,
                                    unsigned flags, lk_error *why);
void lk__measure_end_merge(measure_merge *merge, bool commit);

#endif
