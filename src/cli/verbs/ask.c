/* `top`, `distinct`, `diff` and `overlap`: one question, answered once or, with --live, again and
 * again while the input is read. */
#include "cli/options/request.h"
#include "cli/output/answer.h"
#include "cli/output/remarks.h"
#include "cli/output/terminal.h"
#include "cli/pacer.h"
#include "cli/verbs/verbs.h"
#include "engine/gather.h"

#include <errno.h>
#include <time.h>

#define CLEAR_SCREEN "\x1b[H\x1b[J"

typedef struct {
    pacer pace;
    const options *given;
    const job *work;
    uint64_t snapshots;
} asking;

static const char *what_would_help(const job *work, const input_set *set) {
    if (set->file_count) return "save with a larger --keep";
    return can_count_again(set) || work->range.slides
               ? "raise --memory or use --exact"
               : "read from a file, raise --memory or use --exact";
}

static void print_heading(const job *work, const input_set *set, const char *at) {
    lk_shard read = figures_of_logs(work, set, 0, 0, set->log_count);
    printf("%s", at);
    if (work->range.last) printf(", the last %s", lk_duration_label(work->range.last).text);
    printf(": %s read", counted(read.records + set->found.records_outside, "record").text);
    if (set->found.records_outside)
        printf(", %s outside the range", grouped(set->found.records_outside).text);
    if (read.skipped) printf(", %s skipped", grouped(read.skipped).text);
    printf("\n\n");
}

static bool print_answer(asking *state, input_set *set, input_set *before, failure *why) {
    const job *work = state->work;
    lk_question question = work->topics->question;
    lk_span fading = fading_span(work);
    answer_writer out;
    answer_begin(&out, state->given, &question);
    if (state->given->live) {
        out.snapshot = ++state->snapshots;
        time_format(time(NULL), out.at);
        if (!state->given->json) print_heading(work, set, out.at);
    }
    if (question.half_life > 0) {
        question.span = &fading;
        remark_on_fading(work, set);
    }
    if (question.kind == LK_ASK_DIFF && !before &&
        lk_measure_describe(lk_book_measure(set->book, 0)).buckets == 1)
        remark(
            "everything lies in one bucket, so there is nothing to compare; use a shorter --every");
    bool ok = answer(work, set, before, 0, question, &out.table, why);
    answer_flush(&out);
    if (ok)
        answer_remarks(&out,
                       what_would_help(work, before && !can_count_again(before) ? before : set));
    return ok && (fflush(stdout) == 0 ||
                  failed(why, "cannot write standard output: %s", strerror(errno)));
}

static void clear_screen(void *context) {
    if (!((const asking *)context)->given->json) fputs(CLEAR_SCREEN, stdout);
}

static bool redraw(void *context, input_set *so_far, failure *why) {
    clear_screen(context);
    return print_answer(context, so_far, NULL, why);
}

static bool ask_all(asking *state, input_set *inputs, failure *why) {
    const observer watcher = {state, pacer_is_due, redraw, clear_screen};
    if (state->given->live) {
        if (!state->given->json && !output_is_terminal())
            return failed(why,
                          "--live redraws a terminal; to pipe or save its snapshots, add --json");
        /* A frame goes out in one write, and so does not flicker. */
        static char frame[1 << 16];
        setvbuf(stdout, frame, _IOFBF, sizeof frame);
        state->pace = start_pacer(1, true);
        inputs->observer = &watcher;
    }
    bool ok = gather_and_remark(state->work, inputs, 1, why);
    inputs->observer = NULL;
    return ok && print_answer(state, inputs, NULL, why);
}

static bool compare_two(asking *state, const input_set *inputs, failure *why) {
    const char *const *paths = inputs->paths;
    bool is_diff = state->work->topics->question.kind == LK_ASK_DIFF;
    if (inputs->path_count != 2)
        return failed(why, "name two inputs to compare%s",
                      is_diff ? ", or compare each time bucket with the one before by --every"
                              : "");
    if (strcmp(paths[0], "-") == 0 && strcmp(paths[1], "-") == 0)
        return failed(why, "only one of the two inputs can be standard input");
    input_set sides[2] = {{.paths = &paths[0], .path_count = 1},
                          {.paths = &paths[1], .path_count = 1}};
    bool ok = gather_and_remark(state->work, sides, 2, why) &&
              (print_answer(state, &sides[1], &sides[0], why) ||
               failed(why, "cannot compare %s and %s: %s", source_name(paths[0]),
                      source_name(paths[1]), why->message));
    input_set_free(&sides[0]);
    input_set_free(&sides[1]);
    return ok;
}

static exit_code ask(const options *given, lk_question_kind kind, bool compares, failure *why) {
    request asked;
    asking state = {.given = given, .work = &asked.work};
    bool ok =
        request_init(&asked, given, FOR_ANSWER, kind, why) &&
        (compares ? compare_two(&state, &asked.inputs, why) : ask_all(&state, &asked.inputs, why));
    request_free(&asked);
    return exit_for(ok);
}

exit_code run_top(const options *given, failure *why) {
    return ask(given, LK_ASK_TOP, false, why);
}

exit_code run_distinct(const options *given, failure *why) {
    return ask(given, LK_ASK_DISTINCT, false, why);
}

exit_code run_diff(const options *given, failure *why) {
    return ask(given, LK_ASK_DIFF, !given->every, why);
}

exit_code run_overlap(const options *given, failure *why) {
    return ask(given, LK_ASK_OVERLAP, true, why);
}
