#include "cli/counts.h"

#include "base/escape.h"
#include "cli/output/grid.h"
#include "cli/output/live.h"
#include "cli/output/terminal.h"
#include "ingest/time/timestamp.h"

#include <math.h>
#include <stdlib.h>

typedef struct held_row {
    lk_row row;
    int64_t time;
    bool has_time;
    double total;
} held_row;

/* The one figure that stands for a row. */
static lk_amount figure_in(const count_printer *printer, const lk_row *row) {
    return printer->changes ? lk_answer_middle(&row->answer) : row->answer.upper;
}

static void print_json(const count_printer *printer, const int64_t *time, const lk_row *row) {
    json_writer json = begin_json_row(time);
    json_key(&json, row->key);
    json_amount(&json, printer->changes ? "change" : "count", figure_in(printer, row));
    json_amount(&json, "lower", row->answer.lower);
    json_amount(&json, "upper", row->answer.upper);
    if (row->answer.has_likely_lower) json_amount(&json, "likely_lower", row->answer.likely_lower);
    json_end_object(&json);
}

static void print_column(lk_amount amount) {
    char text[LK_AMOUNT_TEXT];
    fputs(lk_amount_format(amount, text), stdout);
    putchar('\t');
}

static void print_columns(const count_printer *printer, const int64_t *time, const lk_row *row) {
    begin_text_row(time, "\t");
    print_column(figure_in(printer, row));
    if (printer->given->bounds) {
        print_column(row->answer.lower);
        print_column(row->answer.upper);
    }
    write_escaped(stdout, row->key, ESCAPE_FOR_PIPE);
    putchar('\n');
}

static figure range_of(const lk_answer *answer) {
    if (lk_answer_is_exact(answer)) return figure_of("exact");
    return figure_of("%s to %s", grouped_amount(answer->lower).text,
                     grouped_amount(answer->upper).text);
}

static void print_table(const count_printer *printer) {
    const held_row *first = printer->held, *end = first + printer->held_count;
    double largest = 0;
    bool with_range = printer->given->bounds, with_share = false;
    for (const held_row *held = first; held < end; held++) {
        largest = fmax(largest, fabs(lk_amount_value(figure_in(printer, &held->row))));
        with_range |= !lk_answer_is_exact(&held->row.answer);
        with_share |= held->total > 0 && !printer->changes;
    }
    figure columns = figure_of("%sr%s%sbl", first->has_time ? "l" : "", with_range ? "r" : "",
                               with_share ? "r" : "");
    table grid = {.columns = columns.text};
    if (first->has_time) table_cell(&grid, "time");
    table_cell(&grid, printer->changes ? "change" : "count");
    if (with_range) table_cell(&grid, "range");
    if (with_share) table_cell(&grid, "share");
    table_cell(&grid, "%s", "");
    table_cell(&grid, "key");
    for (const held_row *held = first; held < end; held++) {
        lk_amount amount = figure_in(printer, &held->row);
        double value = lk_amount_value(amount);
        char time[TIME_TEXT];
        if (held->has_time)
            table_cell(&grid, "%s",
                       held > first && held[-1].time == held->time ? ""
                                                                   : time_format(held->time, time));
        table_cell(&grid, "%s%s", printer->changes && !amount.negative ? "+" : "",
                   grouped_amount(amount).text);
        if (with_range) table_cell(&grid, "%s", range_of(&held->row.answer).text);
        if (with_share)
            table_cell(&grid, "%s", held->total > 0 ? percent(value / held->total).text : "-");
        table_bar(&grid, (printer->changes ? fabs(value) : value) / largest);
        table_key(&grid, held->row.key);
    }
    table_print(&grid, true);
}

static void note_inexactness(const lk_answer *answer, inexactness *seen) {
    seen->rows++;
    if (lk_answer_is_exact(answer)) return;
    seen->inexact++;
    double upper = lk_amount_value(answer->upper);
    lk_amount likely = answer->has_likely_lower ? answer->likely_lower : answer->lower;
    seen->widest = fmax(seen->widest, upper - lk_amount_value(answer->lower));
    seen->widest_likely = fmax(seen->widest_likely, upper - lk_amount_value(likely));
}

static bool hold(count_printer *printer, held_row row) {
    if (printer->held_count == printer->room) {
        held_row *grown = realloc(printer->held, (2 * printer->room + 16) * sizeof *grown);
        if (!grown) return false;
        printer->held = grown;
        printer->room = 2 * printer->room + 16;
    }
    printer->held[printer->held_count++] = row;
    return true;
}

bool print_counts(count_printer *printer, const int64_t *time, double total, const lk_row *rows,
                  size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (printer->given->json)
            print_json(printer, time, &rows[i]);
        else if (!output_is_terminal())
            print_columns(printer, time, &rows[i]);
        else if (!hold(printer, (held_row){rows[i], time ? *time : 0, time != NULL, total}))
            return false;
        note_inexactness(&rows[i].answer, &printer->seen);
    }
    return true;
}

void finish_counts(count_printer *printer) {
    if (printer->held_count) print_table(printer);
    free(printer->held);
    printer->held = NULL;
    printer->held_count = printer->room = 0;
}

static figure gap(double size) {
    if (size < 1) return figure_of("%.6f", size);
    return size < 0x1p64 ? grouped((uint64_t)ceil(size)) : figure_of("an unknown amount");
}

clause describe_inexactness(const count_printer *printer) {
    const inexactness *seen = &printer->seen;
    clause result = {{0}};
    if (!seen->inexact) return result;
    if (printer->changes) {
        snprintf(result.text, sizeof result.text,
                 "%s of %s %s not exact, and may be off by up to %s", grouped(seen->inexact).text,
                 counted(seen->rows, "change").text, seen->inexact == 1 ? "is" : "are",
                 gap(seen->widest / 2).text);
        return result;
    }
    figure which =
        seen->rows == 1
            ? figure_of("the count is not exact but an upper bound")
            : figure_of("%s of %s counts %s", grouped(seen->inexact).text, grouped(seen->rows).text,
                        seen->inexact == 1 ? "is not exact but an upper bound"
                                           : "are not exact but upper bounds");
    figure likely = {{0}};
    if (seen->widest_likely < seen->widest)
        likely = figure_of(" (likely at most %s)", gap(seen->widest_likely).text);
    snprintf(result.text, sizeof result.text, "%s, too high by up to %s%s", which.text,
             gap(seen->widest).text, likely.text);
    return result;
}
