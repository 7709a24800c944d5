/* Reads logs on several threads and hands their keys, in batches, to a consumer. */
#ifndef LAKAR_ENGINE_SCAN_SCAN_H
#define LAKAR_ENGINE_SCAN_SCAN_H

#include "base/failure.h"
#include "ingest/select/selection.h"

/* What became of one input. */
typedef struct {
    uint64_t bytes;     /* read from the file, before decompression */
    uint64_t records;   /* counted */
    uint64_t filtered;  /* rejected by --where */
    uint64_t missing;   /* lacked a field */
    uint64_t malformed; /* not in the format */
    uint64_t rounded;   /* weights with more than six decimal places */
    uint64_t first_missing_line, first_malformed_line;
    char first_missing[128], first_malformed[128]; /* what was wrong on those lines */
    uint64_t head_hash; /* of the first 4 KiB of records: decompressed, without BOM or header */
    bool is_file;       /* it can be read again; false for a pipe */
    bool is_sketch;
    uint64_t device, inode;
} scan_tally;

typedef struct {
    void *context;
    /* Calls with one `worker` (below `threads`) never overlap. False stops the scan. */
    bool (*batch)(void *context, unsigned worker, size_t input, const record_batch *batch,
                  failure *why);
    /* Optional. Offered each input that starts with LK_MAGIC, is named *.lk, or has a damaged
     * magic, whole and on the calling thread; without it such an input is an error. */
    bool (*sketch_file)(void *context, size_t input, const void *data, size_t size, failure *why);
    /* Optional. Called about ten times a second, also while a pipe is idle, while `batch` is not
     * running anywhere and every whole line received from a pipe so far has been delivered.
     * `total` is 0 if unknown. Setting `*finish` ends the scan as if the input had ended. */
    bool (*tick)(void *context, uint64_t done, uint64_t total, bool *finish, failure *why);
} scan_consumer;

typedef struct {
    const selection *selection;
    const char *const *paths; /* "-" is standard input */
    size_t path_count;
    unsigned threads; /* at most: small inputs stay on the calling thread */
    /* For a second pass, the first one's tallies: exactly those bytes are read again, sketch files
     * are passed over, and an input that was rotated or truncated in between is an error. */
    const scan_tally *repeat;
} scan_job;

/* Buffers that one thread keeps resident while records are of ordinary size. */
#define SCAN_MEMORY_PER_THREAD ((size_t)2 << 20)

/* Fills one tally per path. Also fails if a field matched no record, or under --strict if any
 * record was missing or malformed. */
bool scan_inputs(const scan_job *job, const scan_consumer *consumer, scan_tally *tallies,
                 failure *why);

#endif
