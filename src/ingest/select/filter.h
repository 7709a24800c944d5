/* One --where. */
#ifndef LAKAR_INGEST_SELECT_FILTER_H
#define LAKAR_INGEST_SELECT_FILTER_H

#include "ingest/select/number.h"
#include "ingest/select/pattern.h"

typedef struct {
    lk_key name;
    const char *relation; /* "=", "<=", "!~" and so on */
    lk_key value;
    enum { FILTER_TEXT, FILTER_CLASS, FILTER_NUMBER, FILTER_PATTERN } kind;
    bool if_less, if_equal, if_more; /* what passes; text that differs counts as less */
    lk_amount number;
    pattern *regex;
    unsigned field; /* for the query to set */
} filter;

/* Borrows `text`. */
bool filter_parse(filter *out, const char *text, failure *why);
void filter_free(filter *test);

typedef enum {
    FILTER_REJECTS,
    FILTER_PASSES,
    FILTER_NO_NUMBER, /* read_number() tells why */
    FILTER_GAVE_UP
} filter_result;

filter_result filter_apply(const filter *test, lk_key value, decimal_mark mark, matcher *state);

#endif
