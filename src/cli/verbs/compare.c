#include "base/escape.h"
#include "cli/options/request.h"
#include "cli/output/publish.h"
#include "cli/output/remarks.h"
#include "cli/output/terminal.h"
#include "cli/verbs/verbs.h"
#include "pages/pages.h"

#include <string.h>

_Static_assert((int)RECORD_BATCH_MAX <= (int)BATCH_KEYS, "a batch is passed on whole");

typedef struct {
    const job *work;
    const char *const *paths;
    streams input;
    stream_id stream; /* being read */
} stream_feed;

static bool check(const job *work, lk_status status, const lk_error *error, failure *why) {
    if (status == LK_ENOMEM && work->budget->refused)
        return failed(why,
                      "compare keeps every key in an exact table beside the sketches, and that "
                      "does not fit the memory limit of %s; raise --memory, choose smaller sizes, "
                      "or compare a part of the logs, as with --where or head",
                      byte_size(work->budget->cap).text);
    if (status == LK_EOVERFLOW)
        return failed(why, "--sum: the total is too large to count exactly in 64 bits");
    return budget_check(work->budget, status, error, 0, 0, why);
}

static bool on_batch(void *context, unsigned worker, size_t input, const record_batch *batch,
                     failure *why) {
    (void)worker, (void)input;
    stream_feed *state = context;
    const lk_weights *weights = batch->weights;
    for (size_t i = 0; weights && weights->negative && i < batch->count; i++)
        if (weights->negative[i])
            return failed(why,
                          "%s has a negative value to sum, and the promises that compare checks "
                          "are for counts that only grow; leave it out with --where",
                          source_name(state->paths[state->stream]));
    lk_keys keys = lk_byte_keys(batch->keys, batch->count);
    return check(state->work, streams_add(&state->input, state->stream, keys, weights), NULL, why);
}

static bool on_tick(void *context, uint64_t done, uint64_t total, bool *finish, failure *why) {
    (void)finish, (void)why;
    ((const stream_feed *)context)->work->progress(done, total);
    return true;
}

/* On one thread: top keys depend on the order, and a comparison should repeat. */
static bool read_logs(stream_feed *state, input_set *inputs, failure *why) {
    const job *work = state->work;
    if (!sort_inputs(work, inputs, 1, NULL, why)) return false;
    if (inputs->file_count)
        return failed(why,
                      "%s is a sketch file, and compare needs logs for the exact answers; for "
                      "sketch files, see 'lakar overlap' and 'lakar report'",
                      source_name(inputs->files->path));
    scan_consumer consumer = {state, on_batch, work->progress ? on_tick : NULL};
    for (state->stream = STREAM_A; state->stream <= STREAM_B; state->stream++) {
        scan_job scan = {&work->topics->selection, 1, &inputs->logs[state->stream], 1,
                         .threads = 1};
        if (!scan_logs(&scan, &consumer, why)) return false;
    }
    clear_progress();
    remark_on_skipped(work, inputs->logs, STREAMS);
    return true;
}

static bool check_arguments(const options *given, failure *why) {
    const text_list *logs = &given->inputs;
    const char *fields;
    if (!only_fields(given, &fields, why)) return false;
    if (logs->count != 0 && logs->count != STREAMS)
        return failed(why, "name two logs to compare, or none for the built-in streams");
    if (logs->count && strcmp(logs->items[0], "-") == 0 && strcmp(logs->items[1], "-") == 0)
        return failed(why, "only one of the two inputs can be standard input");
    if (!logs->count && (names_a_subject(given) || given->delimiter || given->format))
        return failed(why, "the built-in streams have no fields; name two logs, with - for a pipe");
    if (given->with || given->exact)
        return failed(why, "compare builds every structure; leave out --with and --exact");
    if (given->keys_file || given->keys.count > 1)
        return failed(why, "compare follows one key; name it with a single -e KEY");
    return true;
}

static bool run_experiments(const options *given, const stream_feed *state, findings *out,
                            failure *why) {
    /* The arguments are the process's own to write to. */
    char *typed = given->keys.count ? (char *)given->keys.items[0] : NULL;
    lk_key key = {typed, typed ? unescape(typed, strlen(typed), typed) : 0};
    lk_status status = compare_streams(&state->input, typed ? &key : NULL, out);
    if (status == LK_ERANGE)
        return failed(why, "no filter holds %s at --fp-rate %g; raise that, or lower --capacity",
                      counted(out->config.capacity, "key").text, out->config.fp_rate);
    return check(state->work, status, NULL, why);
}

static void name_streams(const char *const *paths, const char *names[STREAMS]) {
    bool only_folders_differ = strcmp(public_name(paths[0]), public_name(paths[1])) == 0;
    for (int i = 0; i < STREAMS; i++)
        names[i] = only_folders_differ ? paths[i] : public_name(paths[i]);
}

static void write_document(document *doc, const void *page) {
    write_comparison(doc, page);
}

static bool compare(const options *given, const job *work, input_set *inputs, failure *why) {
    comparison_page page = {.subject = work->topics->subject};
    if (given->inputs.count) name_streams(inputs->paths, page.names);
    lk_config config = lk_config_overlay(lk_default_config(), &work->topics->sizes);
    lk_options settings = {.seed = work->seed, .allocator = &work->budget->allocator};
    stream_feed state = {.work = work, .paths = inputs->paths};
    lk_error error;
    bool ok = check(work, streams_open(&state.input, &config, &settings, &error), &error, why) &&
              (given->inputs.count ? read_logs(&state, inputs, why)
                                   : check(work, streams_add_examples(&state.input), NULL, why)) &&
              run_experiments(given, &state, &page.results, why) &&
              publish(given, (publication){write_document, &page, .prints_text = true}, why);
    streams_close(&state.input);
    return ok;
}

exit_code run_compare(const options *given, failure *why) {
    request asked;
    bool ok = request_init(&asked, given, FOR_PAGE, LK_ASK_ANY, why) &&
              check_arguments(given, why) && can_publish(given, &asked.inputs, why) &&
              compare(given, &asked.work, &asked.inputs, why);
    request_free(&asked);
    return exit_for(ok);
}
