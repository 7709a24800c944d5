/* The W3C extended log format, of IIS (spaces) and CloudFront (tabs). A `#Fields:` line names the
 * columns, and may name others whenever the server restarts. Zeek writes a tab for that colon; as
 * TSV, its header would be one column to the right of its rows. */
#include "ingest/formats/cells.h"
#include "ingest/formats/format.h"

enum { DIRECTIVE_SIZE = sizeof "#Fields:" - 1 };

static const flaw no_header = {FLAW_MALFORMED, "no #Fields: line comes before it"};
static const flaw uneven = {FLAW_MALFORMED, "not as many fields as its #Fields: line names"};

/* The names of an access log. `url` is the path with the query. */
static const char *const common_names[][2] = {{"ip", "c-ip"},
                                              {"user", "cs-username"},
                                              {"method", "cs-method"},
                                              {"path", "cs-uri-stem"},
                                              {"url", "cs-uri-stem"},
                                              {"query", "cs-uri-query"},
                                              {"status", "sc-status"},
                                              {"bytes", "sc-bytes"},
                                              {"referer", "cs(Referer)"},
                                              {"agent", "cs(User-Agent)"}};
enum { COMMON_NAMES = sizeof common_names / sizeof *common_names };

static bool is_header(lk_key line) {
    lk_key head = {line.data, DIRECTIVE_SIZE};
    return line.size >= DIRECTIVE_SIZE &&
           (same_name(head, span_of("#Fields:")) || same_text(head, span_of("#fields\t")));
}

/* Moves `*rest` past the name that it returns, which is empty at the end. */
static lk_key next_name(lk_key *rest) {
    const char *end = end_of(*rest), *name = skip_blanks(begin_of(*rest), end);
    *rest = span(find_either(name, end, ' ', '\t'), end);
    return span(name, begin_of(*rest));
}

static lk_key names_in(lk_key header) {
    return span(begin_of(header) + DIRECTIVE_SIZE, end_of(header));
}

static bool means(lk_key wanted, lk_key name) {
    for (size_t i = 0; i < COMMON_NAMES; i++)
        if (same_name(wanted, span_of(common_names[i][0])) &&
            same_name(name, span_of(common_names[i][1])))
            return true;
    return same_name(wanted, name);
}

static void apply_header(layout *plan, lk_key header) {
    for (unsigned i = 0; i < plan->own.count; i++) plan->columns[plan->own.items[i]] = NO_COLUMN;
    plan->query_column = NO_COLUMN;
    uint32_t column = 0;
    for (lk_key rest = names_in(header), name;
         column < COLUMN_LIMIT && (name = next_name(&rest)).size; column++) {
        if (means(span_of("query"), name)) plan->query_column = column;
        for (unsigned i = 0; i < plan->own.count; i++) {
            const field *wanted = &plan->fields.items[plan->own.items[i]];
            if (wanted->number == column + 1 || means(wanted->name, name))
                plan->columns[plan->own.items[i]] = column;
        }
    }
    plan->column_count = column;
}

static void follow(layout *plan, lk_key block) {
    const char *begin = begin_of(block), *end = end_of(block), newline = plan->dialect.newline;
    for (const char *at = end; (at = memrchr(begin, '#', (size_t)(at - begin)));) {
        if ((at > begin && at[-1] != newline) || !is_header(span(at, end))) continue;
        const char *stop = find_byte(at + DIRECTIVE_SIZE, end, newline);
        apply_header(plan, span(at, stop - (stop > at + DIRECTIVE_SIZE && stop[-1] == '\r')));
        return;
    }
}

static bool open(layout *plan, const sample *start, name_list *names, failure *why) {
    (void)plan, (void)why;
    for (size_t i = 0; i < start->count; i++) {
        if (!is_header(start->lines[i])) continue;
        for (lk_key rest = names_in(start->lines[i]), name; (name = next_name(&rest)).size;)
            names_note(names, name);
    }
    for (size_t i = 0, place; i < COMMON_NAMES; i++)
        if (names_find(names, span_of(common_names[i][1]), &place))
            names_note(names, span_of(common_names[i][0]));
    return true;
}

static lk_key with_query(lk_key path, lk_key query, arena *memory) {
    if (!path.data || query.size == 0 || same_text(query, span_of("-"))) return path;
    char *url = arena_take(memory, path.size + 1 + query.size);
    if (!url) return ABSENT;
    memcpy(url, path.data, path.size);
    url[path.size] = '?';
    memcpy(url + path.size + 1, query.data, query.size);
    return (lk_key){url, path.size + 1 + query.size};
}

static lk_key value_at(rows *batch, size_t row, dialect cells, uint32_t column) {
    if (column == NO_COLUMN) return ABSENT;
    return cell_value(raw_cell(batch->records[row], batch->cell_ends, column), cells,
                      &batch->memory);
}

/* Strings may be quoted, but IIS also logs a quote that a client sent as it came. */
static bool split_row(const layout *plan, rows *batch, lk_key record, dialect *cells) {
    const char *first = find_either(begin_of(record), end_of(record), ' ', '\t');
    *cells = (dialect){plan->dialect.newline, first < end_of(record) && *first == '\t' ? '\t' : ' ',
                       false, false};
    for (int attempt = 0; attempt < 2; attempt++, cells->quoted = true) {
        size_t count =
            batch->kernel->cells(record, *cells, batch->cell_ends, plan->column_count).count;
        if (count == plan->column_count) return true;
    }
    return false;
}

static const flaw *extract_row(layout *plan, rows *batch, size_t row, uint64_t urls) {
    lk_key record = batch->records[row];
    if (*begin_of(record) == '#') {
        if (is_header(record)) apply_header(plan, record);
        return &no_record;
    }
    if (plan->column_count == 0) return &no_header;
    while (record.size > 1 && end_of(record)[-1] == ' ') record.size--;
    dialect cells;
    if (!split_row(plan, batch, record, &cells)) return &uneven;
    cells.quoted = true;
    for (unsigned i = 0; i < plan->own.count; i++) {
        unsigned place = plan->own.items[i];
        lk_key value = value_at(batch, row, cells, plan->columns[place]);
        if (urls >> i & 1)
            value =
                with_query(value, value_at(batch, row, cells, plan->query_column), &batch->memory);
        batch->values[place][row] = value;
    }
    return NULL;
}

static void extract(layout *plan, rows *batch) {
    uint64_t urls = 0;
    for (unsigned i = 0; i < plan->own.count; i++)
        urls |= (uint64_t)same_name(plan->fields.items[plan->own.items[i]].name, span_of("url"))
                << i;
    for (size_t row = 0; row < batch->count; row++)
        set_flaw(plan, batch, row, extract_row(plan, batch, row, urls));
}

const format w3c_format = {.name = "w3c",
                           .title = "W3C extended log",
                           .names_vary = true,
                           .numbers_are_columns = true,
                           .recognises = is_header,
                           .open = open,
                           .follow = follow,
                           .extract = extract};
