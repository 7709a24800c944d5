#include "cli/intervals.h"
#include "cli/output/grid.h"
#include "cli/output/live.h"
#include "cli/output/terminal.h"
#include "cli/verbs/verbs.h"
#include "ingest/time/timestamp.h"

#include <math.h>
#include <stdlib.h>

static void print_row(const options *given, const int64_t *time, lk_interval keys) {
    if (given->json) {
        json_writer json = begin_json_row(time);
        json_interval(&json, keys);
        json_end_object(&json);
    } else {
        begin_text_row(time, "\t");
        puts(interval_columns(keys, given->bounds).text);
    }
}

static void print_distinct(const options *given, lk_interval keys) {
    if (!given->json && output_is_terminal())
        printf("%s%s\n", keys.exact ? "" : "about ",
               counted(in_whole_keys(keys).count, "distinct key").text);
    else
        print_row(given, NULL, keys);
    if (!keys.exact)
        remark("this is an estimate; its 99%% interval is %s", interval_range(keys).text);
}

static void print_table(const lk_timeline *timeline, const lk_interval *keys, size_t count,
                        bool with_range) {
    double largest = 0;
    for (size_t i = 0; i < count; i++) largest = fmax(largest, keys[i].estimate);
    table grid = {.columns = with_range ? "lrrb" : "lrb"};
    table_cell(&grid, "time");
    table_cell(&grid, "distinct");
    if (with_range) table_cell(&grid, "99%% interval");
    table_cell(&grid, "%s", "");
    for (size_t i = 0; i < count; i++) {
        char time[TIME_TEXT];
        table_cell(&grid, "%s", time_format(lk_timeline_bucket_span(timeline, i).since, time));
        table_cell(&grid, "%s", grouped(in_whole_keys(keys[i]).count).text);
        if (with_range) table_cell(&grid, "%s", interval_range(keys[i]).text);
        table_bar(&grid, keys[i].estimate / largest);
    }
    table_print(&grid, true);
}

static void print_buckets(const options *given, const lk_timeline *timeline,
                          const lk_interval *keys, size_t count) {
    bool as_table = !given->json && output_is_terminal();
    uint64_t estimates = 0;
    double widest = 0;
    for (size_t i = 0; i < count; i++) {
        lk_span bucket = lk_timeline_bucket_span(timeline, i);
        if (!as_table) print_row(given, &bucket.since, keys[i]);
        estimates += !keys[i].exact;
        if (!keys[i].exact) widest = fmax(widest, keys[i].upper / keys[i].estimate - 1);
    }
    if (as_table && count) print_table(timeline, keys, count, estimates || given->bounds);
    if (estimates)
        remark("%s of %s %s, each with a 99%% interval within %s of it", grouped(estimates).text,
               counted(count, "count").text, estimates == 1 ? "is an estimate" : "are estimates",
               percent(widest).text);
}

static lk_status count_buckets(const options *given, const lk_timeline *timeline) {
    size_t count = lk_timeline_bucket_count(timeline);
    lk_interval *keys = calloc(count + 1, sizeof *keys);
    lk_status status = keys ? LK_OK : LK_ENOMEM;
    for (size_t i = 0; !status && i < count; i++) {
        lk_bucket bucket = {0};
        status = lk_timeline_bucket(timeline, i, &bucket);
        if (!status) status = lk_summary_distinct(bucket.summary, &keys[i]);
        lk_bucket_free(&bucket);
    }
    if (!status) print_buckets(given, timeline, keys, count);
    free(keys);
    return status;
}

static bool answer(const options *given, const job *work, gathered *inputs, failure *why) {
    const lk_contents *contents = &inputs->contents;
    if (contents->timeline)
        return budget_check(work->budget, count_buckets(given, contents->timeline), NULL, 0, why);
    lk_interval keys;
    if (!budget_check(work->budget, lk_summary_distinct(contents->summary, &keys), NULL, 0, why))
        return false;
    print_distinct(given, keys);
    return true;
}

exit_code run_distinct(const options *given, failure *why) {
    request asked;
    if (!request_init(&asked, given, (verb_needs){LK_HLL, LK_HLL | LK_EXACT, LK_HLL | LK_EXACT},
                      why))
        return EXIT_ERROR;
    return exit_for(gather_and_answer(given, &asked.work, answer, why));
}
