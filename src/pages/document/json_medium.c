/* A document as JSON: its figures and warnings, without titles or explanations. */
#include "pages/document/document.h"

static bool is_nested(const block *part) {
    return part->name || part->kind == BLOCK_CHAPTER || part->kind == BLOCK_SHEET;
}

static void open_block(document *doc, const block *opened, const char *title) {
    (void)title;
    if (is_array(opened->kind))
        json_begin_array(doc->state, opened->name);
    else if (is_nested(opened))
        json_begin_object(doc->state, opened->name);
}

static void close_block(document *doc, const block *closed) {
    if (is_array(closed->kind))
        json_end_array(doc->state);
    else if (is_nested(closed))
        json_end_object(doc->state);
}

static void say(document *doc, const char *name, const char *text) {
    if (name) json_text(doc->state, name, text);
}

static void write_fields(document *doc, const doc_field *fields) {
    for (; is_field(fields); fields++)
        if (fields->name)
            datum_to_json(doc->state, fields->name[0] ? fields->name : NULL, fields->value);
}

static void write_row(document *doc, const block *table, const char *name,
                      const doc_field *fields) {
    (void)table;
    json_begin_object(doc->state, name);
    write_fields(doc, fields);
    json_end_object(doc->state);
}

document json_document(json_writer *json) {
    static const medium JSON = {open_block, close_block, say, write_fields, write_row};
    return (document){.medium = &JSON, .state = json};
}
