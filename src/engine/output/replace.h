/* Replaces a file atomically and durably: after a crash it is the old one or the new one, whole. */
#ifndef LAKAR_ENGINE_OUTPUT_REPLACE_H
#define LAKAR_ENGINE_OUTPUT_REPLACE_H

#include "engine/cause.h"

#include <lakar/file.h>

#include <stdio.h>

typedef enum { OUTPUT_SKETCH, OUTPUT_PAGE } output_kind;

/* Fails, before any work is done, if `path` cannot be written or holds something that is not
 * lakar's to replace: an input log, or any file of another kind. "-" is standard output. */
bool check_output(const char *path, output_kind kind, const char *const *inputs, size_t input_count,
                  failure *why);

/* A file to be written, and the inputs that it tells of: a new one is no more readable than they.
 */
typedef struct {
    const char *path;
    const char *const *inputs;
    size_t input_count;
    /* Optional. Gets the finished file just before it takes its place; false leaves it out. */
    bool (*approve)(void *context, int descriptor, failure *why);
    void *context;
    bool must_be_new; /* if something has the name by then, fail with CAUSE_TAKEN */
} output;

/* Errors of the stream itself need not be checked by `fill`. */
typedef bool (*fill_file)(void *context, FILE *out, failure *why);

bool replace_file(const output *to, fill_file fill, void *context, failure *why);

bool save_book(const output *to, const lk_book *book, failure *why);

#endif
