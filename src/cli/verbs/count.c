#include "cli/ask.h"
#include "cli/counts.h"
#include "cli/options/time.h"
#include "cli/output/terminal.h"
#include "cli/verbs/verbs.h"
#include "engine/standings.h"

static lk_status count_keys(void *printer, const respondent *asked, lk_keys keys) {
    lk_answer answers[ASKED_AT_ONCE];
    lk_row rows[ASKED_AT_ONCE];
    lk_status status =
        asked->summary
            ? lk_summary_count_many(asked->summary, keys, answers)
            : lk_timeline_decayed_count_many(asked->fading, fading_span(asked->work),
                                             (double)asked->work->time.half_life, keys, answers);
    if (status) return status;
    for (size_t i = 0; i < keys.count; i++)
        rows[i] = (lk_row){((const lk_key *)keys.items)[i], answers[i]};
    double total = asked->summary && output_is_terminal() ? total_for_shares(asked->summary) : 0;
    return print_counts(printer, asked->time, total, rows, keys.count) ? LK_OK : LK_ENOMEM;
}

static void end_round(void *printer) {
    finish_counts(printer);
}

exit_code run_count(const options *given, failure *why) {
    const unsigned counters = LK_CMS | LK_TOP | LK_EXACT;
    count_printer printer = {.given = given};
    if (!ask_keys(given, (verb_needs){LK_CMS | LK_TOP, counters, counters},
                  (key_answers){&printer, count_keys, end_round}, why))
        return EXIT_ERROR;
    if (printer.seen.inexact) remark("%s", describe_inexactness(&printer).text);
    return EXIT_YES;
}
