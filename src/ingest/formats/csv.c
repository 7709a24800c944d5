/* CSV and TSV. table.c finds the dialect and the header; this reads the rows. */
#include "ingest/formats/cells.h"
#include "ingest/formats/table.h"

#include <lakar/hash.h>

static const flaw too_wide = {FLAW_MALFORMED,
                              "more cells than the header has; is a delimiter unquoted?"};
static const flaw one_cell = {FLAW_MALFORMED,
                              "one cell in a table of several columns, like a note"};
static const flaw misquoted = {FLAW_MALFORMED, "a quoted cell does not end with its quote"};
static const flaw totals = {FLAW_MALFORMED, "a row of totals"};
static const flaw runaway = {
    FLAW_FATAL, "a quote opens here and runs over the lines after it without closing a cell; mend "
                "it, or ignore quotes with --format fields, -d and field numbers"};
static const flaw reordered = {FLAW_FATAL, "the header comes again with its columns in another "
                                           "order; name the joined files one by one"};

/* The same in whatever order the cells stand. */
static uint64_t digest_of_cells(lk_key row, char delimiter) {
    uint64_t digest = 0;
    for (const char *at = begin_of(row), *end = end_of(row), *stop;; at = stop + 1) {
        stop = memchr(at, delimiter, (size_t)(end - at));
        digest += lk_hash(at, (size_t)((stop ? stop : end) - at), 0);
        if (!stop) return digest;
    }
}

static bool open(layout *plan, const sample *start, name_list *names, failure *why) {
    table found = find_table(plan->query, start);
    plan->dialect = found.dialect;
    if (!table_has_header(&found, plan->query)) return true;
    if (found.cell_count > COLUMN_LIMIT)
        return failed(why, "its header has more than the limit of %d columns", COLUMN_LIMIT);
    plan->header = arena_copy(&names->memory, found.header);
    plan->header_digest = digest_of_cells(found.header, found.dialect.delimiter);
    plan->column_count = found.cell_count;
    plan->preamble = (size_t)(end_of(found.header) - begin_of(start->text));
    table_names(&found, names);
    return true;
}

ALWAYS_INLINE const flaw *check_for_header(const layout *plan, lk_key record) {
    if (repeats_header(record, plan->header)) return &no_record;
    record = without_byte_order_mark(record, plan->header);
    if (record.size != plan->header.size) return NULL;
    return digest_of_cells(record, plan->dialect.delimiter) == plan->header_digest ? &reordered
                                                                                   : NULL;
}

ALWAYS_INLINE const flaw *check_row(const layout *plan, lk_key record, cell_count cells,
                                    size_t wanted) {
    char delimiter = plan->dialect.delimiter, first = *begin_of(record);
    if (cells.misquoted) {
        if (memchr(record.data, plan->dialect.newline, record.size - 1)) return &runaway;
        /* Most TSV knows no quoting, so there a cell may well start with a quotation. */
        if (delimiter != '\t' || end_of(record)[-1] == plan->dialect.newline) return &misquoted;
    }
    if ((first == delimiter || first == '"' || first == ' ') &&
        trailing_empty_cells(record, delimiter) == cells.count)
        return &no_record;
    if (!plan->header.data) return NULL;
    if (cells.count > plan->column_count &&
        trailing_empty_cells(record, delimiter) < cells.count - plan->column_count)
        return &too_wide;
    if (plan->column_count == 1) return NULL; /* a value may equal the name */
    if (cells.count == 1 && (wanted == 1 || plan->is_shared))
        return &one_cell; /* else a field is missing */
    return check_for_header(plan, record);
}

/* A spreadsheet's last row would otherwise add the whole sum to the empty key. */
static bool lacks_key(const layout *plan, const rows *batch, size_t row) {
    bool lacks = false;
    for (uint32_t left = plan->first_keys; left; left &= left - 1)
        lacks |= batch->values[__builtin_ctz(left)][row].size == 0;
    return lacks;
}

static bool is_total(const layout *plan, rows *batch, size_t row) {
    if (!plan->header.data || !lacks_key(plan, batch, row)) return false;
    lk_key label = cell_value(raw_cell(batch->records[row], batch->cell_ends, 0), plan->dialect,
                              &batch->memory);
    return same_name(label, span_of("total")) || same_name(label, span_of("grand total"));
}

static void extract_row(const layout *plan, rows *batch, size_t row, size_t wanted) {
    lk_key record = batch->records[row];
    cell_count cells = batch->kernel->cells(record, plan->dialect, batch->cell_ends, wanted);
    for (unsigned i = 0; i < plan->own.count; i++) {
        unsigned place = plan->own.items[i];
        size_t column = plan->columns[place];
        batch->values[place][row] = column < cells.count
                                        ? cell_value(raw_cell(record, batch->cell_ends, column),
                                                     plan->dialect, &batch->memory)
                                        : ABSENT;
    }
    const flaw *found = check_row(plan, record, cells, wanted);
    set_flaw(plan, batch, row, !found && is_total(plan, batch, row) ? &totals : found);
}

/* Takes one column from the index, for rows that have it. Returns whether any value is empty. */
static bool take_column(const layout *plan, rows *batch, unsigned place) {
    const cell_index *index = &batch->index;
    const size_t column = plan->columns[place], last = batch->count - 1;
    const bool strips = plan->dialect.quoted && !index->has_doubled_quotes;
    lk_key *values = batch->values[place];
    bool any_empty = false;
    for (size_t row = 1; row < last; row++) {
        size_t at = index->before[row - 1] + column, limit = index->before[row];
        if (__builtin_expect(at > limit, 0)) continue;
        const char *begin =
            column ? index->text + index->delimiters[at - 1] + 1 : begin_of(batch->records[row]);
        const char *end =
            at < limit ? index->text + index->delimiters[at] : end_of(batch->records[row]);
        size_t quoted = strips & (*begin == '"');
        values[row] = span(begin + quoted, end - quoted);
        any_empty |= values[row].size == 0;
    }
    for (size_t row = 1; index->has_doubled_quotes && row < last; row++) {
        if (index->before[row - 1] + column > index->before[row]) continue;
        values[row] = cell_value(values[row], plan->dialect, &batch->memory);
        any_empty |= values[row].size == 0;
    }
    return any_empty;
}

/* Rows that the index shows to be in order are taken a column at a time, and the others one by one.
 */
static void extract(layout *plan, rows *batch) {
    size_t wanted = 0;
    bool is_indexed = batch->index.is_usable && batch->count > 2, any_key_empty = false;
    for (unsigned i = 0; i < plan->own.count; i++) {
        unsigned place = plan->own.items[i];
        if (plan->columns[place] >= wanted) wanted = plan->columns[place] + 1;
        if (is_indexed)
            any_key_empty |= take_column(plan, batch, place) && plan->first_keys >> place & 1;
    }
    const uint32_t *before = batch->index.before;
    for (size_t row = 0; row < batch->count; row++) {
        size_t count =
            is_indexed && row > 0 && row + 1 < batch->count ? before[row] - before[row - 1] + 1 : 0;
        batch->flaws[row] = NULL;
        if (count < wanted ||
            check_row(plan, batch->records[row], (cell_count){count, false}, wanted) ||
            (any_key_empty && lacks_key(plan, batch, row)))
            extract_row(plan, batch, row, wanted);
    }
}

#define TABLE_FORMAT                                                                               \
    .wants_index = true, .numbers_are_columns = true, .open = open, .extract = extract
const format csv_format = {.name = "csv", .title = "CSV", TABLE_FORMAT};
const format tsv_format = {.name = "tsv", .title = "TSV", TABLE_FORMAT};
