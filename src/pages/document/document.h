/* A document of sections, sentences, figures and tables. Its author states each figure once, and a
 * medium turns the calls into a page, JSON or text for the terminal. */
#ifndef LAKAR_PAGES_DOCUMENT_DOCUMENT_H
#define LAKAR_PAGES_DOCUMENT_DOCUMENT_H

#include "pages/document/datum.h"

typedef struct {
    const char *name;  /* in JSON; NULL leaves it out, and INLINE is as in datum_to_json() */
    const char *label; /* for people; NULL leaves it out */
    datum value;
} field;

#define INLINE ""

/* An array that ends with a field of neither name nor label. */
#define FIELDS(...) ((const field[]){__VA_ARGS__, {0}})

static inline bool is_field(const field *entry) {
    return entry->name || entry->label;
}

typedef enum {
    BLOCK_DOCUMENT,
    BLOCK_SECTION,
    BLOCK_TABLE,   /* its rows have names; the others are arrays in JSON */
    BLOCK_RECORDS, /* looks like a table */
    BLOCK_RANKING, /* each row is a key with figures that need no labels */
    BLOCK_SERIES,  /* narrow columns of figures */
    BLOCK_DETAILS, /* a series that a page folds away */
} block_kind;

static inline bool is_array(block_kind kind) {
    return kind > BLOCK_TABLE;
}

typedef struct {
    block_kind kind;
    const char *name; /* NULL for a section or table that JSON does not nest */
    size_t rows;      /* so far */
} block;

typedef struct document document;

typedef struct {
    void (*open)(document *doc, const block *opened, const char *title);
    void (*close)(document *doc, const block *closed);
    /* A sentence with a name is a warning. */
    void (*say)(document *doc, const char *name, const char *text);
    void (*facts)(document *doc, const field *fields);
    void (*row)(document *doc, const block *table, const char *name, const field *fields);
} medium;

enum { DEEPEST_BLOCK = 4 };

struct document {
    const medium *medium;
    void *state;  /* the medium's */
    FILE *canvas; /* where charts are drawn; NULL unless this is a page */
    block blocks[DEEPEST_BLOCK];
    size_t depth;
};

/* The writer must outlive the document. */
document json_document(json_writer *json);
document page_document(FILE *out);

/* Titles and sentences are plain text. What came from the user goes through show_datum() first. */
void doc_open(document *doc, block_kind kind, const char *name, const char *title);
void doc_close(document *doc);
void doc_say(document *doc, const char *format, ...) __attribute__((format(printf, 2, 3)));
void doc_warn(document *doc, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Figures that stand alone. */
void doc_facts(document *doc, const field *fields);

/* The first row's labels head the table. `name` is NULL in an array. */
void doc_row(document *doc, const char *name, const field *fields);

#endif
