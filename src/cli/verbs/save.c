/* `save` and `merge`, which differ only in whether they take logs. */
#include "cli/verbs/keep_saving.h"
#include "cli/verbs/verbs.h"
#include "engine/output/replace.h"

/* A size for a structure that is not saved is a mistake that would only show when it is too late.
 */
static bool sizes_have_a_use(const typed_sizes *sizes, failure *why) {
    const lk_config *typed = &sizes->config;
    unsigned parts = typed->parts ? typed->parts : LK_DEFAULT_PARTS;
    if ((typed->capacity || typed->fp_rate > 0) && !(parts & (LK_BLOOM | LK_CUCKOO)))
        return failed(
            why, "--capacity and --fp-rate size a filter; add one, as in --with cms,hll,top,bloom");
    return true;
}

static bool shard_has_a_use(const job *work, const gathered *inputs, failure *why) {
    return !work->shard || inputs->sketch_files < work->path_count ||
           failed(why, "--shard names logs as they are saved, and these are sketch files already; "
                       "leave it out");
}

static bool save_inputs(const options *given, unsigned from_logs, failure *why) {
    if (!given->output) return failed(why, "name the file to write with -o OUT.lk");
    request asked;
    job *work = &asked.work;
    if (!request_init(&asked, given, (verb_needs){from_logs, LK_ALL_PARTS, LK_ALL_PARTS}, why) ||
        !sizes_have_a_use(&work->sizes, why) ||
        !check_output(given->output, OUTPUT_SKETCH, work->paths, work->path_count, why))
        return false;
    work->records_shards = true;
    if (given->checkpoint || given->append) return keep_saving(given, work, why);
    gathered inputs;
    bool ok = gather_and_remark(work, &inputs, why) && shard_has_a_use(work, &inputs, why) &&
              save_contents(given->output, &inputs.contents, why);
    gathered_free(&inputs);
    return ok;
}

exit_code run_save(const options *given, failure *why) {
    return exit_for(save_inputs(given, LK_DEFAULT_PARTS, why));
}

exit_code run_merge(const options *given, failure *why) {
    return exit_for(save_inputs(given, 0, why));
}
