/* The failures that have a way out. The engine says what went wrong; only a front end knows the
 * options that would mend it. */
#ifndef LAKAR_ENGINE_CAUSE_H
#define LAKAR_ENGINE_CAUSE_H

#include "base/failure.h"

typedef enum {
    CAUSE_NONE,
    /* Memory ran out: */
    CAUSE_MEMORY,
    CAUSE_MEMORY_FOR_KEYS, /* in a table of every key */
    CAUSE_MEMORY_FOR_BUCKETS,
    CAUSE_MEMORY_FOR_SIZES,
    CAUSE_MEMORY_FOR_KEEP,
    CAUSE_LOAD_LIMIT,
    /* A structure: */
    CAUSE_NEEDS_CAPACITY,
    CAUSE_FULL,
    CAUSE_FULL_OVER_TIME,
    CAUSE_OVERFLOW,
    /* A log: */
    CAUSE_STRICT,
    CAUSE_NO_SUCH_WORD,
    CAUSE_NOT_A_SKETCH,
    /* A file is not as the job needs it: */
    CAUSE_WHICH_MEASURE,
    CAUSE_SAVED_SUBJECT, /* `field` */
    CAUSE_SAVED_SIZE,    /* `field` */
    CAUSE_LACKS_PARTS,   /* `parts` */
    CAUSE_LACKS_BUCKETS,
    CAUSE_NO_MULTIPLE,
    CAUSE_CUTS_BASE, /* `field` */
    /* Two inputs do not go together: */
    CAUSE_REPEAT,
    CAUSE_SUBJECTS,
    CAUSE_LOG_SUBJECT,
    CAUSE_MEASURES,
    CAUSE_LOG_MEASURES,
    CAUSE_PARTS,
    CAUSE_NO_COMMON_PARTS,
    CAUSE_PERIODS,
    CAUSE_ONE_HAS_BUCKETS,
    CAUSE_SIZES,
    /* A shard cannot be taken out: */
    CAUSE_SATURATED,
    CAUSE_LOG_ABSENT,
    /* A file that a run keeps: */
    CAUSE_HOLDS_EARLIER_RUN,
    CAUSE_TAKEN,
    CAUSE_EMPTIES,
    CAUSES
} failure_cause;

/* `return failed_for(CAUSE_..., why, ...)`, as failed(). */
#define failed_for(kind, why, ...) ((why)->cause = (kind), failed((why), __VA_ARGS__))

#endif
