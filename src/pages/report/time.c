/* The parts of a report that need time buckets. */
#include "pages/sections.h"

#include <math.h>
#include <time.h>

enum { MINUTE = 60, DAY = 86400, YEAR = 365 * DAY };

static figure duration(int64_t seconds) {
    return figure_of("%s", lk_duration_label(seconds).text);
}

static lk_span whole_span(const history *past) {
    return (lk_span){past->step[0].span.since, past->step[past->steps - 1].span.until};
}

static figure axis_label(const history *past, int64_t time, bool as_date) {
    lk_span span = whole_span(past);
    figure label = {{0}};
    struct tm date;
    if (!gmtime_r(&(time_t){time}, &date)) return label;
    if (!as_date)
        strftime(label.text, sizeof label.text, time % MINUTE ? "%H:%M:%S" : "%H:%M", &date);
    else if ((double)span.until - (double)span.since > YEAR)
        strftime(label.text, sizeof label.text, "%Y-%m-%d", &date);
    else
        strftime(label.text, sizeof label.text, "%b %e", &date);
    return label;
}

/* Labels stand at round times. After a gap only the date can tell where the chart goes on. */
static void label_steps(chart *picture, const history *past) {
    int64_t spacing = past->step_length;
    while (spacing / past->step_length * MOST_LABELS < (int64_t)past->steps)
        spacing = longer_step(spacing, past->step_length);
    for (size_t i = 0; i < past->steps; i++) {
        int64_t time = past->step[i].span.since;
        picture->is_gap[i] = past->step[i].is_gap;
        bool follows_gap = i > 0 && past->step[i - 1].is_gap;
        picture->is_dated[i] = follows_gap || spacing >= DAY || time % DAY == 0;
        if (follows_gap || (time % spacing == 0 && !past->step[i].is_gap))
            picture->labels[i] = axis_label(past, time, picture->is_dated[i]);
    }
}

static void draw_steps(FILE *canvas, const history *past, const char *what, bool of_distinct) {
    figure title = figure_of("%s per %s", what, duration(past->step_length).text);
    chart picture = {title.text, .as_columns = true, .points = past->steps,
                     .series = {{what, .colour = of_distinct ? "teal" : "blue"}}};
    label_steps(&picture, past);
    for (size_t i = 0; i < past->steps; i++) {
        const history_step *step = &past->step[i];
        double total = lk_amount_value(step->total);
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

static double size_of_largest(const mover_list *list) {
    extent change = answer_extent(&list->items[0].row.answer);
    return list->count ? fmax(-change.lower, change.upper) : 0;
}

static void write_mover_list(document *doc, const char *name, const char *heading,
                             const mover_list *list, double unit) {
    doc_open(doc, BLOCK_RANKING, name, NULL);
    for (const mover *item = list->items; item < list->items + list->count; item++) {
        extent change = answer_extent(&item->row.answer);
        double ends[] = {fabs(change.lower) / unit, fabs(change.upper) / unit};
        doc_row(doc, NULL,
                FIELDS({INLINE, heading, as_key(item->row.key)},
                       {"time", "At (UTC)", as_time(item->time)},
                       {INLINE, "Change", as_change(item->row.answer)},
                       {NULL, "", as_bar(fmin(ends[0], ends[1]), fmax(ends[0], ends[1]))}));
    }
    doc_close(doc);
}

void write_movers(document *doc, const history *past) {
    const mover_list *rose = &past->rose, *fell = &past->fell;
    lk_amount ceiling =
        lk_amount_compare(rose->ceiling, fell->ceiling) > 0 ? rose->ceiling : fell->ceiling;
    doc_open(doc, BLOCK_SECTION, "movers", "Biggest movers");
    doc_say(doc,
            "The largest changes from one step of %s to the next; no key left out changed by more "
            "than %s. A first or last step that the input covers only in part shows as a change.",
            duration(past->step_length).text, grouped_amount(ceiling).text);
    doc_facts(doc, FIELDS({"ceiling", NULL, as_amount(ceiling)}));
    double largest = fmax(size_of_largest(rose), size_of_largest(fell));
    write_mover_list(doc, "rose", "Rose most", rose, largest);
    write_mover_list(doc, "fell", "Fell most", fell, largest);
    doc_close(doc);
}
