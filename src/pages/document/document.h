/* A document of sections, sentences, figures and tables. Its author states each figure once, and a
 * medium turns the calls into a page, JSON, text for a terminal or columns for a pipe. */
#ifndef LAKAR_PAGES_DOCUMENT_DOCUMENT_H
#define LAKAR_PAGES_DOCUMENT_DOCUMENT_H

#include "pages/document/facts.h"

typedef struct {
    const char *name;  /* in JSON; NULL leaves it out, and INLINE is as in datum_to_json() */
    const char *label; /* for people; NULL leaves it out */
    datum value;
} doc_field;

#define INLINE ""

/* An array that ends with a field that is for no medium. */
#define FIELDS(...) ((const doc_field[]){__VA_ARGS__, {0}})

static inline bool is_field(const doc_field *entry) {
    return entry->name || entry->label || entry->value.is_column;
}

typedef enum {
    BLOCK_DOCUMENT,
    BLOCK_CHAPTER, /* one object in JSON; it needs a title only beside others */
    BLOCK_SECTION,
    BLOCK_SHEET,   /* the same outside a document: facts and sections in one list, or named rows */
    BLOCK_LINES,   /* rows outside a document: in JSON, each is an object on its own line */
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

/* A medium that takes only rows leaves the others NULL. */
typedef struct {
    void (*open)(document *doc, const block *opened, const char *title);
    void (*close)(document *doc, const block *closed);
    /* A sentence with a name is a warning. */
    void (*say)(document *doc, const char *name, const char *text);
    void (*facts)(document *doc, const doc_field *fields);
    void (*row)(document *doc, const block *table, const char *name, const doc_field *fields);
} medium;

enum { DEEPEST_BLOCK = 5 };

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
void doc_facts(document *doc, const doc_field *fields);

/* One, whose label is its name with spaces for underscores. An empty name carries on from the last.
 */
void doc_fact(document *doc, const char *name, datum value);

/* The first row's labels head the table. `name` is NULL in an array. */
void doc_row(document *doc, const char *name, const doc_field *fields);

#endif
