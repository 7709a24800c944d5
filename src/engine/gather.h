/* Turns a job's inputs, logs and sketch files alike, into one summary or one timeline.
 *
 * The result is a timeline if the job's time plan keeps buckets, and it has a period or a sketch
 * file has buckets. In every other case it is a summary. */
#ifndef LAKAR_ENGINE_GATHER_H
#define LAKAR_ENGINE_GATHER_H

#include "engine/bucket_pool.h"
#include "engine/scan/scan.h"
#include "engine/timed_files.h"

#include <lakar/file.h>

/* The inputs that were not named *.lk, and what became of each. */
typedef struct {
    const char **paths;
    scan_tally *tallies;
    _Atomic uint64_t *fingerprints;
    _Atomic uint64_t *outside; /* of the records, those that fell outside the span */
    size_t count;
} log_inputs;

typedef struct gathered {
    lk_contents contents;
    log_inputs logs;
    size_t sketch_files;
    span_findings time;
    bool is_partial; /* the inputs are still being read */
} gathered;

/* Release `out` with gathered_free(), also after a failure. */
bool gather(const job *work, gathered *out, failure *why);
void gathered_free(gathered *result);

/* Whether all inputs were log files, which can be read again. */
bool can_recount(const gathered *result);

/* A second pass over the very bytes of the first, that counts just `keys`, exactly. */
bool recount(const job *work, const gathered *first, lk_keys keys, lk_summary **out, failure *why);

/* The same into top keys as wide as those of a job without time buckets. */
bool recount_top_keys(const job *work, const gathered *first, lk_summary **out, failure *why);

/* Optional: picks the records to count, into `room` if they are not all. */
typedef struct {
    hashed_records (*sift)(const void *context, hashed_records all, record_room *room);
    const void *context;
} record_sieve;

/* A second pass into a timeline. Release `*out`, which starts as NULL, also after a failure. */
bool recount_buckets(const job *work, const gathered *first, const bucket_layout *layout,
                     record_sieve sieve, lk_timeline **out, failure *why);

bool is_named_like_sketch_file(const char *path);

#endif
