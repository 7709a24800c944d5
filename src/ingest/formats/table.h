/* The shape of a table, from its first rows. */
#ifndef LAKAR_INGEST_FORMATS_TABLE_H
#define LAKAR_INGEST_FORMATS_TABLE_H

#include "ingest/formats/format.h"

typedef struct {
    dialect dialect;
    lk_key header;     /* the first row below any titles; it may yet turn out to be data */
    size_t cell_count; /* in that row */
    size_t titles;     /* rows above it */
    size_t rows;       /* from there on, in the sample */
    size_t even_rows;  /* those with as many cells */
    bool has_names;    /* the header has every name that the query asks for */
    bool wordy;        /* no cell of the header starts like a number */
    bool over_numbers; /* some column holds nothing but numbers or dates below it */
    bool has_quotes, misquoted;
} table;

/* The likeliest reading, however unlikely. */
table find_table(const query *wanted, const sample *start);

/* Whether it looks like a table, and not like text with a delimiter here and there. */
static inline bool table_is_even(const table *found) {
    return found->cell_count > 1 && found->titles < found->rows &&
           4 * found->even_rows >= 3 * found->rows;
}

/* Whether the first row names the columns: the query says so, or the rows show it. */
bool table_has_header(const table *found, const query *wanted);

/* Joined files repeat their header, and with it their byte order mark. */
static inline lk_key without_byte_order_mark(lk_key record, lk_key header) {
    bool is_marked = record.size == header.size + 3 && starts_with(record, "\xef\xbb\xbf");
    return is_marked ? span(begin_of(record) + 3, end_of(record)) : record;
}

static inline bool repeats_header(lk_key record, lk_key header) {
    record = without_byte_order_mark(record, header);
    return record.size == header.size && *begin_of(record) == *begin_of(header) &&
           same_text(record, header);
}

/* What the numbers that a bound layout will read show, in the sample. */
decimal_mark table_decimal_mark(const layout *plan, const pick *wanted, const sample *start);

void table_names(const table *found, name_list *names);

#endif
