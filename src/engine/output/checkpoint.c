#include "engine/output/checkpoint.h"

#include "engine/combine.h"
#include "engine/output/replace.h"
#include "engine/shards.h"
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
        return failed(why, "--checkpoint and --append need -o to name a regular file");
    if (!hold(out, &status))
        return failed(why, "another lakar is saving to %s; stop it, or choose another name", path);
    out->has_saved = status.st_size > 0;
    if (out->has_saved && !append)
        return failed(why,
                      "%s holds what an earlier run saved; carry on from it with --append, or move "
                      "it away",
                      path);
    return true;
}

void checkpoint_close(checkpoint *file) {
    if (file->held >= 0) close(file->held);
    file->held = -1;
}

/* A named shard that the file lists already is carried on. */
static bool begin_shard(checkpoint *file, const job *work, const lk_provenance *saved,
                        failure *why) {
    if (work->shard) {
        uint64_t id = lk_shard_id(work->shard, strlen(work->shard));
        const lk_shard *earlier = lk_provenance_find(saved, id);
        file->shard = earlier ? *earlier : (lk_shard){.id = id};
        file->shard.name = work->shard;
        return true;
    }
    char text[TIME_TEXT];
    snprintf(file->name, sizeof file->name, "stream from %s",
             time_format(work->selection.now, text));
    file->shard.name = file->name;
    return getentropy(&file->shard.id, sizeof file->shard.id) == 0 ||
           failed(why, "cannot draw an id for this run (%s); name it with --shard",
                  strerror(errno));
}

bool checkpoint_name_shard(checkpoint *file, const job *work, gathered *so_far, failure *why) {
    lk_provenance *provenance = edit_provenance_of(&so_far->contents);
    if (!file->shard.name && !begin_shard(file, work, provenance, why)) return false;
    lk_shard shard = file->shard;
    for (size_t i = 0; i < so_far->logs.count; i++) add_log_to_shard(&shard, &so_far->logs, i);
    if (shard.records == 0) return true;
    lk_provenance_remove_shard(provenance, shard.id);
    return budget_check(work->budget, lk_provenance_add_shard(provenance, &shard, false), NULL, 0,
                        why);
}

/* A file that was moved away is simply written again. */
static bool is_still_ours(const checkpoint *file) {
    struct stat now, ours;
    if (stat(file->path, &now) != 0) return true;
    return file->held >= 0 && fstat(file->held, &ours) == 0 && now.st_dev == ours.st_dev &&
           now.st_ino == ours.st_ino;
}

bool checkpoint_write(checkpoint *file, const lk_contents *contents, failure *why) {
    if (!is_still_ours(file))
        return failed(why, "%s was written by something else during this run, and is left as it is",
                      file->path);
    if (!save_contents(file->path, contents, why)) return false;
    struct stat status;
    return hold(file, &status) || failed(why, "another lakar has begun saving to %s", file->path);
}
