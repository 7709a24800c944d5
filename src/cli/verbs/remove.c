#include "cli/options/keys.h"
#include "cli/options/request.h"
#include "cli/output/remarks.h"
#include "cli/output/terminal.h"
#include "cli/verbs/verbs.h"
#include "engine/gather.h"
#include "engine/output/replace.h"

static bool can_forget(const char *name, const lk_book *book, bool needs_all_parts, failure *why) {
    for (size_t i = 0; i < lk_book_size(book); i++) {
        lk_measure_info held = lk_measure_describe(lk_book_measure(book, i));
        unsigned able = held.config.parts & lk_parts_with(LK_FORGETS),
                 stubborn = held.config.parts & ~able;
        if (held.period)
            return failed(why,
                          "%s has time buckets, which remove cannot take apart; merge the other "
                          "shards again, or drop whole buckets with 'lakar merge --since'",
                          name);
        if (!stubborn || !needs_all_parts) continue;
        if (!able)
            return failed(why,
                          "%s holds only %s, which cannot forget; merge the other shards again, or "
                          "save with --with cms or cuckoo",
                          name, lk_name_parts(stubborn, " and ").text);
        return failed(why,
                      "%s holds %s, which cannot forget; drop that with --with %s%s, or merge the "
                      "other shards again",
                      name, lk_name_parts(stubborn, " and ").text, lk_name_parts(able, ",").text,
                      lk_book_size(book) > 1 ? " and name the questions to keep with --ask" : "");
    }
    return true;
}

static bool subtract(const job *work, lk_book *from, const lk_book *part, unsigned flags,
                     const char *name, bool is_log, failure *why) {
    lk_error error;
    lk_status status = lk_book_subtract(from, part, flags, &error);
    if (budget_check(work->budget, status, &error, 0, 0, why)) return true;
    if (status == LK_ESATURATED) why->cause = CAUSE_SATURATED;
    if (is_log && (status == LK_ESUBJECT || status == LK_EABSENT)) why->cause = CAUSE_LOG_ABSENT;
    return failed(why, "cannot remove %s: %s", name, why->message);
}

/* A log is a shard if the file lists it, unless it is only that shard's first records. */
static void keep_only_true_shards(const job *work, const lk_book *from, const lk_book *log) {
    for (size_t i = 0; !work->shard && i < work->topic_count; i++) {
        lk_provenance *own = lk_measure_provenance(lk_book_measure(log, i));
        const lk_measure *measure = measure_for(&work->topics[i], from);
        const lk_shard *shard;
        if (!measure || !lk_provenance_shards(own, &shard)) continue;
        const lk_shard *listed = lk_provenance_find(lk_measure_provenance(measure), shard->id);
        if (!listed || shard->records < listed->records) lk_provenance_clear_shards(own);
    }
}

static bool remove_batch(const options *given, const job *work, const char *const *paths,
                         size_t count, lk_book *from, failure *why) {
    const char *name = count == 1 ? source_name(*paths) : "the logs";
    input_set part = {paths, count, .model = from};
    bool ok = gather_and_remark(work, &part, 1, why) && can_forget(name, part.book, false, why),
         is_log = !part.file_count;
    if (ok && is_log) keep_only_true_shards(work, from, part.book);
    /* Without key options, a log is a plain list of whatever the file counted. */
    ok = ok &&
         subtract(work, from, part.book, is_log && !names_a_subject(given) ? LK_FORCE : work->flags,
                  name, is_log, why);
    input_set_free(&part);
    return ok;
}

static bool remove_named_keys(const options *given, const job *work, lk_book *from, failure *why) {
    if (lk_book_size(from) > 1)
        return failed(why, "the file has several measures, so keys alone do not say what to take "
                           "out; name a shard");
    lk_measure_info held = lk_measure_describe(lk_book_measure(from, 0));
    lk_options settings = {held.seed, &work->budget->allocator, 0};
    key_source *source = NULL;
    lk_book *part = NULL;
    bool ok = key_source_open(&source, given, work->budget, why) &&
              budget_allowed(work->budget,
                             lk_book_new(&part, &(lk_measure_spec){.config = &held.config}, 1,
                                         &settings, NULL),
                             why);
    for (lk_records keys = {0}; ok && !key_source_is_done(source);)
        ok = key_source_next(source, false, &keys.keys, why) &&
             budget_allowed(work->budget, lk_book_add(part, &keys, NULL), why);
    ok = ok && subtract(work, from, part, work->flags, "these keys", false, why);
    lk_book_free(part);
    key_source_close(source);
    return ok;
}

static bool assumes_removals(const lk_book *book) {
    for (size_t i = 0; i < lk_book_size(book); i++)
        if (lk_summary_describe(lk_measure_summary(lk_book_measure(book, i))).assumes_removals)
            return true;
    return false;
}

static bool remove_all(const options *given, const job *work, lk_book *from, failure *why) {
    static const char *const standard_input = "-";
    const text_list *paths = &given->inputs;
    bool names_keys = given->keys.count || given->keys_file,
         assumed_before = assumes_removals(from);
    if (names_keys && !remove_named_keys(given, work, from, why)) return false;
    if (!names_keys && paths->count == 1 &&
        !remove_batch(given, work, &standard_input, 1, from, why))
        return false;
    /* As in `save`, --shard names all of the logs together. */
    size_t batch = work->shard ? paths->count - 1 : 1;
    for (size_t i = 1; i < paths->count; i += batch)
        if (!remove_batch(given, work, &paths->items[i], batch, from, why)) return false;
    if (!assumed_before && assumes_removals(from))
        remark("these keys are not a shard that the file lists, so lakar assumes that they were "
               "added; if not, other keys' answers may be wrong");
    return true;
}

exit_code run_remove(const options *given, failure *why) {
    if (!given->output || !given->inputs.count)
        return exit_for(failed(why, "usage: lakar remove -o OUT.lk FROM.lk INPUT..."));
    request asked;
    input_set from = {given->inputs.items, 1, .refuses_logs = true,
                      .keeps_all_measures = !given->questions.count};
    bool ok =
        request_init(&asked, given, FOR_FILE, LK_ASK_ANY, why) &&
        check_output(given->output, OUTPUT_SKETCH, given->inputs.items, given->inputs.count, why) &&
        (!given->keys_file ||
         check_output(given->output, OUTPUT_SKETCH, &given->keys_file, 1, why)) &&
        gather_and_remark(&asked.work, &from, 1, why) &&
        can_forget(source_name(*from.paths), from.book, true, why) &&
        remove_all(given, &asked.work, from.book, why) &&
        save_book(&(output){given->output, given->inputs.items, .input_count = given->inputs.count},
                  from.book, why);
    input_set_free(&from);
    request_free(&asked);
    return exit_for(ok);
}
