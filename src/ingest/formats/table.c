/* Tries each likely delimiter on the sample and keeps the one whose rows agree best.
 *
 * The header is found by shape: titles above it are narrower than the table. Names from the query
 * only choose between rows that could be a header anyway, or a mistyped name that equals some value
 * would silently drop the rows above that value. */
#include "ingest/formats/table.h"

#include "ingest/formats/cells.h"

enum { SURVEYED_ROWS = 64, SURVEYED_COLUMNS = 64, TITLE_LIMIT = 20, TELLING_ROWS = 3 };

typedef struct {
    lk_key text;
    cell_count cells;
    size_t width; /* up to the last cell that is not empty */
    bool after_gap;
} row_shape;

typedef struct {
    dialect dialect;
    row_shape rows[SURVEYED_ROWS];
    size_t count;
} survey;

static void survey_rows(survey *out, lk_key text, dialect dialect) {
    const split_kernel *kernel = PICK_KERNEL(split);
    lk_key records[RECORD_BATCH_MAX];
    splitter split = splitter_for(text, dialect);
    const char *previous_end = begin_of(text);
    out->dialect = dialect;
    out->count = 0;
    while (!splitter_is_done(&split) && out->count < SURVEYED_ROWS) {
        size_t count = kernel->records(&split, records);
        for (size_t i = 0; i < count && out->count < SURVEYED_ROWS; i++) {
            row_shape row = {records[i], kernel->cells(records[i], dialect, NULL, 0), 0, false};
            size_t empty = trailing_empty_cells(row.text, dialect.delimiter);
            if (empty >= row.cells.count) continue;
            /* The sample may end inside a cell of several lines. */
            if (end_of(row.text) == end_of(text) && end_of(text)[-1] == dialect.newline &&
                out->count > 0)
                break;
            row.width = row.cells.count - empty;
            row.after_gap = begin_of(row.text) - previous_end > (*previous_end == '\r' ? 2 : 1);
            previous_end = end_of(row.text);
            out->rows[out->count++] = row;
        }
    }
}

/* The commonest width above 1, if there is one. */
static size_t usual_width(const survey *seen) {
    size_t best = 1, best_count = 0;
    for (size_t i = 0; i < seen->count && best_count < seen->count - i; i++) {
        size_t width = seen->rows[i].width, count = 0;
        for (size_t j = i; j < seen->count; j++) count += seen->rows[j].width == width;
        if (width > 1 && count > best_count) best = width, best_count = count;
    }
    return best;
}

static void list_names(lk_key header, dialect dialect, name_list *names) {
    uint32_t ends[COLUMN_LIMIT + STRIDE];
    size_t count = PICK_KERNEL(split)->cells(header, dialect, ends, COLUMN_LIMIT).count;
    for (size_t i = 0; i < count && i < COLUMN_LIMIT; i++) {
        lk_key name = cell_value(trimmed(raw_cell(header, ends, i)), dialect, &names->memory);
        if (name.data) names_append(names, trimmed(name));
    }
}

void table_names(const table *found, name_list *names) {
    list_names(found->header, found->dialect, names);
}

static bool has_names(lk_key header, dialect dialect, const query *wanted) {
    if (!fields_have_names(&wanted->fields)) return false;
    name_list names = {0};
    list_names(header, dialect, &names);
    bool all = names_cover(&names, &wanted->fields);
    names_free(&names);
    return all;
}

typedef struct {
    uint64_t numbers, words; /* a bit per column */
} row_kinds;

/* What exports write for a missing number is no word, so it neither makes a header nor hides one.
 */
static bool is_placeholder(lk_key text) {
    static const char *const spellings[] = {"NA", "N/A", "#N/A", "NaN", "null", "None", "\\N"};
    if (end_of(text)[-1] == '"') text.size--;
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        if (same_name(text, span_of(spellings[i]))) return true;
    return false;
}

static row_kinds kinds_in(lk_key row, dialect dialect) {
    uint32_t ends[SURVEYED_COLUMNS + STRIDE];
    size_t count = PICK_KERNEL(split)->cells(row, dialect, ends, SURVEYED_COLUMNS).count;
    row_kinds kinds = {0, 0};
    for (size_t i = 0; i < count && i < SURVEYED_COLUMNS; i++) {
        lk_key cell = raw_cell(row, ends, i);
        const char *at = begin_of(cell);
        while (at < end_of(cell) && strchr(" \"+-.[", *at)) at++;
        if (at < end_of(cell) && !is_placeholder(span(at, end_of(cell))))
            *(is_digit(*at) ? &kinds.numbers : &kinds.words) |= COLUMN(i);
    }
    return kinds;
}

/* Headings over groups of columns leave the cells between them empty. */
static bool heads_groups(const row_shape *row, dialect dialect) {
    row_kinds kinds = kinds_in(row->text, dialect);
    uint64_t filled = kinds.numbers | kinds.words;
    return (filled & 1) && (filled & (filled + 1));
}

static size_t find_header(const survey *seen, const query *wanted) {
    size_t width = usual_width(seen), first = 0;
    while (first + 1 < seen->count && seen->rows[first].width < width) first++;
    if (first > TITLE_LIMIT) first = 0;
    if (has_names(seen->rows[first].text, seen->dialect, wanted)) return first;
    /* Notes as wide as the table end at an empty row; a header may be narrower than its rows. */
    for (size_t i = 0; i < seen->count && i < TITLE_LIMIT; i++) {
        const row_shape *row = &seen->rows[i];
        bool could_be =
            i < first ? row->width > 1
                      : row->after_gap || (i == first + 1 && heads_groups(row - 1, seen->dialect));
        if (could_be && has_names(row->text, seen->dialect, wanted)) return i;
    }
    return first;
}

static table read_as(const query *wanted, const sample *start, dialect dialect) {
    survey seen;
    survey_rows(&seen, start->text, dialect);
    table found = {.dialect = dialect};
    if (seen.count == 0) return found;
    const row_shape *header = &seen.rows[find_header(&seen, wanted)];
    row_kinds top = kinds_in(header->text, dialect), below = {0, 0};
    for (const row_shape *row = header; row < seen.rows + seen.count; row++) {
        row_kinds kinds =
            repeats_header(row->text, header->text) ? below : kinds_in(row->text, dialect);
        below = (row_kinds){below.numbers | kinds.numbers, below.words | kinds.words};
        found.rows++;
        found.even_rows += row->cells.count == header->cells.count;
        found.misquoted |= row->cells.misquoted;
        found.has_quotes |= memchr(row->text.data, '"', row->text.size) != NULL;
    }
    found.titles = (size_t)(header - seen.rows);
    found.header = header->text;
    found.cell_count = header->cells.count;
    found.has_names = has_names(header->text, dialect, wanted);
    found.wordy = top.numbers == 0;
    found.over_numbers = (top.words & below.numbers & ~below.words) != 0;
    return found;
}

/* Whether a space follows each delimiter of the header, as in a table that was typed. */
static bool is_padded(const table *found) {
    size_t spaced = 0;
    for (size_t i = 1; i < found->header.size; i++)
        spaced += begin_of(found->header)[i - 1] == found->dialect.delimiter &&
                  begin_of(found->header)[i] == ' ';
    return found->dialect.delimiter != ' ' && spaced > 0 && spaced + 1 >= found->cell_count;
}

static table read_with(const query *wanted, const sample *start, char delimiter) {
    dialect dialect = {start->newline, delimiter, delimiter != '"', false};
    table found = read_as(wanted, start, dialect);
    if (is_padded(&found) && table_has_header(&found, wanted)) {
        dialect.padded = true;
        found = read_as(wanted, start, dialect);
    }
    if (delimiter == '\t' && found.misquoted) {
        dialect.quoted = false;
        found = read_as(wanted, start, dialect);
    }
    return found;
}

static bool is_better(const table *a, const table *b) {
    if (a->has_names != b->has_names) return a->has_names;
    if (!a->has_names && (a->cell_count > 1) != (b->cell_count > 1)) return a->cell_count > 1;
    return a->even_rows != b->even_rows ? a->even_rows > b->even_rows
                                        : a->cell_count > b->cell_count;
}

table find_table(const query *wanted, const sample *start) {
    if (wanted->delimiter) return read_with(wanted, start, wanted->delimiter);
    if (wanted->format == &tsv_format) return read_with(wanted, start, '\t');
    table best = read_with(wanted, start, ',');
    for (const char *delimiter = ";\t|"; *delimiter; delimiter++) {
        table other = read_with(wanted, start, *delimiter);
        if (is_better(&other, &best)) best = other;
    }
    return best;
}

bool table_has_header(const table *found, const query *wanted) {
    if (!found->header.data) return false;
    if (fields_have_names(&wanted->fields)) return true;
    if (wanted->format || wanted->fields.count == 0) return found->wordy;
    /* With -d and numbers, as with cut, a line is a record unless there is no doubt. */
    return found->wordy && found->over_numbers && table_is_even(found) &&
           (!wanted->delimiter || found->rows > TELLING_ROWS);
}
