/* Gives each log an id, so that the ledger recognises it if it is ever merged in again. */
#ifndef LAKAR_ENGINE_COUNT_SHARDS_H
#define LAKAR_ENGINE_COUNT_SHARDS_H

#include "engine/inputs.h"

/* Lists each log that gave the topic records, or all as one if the job names them. */
bool list_shards(const job *work, const input_set *set, size_t topic_index, lk_measure *measure,
                 failure *why);

#endif
