/* Sums sketch files, and the summary of any logs, one at a time. */
#ifndef LAKAR_RUN_COMBINE_H
#define LAKAR_RUN_COMBINE_H

#include "engine/timed_files.h"

#include <lakar/file.h>

typedef struct {
    uint64_t shard;
    const char *file;
    lk_span span; /* of the buckets taken from that file; all time if it has none */
} shard_source;

/* The way out where a log and a sketch file counted different things. */
#define READ_LOG_ALIKE "give the log the -f, --sum and --where that 'lakar info' shows for the file"

/* Set `work` and zero the rest. */
typedef struct {
    const job *work;
    lk_contents sum;
    const char *first; /* the name of the first piece */
    size_t pieces, files;
    bool has_logs;
    span_findings found;
    shard_source *sources; /* where each shard came from, to name it if it comes again */
    size_t source_count, source_room;
} combination;

/* Loads a file, checks it against the job, and adds it. */
bool combine_file(combination *all, const char *name, const void *data, size_t size, failure *why);

/* Takes over `piece`, also when it fails. */
bool combine_piece(combination *all, const char *name, lk_contents piece, failure *why);

void combination_free(combination *all);

const lk_provenance *provenance_of(const lk_contents *contents);
lk_provenance *edit_provenance_of(lk_contents *contents);

/* The config and seed that build something which merges with `contents`. */
lk_config config_of(const lk_contents *contents, uint64_t *seed);

#endif
