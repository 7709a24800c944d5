/* `save` and `merge`, which differ only in whether they take logs. */
#include "base/figure.h"
#include "cli/options/request.h"
#include "cli/output/remarks.h"
#include "cli/output/terminal.h"
#include "cli/pacer.h"
#include "cli/verbs/verbs.h"
#include "engine/output/checkpoint.h"
#include "engine/output/replace.h"
#include "engine/output/spare.h"

typedef struct {
    pacer pace;
    const job *work;
    checkpoint file;
    uint64_t records_saved, buckets_saved;
    bool told_skipped, told_outside;
} saving;

static bool write_checkpoint(void *context, input_set *so_far, failure *why) {
    saving *state = context;
    const job *work = state->work;
    uint64_t records = 0, skipped = 0, buckets = 0,
             outside = work->range.last ? so_far->found.records_outside : 0;
    for (size_t i = 0; i < work->topic_count; i++) {
        lk_shard read = figures_of_logs(work, so_far, i, 0, so_far->log_count);
        lk_measure_info held = lk_measure_describe(lk_book_measure(so_far->book, i));
        records += read.records;
        skipped += read.skipped;
        buckets += held.period ? held.buckets : 0;
    }
    /* The run may never end, so its first losses are reported when they happen. */
    if (skipped && !state->told_skipped) remark_on_skipped(work, so_far->logs, so_far->log_count);
    if (outside && !state->told_outside)
        remark("left out %s so far, outside the window of --last; if they are new, check the clock "
               "and --tz",
               counted(outside, "record").text);
    state->told_skipped = skipped;
    state->told_outside = outside;
    if (records == state->records_saved && buckets == state->buckets_saved) return true;
    state->records_saved = records;
    state->buckets_saved = buckets;
    return checkpoint_write(&state->file, work, so_far, why);
}

/* With --checkpoint or --append. */
static bool keep_saving(const options *given, const job *work, input_set *inputs, failure *why) {
    int64_t interval = 0;
    if (given->checkpoint &&
        !time_parse_duration("--checkpoint", given->checkpoint, &interval, why))
        return false;
    saving state = {.work = work};
    const observer watcher = {&state, pacer_is_due, write_checkpoint, NULL};
    /* Files need no checkpoints, and with half of one saved, a second run would count it twice. */
    bool is_endless = interval && !can_read_again(inputs->paths, inputs->path_count);
    bool ok = checkpoint_open(&state.file, given->output, given->append, is_endless, why);
    if (state.file.has_saved) inputs->base = given->output;
    if (ok && is_endless) {
        state.pace = start_pacer(interval, false);
        inputs->observer = &watcher;
    }
    ok = ok && gather_and_remark(work, inputs, 1, why) &&
         checkpoint_write(&state.file, work, inputs, why);
    inputs->observer = NULL;
    checkpoint_close(&state.file);
    return ok;
}

/* A size for a filter that is not saved is a mistake that would only show when it is too late. */
static bool sizes_have_a_use(const job *work, failure *why) {
    unsigned sized = 0, built = 0;
    for (const topic *each = work->topics; each < work->topics + work->topic_count; each++) {
        sized |= lk_parts_sized(&each->sizes) & ~(unsigned)LK_DEFAULT_PARTS;
        built |= parts_built(each);
    }
    return !sized || sized & built ||
           failed(
               why,
               "--capacity and --fp-rate size a filter; add one, as in --with cms,hll,top,bloom");
}

static bool save_once(const options *given, const job *work, input_set *inputs, failure *why) {
    if (!gather_and_remark(work, inputs, 1, why)) return false;
    if (work->shard && !inputs->log_count)
        return failed(why, "--shard names logs as they are saved, and these are sketch files "
                           "already; leave it out");
    bool may_be_late = !inputs->log_count || work->range.is_set;
    return (!may_be_late || spares_what_is_there(given->output, work, inputs->book, why)) &&
           save_book(&(output){given->output, inputs->paths, .input_count = inputs->path_count},
                     inputs->book, why);
}

static exit_code save_inputs(const options *given, bool refuses_logs, failure *why) {
    if (!given->output) return exit_for(failed(why, "name the file to write with -o OUT.lk"));
    request asked;
    input_set *inputs = &asked.inputs;
    bool ok = request_init(&asked, given, FOR_FILE, LK_ASK_ANY, why) &&
              sizes_have_a_use(&asked.work, why) &&
              check_output(given->output, OUTPUT_SKETCH, inputs->paths, inputs->path_count, why);
    inputs->refuses_logs = refuses_logs;
    ok = ok && (given->checkpoint || given->append ? keep_saving : save_once)(given, &asked.work,
                                                                              inputs, why);
    request_free(&asked);
    return exit_for(ok);
}

exit_code run_save(const options *given, failure *why) {
    return save_inputs(given, false, why);
}

exit_code run_merge(const options *given, failure *why) {
    return save_inputs(given, true, why);
}
