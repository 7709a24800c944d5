/* One open input of a scan, and the steps that the thread holding it takes. */
#ifndef LAKAR_ENGINE_SCAN_INPUT_H
#define LAKAR_ENGINE_SCAN_INPUT_H

#include "engine/scan/scan.h"
#include "ingest/select/planning.h"
#include "ingest/select/reader.h"
#include "ingest/streams/source.h"

typedef struct scan_input {
    size_t index;
    log_input *log;
    const log_input *repeat; /* NULL in a first pass */
    source source;
    layout plan;
    name_list names;
    bool planned;
    uint64_t preamble_lines;

    /* For the scheduler, under its lock. */
    struct scan_input *next;
    enum { INPUT_READY, INPUT_IDLE, INPUT_HELD, INPUT_DRAINED } state;
    unsigned workers;
    uint64_t blocks; /* handed out */
    uint64_t lines;  /* in the blocks that are finished */
} scan_input;

/* Opens the input if need be and gives its next block, perhaps empty, with the layout for it. If
 * `eager`, an idle pipe's format is judged by what it has given. */
flow scan_input_next(scan_input *in, const query *wanted, bool eager, window *view, lk_key *block,
                     layout *plan, failure *why);

/* Completes the log's findings and checks that the file is still what was read. */
bool scan_input_finish(scan_input *in, failure *why);

void scan_input_free(scan_input *in);

/* What the inputs add up to. Set `wanted` and zero the rest. */
typedef struct {
    const query *wanted;
    uint32_t seen;        /* a bit for each field that some record had */
    const format *format; /* of the first input with records */
    name_list names;
    size_t example;
} scan_findings;

/* Fails if a selection is strict and a record was skipped, or if the scan was `complete` and no
 * record had some field. */
bool scan_verdict(const scan_job *job, const scan_findings *found, bool complete, failure *why);

#endif
