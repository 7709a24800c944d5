/* A pass over the logs: one scan, one memory plan, and a pool for each measure. */
#ifndef LAKAR_ENGINE_COUNT_PASS_H
#define LAKAR_ENGINE_COUNT_PASS_H

#include "engine/files/sum.h"

/* Counts all the topics, and adds them to the set's book. They take the sizes of that book, if
 * there is one already, or else of `model`, which may be NULL. */
bool count_logs(const job *work, input_set *set, const lk_book *model, origins *known,
                failure *why);

/* Another pass over the very same bytes, for what a watch lets through of one topic. Release
 * `*out`, which starts as NULL, also after a failure. */
bool count_logs_again(const job *work, const input_set *set, size_t topic_index, const watch *only,
                      lk_measure **out, failure *why);

/* A watch on these keys, with the buckets that the topic needs. */
bool watch_keys(const job *work, const topic *wanted, lk_keys keys, watch **out, failure *why);

#endif
