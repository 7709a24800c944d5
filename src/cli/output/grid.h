/* Aligned columns on standard output. */
#ifndef LAKAR_CLI_OUTPUT_GRID_H
#define LAKAR_CLI_OUTPUT_GRID_H

#include <lakar/common.h>

/* Set `columns` and zero the rest, then add cells row by row. */
typedef struct {
    const char *columns; /* a letter each: l or r for its side, b for a bar */
    char **cells;
    size_t count, room;
} table;

void table_cell(table *grid, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Text from the user, escaped so that it stays text. */
void table_key(table *grid, lk_key key);

/* A bar for `share`, from 0 to 1. */
void table_bar(table *grid, double share);

/* Prints the table and releases its cells. */
void table_print(table *grid, bool has_header);

#endif
