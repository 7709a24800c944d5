/* Fits a sketch file's time buckets to what a job asks. */
#ifndef LAKAR_RUN_TIMED_FILES_H
#define LAKAR_RUN_TIMED_FILES_H

#include "engine/job.h"

/* What the job's span did to its inputs. Starts as zeros. */
typedef struct {
    uint64_t records_outside;
    bool any_inside, any_outside;
    time_extent outside; /* of the inputs, if nothing was inside */
    int64_t cut_period;  /* not 0 if the span cuts through buckets of this length, */
    lk_span answered;    /* and so this is what was answered */
    int64_t first_period;
    bool periods_differ; /* then a cut leaves the files covering different times */
} span_findings;

/* The error where a cut calls for reading an input again, and that is not possible. */
bool refuse_uneven_cut(const span_findings *found, failure *why);

void note_outside(span_findings *found, time_extent extent);

/* Notes it if a sliding span has moved on into its oldest bucket, which is still there whole. */
void note_slid_span(const job *work, const lk_timeline *timeline, span_findings *found);

/* Trims a file just loaded, and makes its buckets longer or sums them, as the job needs. If it has
 * any, `held` becomes the time from the first that is left to the last. */
bool fit_to_time_plan(const job *work, lk_contents *file, span_findings *found, lk_span *held,
                      failure *why);

/* All the buckets as one summary, with the timeline's provenance. */
bool sum_buckets(const job *work, const lk_timeline *timeline, lk_summary **out, failure *why);

/* Replaces a timeline by that sum. */
bool flatten(const job *work, lk_contents *contents, failure *why);

/* A copy of the bucket whose cuckoo filter is fullest. Such filters may have no sum. */
lk_status fullest_cuckoo(const lk_timeline *timeline, lk_summary **out);

#endif
