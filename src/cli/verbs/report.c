#include "cli/options/request.h"
#include "cli/output/publish.h"
#include "cli/output/terminal.h"
#include "cli/verbs/verbs.h"
#include "engine/combine.h"
#include "engine/shards.h"
#include "engine/standings.h"
#include "pages/pages.h"

enum { DEFAULT_ROWS = 10, MOST_ROWS = 1000 };

/* What a page borrows. */
typedef struct {
    lk_summary *sum, *with_cuckoo; /* of a timeline */
    standings heaviest;
    history past;
} material;

/* Afterwards and by force, so that logs are counted just as `top` counts them. Beside a sketch
 * file they have been listed, and checked against it, already. */
static bool list_logs_as_shards(job work, gathered *inputs, failure *why) {
    work.force = true;
    return inputs->sketch_files || record_provenance(&work, &inputs->logs, &inputs->contents, why);
}

/* Cuckoo filters may have no sum, so they leave the timeline, and the fullest stands for them. */
static bool sum_timeline(const job *work, lk_timeline *timeline, material *out, failure *why) {
    unsigned parts = lk_timeline_describe(timeline).config.parts;
    lk_status status = parts & LK_CUCKOO ? fullest_cuckoo(timeline, &out->with_cuckoo) : LK_OK;
    if (!status && parts == LK_CUCKOO) status = lk_summary_copy(&out->sum, out->with_cuckoo);
    if (!status && parts != LK_CUCKOO) {
        status = lk_timeline_keep_only(timeline, parts & ~(unsigned)LK_CUCKOO);
        if (!status) status = lk_timeline_range(timeline, lk_all_time(), &out->sum, NULL);
    }
    return check_buckets(work->budget, status, NULL, 0, why);
}

/* Buckets keep few keys. If their sum leaves a doubt, the logs are counted again without them. */
static bool rank_sum(job work, gathered inputs, material *found, failure *why) {
    work.time.has_span = true; /* so that a second pass, too, skips records without a time */
    inputs.contents = (lk_contents){.summary = found->sum};
    if (!rank_inputs(&work, NULL, &inputs, work.rows, &found->heaviest, why)) return false;
    if (!can_recount(&inputs) || !could_be_displaced(&found->heaviest, RISES, work.rows))
        return true;
    standings_free(&found->heaviest);
    inputs.contents.summary = NULL;
    bool ok = recount_top_keys(&work, &inputs, &inputs.contents.summary, why) &&
              rank_inputs(&work, NULL, &inputs, work.rows, &found->heaviest, why);
    lk_contents_free(&inputs.contents);
    return ok;
}

static bool prepare(const job *work, gathered *inputs, material *found, report_page *page,
                    failure *why) {
    lk_timeline *timeline = inputs->contents.timeline;
    unsigned parts = config_of(&inputs->contents, NULL).parts;
    if (parts & (LK_TOP | LK_EXACT)) page->heaviest = &found->heaviest.sides[RISES];
    page->provenance = provenance_of(&inputs->contents);
    page->summary = inputs->contents.summary;
    if (!timeline)
        return !page->heaviest ||
               rank_inputs(work, NULL, inputs, work->rows, &found->heaviest, why);
    if (!sum_timeline(work, timeline, found, why) ||
        (page->heaviest && !rank_sum(*work, *inputs, found, why)))
        return false;
    page->has_buckets = true;
    page->summary = found->sum;
    page->with_cuckoo = found->with_cuckoo;
    if (lk_timeline_bucket_count(timeline) == 0 || !(parts & ~(unsigned)(LK_BLOOM | LK_CUCKOO)))
        return true;
    page->history = &found->past;
    return check_buckets(work->budget, trace_history(timeline, page->heaviest, &found->past), NULL,
                         0, why);
}

static void write_document(document *doc, const void *page) {
    write_report(doc, page);
}

static bool report_on(const options *given, const job *work, gathered *inputs, failure *why) {
    report_page page = {.first_input = public_name(work->paths[0]),
                        .inputs = work->path_count,
                        .span = inputs->time.cut_period ? inputs->time.answered : work->time.span};
    material found = {0};
    bool ok = list_logs_as_shards(*work, inputs, why) && prepare(work, inputs, &found, &page, why);
    clear_progress();
    ok = ok && publish(given, (publication){write_document, &page, .prints_text = false}, why);
    history_free(&found.past);
    standings_free(&found.heaviest);
    lk_summary_free(found.sum);
    lk_summary_free(found.with_cuckoo);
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
    work->rows = given->rows ? given->rows : DEFAULT_ROWS;
    if (work->rows > MOST_ROWS)
        return exit_for(failed(why, "-n: a report lists at most %s; 'lakar top' lists any number",
                               counted(MOST_ROWS, "key").text));
    gathered inputs;
    bool ok = gather_and_remark(work, &inputs, why) && report_on(given, work, &inputs, why);
    gathered_free(&inputs);
    return exit_for(ok);
}
