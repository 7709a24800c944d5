/* Turns a job's inputs, logs and sketch files alike, into one summary. */
#ifndef LAKAR_RUN_GATHER_H
#define LAKAR_RUN_GATHER_H

#include "run/job.h"
#include "run/scan.h"

#include <lakar/file.h>

/* The inputs that were not named *.lk, and what became of each. */
typedef struct {
    const char **paths;
    scan_tally *tallies;
    _Atomic uint64_t *fingerprints;
    size_t count;
} log_inputs;

typedef struct {
    lk_contents contents;
    log_inputs logs;
    size_t sketch_files;
} gathered;

/* Release `out` with gathered_free(), also after a failure. */
bool gather(const job *work, gathered *out, failure *why);
void gathered_free(gathered *result);

/* Whether all inputs were log files, which can be read again. */
bool can_recount(const gathered *result);

/* A second pass over the very bytes of the first, that counts just `keys`, exactly. */
bool recount(const job *work, const gathered *first, lk_keys keys, lk_summary **out, failure *why);

bool is_named_like_sketch_file(const char *path);

#endif
