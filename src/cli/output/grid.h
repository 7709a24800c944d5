/* Aligned columns on standard output. */
#ifndef LAKAR_CLI_OUTPUT_GRID_H
#define LAKAR_CLI_OUTPUT_GRID_H

#include <lakar/common.h>

/* Set `columns` and zero the rest, then add cells row by row. */
typedef struct {
    const char *columns; /* a letter each: l or r for its side, b for a bar */
    char **cells;
    size_t count, room;
} text_grid;

void grid_cell(text_grid *grid, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Text from the user, escaped so that it stays text. */
void grid_key(text_grid *grid, lk_key key);

/* A bar for `share`, from 0 to 1. */
void grid_bar(text_grid *grid, double share);

/* Prints the table and releases its cells. */
void grid_print(text_grid *grid, bool has_header);

#endif
