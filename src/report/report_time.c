/* The parts of a report that need time buckets. */
#include "report/sections.h"

#include "ingest/timestamp.h"

enum { DAY = 86400, DATE_SIZE = sizeof "2027-01-01" - 1, YEAR_SIZE = sizeof "2027-" - 1 };

static figure duration(int64_t seconds) {
    char text[TIME_TEXT];
    return figure_of("%s", time_format_duration(seconds, text));
}

static lk_span whole_span(const history *past) {
    return (lk_span){past->step[0].span.since, past->step[past->steps - 1].span.until};
}

/* As much of a time as tells the steps apart. */
static figure axis_label(const history *past, int64_t time) {
    lk_span span = whole_span(past);
    double days = ((double)span.until - (double)span.since) / DAY;
    shown_datum shown = show_datum(as_time(time), false);
    if (past->step_length % DAY == 0 || days > 365) return figure_of("%.*s", DATE_SIZE, shown.text);
    return figure_of("%.32s", shown.text + (days <= 1 ? DATE_SIZE + 1 : YEAR_SIZE));
}

static void draw_steps(FILE *canvas, const history *past, const char *what, bool of_distinct) {
    figure title = figure_of("%s per %s", what, duration(past->step_length).text);
    chart picture = {title.text, .as_columns = true, .points = past->steps,
                     .series = {{.name = what}}, .colour = of_distinct};
    for (size_t i = 0; i < past->steps; i++) {
        const history_step *step = &past->step[i];
        double total = lk_amount_value(step->total);
        picture.labels[i] = axis_label(past, step->span.since);
        picture.is_gap[i] = step->is_gap;
        picture.series[0].values[i] = of_distinct
                                          ? (extent){step->distinct.lower, step->distinct.upper}
                                          : (extent){total, total};
    }
    draw_chart(canvas, &picture);
}

static void explain_steps(document *doc, const history *past) {
    bool has_gap = false, is_estimated = false;
    for (const history_step *step = past->step; step < past->step + past->steps; step++) {
        has_gap |= step->is_gap;
        is_estimated |= !step->distinct.exact;
    }
    lk_span span = whole_span(past);
    doc_say(doc, "From %s to %s UTC, in %s of %s%s.%s%s",
            show_datum(as_time(span.since), false).text,
            show_datum(as_time(span.until), false).text, counted(past->buckets, "bucket").text,
            duration(past->period).text,
            past->step_length > past->period
                ? figure_of(", merged into steps of %s", duration(past->step_length).text).text
                : "",
            is_estimated ? " Distinct keys are estimates: a column's pale tip is its 99% interval."
                         : "",
            has_gap ? " A dashed line stands for a long time without events." : "");
}

void write_timeline(document *doc, const history *past, const char *total_label) {
    doc_open(doc, BLOCK_SECTION, "timeline", "Over time");
    explain_steps(doc, past);
    doc_facts(doc, FIELDS({"buckets", NULL, as_count(past->buckets)},
                          {"bucket_seconds", NULL, as_count((uint64_t)past->period)},
                          {"step_seconds", NULL, as_count((uint64_t)past->step_length)}));
    if (doc->canvas && past->has_totals) draw_steps(doc->canvas, past, total_label, false);
    if (doc->canvas && past->has_distinct) draw_steps(doc->canvas, past, "Distinct keys", true);
    doc_open(doc, BLOCK_DETAILS, "steps", "The figures");
    for (const history_step *step = past->step; step < past->step + past->steps; step++)
        doc_row(
            doc, NULL,
            FIELDS({"time", "From (UTC)", as_time(step->span.since)},
                   {"until", NULL, as_time(step->span.until)},
                   {"total", total_label, past->has_totals ? as_amount(step->total) : no_datum()},
                   {"distinct", "Distinct keys",
                    past->has_distinct ? as_interval(step->distinct) : no_datum()}));
    doc_close(doc);
    doc_close(doc);
}

static void write_mover_list(document *doc, const char *name, const char *title,
                             const mover_list *list) {
    doc_open(doc, BLOCK_RANKING, name, list->count ? title : NULL);
    for (const mover *item = list->items; item < list->items + list->count; item++)
        doc_row(doc, NULL,
                FIELDS({INLINE, "Key", as_key(item->row.key)},
                       {"time", "At (UTC)", as_time(item->time)},
                       {INLINE, "Change", as_change(item->row.answer)}));
    doc_close(doc);
}

void write_movers(document *doc, const history *past) {
    doc_open(doc, BLOCK_SECTION, "movers", "Biggest movers");
    if (past->rose.count || past->fell.count)
        doc_say(doc,
                "The largest changes from one step of %s to the next, each key once. A first or "
                "last step that the input covers only in part shows as a change too.",
                duration(past->step_length).text);
    else
        doc_say(doc, "No key is known to have changed from one step to the next.");
    write_mover_list(doc, "rose", "Rose", &past->rose);
    write_mover_list(doc, "fell", "Fell", &past->fell);
    doc_close(doc);
}
