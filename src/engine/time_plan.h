/* What a job does about time, and the window through which its records pass. */
#ifndef LAKAR_RUN_TIME_PLAN_H
#define LAKAR_RUN_TIME_PLAN_H

#include "ingest/select/selection.h"

#include <lakar/timeline.h>

/* All zeros if it does nothing about time. */
typedef struct {
    int64_t every;             /* the result has buckets of this length, whatever the inputs */
    int64_t usual_period;      /* otherwise that of logs, unless a file beside them has its own */
    bool keeps_buckets;        /* if not, they are summed into one summary */
    const char *needs_buckets; /* the option for which a sketch file must have them, if any */
    bool wide_top;             /* buckets track as many top keys as memory allows */
    int64_t half_life;

    bool has_span;
    lk_span span; /* as it was when the job began */
    int64_t last; /* its length, if --last gave it */
    bool ends_at_clock;
    bool slides; /* it follows the clock, because an input may go on for ever */
} time_plan;

/* The last `seconds` at `now`. It ends a little later, because clocks differ. */
lk_span span_up_to(int64_t now, int64_t seconds);

/* The plan's span at this moment. */
lk_span current_span(const time_plan *plan);

/* The longest round period, such as 5m or 1h, that is at most `seconds`; at least 1. */
int64_t round_period(int64_t seconds);

/* Records that have been hashed. `times` is NULL if the job does nothing about time. */
typedef struct {
    lk_keys keys;
    const lk_weights *weights;
    const int64_t *times;
} hashed_records;

/* Room for some of a batch's records. */
typedef struct {
    lk_key keys[RECORD_BATCH_MAX];
    uint64_t hashes[RECORD_BATCH_MAX], units[RECORD_BATCH_MAX];
    int64_t times[RECORD_BATCH_MAX];
    bool negative[RECORD_BATCH_MAX];
    lk_weights weights;
} record_room;

/* The records at these positions, in that order. */
hashed_records pick_records(hashed_records all, const uint16_t *positions, size_t count,
                            record_room *room);

/* The earliest and the latest time of at least one record. */
typedef struct {
    int64_t earliest, latest;
} time_extent;

time_extent extent_of(hashed_records records);

bool all_within(hashed_records records, lk_span span);

hashed_records records_marked(hashed_records all, const bool *marks, record_room *room);
hashed_records records_within(hashed_records all, lk_span span, record_room *room);

#endif
