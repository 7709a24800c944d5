/* `top` and `diff`, which differ in whether they rank counts or changes. */
#include "cli/counts.h"
#include "cli/options/time.h"
#include "cli/output/live.h"
#include "cli/output/terminal.h"
#include "cli/verbs/verbs.h"
#include "engine/rank_buckets.h"

enum { DEFAULT_ROWS = 10 };

static const verb_needs NEEDS = {LK_TOP, LK_TOP | LK_CMS | LK_EXACT, LK_TOP | LK_EXACT};

/* What the lists may lack. */
typedef struct {
    bool any, falls_short;
    lk_amount ceiling;
} doubts;

static void note_doubts(const standings *lists, size_t asked, doubts *found) {
    for (unsigned side = 0; side < SIDES; side++) {
        const lk_ranking *ranking = &lists->sides[side];
        if (!could_be_displaced(lists, side, asked)) continue;
        if (!found->any || lk_amount_compare(ranking->ceiling, found->ceiling) > 0)
            found->ceiling = ranking->ceiling;
        found->any = true;
        found->falls_short |= ranking->count < asked;
    }
}

static const char *what_would_help(const job *work, const gathered *inputs) {
    if (inputs->sketch_files) return "save with a larger --keep";
    return can_recount(inputs) || work->time.slides
               ? "raise --memory or use --exact"
               : "read from a file, raise --memory or use --exact";
}

static void remark_on_ranking(const count_printer *printer, const doubts *found,
                              const char *advice) {
    clause counts = describe_inexactness(printer);
    if (!found->any) {
        if (counts.text[0]) remark("%s", counts.text);
        return;
    }
    if (found->ceiling.units == LK_UNBOUNDED) {
        remark(
            "%s%sa key not shown may outrank all of these, as a sum outgrew 64 bits; sum a field "
            "with a larger unit",
            counts.text, counts.text[0] ? "; " : "");
        return;
    }
    const char *others = printer->changes     ? "a key not shown may have changed by"
                         : found->falls_short ? "other keys are left out, as their counts are "
                                                "unknown or mostly error, and may each have"
                                              : "a key not shown could outrank one shown, with";
    remark("%s%s%s up to %s; to see more, %s", counts.text, counts.text[0] ? "; " : "", others,
           grouped_amount(found->ceiling).text, advice);
}

static bool print_series(count_printer printer, const job *work, const gathered *inputs,
                         standings_series series, bool by_time, failure *why) {
    clear_progress();
    doubts found = {0};
    bool ok = true;
    for (const bucket_standings *entry = series.buckets; entry < series.buckets + series.count;
         entry++) {
        for (const lk_ranking *list = entry->lists.sides; list < entry->lists.sides + SIDES; list++)
            ok = ok && print_counts(&printer, by_time ? &entry->time : NULL, entry->total,
                                    list->rows, list->count);
        note_doubts(&entry->lists, work->rows, &found);
    }
    finish_counts(&printer);
    if (ok) remark_on_ranking(&printer, &found, what_would_help(work, inputs));
    return ok || failed(why, "out of memory");
}

static bool print_buckets(count_printer printer, const job *work, gathered *inputs, failure *why) {
    standings_series series;
    bool ok = rank_buckets(work, inputs, printer.changes, work->rows, &series, why) &&
              print_series(printer, work, inputs, series, true, why);
    series_free(&series);
    return ok;
}

static bool rank_faded(const job *work, const gathered *inputs, standings *out, failure *why) {
    remark_on_fading(work, inputs);
    out->sides[FALLS].complete = true;
    lk_status status =
        lk_timeline_decayed_top(inputs->contents.timeline, fading_span(work),
                                (double)work->time.half_life, work->rows, true, &out->sides[RISES]);
    return check_buckets(work->budget, status, NULL, 0, why);
}

static bool answer_top(const options *given, const job *work, gathered *inputs, failure *why) {
    count_printer printer = {.given = given};
    const lk_summary *summary = inputs->contents.summary;
    if (!summary && !work->time.half_life) return print_buckets(printer, work, inputs, why);
    bucket_standings all = {.total = summary ? total_for_shares(summary) : 0};
    bool ok = (summary ? rank_inputs(work, NULL, inputs, work->rows, &all.lists, why)
                       : rank_faded(work, inputs, &all.lists, why)) &&
              print_series(printer, work, inputs, (standings_series){&all, 1}, false, why);
    standings_free(&all.lists);
    return ok;
}

static bool begin(request *asked, const options *given, failure *why) {
    if (!request_init(asked, given, NEEDS, why)) return false;
    asked->work.rows = given->rows ? given->rows : DEFAULT_ROWS;
    return true;
}

exit_code run_top(const options *given, failure *why) {
    request asked;
    return exit_for(begin(&asked, given, why) &&
                    gather_and_answer(given, &asked.work, answer_top, why));
}

static bool answer_diff(const options *given, const job *work, gathered *inputs, failure *why) {
    if (lk_timeline_bucket_count(inputs->contents.timeline) == 1)
        remark(
            "everything lies in one bucket, so there is nothing to compare; use a shorter --every");
    return print_buckets((count_printer){.given = given, .changes = true}, work, inputs, why);
}

static bool diff_pair(const options *given, const job *work, failure *why) {
    if (work->path_count != 2)
        return failed(why, "name two inputs to compare, or compare each time bucket with the one "
                           "before by --every");
    gathered sides[2];
    bucket_standings all = {0};
    bool ok = gather_pair(work, sides, why) &&
              rank_inputs(work, &sides[0], &sides[1], work->rows, &all.lists, why) &&
              print_series((count_printer){.given = given, .changes = true}, work,
                           &sides[can_recount(&sides[0])], (standings_series){&all, 1}, false, why);
    standings_free(&all.lists);
    gathered_free(&sides[0]);
    gathered_free(&sides[1]);
    return ok;
}

exit_code run_diff(const options *given, failure *why) {
    request asked;
    if (!begin(&asked, given, why)) return EXIT_ERROR;
    return exit_for(given->every ? gather_and_answer(given, &asked.work, answer_diff, why)
                                 : diff_pair(given, &asked.work, why));
}
