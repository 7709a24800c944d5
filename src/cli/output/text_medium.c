#include "cli/output/media.h"

#include "cli/output/terminal.h"

#include <string.h>

enum { LINE_WIDTH = 88 };

static bool is_on_sheet(const document *doc) {
    return doc->depth && doc->blocks->kind == BLOCK_SHEET;
}

/* In a document, everything but the title begins with an empty line. */
static void open_block(document *doc, const block *opened, const char *title) {
    text_state *state = doc->state;
    if (opened->kind == BLOCK_SHEET) *state = (text_state){.grid = {.columns = "ll"}};
    if (opened->kind == BLOCK_SECTION && is_on_sheet(doc)) {
        grid_cell(&state->grid, "%s", opened->name);
        grid_cell(&state->grid, "%s", title);
    }
    if (doc->blocks->kind != BLOCK_DOCUMENT || opened->kind == BLOCK_CHAPTER) return;
    if (opened->kind == BLOCK_SECTION) fputs("\n\n", stdout);
    if (opened->kind > BLOCK_SECTION)
        putchar('\n');
    else
        printf(output_has_colour() ? "\x1b[1m%s\x1b[m\n" : "%s\n", title);
}

static void close_block(document *doc, const block *closed) {
    text_state *state = doc->state;
    if (closed->rows || closed->kind == BLOCK_SHEET) grid_print(&state->grid, state->has_header);
}

static void say(document *doc, const char *name, const char *text) {
    (void)doc;
    size_t column = (size_t)printf("\n%s", name ? "Warning:" : "") - 1;
    while (*text) {
        size_t size = strcspn(text, " ");
        bool wraps = column + 1 + size > LINE_WIDTH;
        if (column) putchar(wraps ? '\n' : ' ');
        column = column && !wraps ? column + 1 + size : size;
        fwrite(text, 1, size, stdout);
        text += size + (text[size] == ' ');
    }
    putchar('\n');
}

/* A document cuts long texts, which an answer must give whole. */
static void add_value(const document *doc, text_grid *grid, datum value) {
    if (doc->blocks->kind != BLOCK_DOCUMENT &&
        (value.kind == DATUM_KEY || value.kind == DATUM_TEXT)) {
        grid_key(grid, value.text);
        return;
    }
    shown_datum shown = show_datum(value, output_has_unicode());
    if (value.kind == DATUM_BAR)
        grid_bar(grid, value.bar.upper);
    else if (shown.detail.text[0])
        grid_cell(grid, "%s (%s)", shown.text, shown.detail.text);
    else
        grid_cell(grid, "%s", shown.text);
}

static void print_facts(document *doc, const doc_field *fields) {
    text_grid own = {.columns = "ll"},
              *list = is_on_sheet(doc) ? &((text_state *)doc->state)->grid : &own;
    for (; is_field(fields); fields++) {
        if (!fields->label) continue;
        grid_cell(list, "%s%s", list != &own && doc->depth > 1 ? "  " : "", fields->label);
        add_value(doc, list, fields->value);
    }
    if (own.count) putchar('\n');
    grid_print(&own, false);
}

static void add_header(text_state *state, const doc_field *fields) {
    *state = (text_state){.grid = {.columns = state->columns}};
    for (const doc_field *each = fields; is_field(each); each++)
        state->has_header |= each->label && each->label[0];
    for (char *column = state->columns; is_field(fields); fields++) {
        if (!fields->label) continue;
        *column++ = *(fields->value.kind == DATUM_BAR ? "b"
                      : is_numeric(fields->value)     ? "r"
                                                      : "l");
        if (state->has_header) grid_cell(&state->grid, "%s", fields->label);
    }
}

static void add_row(document *doc, const block *rows, const char *name, const doc_field *fields) {
    (void)name;
    text_state *state = doc->state;
    if (rows->rows == 0) add_header(state, fields);
    for (; is_field(fields); fields++)
        if (fields->label) add_value(doc, &state->grid, fields->value);
}

document text_document(text_state *state) {
    static const medium TEXT = {open_block, close_block, say, print_facts, add_row};
    return (document){.medium = &TEXT, .state = state};
}
