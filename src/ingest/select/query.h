/* Selections, checked and compiled: the fields to take from each record and what each is for. */
#ifndef LAKAR_INGEST_SELECT_QUERY_H
#define LAKAR_INGEST_SELECT_QUERY_H

#include "ingest/select/filter.h"
#include "ingest/select/selection.h"
#include "ingest/time/timestamp.h"

enum { FIELD_LIMIT = 32, FILTER_LIMIT = 32 };

typedef struct {
    lk_key name;   /* as typed */
    size_t number; /* from 1; 0 if the name is not a number */
} field;

/* Each field once, however many options name it. */
typedef struct {
    field items[FIELD_LIMIT];
    unsigned count;
} field_set;

/* Places in a field_set. */
typedef struct {
    uint8_t items[FIELD_LIMIT];
    unsigned count;
} field_list;

/* What one selection makes of the fields. */
typedef struct {
    field_list key; /* empty for the whole line */
    field_list weight;
    filter filters[FILTER_LIMIT];
    size_t filter_count;
    bool needs_time;
    uint32_t places; /* a bit for each field of these, but for the time */
} pick;

typedef struct {
    const selection *options; /* the first, which speaks for all on how a log is read */
    field_set fields;
    pick *picks; /* one for each selection */
    size_t pick_count;
    bool needs_time, has_filters; /* of any */
    field_list time;              /* empty for the format's own */

    char delimiter;              /* 0 unless given */
    const struct format *format; /* NULL unless given */
    decimal_mark mark;
    pattern *regex;
    char group_numbers[GROUP_LIMIT + 1][4];
    time_parser clock;
} query;

/* Borrows the selections. Call query_free() whether or not it succeeds. */
bool query_compile(query *out, const selection *selections, size_t count, failure *why);
void query_free(query *wanted);

/* Adds a name or number to `fields`, unless it is there, and its place to `list`. */
bool field_add(field_set *fields, field_list *list, lk_key name, failure *why);

static inline uint32_t places_in(const field_list *list) {
    uint32_t places = 0;
    for (unsigned i = 0; i < list->count; i++) places |= 1U << list->items[i];
    return places;
}

bool fields_have_names(const field_set *fields);

/* The name of a group of --regex as a field: its own, or else its number. */
lk_key query_group_name(const query *wanted, size_t group);

#endif
