#include "engine/output/checkpoint.h"

#include "engine/gather.h"
#include "engine/output/replace.h"
#include "ingest/time/timestamp.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RETRY_MICROSECONDS = 5000 };

/* A lock of one byte is a turn, and one of two bytes is held for good. Locks of this kind reach
 * other machines over NFS, given a writable descriptor. */
static struct flock lock_for(bool is_endless) {
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1 + is_endless};
}

/* False only if someone else has it: some file systems have no locks at all. */
static bool try_lock(int descriptor, bool is_endless) {
    struct flock lock = lock_for(is_endless);
    return fcntl(descriptor, F_OFD_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

static bool is_held_for_good(int descriptor) {
    struct flock lock = lock_for(false);
    return fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK &&
           lock.l_len == lock_for(true).l_len;
}

static bool is_at(int descriptor, const char *path) {
    struct stat now, ours;
    return stat(path, &now) == 0 && fstat(descriptor, &ours) == 0 && now.st_dev == ours.st_dev &&
           now.st_ino == ours.st_ino;
}

void checkpoint_close(checkpoint *file) {
    if (file->held >= 0) close(file->held);
    file->held = -1;
}

/* Whoever has the turn replaces the file, so each attempt opens it anew. */
static bool wait_for_turn(checkpoint *file, failure *why) {
    for (;; usleep(RETRY_MICROSECONDS)) {
        checkpoint_close(file);
        file->held = open(file->path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
        if (file->held < 0)
            return errno == ENOENT ||
                   failed(why, "cannot write %s: %s", file->path, strerror(errno));
        struct stat status;
        if (try_lock(file->held, file->is_endless) && is_at(file->held, file->path)) {
            file->has_saved = fstat(file->held, &status) == 0 && status.st_size > 0;
            return true;
        }
        if (is_held_for_good(file->held))
            return failed(why, "another lakar is saving to %s; stop it, or choose another name",
                          file->path);
    }
}

bool checkpoint_open(checkpoint *out, const char *path, bool append, bool is_endless,
                     failure *why) {
    *out = (checkpoint){.path = path, .held = -1, .appends = append, .is_endless = is_endless};
    struct stat status;
    if (strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return failed(why, "only a regular file can be added to or kept up to date, and %s is none",
                      path);
    return wait_for_turn(out, why) &&
           (append || !out->has_saved ||
            failed_for(CAUSE_HOLDS_EARLIER_RUN, why, "%s holds what an earlier run saved", path));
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

typedef struct {
    const checkpoint *file;
    int next; /* the file that is to take the place of the one held */
} handover;

/* The new file is locked before anyone can see it. One that was moved away is simply written again.
 */
static bool lock_successor(void *context, int descriptor, failure *why) {
    handover *state = context;
    const checkpoint *file = state->file;
    if (file->held >= 0 && access(file->path, F_OK) == 0 && !is_at(file->held, file->path))
        return failed(why, "%s was written by something else during this run, and is left as it is",
                      file->path);
    state->next = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    return (state->next >= 0 && try_lock(state->next, file->is_endless)) ||
           failed(why, "cannot lock %s: %s", file->path, strerror(errno));
}

static bool write_and_hold(checkpoint *file, const input_set *so_far, failure *why) {
    handover state = {file, -1};
    output to = {file->path,     so_far->paths, so_far->path_count,
                 lock_successor, &state,        file->held < 0 || access(file->path, F_OK) != 0};
    bool ok = save_book(&to, so_far->book, why);
    if (ok) {
        checkpoint_close(file);
        file->held = state.next;
    } else if (state.next >= 0) {
        close(state.next);
    }
    return ok;
}

/* A file that is not there cannot be locked. So of the runs that set out to make it one succeeds,
 * and the others then add what they have counted to that. */
bool checkpoint_write(checkpoint *file, const job *work, input_set *so_far, failure *why) {
    if (so_far->observer && !list_run(file, work, so_far, why)) return false;
    if (write_and_hold(file, so_far, why)) return true;
    if (why->cause != CAUSE_TAKEN || !file->appends || file->is_endless || so_far->base)
        return false;
    why->cause = CAUSE_NONE;
    return wait_for_turn(file, why) &&
           (!file->has_saved || add_to_base(work, so_far, file->path, why)) &&
           write_and_hold(file, so_far, why);
}
