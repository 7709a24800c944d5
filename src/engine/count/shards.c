#include "engine/count/shards.h"

#include <unistd.h>

static uint64_t text_id(const char *text) {
    return lk_shard_id(text, strlen(text));
}

/* A file is known by its first records, which copying, compressing and growing leave alone. A pipe
 * is known by its host and all of its keys. */
static lk_shard shard_of_log(const job *work, const input_set *set, size_t topic_index,
                             size_t index) {
    const log_input *log = &set->logs[index];
    lk_shard shard = figures_of_logs(work, set, topic_index, index, 1);
    shard.name = public_name(log->path);
    uint64_t identity[4] = {text_id(work->topics[topic_index].subject.filter), log->head_hash};
    /* Two windows that end at the clock are likely to overlap, so they stay the same shard. */
    if (work->range.is_set && !work->range.last)
        identity[0] += lk_shard_id(&set->span, sizeof(lk_span));
    if (!log->is_file) {
        char host[256] = {0};
        gethostname(host, sizeof host - 1);
        identity[1] = text_id(host);
        identity[2] = shard.fingerprint;
        identity[3] = shard.records;
    }
    shard.id = lk_shard_id(identity, sizeof identity);
    return shard;
}

bool list_shards(const job *work, const input_set *set, size_t topic_index, lk_measure *measure,
                 failure *why) {
    /* A page counts logs just as an answer does, which lists none unless a file is beside them. */
    unsigned flags = work->purpose == FOR_PAGE && !set->file_count ? LK_FORCE : work->flags;
    lk_status status = LK_OK;
    lk_error error;
    for (size_t i = 0; !status && i < (work->shard ? 1 : set->log_count); i++) {
        lk_shard shard = work->shard ? figures_of_logs(work, set, topic_index, 0, set->log_count)
                                     : shard_of_log(work, set, topic_index, i);
        if (work->shard) shard.id = text_id(shard.name = work->shard);
        if (shard.records) status = lk_measure_add_shard(measure, &shard, flags, &error);
    }
    if (status == LK_EDUPLICATE)
        return failed_for(CAUSE_REPEAT, why, "two logs begin with the same records: %s",
                          error.message);
    return budget_allowed(work->budget, status, why);
}
