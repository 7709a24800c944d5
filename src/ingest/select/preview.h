/* What the start of an input holds, and what a selection would take from it. */
#ifndef LAKAR_INGEST_SELECT_PREVIEW_H
#define LAKAR_INGEST_SELECT_PREVIEW_H

#include "ingest/select/reader.h"

enum { PREVIEW_VALUES = 3, PREVIEW_KEYS = 10 };

typedef struct {
    lk_key name;
    lk_key values[PREVIEW_VALUES]; /* the first that differ */
    size_t value_count;
} preview_field;

typedef struct {
    lk_key key;
    lk_amount weight; /* with --sum */
    int64_t time;     /* if times are needed */
} preview_key;

typedef struct {
    const format *format; /* NULL if the input could not be read */
    char delimiter;       /* 0 for blanks, or where the format has its own */
    preview_field *fields;
    size_t field_count;
    preview_key keys[PREVIEW_KEYS];
    size_t key_count;
    block_tally tally;
    arena memory;
} preview;

/* If it is the selection that does not suit the input, the fields are filled all the same. Release
 * with preview_free(), also after a failure. */
bool preview_input(preview *out, const selection *options, const char *path, failure *why);
void preview_free(preview *seen);

#endif
