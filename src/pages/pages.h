/* The two documents: what `lakar compare` found, and what `lakar report` says about its inputs. */
#ifndef LAKAR_PAGES_PAGES_H
#define LAKAR_PAGES_PAGES_H

#include "pages/compare/experiments/comparison.h"
#include "pages/document/document.h"
#include "pages/report/history.h"

typedef struct {
    const char *names[STREAMS]; /* NULL for the built-in streams */
    lk_subject subject;
    findings results;
} comparison_page;

void write_comparison(document *doc, const comparison_page *page);

/* What a report says of one measure. */
typedef struct {
    const lk_measure *measure;
    lk_survey survey;
    bool has_ranking;
    lk_table heaviest;
    history history; /* without steps if there is nothing to draw over time */
} report_chapter;

typedef struct {
    const char *first_input;
    size_t inputs;
    lk_span span; /* that was counted */
    report_chapter *chapters;
    size_t chapter_count;
} report_page;

void write_report(document *doc, const report_page *page);

#endif
