#include "cli/publish.h"
#include "cli/request.h"
#include "cli/terminal.h"
#include "cli/verbs.h"
#include "report/pages.h"
#include "run/combine.h"
#include "run/standings.h"

enum { DEFAULT_ROWS = 10, MOST_ROWS = 1000 };

static void write_document(document *doc, const void *page) {
    write_report(doc, page);
}

static bool report_on(const options *given, const job *work, const gathered *inputs, failure *why) {
    report_page page = {.first_input = public_name(work->paths[0]),
                        .inputs = work->path_count,
                        .summary = inputs->contents.summary,
                        .provenance = provenance_of(&inputs->contents)};
    standings heaviest = {0};
    if (lk_summary_describe(page.summary).config.parts & (LK_TOP | LK_EXACT))
        page.heaviest = &heaviest.sides[RISES];
    bool ok = !page.heaviest || rank_inputs(work, NULL, inputs, work->rows, &heaviest, why);
    clear_progress();
    ok = ok && publish(given, (publication){write_document, &page, .prints_text = false}, why);
    standings_free(&heaviest);
    return ok;
}

exit_code run_report(const options *given, failure *why) {
    if (!given->output && !given->json)
        return exit_for(failed(why, "name the page to write with -o OUT.html, or use --json"));
    request asked;
    job *work = &asked.work;
    if (!request_init(&asked, given, (verb_needs){LK_DEFAULT_PARTS, LK_ALL_PARTS, LK_ALL_PARTS},
                      why) ||
        !can_publish(given, work, why))
        return EXIT_ERROR;
    work->records_shards = true;
    work->time.keeps_buckets = false;
    work->rows = given->rows ? given->rows : DEFAULT_ROWS;
    if (work->rows > MOST_ROWS)
        return exit_for(failed(why, "-n: a report lists at most %s; 'lakar top' lists any number",
                               counted(MOST_ROWS, "key").text));
    gathered inputs;
    bool ok = gather_and_remark(work, &inputs, why) && report_on(given, work, &inputs, why);
    gathered_free(&inputs);
    return exit_for(ok);
}
