/* `count` and `seen`, which put the keys of -e and --keys to the inputs.
 *
 * From logs the answers are exact, because only the keys asked about are counted. More keys than
 * fit take a pass each round or, from a pipe, the verb's own structures. */
#include "cli/options/keys.h"
#include "cli/options/request.h"
#include "cli/output/answer.h"
#include "cli/output/remarks.h"
#include "cli/verbs/verbs.h"
#include "engine/gather.h"

static bool has_input(const input_set *inputs, bool (*test)(const char *path)) {
    for (size_t i = 0; i < inputs->path_count; i++)
        if (test(inputs->paths[i])) return true;
    return false;
}

static bool is_standard_input(const char *path) {
    return strcmp(path, "-") == 0;
}

/* Someone who names a structure or its size wants to see that structure's answer. */
static bool may_watch(const topic *wanted, const input_set *inputs) {
    return !has_input(inputs, is_named_like_sketch_file) && !wanted->sizes.parts &&
           !(lk_parts_sized(&wanted->sizes) & wanted->parts & ~lk_parts_with(LK_RESHAPES));
}

static bool answer_round(const job *work, input_set *inputs, lk_keys keys, answer_writer *out,
                         failure *why) {
    lk_question question = work->topics->question;
    lk_span fading = fading_span(work);
    question.keys = keys;
    if (question.half_life > 0) question.span = &fading;
    bool ok = !keys.count || answer(work, inputs, NULL, 0, question, &out->table, why);
    answer_flush(out);
    fflush(stdout);
    return ok;
}

static bool answer_all(const job *work, input_set *inputs, key_source *source, answer_writer *out,
                       failure *why) {
    lk_keys keys = {0};
    bool tries_watching = may_watch(work->topics, inputs);
    if (tries_watching && !key_source_next(source, true, &keys, why)) return false;
    bool watches = tries_watching && (key_source_is_done(source) ||
                                      can_read_again(inputs->paths, inputs->path_count));
    inputs->watched = watches ? &keys : NULL;
    bool ok = gather_and_remark(work, inputs, 1, why);
    inputs->watched = NULL;
    if (!ok && tries_watching && !watches && why->cause == CAUSE_MEMORY_FOR_KEYS)
        return failed_for(CAUSE_NONE, why,
                          "neither the keys asked nor those of the pipe fit the memory limit of "
                          "%s; read the log from a file, or raise --memory",
                          byte_size(work->budget->cap).text);
    ok = ok && answer_round(work, inputs, keys, out, why);
    while (ok && !key_source_is_done(source))
        ok = key_source_next(source, inputs->watch, &keys, why) &&
             (!inputs->watch || !keys.count || watch_other_keys(work, inputs, keys, why)) &&
             answer_round(work, inputs, keys, out, why);
    if (ok && work->topics->question.half_life > 0) remark_on_fading(work, inputs);
    return ok;
}

static exit_code look_up(const options *given, lk_question_kind kind, failure *why) {
    request asked;
    key_source *source = NULL;
    answer_writer out;
    bool ok = request_init(&asked, given, FOR_ANSWER, kind, why);
    if (ok && given->keys_file && is_standard_input(given->keys_file) &&
        has_input(&asked.inputs, is_standard_input))
        ok = failed(why, "--keys - takes standard input, so name the input as a file");
    if (ok) answer_begin(&out, given, &asked.topics->question);
    ok = ok && key_source_open(&source, given, &asked.budget, why) &&
         answer_all(&asked.work, &asked.inputs, source, &out, why);
    request_free(&asked);
    key_source_close(source);
    if (!ok) return EXIT_ERROR;
    answer_remarks(&out, "");
    return kind == LK_ASK_SEEN && (out.absent || (out.by_time && !out.rows)) ? EXIT_NO : EXIT_YES;
}

exit_code run_count(const options *given, failure *why) {
    return look_up(given, LK_ASK_COUNT, why);
}

exit_code run_seen(const options *given, failure *why) {
    return look_up(given, LK_ASK_SEEN, why);
}
