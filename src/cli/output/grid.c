#include "cli/output/grid.h"

#include "base/escape.h"
#include "cli/output/terminal.h"
#include "cli/verbs/verbs.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = 16, BAR_WIDTH = 20, EIGHTHS = 8 };

static void *needed(void *memory) {
    if (memory) return memory;
    remark("out of memory");
    exit(EXIT_ERROR);
}

static void add_cell(text_grid *grid, char *text) {
    if (grid->count == grid->room) {
        grid->room = 2 * grid->room + 64;
        grid->cells = needed(realloc(grid->cells, grid->room * sizeof *grid->cells));
    }
    grid->cells[grid->count++] = needed(text);
}

void grid_cell(text_grid *grid, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0) text = NULL;
    va_end(arguments);
    add_cell(grid, text);
}

void grid_key(text_grid *grid, lk_key key) {
    add_cell(grid, key.size ? escaped(key, ESCAPE_FOR_DISPLAY) : strdup("\"\""));
}

void grid_bar(text_grid *grid, double share) {
    static const char *const blocks[EIGHTHS + 1] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    char bar[BAR_WIDTH * sizeof "█"] = "", *end = bar;
    bool unicode = output_has_unicode();
    int left = share > 0 ? (int)ceil(fmin(share, 1) * BAR_WIDTH * EIGHTHS) : 0;
    for (; left > 0; left -= EIGHTHS)
        end = stpcpy(end, unicode ? blocks[left < EIGHTHS ? left : EIGHTHS] : "#");
    grid_cell(grid, "%s", bar);
}

static int width_of(const char *text) {
    int width = 0;
    for (; *text; text++) width += (*text & 0xc0) != 0x80;
    return width;
}

static void print_cell(const char *text, char kind, int padding, const char *style) {
    if (kind == 'r') printf("%*s", padding, "");
    if (style && text[0])
        printf("\x1b[%sm%s\x1b[m", style, text);
    else
        fputs(text, stdout);
    if (kind != 'r') printf("%*s", padding, "");
}

void grid_print(text_grid *grid, bool has_header) {
    size_t columns = strlen(grid->columns);
    int widths[MOST_COLUMNS] = {0};
    for (size_t i = 0; i < grid->count; i++)
        if (width_of(grid->cells[i]) > widths[i % columns])
            widths[i % columns] = width_of(grid->cells[i]);
    bool colour = output_has_colour();
    for (size_t i = 0; i < grid->count; i++) {
        size_t column = i % columns;
        char kind = grid->columns[column];
        bool is_last = column + 1 == columns;
        const char *style = has_header && i < columns ? "2" : kind == 'b' ? "36" : NULL;
        print_cell(grid->cells[i], kind,
                   is_last && kind != 'r' ? 0 : widths[column] - width_of(grid->cells[i]),
                   colour ? style : NULL);
        fputs(is_last ? "\n" : "  ", stdout);
        free(grid->cells[i]);
    }
    free(grid->cells);
    *grid = (text_grid){.columns = grid->columns};
}
