#include "cli/output/text_medium.h"

#include "cli/output/terminal.h"

#include <string.h>

enum { LINE_WIDTH = 88 };

/* Everything but the title begins with an empty line. */
static void open_block(document *doc, const block *opened, const char *title) {
    (void)doc;
    if (opened->kind == BLOCK_SECTION) fputs("\n\n", stdout);
    if (opened->kind > BLOCK_SECTION)
        putchar('\n');
    else
        printf(output_has_colour() ? "\x1b[1m%s\x1b[m\n" : "%s\n", title);
}

static void close_block(document *doc, const block *closed) {
    text_state *state = doc->state;
    if (closed->rows) table_print(&state->grid, true);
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

static void add_value(table *grid, datum value) {
    shown_datum shown = show_datum(value, output_has_unicode());
    if (value.kind == DATUM_BAR)
        table_bar(grid, value.bar.upper);
    else if (shown.detail.text[0])
        table_cell(grid, "%s (%s)", shown.text, shown.detail.text);
    else
        table_cell(grid, "%s", shown.text);
}

static void print_facts(document *doc, const field *fields) {
    (void)doc;
    table list = {.columns = "ll"};
    for (; is_field(fields); fields++) {
        if (!fields->label) continue;
        table_cell(&list, "%s", fields->label);
        add_value(&list, fields->value);
    }
    if (list.count) putchar('\n');
    table_print(&list, false);
}

static void add_header(text_state *state, const field *fields) {
    *state = (text_state){.grid = {.columns = state->columns}};
    for (char *column = state->columns; is_field(fields); fields++) {
        if (!fields->label) continue;
        *column++ = *(fields->value.kind == DATUM_BAR ? "b"
                      : is_numeric(fields->value)     ? "r"
                                                      : "l");
        table_cell(&state->grid, "%s", fields->label);
    }
}

static void add_row(document *doc, const block *rows, const char *name, const field *fields) {
    (void)name;
    text_state *state = doc->state;
    if (rows->rows == 0) add_header(state, fields);
    for (; is_field(fields); fields++)
        if (fields->label) add_value(&state->grid, fields->value);
}

document text_document(text_state *state) {
    static const medium TEXT = {open_block, close_block, say, print_facts, add_row};
    return (document){.medium = &TEXT, .state = state};
}
