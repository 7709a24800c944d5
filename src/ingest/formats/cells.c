#include "ingest/formats/cells.h"

lk_key unquoted(lk_key cell, arena *memory) {
    const char *at = begin_of(cell) + 1, *end = end_of(cell) - 1;
    if (*end != '"') return cell;
    if (find_byte(at, end, '"') == end) return span(at, end);
    char *value = arena_take(memory, cell.size), *out = value;
    if (!value) return ABSENT;
    for (; at < end; at++) {
        if (*at == '"' && (++at == end || *at != '"')) return cell;
        *out++ = *at;
    }
    return span(value, out);
}

size_t trailing_empty_cells(lk_key record, char delimiter) {
    const char *begin = begin_of(record), *at = end_of(record);
    for (size_t count = 0;; count++, at--) {
        while (at > begin && at[-1] != delimiter && is_blank(at[-1])) at--;
        if (at - begin >= 2 && at[-1] == '"' && at[-2] == '"') at -= 2;
        if (at == begin) return count + 1;
        if (at[-1] != delimiter) return count;
    }
}
