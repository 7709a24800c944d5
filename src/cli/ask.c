#include "cli/ask.h"

#include "base/figure.h"
#include "cli/options/keys.h"
#include "cli/options/time.h"
#include "cli/output/terminal.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    job *work;
    key_source *source;
    key_answers answers;
} questioning;

static bool reads_standard_input(const job *work) {
    for (size_t i = 0; i < work->path_count; i++)
        if (strcmp(work->paths[i], "-") == 0) return true;
    return false;
}

/* Someone who names a structure or its size wants to see that structure's answer. */
static bool may_watch(const job *work) {
    const lk_config *typed = &work->sizes.config;
    for (size_t i = 0; i < work->path_count; i++)
        if (is_named_like_sketch_file(work->paths[i])) return false;
    bool sizes_cms = typed->cms.width || typed->cms.depth || typed->cms.counter_bits;
    return !typed->parts && !(sizes_cms && (work->log_parts & LK_CMS));
}

/* Exact answers from a pipe take a table of the keys asked, or else of all that the pipe brings. */
static bool holds_one_side(const job *work) {
    return work->log_parts == LK_EXACT && may_watch(work) && !can_read_again(work);
}

static lk_status ask(const questioning *state, const respondent *asked, lk_keys keys) {
    lk_status status = LK_OK;
    for (size_t start = 0; !status && start < keys.count; start += ASKED_AT_ONCE) {
        size_t count = keys.count - start < ASKED_AT_ONCE ? keys.count - start : ASKED_AT_ONCE;
        status = state->answers.answer(state->answers.context, asked,
                                       lk_byte_keys((const lk_key *)keys.items + start, count));
    }
    return status;
}

static lk_status ask_each_bucket(const questioning *state, const lk_timeline *timeline,
                                 lk_keys keys) {
    lk_status status = LK_OK;
    for (size_t i = 0; !status && keys.count && i < lk_timeline_bucket_count(timeline); i++) {
        lk_bucket bucket = {0};
        status = lk_timeline_bucket(timeline, i, &bucket);
        if (!status)
            status = ask(
                state, &(respondent){state->work, bucket.summary, &bucket.span.since, NULL}, keys);
        lk_bucket_free(&bucket);
    }
    return status;
}

static bool answer_round(const questioning *state, const lk_contents *contents, lk_keys keys,
                         failure *why) {
    clear_progress();
    lk_status status =
        contents->timeline && !state->work->time.half_life
            ? ask_each_bucket(state, contents->timeline, keys)
            : ask(state, &(respondent){state->work, contents->summary, NULL, contents->timeline},
                  keys);
    if (state->answers.end_round) state->answers.end_round(state->answers.context);
    fflush(stdout);
    return budget_check(state->work->budget, status, NULL, 0, why);
}

static bool count_again(const job *work, gathered *inputs, lk_keys keys, failure *why) {
    lk_contents *contents = &inputs->contents;
    bucket_layout layout = {.seed = work->sizes.seed, .watch = &keys};
    if (contents->timeline) layout.period = lk_timeline_describe(contents->timeline).period;
    lk_contents_free(contents);
    if (!layout.period) return recount(work, inputs, keys, &contents->summary, why);
    return recount_buckets(work, inputs, &layout, (record_sieve){0}, &contents->timeline, why);
}

static bool answer_later_rounds(const questioning *state, gathered *inputs, failure *why) {
    bool recounts = state->work->watch && !inputs->sketch_files, ok = true;
    while (ok && !key_source_is_done(state->source)) {
        lk_keys keys;
        if (!key_source_next(state->source, recounts, &keys, why)) return false;
        if (recounts && keys.count) ok = count_again(state->work, inputs, keys, why);
        ok = ok && answer_round(state, &inputs->contents, keys, why);
    }
    return ok;
}

static bool answer_all(const questioning *state, failure *why) {
    job *work = state->work;
    lk_keys first = {0};
    if (may_watch(work)) {
        if (!key_source_next(state->source, true, &first, why)) return false;
        if (key_source_is_done(state->source) || can_read_again(work)) work->watch = &first;
    }
    gathered inputs;
    bool ok = gather_and_remark(work, &inputs, why);
    if (!ok && work->budget->refused && !work->watch && holds_one_side(work))
        failure_format(why,
                       "neither the keys asked nor those of the pipe fit the memory limit of %s; "
                       "read the log from a file, or raise --memory",
                       byte_size(work->budget->cap).text);
    ok = ok && answer_round(state, &inputs.contents, first, why) &&
         answer_later_rounds(state, &inputs, why);
    if (ok && work->time.half_life) remark_on_fading(work, &inputs);
    work->watch = NULL;
    gathered_free(&inputs);
    return ok;
}

bool ask_keys(const options *given, verb_needs needs, key_answers answers, failure *why) {
    request asked;
    if (!request_init(&asked, given, needs, why)) return false;
    if (given->keys_file && strcmp(given->keys_file, "-") == 0 && reads_standard_input(&asked.work))
        return failed(why, "--keys - takes standard input, so name the input as a file");
    questioning state = {&asked.work, NULL, answers};
    bool ok =
        key_source_open(&state.source, given, &asked.budget, holds_one_side(&asked.work), why) &&
        answer_all(&state, why);
    key_source_close(state.source);
    return ok;
}
