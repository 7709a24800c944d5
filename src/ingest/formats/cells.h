/* The cells of one row of a table, as RFC 4180 quotes them. */
#ifndef LAKAR_INGEST_FORMATS_CELLS_H
#define LAKAR_INGEST_FORMATS_CELLS_H

#include "ingest/arena.h"
#include "ingest/formats/quotes.h"

/* Without its quotes, and with doubled ones halved. A cell that they do not enclose stays as is. */
lk_key unquoted(lk_key cell, arena *memory);

/* As written. `ends` comes from the kernel's `cells`. */
static inline lk_key raw_cell(lk_key record, const uint32_t *ends, size_t column) {
    return span(begin_of(record) + (column ? ends[column - 1] + 1 : 0),
                begin_of(record) + ends[column]);
}

static inline lk_key cell_value(lk_key cell, dialect dialect, arena *memory) {
    if (dialect.padded) cell = trimmed(cell);
    return dialect.quoted && cell.size >= 2 && *begin_of(cell) == '"' ? unquoted(cell, memory)
                                                                      : cell;
}

/* How many of the last cells of a row are empty; all of them in an empty row. */
size_t trailing_empty_cells(lk_key record, char delimiter);

#endif
