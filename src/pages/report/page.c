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

static bool sums_a_field(const report_chapter *chapter) {
    lk_subject subject;
    return lk_provenance_subject(lk_measure_provenance(chapter->measure), &subject) &&
           subject.weight[0];
}

static const char *total_label(const report_chapter *chapter) {
    return sums_a_field(chapter) ? "Sum" : "Events";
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

static void write_totals(document *doc, const report_chapter *chapter) {
    lk_summary_info info = chapter->survey.sum;
    const lk_provenance *ledger = lk_measure_provenance(chapter->measure);
    doc_facts(
        doc,
        FIELDS({"total", total_label(chapter), info.has_total ? as_amount(info.total) : no_datum()},
               {"distinct", "Distinct keys",
                chapter->survey.has_distinct ? as_interval(chapter->survey.distinct) : no_datum()},
               {"shards", "Shards", as_count(lk_provenance_shards(ledger, NULL))},
               {"skipped", "Records skipped", as_count(lk_provenance_totals(ledger).skipped)}));
    if (info.assumes_removals)
        doc_warn(doc, "removal_warning",
                 "Keys were removed from this sketch on trust: its bounds hold only if each of "
                 "them had been added.");
}

static void explain_ranking(document *doc, const report_chapter *chapter) {
    const lk_table *ranking = &chapter->heaviest;
    const lk_remark *left_out = lk_table_remark(ranking, LK_REMARK_LEFT_OUT);
    bool all_exact = true, in_doubt = false;
    for (size_t i = 0; i < ranking->count; i++) {
        const lk_table_row *row = &ranking->rows[i];
        all_exact &= lk_answer_is_exact(&row->count);
        in_doubt |= left_out && lk_amount_compare(left_out->ceiling, row->count.lower) > 0;
    }
    const char *counts = all_exact ? "These counts are exact."
                                   : "A count with a range is an upper bound: the true one is "
                                     "certain to lie in the range, the pale end of its bar.";
    if (ranking->count == 0)
        counts = !left_out ? "There are no keys." : "No key stands out from the error.";
    if (!left_out)
        doc_say(doc, "%s%s", counts, ranking->count ? " There are no other keys." : "");
    else
        doc_say(doc, "%s No key left out has more than %s%s.", counts,
                grouped_amount(left_out->ceiling).text,
                in_doubt ? ", which could outrank a key shown" : "");
    doc_facts(doc,
              FIELDS({"ceiling", NULL, !left_out ? no_datum() : as_amount(left_out->ceiling)}));
}

static datum share_of(const lk_table_row *row) {
    datum share =
        row->total > 0 ? as_share(lk_amount_value(row->count.upper) / row->total) : no_datum();
    return lk_answer_is_exact(&row->count) ? share : as_upper_bound(share);
}

static void write_heaviest(document *doc, const report_chapter *chapter) {
    const lk_table *ranking = &chapter->heaviest;
    const history *past = chapter->history.steps ? &chapter->history : NULL;
    doc_open(doc, BLOCK_SECTION, NULL, "Heaviest keys");
    explain_ranking(doc, chapter);
    double largest = ranking->count ? answer_extent(&ranking->rows[0].count).upper : 0;
    doc_open(doc, BLOCK_RANKING, "top", NULL);
    for (size_t i = 0; i < ranking->count; i++) {
        const lk_answer *answer = &ranking->rows[i].count;
        extent count = largest > 0 ? answer_extent(answer) : (extent){0, 0};
        doc_field curve = {0}; /* without time buckets, it ends the row */
        if (past)
            curve = (doc_field){"curve", "Over time (own scale)",
                                as_curve(curve_of(past, i), past->steps)};
        doc_row(doc, NULL,
                FIELDS({INLINE, "Key", as_key(ranking->rows[i].key)},
                       {INLINE, sums_a_field(chapter) ? "Sum" : "Count", as_answer(*answer)},
                       {"share", "Share", share_of(&ranking->rows[i])},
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

static void write_chapter(document *doc, const report_page *page, const report_chapter *chapter) {
    const lk_provenance *provenance = lk_measure_provenance(chapter->measure);
    lk_subject subject;
    bool has_subject = lk_provenance_subject(provenance, &subject);
    lk_label label = lk_measure_label(chapter->measure);
    shown_datum title = show_datum(as_text(label.text), false);
    doc_open(doc, BLOCK_CHAPTER, NULL, page->chapter_count > 1 ? title.text : NULL);
    if (has_subject) write_subject(doc, subject);
    write_span(doc, page->span);
    write_totals(doc, chapter);
    if (chapter->history.steps) write_timeline(doc, &chapter->history, total_label(chapter));
    if (chapter->has_ranking) write_heaviest(doc, chapter);
    if (chapter->has_ranking && chapter->history.steps > 1) write_movers(doc, &chapter->history);
    write_shards(doc, provenance);
    write_structures(doc, chapter);
    doc_close(doc);
}

void write_report(document *doc, const report_page *page) {
    doc_open(doc, BLOCK_DOCUMENT, NULL, title_of(page).text);
    for (size_t i = 0; i < page->chapter_count; i++) write_chapter(doc, page, &page->chapters[i]);
    doc_close(doc);
}
