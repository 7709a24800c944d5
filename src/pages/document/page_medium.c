/* A document as one HTML file that needs no script and can load nothing.
 *
 * Each figure carries its place in the JSON as data-json, so that the two can be checked. */
#include "pages/document/chart.h"
#include "pages/document/document.h"
#include "pages/document/html.h"

static const unsigned char STYLE[] = {
#include "style.css.inc"
};

static void open_page(FILE *out, const char *title) {
    fputs("<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
          "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
          "style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'\">\n"
          "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
          "<link rel=icon href=\"data:,\">\n",
          out);
    html_between(out, "<title>", title, "</title>\n<style>\n");
    fwrite(STYLE, 1, sizeof STYLE, out);
    html_between(out, "</style>\n<main>\n<p class=brand>lakar</p>\n<h1>", title, "</h1>\n");
}

static void open_block(document *doc, const block *opened, const char *title) {
    static const char *const CLASSES[] = {[BLOCK_TABLE] = "cards",
                                          [BLOCK_RECORDS] = "cards",
                                          [BLOCK_RANKING] = "ranking",
                                          [BLOCK_SERIES] = "series",
                                          [BLOCK_DETAILS] = "series"};
    FILE *out = doc->canvas;
    if (opened->kind == BLOCK_DOCUMENT) {
        open_page(out, title);
    } else if (opened->kind == BLOCK_CHAPTER) {
        if (title) html_between(out, "<h2 class=chapter>", title, "</h2>\n");
    } else if (opened->kind == BLOCK_SECTION) {
        html_between(out, "<section>\n<h2>", title, "</h2>\n");
    } else {
        if (opened->kind == BLOCK_DETAILS)
            html_between(out, "<details><summary>", title, "</summary>\n");
        else if (title)
            html_between(out, "<h3>", title, "</h3>\n");
        fprintf(out, "<div class=scroll><table class=%s>\n", CLASSES[opened->kind]);
    }
}

static void close_block(document *doc, const block *closed) {
    FILE *out = doc->canvas;
    if (closed->kind == BLOCK_DOCUMENT)
        fprintf(out, "<footer>Written by lakar %s</footer>\n</main>\n</html>\n", lk_version());
    else if (closed->kind == BLOCK_SECTION)
        fputs("</section>\n", out);
    else if (closed->kind != BLOCK_CHAPTER)
        fprintf(out, "</table></div>%s\n", closed->kind == BLOCK_DETAILS ? "</details>" : "");
}

static void write_json_path(const document *doc, const char *row, const char *name) {
    fputs(" data-json=\"", doc->canvas);
    for (const block *part = doc->blocks; part < doc->blocks + doc->depth; part++) {
        if (part->name) fprintf(doc->canvas, ".%s", part->name);
        if (is_array(part->kind)) fprintf(doc->canvas, ".%zu", part->rows);
    }
    if (row) fprintf(doc->canvas, ".%s", row);
    fprintf(doc->canvas, "%s%s\"", name[0] ? "." : "", name);
}

static void say(document *doc, const char *name, const char *text) {
    fputs(name ? "<p class=warning" : "<p", doc->canvas);
    if (name) write_json_path(doc, NULL, name);
    html_between(doc->canvas, ">", text, "</p>\n");
}

static const char *class_of(datum value) {
    switch (value.kind) {
    case DATUM_TEXT:
    case DATUM_KEY:
    case DATUM_LIST: return "text";
    case DATUM_TIME: return "time";
    case DATUM_BAR:
    case DATUM_CURVE: return "drawing";
    default: return is_numeric(value) ? "number" : "words";
    }
}

static void write_value(const document *doc, const char *row, const doc_field *entry) {
    FILE *out = doc->canvas;
    datum value = entry->value;
    if (value.kind == DATUM_BAR) {
        draw_bar(out, value.bar);
    } else if (value.kind == DATUM_CURVE) {
        draw_curve(out, value.curve, value.size);
    } else {
        shown_datum shown = show_datum(value, true);
        fputs("<bdi", out);
        if (value.kind == DATUM_CHECK) fprintf(out, " class=%s", shown.text);
        if (entry->name) write_json_path(doc, row, entry->name);
        html_between(out, ">", shown.text, "");
        if (shown.detail.text[0]) html_between(out, " <small>", shown.detail.text, "</small>");
        fputs("</bdi>", out);
    }
}

static void write_facts(document *doc, const doc_field *fields) {
    FILE *out = doc->canvas;
    bool is_open = false;
    for (; is_field(fields); fields++) {
        if (!fields->label) continue;
        if (!is_open) fputs("<dl>\n", out);
        is_open = true;
        fprintf(out, "<div class=%s>", class_of(fields->value));
        html_between(out, "<dt>", fields->label, "<dd>");
        write_value(doc, NULL, fields);
        fputs("</div>\n", out);
    }
    if (is_open) fputs("</dl>\n", out);
}

static void write_header(FILE *out, const doc_field *fields) {
    fputs("<thead><tr>", out);
    for (; is_field(fields); fields++) {
        if (!fields->label) continue;
        fprintf(out, "<th class=%s>", class_of(fields->value));
        html_text(out, fields->label);
    }
    fputs("<tbody>\n", out);
}

static void write_row(document *doc, const block *table, const char *name,
                      const doc_field *fields) {
    FILE *out = doc->canvas;
    if (table->rows == 0) write_header(out, fields);
    fputs("<tr>", out);
    for (; is_field(fields); fields++) {
        if (!fields->label) continue;
        fprintf(out, "<td class=%s", class_of(fields->value));
        /* A narrow screen has no header, and shows this beside each figure instead. */
        if (table->kind <= BLOCK_RECORDS) html_between(out, " data-label=\"", fields->label, "\"");
        fputs(">", out);
        write_value(doc, name, fields);
    }
    fputs("\n", out);
}

document page_document(FILE *out) {
    static const medium PAGE = {open_block, close_block, say, write_facts, write_row};
    return (document){.medium = &PAGE, .canvas = out};
}
