#include "cli/options/request.h"
#include "cli/output/publish.h"
#include "cli/output/remarks.h"
#include "cli/output/terminal.h"
#include "cli/verbs/verbs.h"
#include "engine/gather.h"
#include "pages/pages.h"

#include <stdlib.h>

enum { MOST_ROWS = 1000 };

static bool prepare(const job *work, input_set *inputs, size_t index, report_chapter *out,
                    failure *why) {
    const lk_measure *measure = out->measure = lk_book_measure(inputs->book, index);
    lk_measure_info held = lk_measure_describe(measure);
    size_t rows = work->topics[work->takes_all ? 0 : index].question.limit;
    out->has_ranking = held.config.parts & lk_parts_for(LK_ASK_TOP).answering;
    return budget_check(work->budget, lk_measure_survey(measure, &out->survey), NULL, 0,
                        held.period, why) &&
           (!out->has_ranking ||
            answer(work, inputs, NULL, index, (lk_question){LK_ASK_TOP, .limit = rows},
                   &out->heaviest, why)) &&
           budget_check(work->budget,
                        trace_history(measure, &out->survey,
                                      out->has_ranking ? &out->heaviest : NULL, &out->history),
                        NULL, 0, held.period, why);
}

static void write_document(document *doc, const void *page) {
    write_report(doc, page);
}

static bool report_on(const options *given, const job *work, input_set *inputs, failure *why) {
    report_page page = {public_name(inputs->paths[0]), inputs->path_count,
                        inputs->cut.period ? inputs->cut.answered : work->range.span,
                        calloc(lk_book_size(inputs->book), sizeof *page.chapters),
                        lk_book_size(inputs->book)};
    if (!page.chapters) return failed(why, "out of memory");
    bool ok = true;
    for (size_t i = 0; ok && i < page.chapter_count; i++)
        ok = prepare(work, inputs, i, &page.chapters[i], why);
    clear_progress();
    ok = ok && publish(given, (publication){write_document, &page, .prints_text = false}, why);
    for (size_t i = 0; i < page.chapter_count; i++) {
        history_free(&page.chapters[i].history);
        lk_table_free(&page.chapters[i].heaviest);
    }
    free(page.chapters);
    return ok;
}

static bool rows_fit(const job *work, failure *why) {
    for (const topic *each = work->topics; each < work->topics + work->topic_count; each++)
        if (each->question.limit > MOST_ROWS)
            return failed(why, "-n: a report lists at most %s; 'lakar top' lists any number",
                          counted(MOST_ROWS, "key").text);
    return true;
}

exit_code run_report(const options *given, failure *why) {
    if (!given->output && !given->json)
        return exit_for(failed(why, "name the page to write with -o OUT.html, or use --json"));
    request asked;
    bool ok = request_init(&asked, given, FOR_PAGE, LK_ASK_ANY, why) &&
              rows_fit(&asked.work, why) && can_publish(given, &asked.inputs, why) &&
              gather_and_remark(&asked.work, &asked.inputs, 1, why) &&
              report_on(given, &asked.work, &asked.inputs, why);
    request_free(&asked);
    return exit_for(ok);
}
