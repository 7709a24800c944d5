#include "pages/document/document.h"

#include <stdarg.h>
#include <string.h>

void doc_open(document *doc, block_kind kind, const char *name, const char *title) {
    block *opened = &doc->blocks[doc->depth++];
    *opened = (block){kind, name, 0};
    if (doc->medium->open) doc->medium->open(doc, opened, title);
}

void doc_close(document *doc) {
    const block *closed = &doc->blocks[--doc->depth];
    if (doc->medium->close) doc->medium->close(doc, closed);
}

static void say(document *doc, const char *name, const char *format, va_list arguments) {
    char text[4 * sizeof(shown_datum)];
    vsnprintf(text, sizeof text, format, arguments);
    doc->medium->say(doc, name, text);
}

void doc_say(document *doc, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(doc, NULL, format, arguments);
    va_end(arguments);
}

void doc_warn(document *doc, const char *name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(doc, name, format, arguments);
    va_end(arguments);
}

void doc_facts(document *doc, const doc_field *fields) {
    doc->medium->facts(doc, fields);
}

void doc_fact(document *doc, const char *name, datum value) {
    figure label = figure_of("%s", name);
    for (char *gap; (gap = strchr(label.text, '_'));) *gap = ' ';
    doc_facts(doc, FIELDS({name[0] ? name : NULL, label.text, value}));
}

void doc_row(document *doc, const char *name, const doc_field *fields) {
    block *table = &doc->blocks[doc->depth - 1];
    doc->medium->row(doc, table, name, fields);
    table->rows++;
}
