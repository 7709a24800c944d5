#include "engine/output/checkpoint.h"

#include "engine/output/replace.h"
#include "ingest/time/timestamp.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

/* False only if someone else has the lock: some file systems have no locks at all. */
static bool hold(checkpoint *file, struct stat *status) {
    int before = file->held;
    file->held = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file->held < 0 || fstat(file->held, status) != 0) *status = (struct stat){0};
    bool taken =
        file->held >= 0 && flock(file->held, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (before >= 0) close(before);
    return !taken;
}

bool checkpoint_open(checkpoint *out, const char *path, bool append, failure *why) {
    *out = (checkpoint){.path = path, .held = -1};
    struct stat status;
    if (strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return failed(why, "only a regular file can be added to or kept up to date, and %s is none",
                      path);
    if (!hold(out, &status))
        return failed(why, "another lakar is saving to %s; stop it, or choose another name", path);
    out->has_saved = status.st_size > 0;
    if (out->has_saved && !append)
        return failed_for(CAUSE_HOLDS_EARLIER_RUN, why, "%s holds what an earlier run saved", path);
    return true;
}

void checkpoint_close(checkpoint *file) {
    if (file->held >= 0) close(file->held);
    file->held = -1;
}

/* A named shard that the file lists already is carried on. */
static bool begin_shards(checkpoint *file, const job *work, const lk_book *book, failure *why) {
    char text[TIME_TEXT];
    snprintf(file->name, sizeof file->name, "stream from %s",
             time_format(work->topics->selection.now, text));
    uint64_t id = work->shard ? lk_shard_id(work->shard, strlen(work->shard)) : 0;
    if (!work->shard && getentropy(&id, sizeof id) != 0)
        return failed(why, "cannot draw an id for this run: %s", strerror(errno));
    for (size_t i = 0; i < work->topic_count; i++) {
        const lk_measure *measure = measure_for(&work->topics[i], book);
        const lk_shard *earlier =
            measure ? lk_provenance_find(lk_measure_provenance(measure), id) : NULL;
        file->shards[i] = earlier ? *earlier : (lk_shard){.id = id};
        file->shards[i].name = work->shard ? work->shard : file->name;
    }
    return true;
}

static bool list_run(checkpoint *file, const job *work, const input_set *so_far, failure *why) {
    if (!file->shards->name && !begin_shards(file, work, so_far->book, why)) return false;
    lk_status status = LK_OK;
    for (size_t i = 0; !status && i < work->topic_count; i++) {
        lk_shard shard = file->shards[i],
                 read = figures_of_logs(work, so_far, i, 0, so_far->log_count);
        lk_measure *measure = measure_for(&work->topics[i], so_far->book);
        shard.fingerprint += read.fingerprint;
        shard.records += read.records;
        shard.skipped += read.skipped;
        shard.rounded += read.rounded;
        if (!read.records || !measure) continue;
        lk_provenance_remove_shard(lk_measure_provenance(measure), shard.id);
        status = lk_measure_add_shard(measure, &shard, 0, NULL);
    }
    return budget_allowed(work->budget, status, why);
}

/* A file that was moved away is simply written again. */
static bool is_still_ours(const checkpoint *file) {
    struct stat now, ours;
    if (stat(file->path, &now) != 0) return true;
    return file->held >= 0 && fstat(file->held, &ours) == 0 && now.st_dev == ours.st_dev &&
           now.st_ino == ours.st_ino;
}

bool checkpoint_write(checkpoint *file, const job *work, const input_set *so_far, failure *why) {
    if (so_far->observer && !list_run(file, work, so_far, why)) return false;
    if (!is_still_ours(file))
        return failed(why, "%s was written by something else during this run, and is left as it is",
                      file->path);
    if (!save_book(file->path, so_far->book, why)) return false;
    struct stat status;
    return hold(file, &status) || failed(why, "another lakar has begun saving to %s", file->path);
}
