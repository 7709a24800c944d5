/* What the user asked to be taken from each record, and the batches that come of it. */
#ifndef LAKAR_INGEST_SELECT_SELECTION_H
#define LAKAR_INGEST_SELECT_SELECTION_H

#include "base/failure.h"

#include <lakar/common.h>

/* The options as typed; NULL where not given. Several selections can be served by one reading of a
 * log, if they differ only in `fields`, `where`, `sum` and `needs_time`. */
typedef struct {
    const char *fields;    /* -f */
    const char *delimiter; /* -d */
    const char *format;    /* --format */
    const char *regex;     /* --regex */
    const char *const *where;
    size_t where_count;
    const char *sum;
    const char *decimal; /* --decimal */
    bool strict;

    bool needs_time; /* batches carry times */
    const char *time;
    const char *time_format;
    const char *zone; /* --tz */
    int64_t now;      /* places dates that lack a year */
} selection;

/* What a selection counts, spelt so that options which mean the same give the same texts. */
typedef struct {
    char key[1024];     /* empty for the whole line */
    char weight[256];   /* empty without --sum */
    char filters[1024]; /* empty without --where */
} selection_text;

/* Fails if an option is wrong. */
bool selection_describe(const selection *options, selection_text *out, failure *why);

enum { RECORD_BATCH_MAX = 512, SELECTION_LIMIT = 32 };

/* Valid only during the call that receives it. */
typedef struct {
    size_t selection; /* which of those given it is for */
    size_t count;
    const lk_key *keys;        /* each followed by TEXT_PADDING */
    const lk_weights *weights; /* NULL without --sum */
    const int64_t *times;      /* seconds since 1970 UTC; NULL unless needs_time */
} record_batch;

#endif
