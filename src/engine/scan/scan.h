/* Reads logs on several threads and hands their keys, in batches, to a consumer. */
#ifndef LAKAR_ENGINE_SCAN_SCAN_H
#define LAKAR_ENGINE_SCAN_SCAN_H

#include "ingest/select/reader.h"
#include "ingest/streams/source.h"

/* One log, and what a scan found in it. */
typedef struct {
    const char *path;  /* "-" is standard input */
    source opened;     /* optional: the scan takes it over */
    pick_tally *picks; /* the caller's, zeroed, one for each selection; lines count from the top */

    uint64_t bytes;     /* read from the file, before decompression */
    uint64_t size;      /* of a file, when it was opened */
    uint64_t head_hash; /* of the first 4 KiB of records: decompressed, without BOM or header */
    uint64_t end_hash;  /* of the last bytes of a file, as they are stored */
    bool is_file;       /* it can be read again; false for a pipe */
    uint64_t device, inode;
} log_input;

typedef struct {
    void *context;
    /* Calls with one `worker` (below `threads`) never overlap. False stops the scan. */
    bool (*batch)(void *context, unsigned worker, size_t input, const record_batch *batch,
                  failure *why);
    /* Optional. Called about ten times a second, also while a pipe is idle, while `batch` is not
     * running anywhere and every whole line received from a pipe so far has been delivered.
     * `total` is 0 if unknown. Setting `*finish` ends the scan as if the input had ended. */
    bool (*tick)(void *context, uint64_t done, uint64_t total, bool *finish, failure *why);
} scan_consumer;

typedef struct {
    const selection *selections;
    size_t selection_count;
    log_input *logs;
    size_t log_count;
    unsigned threads; /* at most: small inputs stay on the calling thread */
    size_t open_logs; /* at most, apart from idle pipes; 0 for no limit */

    /* For a second pass, the first one's logs: exactly those bytes are read again, and an input
     * that was rotated or truncated in between is an error. */
    const log_input *repeat;
} scan_job;

/* Buffers that one thread keeps resident while records are of ordinary size. */
#define SCAN_MEMORY_PER_THREAD ((size_t)2 << 20)

/* Also fails if a field matched no record, or if a selection is strict and any record was missing
 * or malformed. */
bool scan_logs(const scan_job *job, const scan_consumer *consumer, failure *why);

#endif
