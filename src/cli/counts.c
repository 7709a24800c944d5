#include "cli/counts.h"

#include "base/escape.h"
#include "base/json.h"
#include "cli/table.h"
#include "cli/terminal.h"

#include <math.h>

static void print_json(const lk_row *row) {
    json_writer json = {.out = stdout};
    json_begin_object(&json, NULL);
    json_key(&json, row->key);
    json_amount(&json, "count", row->answer.upper);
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

static void print_columns(const lk_row *row, bool with_bounds) {
    print_column(row->answer.upper);
    if (with_bounds) {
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

static void print_table(const options *given, const lk_summary *summary, const lk_row *rows,
                        size_t count) {
    lk_summary_info info = lk_summary_describe(summary);
    /* A share means nothing once weights of both signs cancel. */
    double total = info.has_negative ? 0 : lk_amount_value(info.total), largest = 0;
    bool with_range = given->bounds;
    for (size_t i = 0; i < count; i++) {
        largest = fmax(largest, lk_amount_value(rows[i].answer.upper));
        with_range |= !lk_answer_is_exact(&rows[i].answer);
    }
    table grid = {.columns = with_range ? "rrrbl" : "rrbl"};
    table_cell(&grid, "count");
    if (with_range) table_cell(&grid, "range");
    table_cell(&grid, "share");
    table_cell(&grid, "%s", "");
    table_cell(&grid, "key");
    for (const lk_row *row = rows; row < rows + count; row++) {
        double value = lk_amount_value(row->answer.upper);
        table_cell(&grid, "%s", grouped_amount(row->answer.upper).text);
        if (with_range) table_cell(&grid, "%s", range_of(&row->answer).text);
        table_cell(&grid, "%s", total > 0 && isfinite(total) ? percent(value / total).text : "-");
        table_bar(&grid, value / largest);
        table_key(&grid, row->key);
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

void print_counts(const options *given, const lk_summary *summary, const lk_row *rows, size_t count,
                  inexactness *seen) {
    bool as_table = !given->json && output_is_terminal();
    if (as_table && count) print_table(given, summary, rows, count);
    for (const lk_row *row = rows; row < rows + count; row++) {
        if (given->json)
            print_json(row);
        else if (!as_table)
            print_columns(row, given->bounds);
        note_inexactness(&row->answer, seen);
    }
}

static figure gap(double size) {
    return size < 0x1p64 ? grouped((uint64_t)ceil(size)) : figure_of("an unknown amount");
}

clause describe_inexactness(const inexactness *seen) {
    clause result = {{0}};
    if (!seen->inexact) return result;
    figure which = seen->rows == 1
                       ? figure_of("the count is not exact but an upper bound")
                       : figure_of("%s of %s counts %s not exact but upper bounds",
                                   grouped(seen->inexact).text, grouped(seen->rows).text,
                                   seen->inexact == 1 ? "is" : "are");
    figure likely = {{0}};
    if (seen->widest_likely < seen->widest)
        likely = figure_of(" (likely at most %s)", gap(seen->widest_likely).text);
    snprintf(result.text, sizeof result.text, "%s, too high by up to %s%s", which.text,
             gap(seen->widest).text, likely.text);
    return result;
}
