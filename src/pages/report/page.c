/* A report: totals, the heaviest keys and the shards inside. */
#include "pages/document/chart.h"
#include "pages/sections.h"

#include <math.h>
#include <string.h>

enum { SHARDS_LISTED = 12 };

static shown_datum title_of(const report_page *page) {
    shown_datum title = show_datum(as_text(page->first_input), false);
    size_t used = strlen(title.text);
    if (page->inputs > 1)
        snprintf(title.text + used, sizeof title.text - used, " and %s more",
                 grouped(page->inputs - 1).text);
    return title;
}

static bool sums_a_field(const report_page *page) {
    lk_subject subject;
    return lk_provenance_subject(page->provenance, &subject) && subject.weight[0];
}

static const char *total_label(const report_page *page) {
    return sums_a_field(page) ? "Sum" : "Events";
}

static void write_span(document *doc, lk_span span) {
    bool has_start = span.since != INT64_MIN, has_end = span.until != INT64_MAX;
    if (!has_start && !has_end) return;
    datum since = has_start ? as_time(span.since) : no_datum();
    datum until = has_end ? as_time(span.until) : no_datum();
    doc_say(doc, "Only the time from %s to %s is counted (UTC).",
            has_start ? show_datum(since, false).text : "the start",
            has_end ? show_datum(until, false).text : "the end");
    doc_facts(doc, FIELDS({"since", NULL, since}, {"until", NULL, until}));
}

static void write_totals(document *doc, const report_page *page) {
    lk_summary_info info = lk_summary_describe(page->summary);
    const lk_shard *shards;
    size_t count = lk_provenance_shards(page->provenance, &shards);
    uint64_t skipped = 0;
    for (size_t i = 0; i < count; i++) skipped += shards[i].skipped;
    lk_interval distinct;
    bool has_distinct = lk_summary_distinct(page->summary, &distinct) == LK_OK;
    doc_facts(
        doc,
        FIELDS({"total", total_label(page), info.has_total ? as_amount(info.total) : no_datum()},
               {"distinct", "Distinct keys", has_distinct ? as_interval(distinct) : no_datum()},
               {"shards", "Shards", as_count(count)},
               {"skipped", "Records skipped", as_count(skipped)}));
    if (info.assumes_removals)
        doc_warn(doc, "removal_warning",
                 "Keys were removed from this sketch on trust: its bounds hold only if each of "
                 "them had been added.");
}

static void explain_ranking(document *doc, const report_page *page) {
    const lk_ranking *ranking = page->heaviest;
    bool all_exact = true, in_doubt = false;
    for (size_t i = 0; i < ranking->count; i++) {
        const lk_row *row = &ranking->rows[i];
        all_exact &= lk_answer_is_exact(&row->answer);
        in_doubt |= lk_amount_compare(ranking->ceiling, row->answer.lower) > 0;
    }
    const char *counts = all_exact ? "These counts are exact."
                                   : "A count with a range is an upper bound: the true one is "
                                     "certain to lie in the range, the pale end of its bar.";
    if (ranking->count == 0)
        counts = ranking->complete ? "There are no keys." : "No key stands out from the error.";
    if (ranking->complete)
        doc_say(doc, "%s%s", counts, ranking->count ? " There are no other keys." : "");
    else
        doc_say(doc, "%s No key left out has more than %s%s.", counts,
                grouped_amount(ranking->ceiling).text,
                in_doubt ? ", which could outrank a key shown" : "");
    doc_facts(doc, FIELDS({"ceiling", NULL,
                           ranking->complete ? no_datum() : as_amount(ranking->ceiling)}));
}

static datum share_of(const lk_answer *answer, const lk_summary_info *info) {
    /* A share means nothing once weights of both signs cancel. */
    if (info->has_negative || info->total.units == LK_UNBOUNDED) return no_datum();
    datum share = as_share(lk_amount_value(answer->upper) / lk_amount_value(info->total));
    return lk_answer_is_exact(answer) ? share : as_upper_bound(share);
}

static void write_heaviest(document *doc, const report_page *page) {
    const lk_ranking *ranking = page->heaviest;
    const history *past = page->history;
    lk_summary_info info = lk_summary_describe(page->summary);
    doc_open(doc, BLOCK_SECTION, NULL, "Heaviest keys");
    explain_ranking(doc, page);
    double largest = ranking->count ? answer_extent(&ranking->rows[0].answer).upper : 0;
    doc_open(doc, BLOCK_RANKING, "top", NULL);
    for (size_t i = 0; i < ranking->count; i++) {
        const lk_answer *answer = &ranking->rows[i].answer;
        extent count = largest > 0 ? answer_extent(answer) : (extent){0, 0};
        field curve = {0}; /* without time buckets, it ends the row */
        if (past)
            curve =
                (field){"curve", "Over time (own scale)", as_curve(curve_of(past, i), past->steps)};
        doc_row(doc, NULL,
                FIELDS({INLINE, "Key", as_key(ranking->rows[i].key)},
                       {INLINE, sums_a_field(page) ? "Sum" : "Count", as_answer(*answer)},
                       {"share", "Share", share_of(answer, &info)},
                       {NULL, "", as_bar(count.lower / largest, count.upper / largest)}, curve));
    }
    doc_close(doc);
    doc_close(doc);
}

/* More records first; shards that tie go by name, and then by their place. */
static bool comes_before(const lk_shard *a, const lk_shard *b) {
    if (a->records != b->records) return a->records > b->records;
    int order = strcmp(a->name, b->name);
    return order ? order < 0 : a < b;
}

static const lk_shard *next_largest(const lk_shard *shards, size_t count, const lk_shard *last) {
    const lk_shard *best = NULL;
    for (size_t i = 0; i < count; i++) {
        const lk_shard *shard = &shards[i];
        if ((!last || comes_before(last, shard)) && (!best || comes_before(shard, best)))
            best = shard;
    }
    return best;
}

static void write_shards(document *doc, const lk_provenance *provenance) {
    const lk_shard *shards, *shard = NULL;
    size_t count = lk_provenance_shards(provenance, &shards);
    if (count == 0) return;
    doc_open(doc, BLOCK_SECTION, NULL, "Shards inside");
    if (count > SHARDS_LISTED)
        doc_say(doc, "The %d largest of %s; lakar info --json lists them all.", SHARDS_LISTED,
                grouped(count).text);
    doc_open(doc, BLOCK_RECORDS, "largest_shards", NULL);
    double most = 1;
    for (size_t i = 0; i < SHARDS_LISTED && (shard = next_largest(shards, count, shard)); i++) {
        double records = (double)shard->records;
        most = fmax(most, records);
        doc_row(doc, NULL,
                FIELDS({"name", "Shard", as_text(shard->name)},
                       {"skipped", "Skipped", as_count(shard->skipped)},
                       {"records", "Records", as_count(shard->records)},
                       {NULL, "", as_bar(records / most, records / most)}));
    }
    doc_close(doc);
    doc_close(doc);
}

void write_report(document *doc, const report_page *page) {
    doc_open(doc, BLOCK_DOCUMENT, NULL, title_of(page).text);
    lk_subject subject;
    if (lk_provenance_subject(page->provenance, &subject)) write_subject(doc, subject);
    write_span(doc, page->span);
    write_totals(doc, page);
    if (page->history) write_timeline(doc, page->history, total_label(page));
    if (page->heaviest) write_heaviest(doc, page);
    if (page->heaviest && page->history && page->history->steps > 1)
        write_movers(doc, page->history);
    write_shards(doc, page->provenance);
    write_structures(doc, page);
    doc_close(doc);
}
