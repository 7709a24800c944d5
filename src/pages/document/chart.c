/* Charts with axes, and the small curves of a table. */
#include "pages/document/chart.h"

#include "pages/document/html.h"

#include <math.h>

enum {
    PLOT_HEIGHT = 150,
    CURVE_HEIGHT = 26,
    AXIS_HEIGHT = 24,
    GRID_LINES = 5,
    TICK_HEIGHT = 5,
    LAST_LABEL_PERCENT = 96
};

/* The values that the bottom and top of a plot stand for. */
typedef struct {
    double least, most;
    size_t points;
    int height;
    double column_width; /* in points */
} frame;

extent answer_extent(const lk_answer *answer) {
    return (extent){lk_amount_value(answer->lower), lk_amount_value(answer->upper)};
}

static void widen(frame *plot, const extent *values) {
    for (size_t i = 0; i < plot->points; i++) {
        if (isfinite(values[i].lower)) plot->least = fmin(plot->least, values[i].lower);
        if (isfinite(values[i].upper)) plot->most = fmax(plot->most, values[i].upper);
    }
    if (plot->most == plot->least) plot->most++;
}

/* A value without bound runs to the edge. */
static double y_of(const frame *plot, double value) {
    double share = (value - plot->least) / (plot->most - plot->least);
    return plot->height * (1 - fmin(fmax(share, 0), 1));
}

static double percent_across(const frame *plot, double point) {
    return 100 * point / (double)plot->points;
}

/* 1, 2 or 5 times a power of ten. */
static double round_step(double least) {
    double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static figure axis_figure(double value, bool is_share) {
    static const char *const SUFFIXES[] = {"", "k", "M", "G", "T", "P", "E"};
    if (is_share) return figure_of("%g%%", 100 * value);
    size_t thousands = 0;
    for (; fabs(value) >= 1000; thousands++) value /= 1000;
    return figure_of("%g%s", value, SUFFIXES[thousands]);
}

/* Also widens the frame to the outermost lines. */
static void draw_grid(FILE *out, frame *plot, bool of_shares) {
    double step = round_step((plot->most - plot->least) / GRID_LINES);
    int first = (int)floor(plot->least / step), last = (int)ceil(plot->most / step);
    plot->least = first * step;
    plot->most = last * step;
    for (int line = first; line <= last; line++) {
        double y = y_of(plot, line * step);
        fprintf(out,
                "<line class=grid x2=\"100%%\" y1=\"%.1f\" y2=\"%.1f\"/>"
                "<text class=y x=\"-8\" y=\"%.1f\">%s</text>\n",
                y, y, y + 4, axis_figure(line * step, of_shares).text);
    }
}

static double label_place(const frame *plot, const chart *picture, size_t point) {
    return percent_across(plot, (double)point + (picture->as_columns ? 0 : 0.5));
}

/* Leaves out a label that would touch another or the edge. A narrow screen shows every other,
 * chosen so that the dates are among them. */
static void draw_labels(FILE *out, const frame *plot, const chart *picture) {
    size_t points[MOST_POINTS], count = 0, kept = 0;
    for (size_t i = 0; i < plot->points; i++) {
        bool is_crowded = count && (i - points[count - 1]) * MOST_LABELS < plot->points;
        if (!picture->labels[i].text[0] || is_crowded ||
            label_place(plot, picture, i) > LAST_LABEL_PERCENT)
            continue;
        if (picture->is_dated[i]) kept = count % 2;
        points[count++] = i;
    }
    for (size_t n = 0; n < count; n++) {
        double x = label_place(plot, picture, points[n]);
        fprintf(out,
                "<line class=grid x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"%d\" y2=\"%d\"/>"
                "<text class=\"x%s\" x=\"%.2f%%\" y=\"%d\">",
                x, x, PLOT_HEIGHT, PLOT_HEIGHT + TICK_HEIGHT, n % 2 == kept ? "" : " spare", x,
                PLOT_HEIGHT + AXIS_HEIGHT - TICK_HEIGHT);
        html_between(out, "", picture->labels[points[n]].text, "</text>\n");
    }
}

/* Inside this, a point is one unit wide. */
static void open_stretched(FILE *out, const frame *plot, const char *class) {
    fprintf(out,
            "<svg class=\"%s\" width=\"100%%\" height=\"%d\" viewBox=\"0 0 %zu %d\" "
            "preserveAspectRatio=\"none\" aria-hidden=\"true\">",
            class, plot->height, plot->points, plot->height);
}

static void add_column(FILE *out, const frame *plot, size_t point, double from, double to) {
    if (from != to)
        fprintf(out, "M%zu %.1fV%.1fh%gV%.1fz", point, y_of(plot, from), y_of(plot, to),
                plot->column_width, y_of(plot, from));
}

static void draw_columns(FILE *out, const frame *plot, const extent *values) {
    fputs("<path class=certain d=\"", out);
    for (size_t i = 0; i < plot->points; i++)
        add_column(out, plot, i, fmin(values[i].upper, 0), fmax(values[i].lower, 0));
    fputs("\"/><path class=possible d=\"", out);
    for (size_t i = 0; i < plot->points; i++)
        add_column(out, plot, i, values[i].lower, values[i].upper);
    fputs("\"/>", out);
}

static void draw_line(FILE *out, const frame *plot, const extent *values) {
    fputs("<polyline class=line points=\"", out);
    for (size_t i = 0; i < plot->points; i++)
        fprintf(out, "%zu.5,%.1f ", i, y_of(plot, values[i].upper));
    fputs("\"/>", out);
}

static void draw_gaps(FILE *out, const chart *picture) {
    for (size_t i = 0; i < picture->points; i++)
        if (picture->is_gap[i]) fprintf(out, "<path class=gap d=\"M%zu.5 0V%d\"/>", i, PLOT_HEIGHT);
}

void draw_chart(FILE *out, const chart *picture) {
    frame plot = {.points = picture->points, .height = PLOT_HEIGHT, .column_width = 0.8};
    size_t count = 0;
    while (count < MOST_SERIES && picture->series[count].name)
        widen(&plot, picture->series[count++].values);
    html_between(out, "<figure class=chart><figcaption>", picture->title, "");
    for (size_t i = 0; count > 1 && i < count; i++) {
        fprintf(out, " <span class=\"legend %s\">", picture->series[i].colour);
        html_between(out, "", picture->series[i].name, "</span>");
    }
    fprintf(out, "</figcaption>\n<svg width=\"100%%\" height=\"%d\" role=img",
            PLOT_HEIGHT + AXIS_HEIGHT);
    html_between(out, " aria-label=\"", picture->title, "\">\n");
    draw_grid(out, &plot, picture->of_shares);
    draw_labels(out, &plot, picture);
    for (size_t i = 0; i < count; i++) {
        open_stretched(out, &plot, picture->series[i].colour);
        (picture->as_columns ? draw_columns : draw_line)(out, &plot, picture->series[i].values);
        draw_gaps(out, picture);
        fputs("</svg>\n", out);
    }
    fputs("</svg></figure>\n", out);
}

void draw_curve(FILE *out, const lk_answer *counts, size_t count) {
    extent values[MOST_POINTS];
    for (size_t i = 0; i < count; i++) values[i] = answer_extent(&counts[i]);
    frame plot = {.points = count, .height = CURVE_HEIGHT, .column_width = 1};
    widen(&plot, values);
    open_stretched(out, &plot, "curve");
    draw_columns(out, &plot, values);
    fputs("</svg>", out);
}
