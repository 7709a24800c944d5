/* Keys are any bytes; these turn them into text that stays text, and back. */
#ifndef LAKAR_BASE_ESCAPE_H
#define LAKAR_BASE_ESCAPE_H

#include <lakar/common.h>

#include <stdio.h>

typedef enum {
    ESCAPE_FOR_PIPE,    /* control bytes and backslashes */
    ESCAPE_FOR_DISPLAY, /* also bytes that are not UTF-8, and marks that reorder or hide text */
    ESCAPE_FOR_MESSAGE  /* as for display, but backslashes stand as they are */
} escape_style;

/* Writes \t, \n, \r, \\ and \xHH. */
void write_escaped(FILE *out, lk_key text, escape_style style);

/* The same into a new string, or NULL without memory. */
char *escaped(lk_key text, escape_style style);

/* Undoes write_escaped() and returns the size; any other backslash stands for itself. `out` may be
 * `text`. */
size_t unescape(const char *text, size_t size, char *out);

/* The length of the character at the start of `text`, or 0 if it is not UTF-8. */
size_t utf8_decode(const unsigned char *text, size_t size, uint32_t *code_point);

bool is_utf8(lk_key text);

/* Whether a terminal would act on this character, or hide it, instead of showing it. */
bool is_unprintable(uint32_t code_point);

#endif
