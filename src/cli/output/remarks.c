#include "cli/output/remarks.h"

#include "cli/output/terminal.h"
#include "engine/gather.h"
#include "pages/document/facts.h"

#include <time.h>
#include <unistd.h>

typedef struct {
    trouble first; /* with the count of all */
    const char *path;
} skipped_records;

static skipped_records add_up(const log_input *logs, size_t count, size_t topic_index,
                              bool malformed) {
    skipped_records all = {.path = ""};
    for (const log_input *log = logs; log < logs + count; log++) {
        const trouble *own =
            malformed ? &log->picks[topic_index].malformed : &log->picks[topic_index].missing;
        if (all.first.count)
            all.first.count += own->count;
        else
            all = (skipped_records){*own, log->path};
    }
    return all;
}

/* Once if every topic skipped the same records, and otherwise for each that skipped any. */
static void remark_on_trouble(const job *work, const log_input *logs, size_t count,
                              bool malformed) {
    skipped_records each[LK_MAX_MEASURES];
    bool all_alike = true;
    for (size_t i = 0; i < work->topic_count; i++) {
        each[i] = add_up(logs, count, i, malformed);
        all_alike &=
            each[i].first.count == each->first.count && each[i].first.line == each->first.line;
    }
    for (size_t i = 0; i < work->topic_count && !(all_alike && i); i++) {
        lk_label whose = lk_label_of(&work->topics[i].subject, work->topics[i].question.every);
        if (each[i].first.count)
            remark("skipped %s%s%s%s; the first is in %s, line %llu: %s",
                   counted(each[i].first.count, malformed ? "malformed record" : "record").text,
                   malformed ? "" : " with a missing field", all_alike ? "" : " for ",
                   all_alike ? "" : whose.text, source_name(each[i].path),
                   (unsigned long long)each[i].first.line, each[i].first.text);
    }
}

static void remark_on_rounding(uint64_t rounded) {
    if (rounded)
        remark("%s had more than six decimal places, and went in rounded",
               counted(rounded, "value").text);
}

void remark_on_skipped(const job *work, const log_input *logs, size_t count) {
    remark_on_trouble(work, logs, count, true);
    remark_on_trouble(work, logs, count, false);
    uint64_t rounded = 0;
    for (size_t i = 0; i < count * work->topic_count; i++)
        rounded += logs[i % count].picks[i / count].rounded;
    remark_on_rounding(rounded);
}

static void remark_on_measure(const lk_measure *measure, bool is_from_files) {
    const lk_summary *whole = lk_measure_summary(measure);
    if (is_from_files)
        remark_on_rounding(lk_provenance_totals(lk_measure_provenance(measure)).rounded);
    if (whole && lk_summary_describe(whole).assumes_removals)
        remark("keys were removed from this sketch on trust: its answers assume that each of them "
               "had been added");
    for (unsigned left = lk_measure_describe(measure).config.parts & lk_parts_with(LK_OVERFILLS);
         left; left &= left - 1) {
        lk_description fullest;
        if (lk_measure_fullest(measure, (lk_part)(left & -left), &fullest) || !fullest.is_overfull)
            continue;
        sentence warning = fill_in(fullest.warning, &fullest);
        warning.text[0] = (char)lower_case(warning.text[0]);
        remark("%s%s", whole ? "" : "in the fullest bucket, ", warning.text);
    }
}

static figure shown(int64_t time) {
    char text[TIME_TEXT];
    return figure_of("%s", time_format(time, text));
}

static figure shown_span(lk_span span) {
    if (span.since == INT64_MIN) return figure_of("before %s", shown(span.until).text);
    if (span.until == INT64_MAX) return figure_of("from %s on", shown(span.since).text);
    return figure_of("from %s to %s", shown(span.since).text, shown(span.until).text);
}

static bool any_filtered(const job *work, const input_set *set) {
    for (size_t i = 0; i < set->log_count * work->topic_count; i++)
        if (set->tallies[i].filtered) return true;
    return false;
}

static bool remark_on_range(const job *work, const input_set *set, failure *why) {
    const time_range *range = &work->range;
    const range_findings *found = &set->found;
    if (!range->is_set && !set->with_time && !lk_measure_timeline(lk_book_measure(set->book, 0)) &&
        (work->topics->selection.time || work->topics->selection.time_format))
        remark("the times of records play no part without --every, --since, --until or --last");
    if (found->any_outside && !found->any_inside) {
        figure held =
            figure_of("from %s to %s", shown(found->earliest).text, shown(found->latest).text);
        /* The times of records that --where turns away are not read, and may well be inside. */
        bool is_filtered = any_filtered(work, set);
        if (range->ends_at_clock && !is_filtered)
            return failed(why,
                          "nothing lies within the last %s before the clock (%s): the input runs "
                          "%s; to look back from its end, add --until %s",
                          lk_duration_label(range->last).text, shown(time(NULL)).text, held.text,
                          shown(found->latest + (found->records_outside > 0)).text);
        if (range->last && !is_filtered)
            return failed(why, "nothing lies in the window %s: the input runs %s; check --until",
                          shown_span(range->span).text, held.text);
        remark(is_filtered ? "nothing in the range %s passes --where; what does runs %s"
                           : "nothing lies in the range %s: the input runs %s",
               shown_span(range->span).text, held.text);
    } else if (range->last && found->records_outside) {
        remark("left out %s outside the window of --last %s",
               counted(found->records_outside, "record").text, lk_duration_label(range->last).text);
    }
    if (set->cut.period)
        remark("the range cuts through buckets of %s, so this covers the time %s",
               lk_duration_label(set->cut.period).text, shown_span(set->cut.answered).text);
    return true;
}

lk_span fading_span(const job *work) {
    const time_range *range = &work->range;
    if (!range->ends_at_clock) return (lk_span){INT64_MIN, range->span.until};
    return (lk_span){INT64_MIN, (range->slides ? time(NULL) : work->topics->selection.now) + 1};
}

void remark_on_fading(const job *work, const input_set *set) {
    const lk_timeline *timeline = lk_measure_timeline(lk_book_measure(set->book, 0));
    size_t count = lk_timeline_bucket_count(timeline);
    if (count == 0) return;
    lk_span newest = lk_timeline_bucket_span(timeline, count - 1);
    int64_t end = fading_span(work).until;
    if (end == INT64_MAX && newest.since > span_up_to(time(NULL), 0).until)
        remark("ages count back from the newest bucket, which ends in the future, at %s; set the "
               "end with --until",
               shown(newest.until).text);
    else if (!work->topics->question.every && !set->file_count)
        remark("ages count back from %s, in buckets of %s; --until and --every set these",
               shown(end == INT64_MAX ? newest.until : end).text,
               lk_duration_label(newest.until - newest.since).text);
}

bool gather_and_remark(const job *work, input_set *sets, size_t count, failure *why) {
    for (const input_set *set = sets; set < sets + count; set++)
        if (set->path_count == 1 && strcmp(set->paths[0], "-") == 0 && isatty(STDIN_FILENO))
            remark("reading the terminal; name a file, or end with Ctrl-D");
    bool ok = gather(work, sets, count, why);
    clear_progress();
    for (const input_set *set = sets; ok && set < sets + count; set++) {
        remark_on_skipped(work, set->logs, set->log_count);
        for (size_t i = 0; i < lk_book_size(set->book); i++)
            remark_on_measure(lk_book_measure(set->book, i), set->file_count);
        ok = remark_on_range(work, set, why);
    }
    return ok;
}
