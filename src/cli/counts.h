/* Prints keys with their counts or changes: a table on a terminal, columns in a pipe, or JSON. */
#ifndef LAKAR_CLI_COUNTS_H
#define LAKAR_CLI_COUNTS_H

#include "base/figure.h"
#include "cli/options/options.h"

#include <lakar/summary.h>

/* How far from exact the rows printed so far were. */
typedef struct {
    uint64_t rows, inexact;
    double widest;        /* upper - lower */
    double widest_likely; /* upper - likely_lower */
} inexactness;

/* Set `given` and perhaps `changes`, and zero the rest. */
typedef struct {
    const options *given;
    bool changes;
    inexactness seen;
    struct held_row *held; /* for the table, which is laid out when all its rows are known */
    size_t held_count, room;
} count_printer;

/* `time` is the start of the rows' bucket, or NULL. Shares are of `total`, unless that is 0. The
 * keys must last until finish_counts(). False if memory ran out. */
bool print_counts(count_printer *printer, const int64_t *time, double total, const lk_row *rows,
                  size_t count);
void finish_counts(count_printer *printer);

/* A clause for a remark; empty if every row was exact. */
typedef struct {
    char text[384];
} clause;

clause describe_inexactness(const count_printer *printer);

#endif
