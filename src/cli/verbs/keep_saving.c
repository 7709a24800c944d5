#include "cli/verbs/keep_saving.h"

#include "base/figure.h"
#include "cli/output/pacer.h"
#include "cli/output/terminal.h"
#include "engine/output/checkpoint.h"
#include "engine/shards.h"
#include "ingest/time/timestamp.h"

typedef struct {
    pacer pace;
    const job *work;
    checkpoint file;
    uint64_t records_saved;
    size_t buckets_saved;
    bool told_skipped, told_outside;
} saving;

/* The run may never end, so its first losses are reported when they happen. */
static void tell_of_losses(saving *state, const gathered *so_far, uint64_t skipped) {
    if (skipped && !state->told_skipped)
        remark_on_tallies(so_far->logs.paths, so_far->logs.tallies, so_far->logs.count);
    uint64_t outside = state->work->time.last ? so_far->time.records_outside : 0;
    if (outside && !state->told_outside)
        remark("left out %s so far, outside the window of --last; if they are new, check the clock "
               "and --tz",
               counted(outside, "record").text);
    state->told_skipped = skipped;
    state->told_outside = outside;
}

static bool write_checkpoint(void *context, gathered *so_far, failure *why) {
    saving *state = context;
    lk_shard read = {0};
    for (size_t i = 0; i < so_far->logs.count; i++) add_log_to_shard(&read, &so_far->logs, i);
    tell_of_losses(state, so_far, read.skipped);
    size_t buckets =
        so_far->contents.timeline ? lk_timeline_bucket_count(so_far->contents.timeline) : 0;
    if (read.records == state->records_saved && buckets == state->buckets_saved) return true;
    state->records_saved = read.records;
    state->buckets_saved = buckets;
    return checkpoint_name_shard(&state->file, state->work, so_far, why) &&
           checkpoint_write(&state->file, &so_far->contents, why);
}

static bool save_to_the_end(saving *state, failure *why) {
    const job *work = state->work;
    gathered inputs;
    bool ok = gather_and_remark(work, &inputs, why) &&
              (!work->observer || checkpoint_name_shard(&state->file, work, &inputs, why)) &&
              checkpoint_write(&state->file, &inputs.contents, why);
    gathered_free(&inputs);
    return ok;
}

bool keep_saving(const options *given, job *work, failure *why) {
    int64_t interval = 0;
    if (given->checkpoint &&
        !time_parse_duration("--checkpoint", given->checkpoint, &interval, why))
        return false;
    saving state = {.work = work};
    observer watching = {&state, pacer_is_due, write_checkpoint, NULL};
    bool ok = checkpoint_open(&state.file, given->output, given->append, why);
    if (state.file.has_saved) work->base = given->output;
    /* Files need no checkpoints, and with half of one saved, a second run would count it twice. */
    if (ok && interval && !can_read_again(work)) {
        state.pace = start_pacer(interval, false);
        work->observer = &watching;
        work->progress = NULL;
    }
    ok = ok && save_to_the_end(&state, why);
    work->observer = NULL;
    checkpoint_close(&state.file);
    return ok;
}
