/* Gives each log an id, so that it is recognised if it is ever merged in again. */
#ifndef LAKAR_RUN_SHARDS_H
#define LAKAR_RUN_SHARDS_H

#include "engine/gather.h"

/* Writes the job's subject, and a shard for each log with records, into `contents`. */
bool record_provenance(const job *work, const log_inputs *logs, lk_contents *contents,
                       failure *why);

/* Adds the figures of one log, as far as it has been read. */
void add_log_to_shard(lk_shard *shard, const log_inputs *logs, size_t index);

#endif
