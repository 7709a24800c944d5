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

typedef struct {
    const char *first_input;
    size_t inputs;
    bool has_buckets;
    lk_span span;                  /* that was counted */
    const lk_summary *summary;     /* of a timeline: the sum of its buckets */
    const lk_summary *with_cuckoo; /* of a timeline: the bucket whose filter is fullest, or NULL */
    const lk_provenance *provenance;
    const lk_ranking *heaviest; /* NULL if the summary keeps no keys */
    const history *history;     /* NULL if there is nothing to draw over time */
} report_page;

void write_report(document *doc, const report_page *page);

#endif
