/* Inline SVG. Lengths across are percentages, so a drawing fits any screen while its text keeps its
 * size. What is certain is solid, and the rest of a range is pale. */
#ifndef LAKAR_PAGES_DOCUMENT_CHART_H
#define LAKAR_PAGES_DOCUMENT_CHART_H

#include "pages/document/datum.h"

enum { MOST_POINTS = 120, MOST_SERIES = 3, MOST_LABELS = 7 };

typedef struct {
    const char *name;   /* for the legend; NULL if there is no such series */
    const char *colour; /* a class of the stylesheet */
    extent values[MOST_POINTS];
} series;

typedef struct {
    const char *title;
    bool as_columns; /* or else lines */
    bool of_shares;
    size_t points;
    figure labels[MOST_POINTS]; /* empty where a point has none */
    bool is_dated[MOST_POINTS]; /* the label names a day */
    bool is_gap[MOST_POINTS];   /* a column that stands for a long stretch of nothing */
    series series[MOST_SERIES];
} chart;

void draw_chart(FILE *out, const chart *picture);

/* For a table's cell. */
void draw_bar(FILE *out, extent bar);
void draw_curve(FILE *out, const lk_answer *counts, size_t count);

/* Two sets as bars that share the width of their common keys. */
void draw_overlap(FILE *out, uint64_t in_a, uint64_t in_b, uint64_t in_both);

typedef struct {
    const char *title;
    const uint64_t *at;
    size_t count;
    uint64_t range;
    bool row_each; /* every position has a row of its own */
    uint64_t zoom; /* if set, the block of this many cells at the first position is enlarged */
} cell_map;

/* A structure as a strip, with the cells that a key selects marked. */
void draw_cells(FILE *out, const cell_map *map);

extent answer_extent(const lk_answer *answer);

#endif
