/* Drawings without axes: a bar, two overlapping sets, and the cells that a key selects. */
#include "pages/document/chart.h"

#include "pages/document/html.h"

enum { BAR_HEIGHT = 10, SET_HEIGHT = 28, STRIP_HEIGHT = 18, THIN_STRIP = 10, ZOOM_DROP = 22 };

static void draw_box(FILE *out, const char *class, extent across, int top, int height) {
    if (across.upper <= across.lower) return;
    fprintf(out, "<rect class=\"%s\" x=\"%.4g%%\" width=\"%.4g%%\" y=\"%d\" height=\"%d\"/>", class,
            100 * across.lower, 100 * (across.upper - across.lower), top, height);
}

static void open_drawing(FILE *out, const char *class, int height) {
    fprintf(out, "<svg class=\"%s\" width=\"100%%\" height=\"%d\" aria-hidden=\"true\">", class,
            height);
}

void draw_bar(FILE *out, extent bar) {
    open_drawing(out, "bar", BAR_HEIGHT);
    draw_box(out, "certain", (extent){0, bar.lower}, 0, BAR_HEIGHT);
    draw_box(out, "possible", bar, 0, BAR_HEIGHT);
    fputs("</svg>", out);
}

void draw_overlap(FILE *out, uint64_t in_a, uint64_t in_b, uint64_t in_both) {
    double all = (double)(in_a + in_b - in_both);
    if (all == 0) return;
    extent shared = {(double)(in_a - in_both) / all, (double)in_a / all};
    fprintf(out,
            "<figure><figcaption><span class=\"legend blue\">%s only in A</span> "
            "<span class=\"legend teal\">%s in both</span> "
            "<span class=\"legend orange\">%s only in B</span></figcaption>",
            grouped(in_a - in_both).text, grouped(in_both).text, grouped(in_b - in_both).text);
    open_drawing(out, "bar", SET_HEIGHT);
    draw_box(out, "certain blue", (extent){0, shared.lower}, 0, SET_HEIGHT);
    draw_box(out, "certain teal", shared, 0, SET_HEIGHT);
    draw_box(out, "certain orange", (extent){shared.upper, 1}, 0, SET_HEIGHT);
    fputs("</svg></figure>\n", out);
}

static double middle_of(uint64_t cell, uint64_t range) {
    return ((double)cell + 0.5) / (double)range;
}

static void draw_stroke(FILE *out, const char *class, double x1, int y1, double x2, int y2) {
    fprintf(out, "<line class=\"%s\" x1=\"%.2f%%\" y1=\"%d\" x2=\"%.2f%%\" y2=\"%d\"/>", class,
            100 * x1, y1, 100 * x2, y2);
}

static void draw_zoom(FILE *out, const cell_map *map) {
    uint64_t first = map->at[0] - map->at[0] % map->zoom;
    double origin = middle_of(map->at[0], map->range);
    int top = STRIP_HEIGHT + ZOOM_DROP;
    draw_stroke(out, "lens", origin, STRIP_HEIGHT, 0, top);
    draw_stroke(out, "lens", origin, STRIP_HEIGHT, 1, top);
    draw_box(out, "track", (extent){0, 1}, top, STRIP_HEIGHT);
    for (size_t i = 0; i < map->count; i++) {
        if (map->at[i] - first >= map->zoom) continue;
        double x = middle_of(map->at[i] - first, map->zoom);
        draw_stroke(out, "mark", x, top, x, top + STRIP_HEIGHT);
    }
}

void draw_cells(FILE *out, const cell_map *map) {
    int height = map->row_each ? THIN_STRIP : STRIP_HEIGHT, pitch = map->row_each ? height + 3 : 0;
    int extra = map->zoom ? ZOOM_DROP + STRIP_HEIGHT : 0;
    html_between(out, "<figure><figcaption>", map->title, "</figcaption>");
    open_drawing(out, "cells", (int)(map->count - 1) * pitch + height + extra);
    for (size_t i = 0; i < map->count; i++) {
        int top = (int)i * pitch;
        double x = middle_of(map->at[i], map->range);
        if (i == 0 || map->row_each) draw_box(out, "track", (extent){0, 1}, top, height);
        draw_stroke(out, "mark", x, top, x, top + height);
    }
    if (map->zoom) draw_zoom(out, map);
    fputs("</svg></figure>\n", out);
}
