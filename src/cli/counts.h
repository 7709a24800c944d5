/* Prints keys with their counts: a table on a terminal, columns in a pipe, or JSON. */
#ifndef LAKAR_CLI_COUNTS_H
#define LAKAR_CLI_COUNTS_H

#include "base/figure.h"
#include "cli/options.h"

#include <lakar/summary.h>

/* How far from exact the rows printed so far were. */
typedef struct {
    uint64_t rows, inexact;
    double widest;        /* upper - lower */
    double widest_likely; /* upper - likely_lower */
} inexactness;

/* `summary` gives the total of which shares are shown. */
void print_counts(const options *given, const lk_summary *summary, const lk_row *rows, size_t count,
                  inexactness *seen);

/* A clause for a remark; empty if every row was exact. */
typedef struct {
    char text[256];
} clause;

clause describe_inexactness(const inexactness *seen);

#endif
