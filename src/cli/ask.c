#include "cli/ask.h"

#include "cli/key_source.h"
#include "cli/terminal.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    job *work;
    key_source *source;
    answer_keys answer;
    void *context;
} questioning;

static bool reads_standard_input(const job *work) {
    for (size_t i = 0; i < work->path_count; i++)
        if (strcmp(work->paths[i], "-") == 0) return true;
    return false;
}

static bool can_read_again(const job *work) {
    for (size_t i = 0; i < work->path_count; i++) {
        struct stat status;
        int missing = strcmp(work->paths[i], "-") == 0 ? fstat(STDIN_FILENO, &status)
                                                       : stat(work->paths[i], &status);
        if (!missing && !S_ISREG(status.st_mode)) return false;
    }
    return true;
}

/* Someone who names a structure or its size wants to see that structure's answer. */
static bool may_watch(const job *work) {
    const lk_config *typed = &work->sizes.config;
    for (size_t i = 0; i < work->path_count; i++)
        if (is_named_like_sketch_file(work->paths[i])) return false;
    bool sizes_cms = typed->cms.width || typed->cms.depth || typed->cms.counter_bits;
    return !typed->parts && !(sizes_cms && (work->log_parts & LK_CMS));
}

static bool answer_round(const questioning *state, const lk_summary *summary, lk_keys keys,
                         failure *why) {
    clear_progress();
    for (size_t start = 0; start < keys.count; start += ASKED_AT_ONCE) {
        size_t count = keys.count - start < ASKED_AT_ONCE ? keys.count - start : ASKED_AT_ONCE;
        lk_status status = state->answer(state->context, summary,
                                         lk_byte_keys((const lk_key *)keys.items + start, count));
        if (!budget_check(state->work->budget, status, NULL, 0, why)) return false;
    }
    fflush(stdout);
    return true;
}

static bool answer_later_rounds(const questioning *state, gathered *inputs, failure *why) {
    bool recounts = state->work->watch && !inputs->sketch_files, ok = true;
    while (ok && !key_source_is_done(state->source)) {
        lk_keys keys;
        if (!key_source_next(state->source, recounts, &keys, why)) return false;
        if (recounts && keys.count) {
            lk_contents_free(&inputs->contents);
            ok = recount(state->work, inputs, keys, &inputs->contents.summary, why);
        }
        ok = ok && answer_round(state, inputs->contents.summary, keys, why);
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
    bool ok = gather_and_remark(work, &inputs, why) &&
              answer_round(state, inputs.contents.summary, first, why) &&
              answer_later_rounds(state, &inputs, why);
    work->watch = NULL;
    gathered_free(&inputs);
    return ok;
}

bool ask_keys(const options *given, verb_needs needs, answer_keys answer, void *context,
              failure *why) {
    request asked;
    if (!request_init(&asked, given, needs, why)) return false;
    if (given->keys_file && strcmp(given->keys_file, "-") == 0 && reads_standard_input(&asked.work))
        return failed(why, "--keys - takes standard input, so name the input as a file");
    questioning state = {&asked.work, NULL, answer, context};
    bool ok = key_source_open(&state.source, given, &asked.budget, why) && answer_all(&state, why);
    key_source_close(state.source);
    return ok;
}
