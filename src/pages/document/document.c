#include "pages/document/document.h"

#include <stdarg.h>

void doc_open(document *doc, block_kind kind, const char *name, const char *title) {
    block *opened = &doc->blocks[doc->depth++];
    *opened = (block){kind, name, 0};
    doc->medium->open(doc, opened, title);
}

void doc_close(document *doc) {
    doc->medium->close(doc, &doc->blocks[--doc->depth]);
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

void doc_facts(document *doc, const field *fields) {
    doc->medium->facts(doc, fields);
}

void doc_row(document *doc, const char *name, const field *fields) {
    block *table = &doc->blocks[doc->depth - 1];
    doc->medium->row(doc, table, name, fields);
    table->rows++;
}
