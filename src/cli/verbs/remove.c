#include "cli/options/keys.h"
#include "cli/options/request.h"
#include "cli/output/terminal.h"
#include "cli/verbs/verbs.h"
#include "engine/combine.h"
#include "engine/output/replace.h"

enum { FORGETFUL_PARTS = LK_CMS | LK_CUCKOO | LK_EXACT };

static bool has_no_buckets(const char *name, const lk_contents *contents, failure *why) {
    return !contents->timeline ||
           failed(why,
                  "%s has time buckets, which remove cannot take apart; merge the other shards "
                  "again, or drop whole buckets with 'lakar merge --since'",
                  name);
}

static bool can_forget(const char *name, const lk_contents *from, failure *why) {
    if (!has_no_buckets(name, from, why)) return false;
    unsigned parts = config_of(from, NULL).parts, stubborn = parts & ~(unsigned)FORGETFUL_PARTS;
    if (!stubborn) return true;
    if (stubborn == parts)
        return failed(why,
                      "%s holds only %s, which cannot forget; merge the other shards again, or "
                      "save with --with cms or cuckoo",
                      name, list_parts(stubborn, " and ").text);
    return failed(why,
                  "%s holds %s, which cannot forget; drop that with --with %s, or merge the other "
                  "shards again",
                  name, list_parts(stubborn, " and ").text,
                  list_parts(parts & FORGETFUL_PARTS, ",").text);
}

static const char *way_out(lk_status status, bool is_log) {
    if (status == LK_ESATURATED) return "; merge the other shards again";
    if (!is_log) return "";
    if (status == LK_ESUBJECT) return "; " READ_LOG_ALIKE;
    return status == LK_EABSENT ? "; " READ_LOG_ALIKE ", or if the log has changed since, remove "
                                  "the .lk file that was saved from it"
                                : "";
}

static bool subtract(const job *work, lk_summary *from, const lk_summary *part, const char *name,
                     bool is_log, failure *why) {
    lk_error error = {0};
    lk_status status = lk_summary_subtract(from, part, work->force ? LK_FORCE : 0, &error);
    return budget_check(work->budget, status, &error, 0, why) ||
           failed(why, "cannot remove %s: %s%s", name, why->message, way_out(status, is_log));
}

static bool new_empty_like(const job *work, const lk_contents *model, lk_summary **out,
                           failure *why) {
    lk_options settings = {.allocator = &work->budget->allocator};
    lk_config config = config_of(model, &settings.seed);
    return budget_check(work->budget, lk_summary_new(out, &config, &settings, NULL), NULL, 0, why);
}

/* A log is a shard if the file lists it, unless it is only that shard's first records. */
static bool stands_for_a_shard(const job *work, const lk_contents *from, const lk_contents *log) {
    const lk_shard *shard;
    if (!lk_provenance_shards(provenance_of(log), &shard)) return false;
    const lk_shard *listed = lk_provenance_find(provenance_of(from), shard->id);
    return work->shard || (listed && shard->records >= listed->records);
}

static bool remove_batch(job work, const char *const *paths, size_t count, lk_contents *from,
                         failure *why) {
    const char *name = count == 1 ? input_name(*paths) : "the logs";
    work.paths = paths;
    work.path_count = count;
    work.model = from;
    work.records_shards = true;
    work.sizes.config.parts = config_of(from, NULL).parts;
    /* Without key options, a log is a plain list of whatever the file counted. */
    if (!work.subject_is_typed) work.subject = (lk_subject){0};
    gathered part;
    bool ok = gather_and_remark(&work, &part, why) && has_no_buckets(name, &part.contents, why);
    if (ok && !part.sketch_files && !stands_for_a_shard(&work, from, &part.contents))
        lk_provenance_clear_shards(lk_summary_edit_provenance(part.contents.summary));
    ok = ok && subtract(&work, from->summary, part.contents.summary, name, !part.sketch_files, why);
    gathered_free(&part);
    return ok;
}

static bool remove_named_keys(const options *given, const job *work, lk_contents *from,
                              failure *why) {
    key_source *source = NULL;
    lk_summary *part = NULL;
    bool ok = key_source_open(&source, given, work->budget, false, why) &&
              new_empty_like(work, from, &part, why);
    while (ok && !key_source_is_done(source)) {
        lk_keys keys;
        ok = key_source_next(source, true, &keys, why) &&
             budget_check(work->budget, lk_summary_add_many(part, keys, NULL, NULL), NULL, 0, why);
    }
    ok = ok && subtract(work, from->summary, part, "these keys", false, why);
    lk_summary_free(part);
    key_source_close(source);
    return ok;
}

static bool remove_all(const options *given, const job *work, lk_contents *from, failure *why) {
    static const char *const standard_input = "-";
    bool names_keys = given->keys.count || given->keys_file;
    bool assumed_before = lk_summary_describe(from->summary).assumes_removals;
    if (names_keys && !remove_named_keys(given, work, from, why)) return false;
    if (!names_keys && work->path_count == 1 && !remove_batch(*work, &standard_input, 1, from, why))
        return false;
    /* As in `save`, --shard names all of the logs together. */
    size_t batch = work->shard ? work->path_count - 1 : 1;
    for (size_t i = 1; i < work->path_count; i += batch)
        if (!remove_batch(*work, &work->paths[i], batch, from, why)) return false;
    if (!assumed_before && lk_summary_describe(from->summary).assumes_removals)
        remark("these keys are not a shard that the file lists, so lakar assumes that they were "
               "added; if not, other keys' answers may be wrong");
    return true;
}

exit_code run_remove(const options *given, failure *why) {
    if (!given->output || !given->inputs.count)
        return exit_for(failed(why, "usage: lakar remove -o OUT.lk FROM.lk INPUT..."));
    request asked;
    const job *work = &asked.work;
    if (!request_init(&asked, given, (verb_needs){LK_CMS, LK_ALL_PARTS, LK_ALL_PARTS}, why) ||
        !check_output(given->output, OUTPUT_SKETCH, work->paths, work->path_count, why) ||
        (given->keys_file &&
         !check_output(given->output, OUTPUT_SKETCH, &given->keys_file, 1, why)))
        return EXIT_ERROR;
    job loading = *work;
    loading.takes_logs = loading.subject_is_typed = false;
    gathered from;
    bool ok = gather_one(&loading, work->paths, &from, why) &&
              can_forget(input_name(work->paths[0]), &from.contents, why) &&
              remove_all(given, work, &from.contents, why) &&
              save_contents(given->output, &from.contents, why);
    gathered_free(&from);
    return exit_for(ok);
}
