#include "engine/shards.h"

#include "engine/combine.h"

#include <string.h>
#include <unistd.h>

static uint64_t text_id(const char *text) {
    return text ? lk_shard_id(text, strlen(text)) : lk_shard_id("", 0);
}

void add_log_to_shard(lk_shard *shard, const log_inputs *logs, size_t index) {
    const scan_tally *tally = &logs->tallies[index];
    shard->fingerprint += logs->fingerprints[index];
    shard->records += tally->records - logs->outside[index];
    shard->skipped += tally->missing + tally->malformed;
    shard->rounded += tally->rounded;
}

/* A file is known by its first records, which copying, compressing and growing leave alone. A pipe
 * is known by its host and all of its keys. */
static lk_shard shard_of_log(const job *work, const log_inputs *logs, size_t index) {
    const scan_tally *tally = &logs->tallies[index];
    /* Folders stay out of the file: it travels, and they may say who made it. */
    const char *path = input_name(logs->paths[index]), *slash = strrchr(path, '/');
    lk_shard shard = {.name = slash ? slash + 1 : path};
    add_log_to_shard(&shard, logs, index);
    uint64_t identity[4] = {text_id(work->subject.filter), tally->head_hash};
    /* Two windows of --last on one log are likely to overlap, so they stay the same shard. */
    if (work->time.has_span && !work->time.last)
        identity[0] += lk_shard_id(&work->time.span, sizeof(lk_span));
    if (!tally->is_file) {
        char host[256] = {0};
        gethostname(host, sizeof host - 1);
        identity[1] = text_id(host);
        identity[2] = shard.fingerprint;
        identity[3] = shard.records;
    }
    shard.id = lk_shard_id(identity, sizeof identity);
    return shard;
}

static bool add_shard(const job *work, lk_provenance *provenance, const lk_shard *shard,
                      bool may_repeat, failure *why) {
    if (shard->records == 0) return true;
    lk_status status = lk_provenance_add_shard(provenance, shard, may_repeat);
    if (status != LK_EDUPLICATE) return budget_check(work->budget, status, NULL, 0, why);
    return failed(
        why,
        "%s and %s begin with the same records, so they look like the same shard counted twice; "
        "leave one out, or use --force to count both",
        lk_provenance_find(provenance, shard->id)->name, shard->name);
}

bool record_provenance(const job *work, const log_inputs *logs, lk_contents *contents,
                       failure *why) {
    lk_provenance *provenance = edit_provenance_of(contents);
    if (work->subject.key &&
        !budget_check(work->budget, lk_provenance_set_subject(provenance, work->subject), NULL, 0,
                      why))
        return false;
    if (work->observer) return true;
    if (work->shard) {
        lk_shard batch = {.id = text_id(work->shard), .name = work->shard};
        for (size_t i = 0; i < logs->count; i++) add_log_to_shard(&batch, logs, i);
        return add_shard(work, provenance, &batch, false, why);
    }
    bool may_repeat =
        work->force || !(config_of(contents, NULL).parts & (LK_CMS | LK_TOP | LK_EXACT));
    for (size_t i = 0; i < logs->count; i++) {
        lk_shard shard = shard_of_log(work, logs, i);
        if (!add_shard(work, provenance, &shard, may_repeat, why)) return false;
    }
    return true;
}
