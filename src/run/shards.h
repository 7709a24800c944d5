/* Gives each log an id, so that it is recognised if it is ever merged in again. */
#ifndef LAKAR_RUN_SHARDS_H
#define LAKAR_RUN_SHARDS_H

#include "run/gather.h"

/* Writes the job's subject, and a shard for each log with records, into `contents`. */
bool record_provenance(const job *work, const log_inputs *logs, lk_contents *contents,
                       failure *why);

#endif
