#include "engine/inputs.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/stat.h>

bool can_read_again(const char *const *paths, size_t count) {
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        if (source_status(paths[i], &status) && !S_ISREG(status.st_mode)) return false;
    }
    return true;
}

bool can_count_again(const input_set *set) {
    for (size_t i = 0; i < set->log_count; i++)
        if (!set->logs[i].is_file) return false;
    return set->file_count == 0 && !set->is_partial;
}

lk_shard figures_of_logs(const job *work, const input_set *set, size_t topic_index, size_t first,
                         size_t count) {
    lk_shard sum = {0};
    for (size_t log = first; log < first + count; log++) {
        const pick_tally *tally = &set->logs[log].picks[topic_index];
        const log_share *share = &set->shares[log * work->topic_count + topic_index];
        sum.fingerprint += share->fingerprint;
        sum.records += tally->records - share->outside;
        sum.skipped += tally->missing.count + tally->malformed.count;
        sum.rounded += tally->rounded;
    }
    return sum;
}

static size_t heap_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* An input whose kind is being found out. */
typedef struct {
    input_set *set;
    const char *path;
    source opened;
    bool is_pipe, is_small, is_sketch, is_pending;
} candidate;

/* A decoder's needs depend on how the file was compressed, so they are measured. */
static bool look_at(candidate *in, failure *why) {
    size_t before = heap_in_use();
    flow state = source_unwrap(&in->opened, why);
    if (state == FLOW_FAILED) return failed(why, "%s: %s", source_name(in->path), why->message);
    in->is_pending = state == FLOW_IDLE;
    in->is_sketch = in->opened.is_sketch;
    size_t after = in->opened.depth && !in->is_sketch ? heap_in_use() : 0;
    if (after > before + in->set->decoder_memory) in->set->decoder_memory = after - before;
    return true;
}

static candidate candidate_at(input_set *set, const char *path) {
    enum { SMALL_SIZE = 1 << 20 };
    struct stat status;
    bool exists = source_status(path, &status), is_pipe = exists && !S_ISREG(status.st_mode);
    set->has_pipe |= is_pipe;
    return (candidate){set, path, .is_pipe = is_pipe,
                       .is_small = exists && status.st_size < SMALL_SIZE,
                       .is_sketch = is_named_like_sketch_file(path)};
}

static const char *suffix_of(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : "";
}

/* Looking into a small file costs much of what reading it does, and on one thread. */
static bool can_be_presumed_log(const candidate *in, const candidate *before) {
    return in->is_small && !in->is_sketch && !before->is_sketch && !in->set->refuses_logs &&
           strcmp(suffix_of(in->path), suffix_of(before->path)) == 0;
}

static bool open_candidate(candidate *in, bool stays_open, failure *why) {
    if (in->is_sketch && !in->is_pipe) return true;
    if (!source_open(&in->opened, in->path, why))
        return failed(why, "%s: %s", source_name(in->path), why->message);
    in->is_pending = !in->is_sketch;
    if (in->is_pipe) return true;
    while (in->is_pending)
        if (!look_at(in, why)) return false;
    if (!stays_open) source_close(&in->opened);
    return true;
}

/* One writer may feed several pipes, and wait with the next until the first is read. So once a pipe
 * has proved a log, or if someone is watching, those that stay silent are taken for logs. */
static bool wait_for_pipes(candidate *all, size_t count, failure *why) {
    for (bool waits = true; waits;) {
        bool any_pending = false, goes_on = false;
        for (candidate *in = all; in < all + count; in++) {
            if (!in->is_pending) continue;
            if (!look_at(in, why)) return false;
            any_pending |= in->is_pending;
            goes_on |= in->is_pending ? in->set->observer != NULL : !in->is_sketch;
        }
        waits = any_pending && !goes_on;
    }
    return true;
}

static bool make_room(const job *work, input_set *set, const candidate *own, failure *why) {
    size_t logs = 0;
    for (size_t i = 0; i < set->path_count; i++) logs += !own[i].is_sketch;
    set->files = calloc(set->path_count - logs + 1, sizeof *set->files);
    set->logs = calloc(logs + 1, sizeof *set->logs);
    set->tallies = calloc(logs * work->topic_count + 1, sizeof *set->tallies);
    set->shares = calloc(logs * work->topic_count + 1, sizeof *set->shares);
    if (!set->files || !set->logs || !set->tallies || !set->shares)
        return failed(why, "out of memory");
    if (set->base) set->files[set->file_count++].path = set->base;
    return true;
}

static bool file_candidate(const job *work, candidate *in, failure *why) {
    input_set *set = in->set;
    if (!in->is_sketch && set->refuses_logs)
        return failed_for(CAUSE_NOT_A_SKETCH, why, "%s is not a .lk file", source_name(in->path));
    if (in->is_sketch) {
        set->files[set->file_count++] = (sketch_input){in->path, in->opened};
    } else {
        set->logs[set->log_count] = (log_input){
            in->path, in->opened, .picks = &set->tallies[set->log_count * work->topic_count]};
        set->log_count++;
    }
    in->opened = (source){0};
    return true;
}

bool sort_inputs(const job *work, input_set *sets, size_t count, bool *presumed, failure *why) {
    enum { ALWAYS_LOOKED_AT = 32 };
    size_t total = 0;
    for (size_t i = 0; i < count; i++) total += sets[i].path_count;
    candidate *all = calloc(total + 1, sizeof *all), *next = all;
    if (!all) return failed(why, "out of memory");
    bool ok = true, may_presume = presumed;
    for (input_set *set = sets; set < sets + count; set++) {
        for (size_t i = 0; i < set->path_count; i++) *next++ = candidate_at(set, set->paths[i]);
        may_presume &= !set->has_pipe && !set->observer;
    }
    for (size_t i = 0; ok && i < total; i++) {
        if (may_presume && i >= ALWAYS_LOOKED_AT && can_be_presumed_log(&all[i], &all[i - 1]))
            *presumed = true;
        else
            ok = open_candidate(&all[i], i == 0 || all[i].set != all[i - 1].set, why);
    }
    ok = ok && wait_for_pipes(all, total, why);
    next = all;
    for (input_set *set = sets; ok && set < sets + count; set++) {
        ok = make_room(work, set, next, why);
        for (size_t i = 0; ok && i < set->path_count; i++) ok = file_candidate(work, next++, why);
    }
    for (size_t i = 0; i < total; i++) source_close(&all[i].opened);
    free(all);
    return ok;
}

void input_set_free(input_set *set) {
    lk_book_free(set->book);
    lk__watch_free(set->watch);
    for (size_t i = 0; i < set->file_count; i++) source_close(&set->files[i].opened);
    for (size_t i = 0; i < set->log_count; i++) source_close(&set->logs[i].opened);
    free(set->files);
    free(set->logs);
    free(set->tallies);
    free(set->shares);
    *set = (input_set){0};
}
