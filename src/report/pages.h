/* The two documents: what `lakar compare` found, and what `lakar report` says about its inputs. */
#ifndef LAKAR_REPORT_PAGES_H
#define LAKAR_REPORT_PAGES_H

#include "compare/comparison.h"
#include "report/document.h"
#include "report/history.h"

typedef struct {
    const char *names[STREAMS]; /* NULL for the built-in streams */
    lk_subject subject;
    findings results;
} comparison_page;

void write_comparison(document *doc, const comparison_page *page);

typedef struct {
    const char *first_input;
    size_t inputs;
    const lk_summary *summary;
    const lk_provenance *provenance;
    const lk_ranking *heaviest; /* NULL if the summary keeps no keys */
    const history *history;     /* NULL without time buckets */
} report_page;

void write_report(document *doc, const report_page *page);

#endif
