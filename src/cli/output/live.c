#include "cli/output/live.h"

#include "base/figure.h"
#include "cli/output/pacer.h"
#include "cli/output/terminal.h"
#include "ingest/time/timestamp.h"

#include <errno.h>
#include <string.h>
#include <time.h>

#define CLEAR_SCREEN "\x1b[H\x1b[J"

/* The one being printed; its number is 0 without --live. */
static struct {
    uint64_t number, rows;
    char at[TIME_TEXT];
} snapshot;

json_writer begin_json_row(const int64_t *time) {
    json_writer json = {.out = stdout};
    char text[TIME_TEXT];
    json_begin_object(&json, NULL);
    if (snapshot.number) {
        snapshot.rows++;
        json_uint(&json, "snapshot", snapshot.number);
        json_text(&json, "at", snapshot.at);
    }
    if (time) json_text(&json, "time", time_format(*time, text));
    return json;
}

void begin_text_row(const int64_t *time, const char *separator) {
    char text[TIME_TEXT];
    if (time) printf("%s%s", time_format(*time, text), separator);
}

typedef struct {
    pacer pace;
    const options *given;
    const job *work;
    answer_function *answer;
} live_view;

static void print_heading(const job *work, const gathered *inputs) {
    uint64_t records = 0, skipped = 0;
    for (const scan_tally *tally = inputs->logs.tallies;
         tally < inputs->logs.tallies + inputs->logs.count; tally++) {
        records += tally->records;
        skipped += tally->missing + tally->malformed;
    }
    char text[TIME_TEXT];
    printf("%s", snapshot.at);
    if (work->time.last) printf(", the last %s", time_format_duration(work->time.last, text));
    printf(": %s read", counted(records, "record").text);
    if (inputs->time.records_outside)
        printf(", %s outside the range", grouped(inputs->time.records_outside).text);
    if (skipped) printf(", %s skipped", grouped(skipped).text);
    printf("\n\n");
}

static bool print_snapshot(const live_view *view, gathered *inputs, failure *why) {
    snapshot.number++;
    snapshot.rows = 0;
    time_format(time(NULL), snapshot.at);
    if (!view->given->json) print_heading(view->work, inputs);
    if (!view->answer(view->given, view->work, inputs, why)) return false;
    /* So that a reader learns of it when the window has emptied. */
    if (view->given->json && snapshot.rows == 0) {
        json_writer json = begin_json_row(NULL);
        json_end_object(&json);
    }
    return fflush(stdout) == 0 || failed(why, "cannot write standard output: %s", strerror(errno));
}

static void clear_screen(void *context) {
    const live_view *view = context;
    if (!view->given->json) fputs(CLEAR_SCREEN, stdout);
}

static bool redraw(void *context, gathered *so_far, failure *why) {
    clear_screen(context);
    return print_snapshot(context, so_far, why);
}

static bool follow(const options *given, job *work, answer_function *answer, failure *why) {
    if (!given->json && !output_is_terminal())
        return failed(why, "--live redraws a terminal; to pipe or save its snapshots, add --json");
    /* A frame goes out in one write, and so does not flicker. */
    static char frame[1 << 16];
    setvbuf(stdout, frame, _IOFBF, sizeof frame);
    live_view view = {start_pacer(1, true), given, work, answer};
    observer watching = {&view, pacer_is_due, redraw, clear_screen};
    work->observer = &watching;
    work->progress = NULL;
    gathered inputs;
    bool ok = gather_and_remark(work, &inputs, why);
    work->observer = NULL;
    ok = ok && print_snapshot(&view, &inputs, why);
    gathered_free(&inputs);
    return ok;
}

bool gather_and_answer(const options *given, job *work, answer_function *answer, failure *why) {
    if (given->live) return follow(given, work, answer, why);
    gathered inputs;
    bool ok = gather_and_remark(work, &inputs, why) && answer(given, work, &inputs, why);
    gathered_free(&inputs);
    return ok;
}
