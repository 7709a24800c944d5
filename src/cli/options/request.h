/* From the options typed to a job, and from the job to its gathered inputs. */
#ifndef LAKAR_CLI_OPTIONS_REQUEST_H
#define LAKAR_CLI_OPTIONS_REQUEST_H

#include "cli/options/options.h"
#include "engine/gather.h"

/* Which structures a verb uses; see `job`. */
typedef struct {
    unsigned from_logs, useful, needed;
} verb_needs;

/* Points into itself, so it must stay where it is. */
typedef struct {
    job work;
    budget budget;
    selection_text subject;
} request;

selection selection_from(const options *given);

bool sizes_from(const options *given, typed_sizes *out, failure *why);

bool request_init(request *out, const options *given, verb_needs needs, failure *why);

/* gather(), with progress and remarks on what was skipped or assumed. */
bool gather_and_remark(const job *work, gathered *out, failure *why);

/* The same for one path, whatever the job's are. */
bool gather_one(const job *work, const char *const *path, gathered *out, failure *why);

/* The job's two inputs, apart. A log beside a sketch file is counted with that file's sizes; two
 * files must have counted the same thing. Release both sides, also after a failure. */
bool gather_pair(const job *work, gathered sides[2], failure *why);

void remark_on_tallies(const char *const *paths, const scan_tally *tallies, size_t count);

#endif
