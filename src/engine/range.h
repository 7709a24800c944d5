/* The range of time that a job asks about, and what that does to its inputs. */
#ifndef LAKAR_ENGINE_RANGE_H
#define LAKAR_ENGINE_RANGE_H

#include "book/questions/watch.h"

/* All zeros if there is none. */
typedef struct {
    bool is_set;
    lk_span span; /* as it was when the job began */
    int64_t last; /* its length, if it was given as one */
    bool ends_at_clock;
    bool slides; /* it follows the clock, because an input may go on for ever */
} time_range;

/* The last `seconds` at `now`. It ends a little later, because clocks differ. */
lk_span span_up_to(int64_t now, int64_t seconds);

/* The longest round period, such as 5m or 1h, that is at most `seconds`; at least 1. */
int64_t round_period(int64_t seconds);

/* What a range left out of some inputs. Starts as zeros. */
typedef struct {
    uint64_t records_outside;
    bool any_inside, any_outside;
    int64_t earliest, latest; /* of the inputs, if nothing was inside */
} range_findings;

/* Where a range cuts through buckets. Starts as zeros. */
typedef struct {
    int64_t period;   /* not 0 if it cuts through buckets of this length, */
    lk_span answered; /* and so this is what was answered */
    int64_t first_period;
    bool periods_differ; /* then a cut leaves the measures covering different times */
} range_cut;

void note_outside(range_findings *found, int64_t earliest, int64_t latest);

/* Drops the buckets that `span` does not touch. */
void trim_to_span(lk_measure *measure, lk_span span, range_findings *found, range_cut *cut);

/* Notes it if a sliding range has moved on into its oldest bucket, which is still there whole. */
void note_slide(const time_range *range, const lk_measure *measure, range_cut *cut);

bool all_within(lk_records records, lk_span span);
lk_records records_within(lk_records all, lk_span span, record_room *room);

#endif
