/* Some inputs that make one book, and what became of them. */
#ifndef LAKAR_ENGINE_INPUTS_H
#define LAKAR_ENGINE_INPUTS_H

#include "engine/job.h"
#include "engine/scan/scan.h"

struct input_set;

/* Looks at the book while the logs are still being read. */
typedef struct {
    void *context;
    /* Asked about ten times a second. `done` grows with the input; `*finish` ends the reading. */
    bool (*is_due)(void *context, uint64_t done, bool *finish);
    bool (*look)(void *context, struct input_set *so_far, failure *why);
    void (*end)(void *context); /* optional: the reading is over */
} observer;

typedef struct {
    const char *path;
    source opened; /* if it cannot be opened again */
} sketch_input;

/* What one topic took from one log, beyond its tally. */
typedef struct {
    _Atomic uint64_t fingerprint;
    _Atomic uint64_t outside; /* of its records, those outside the range */
} log_share;

/* Set `paths` and any of what follows it, and zero the rest. Release with input_set_free(). */
typedef struct input_set {
    const char *const *paths; /* "-" is standard input */
    size_t path_count;
    bool refuses_logs;
    bool keeps_all_measures;  /* of its file, whatever the job takes */
    const char *base;         /* a sketch file to which the others are added */
    const lk_book *model;     /* logs are counted with its sizes, unless a file is beside them */
    const lk_keys *watched;   /* if there are only logs, count just these keys, exactly */
    const observer *observer; /* then the logs are not listed as shards */

    sketch_input *files;
    size_t file_count; /* a base counts as one */
    log_input *logs;
    size_t log_count;
    bool has_pipe;
    size_t decoder_memory; /* the most that any log takes while it is open */
    pick_tally *tallies;   /* these two have one for each log and topic */
    log_share *shares;

    lk_book *book;
    watch *watch;       /* through which it was counted, or NULL */
    lk_span span;       /* of the range, as it was widened */
    uint32_t with_time; /* a bit for each topic whose records need a time */
    range_findings found;
    range_cut cut;   /* of all the sets of a job; only the first has it */
    bool is_partial; /* the logs are still being read */
} input_set;

/* Tells the sketch files from the logs by their first bytes, after any compression. Given
 * `presumed`, it may take a long run of small files for logs unseen, and then sets that. It does so
 * only if every input can be read again. */
bool sort_inputs(const job *work, input_set *sets, size_t count, bool *presumed, failure *why);
void input_set_free(input_set *set);

/* Whether none of these is a pipe or the like. */
bool can_read_again(const char *const *paths, size_t count);

/* Whether the book came wholly from log files, which can be read again. */
bool can_count_again(const input_set *set);

/* The figures of one topic's records in some of the logs, as far as those have been read. */
lk_shard figures_of_logs(const job *work, const input_set *set, size_t topic_index, size_t first,
                         size_t count);

#endif
