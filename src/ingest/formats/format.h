/* The interface of a format: recognise it, name its fields, and take the wanted ones from a batch
 * of records. To add one, write a file in formats/ and list it here and in format.c. */
#ifndef LAKAR_INGEST_FORMATS_FORMAT_H
#define LAKAR_INGEST_FORMATS_FORMAT_H

#include "ingest/formats/names.h"
#include "ingest/formats/split.h"
#include "ingest/select/query.h"

enum { COLUMN_LIMIT = 16384, SAMPLE_LINES = 100 };

#define NO_COLUMN UINT32_MAX

/* The start of an input. */
typedef struct {
    lk_key text; /* whole lines */
    char newline;
    lk_key lines[SAMPLE_LINES];
    size_t count;
} sample;

/* Where one input keeps the wanted fields. Each block is parsed with its own copy. */
typedef struct {
    const struct format *format;
    const query *query;
    dialect dialect;
    size_t preamble;        /* bytes before the first record */
    lk_key header;          /* a table's; ABSENT if it has none */
    size_t column_count;    /* in the header */
    uint64_t header_digest; /* of its cells, in any order */

    uint8_t marks[SELECTION_LIMIT]; /* the decimal_mark of each selection's numbers */

    field_set fields; /* the query's, and the format's own time */
    field_list time;
    field_list own;                /* those that the format supplies */
    field_list words;              /* those that are numbered as awk numbers them */
    uint32_t columns[FIELD_LIMIT]; /* of each field, from 0, where names have fixed places */
    uint64_t needed;               /* a bit for each of those columns below 64 */
    uint32_t first_keys;           /* a bit for each field that a key begins with */
    bool is_shared;        /* by several selections, each of which reads a flawed record again */
    uint32_t query_column; /* W3C: what follows the path in a URL */
} layout;

/* Why a record gives no fields. */
typedef struct {
    enum { FLAW_NO_RECORD, FLAW_MALFORMED, FLAW_FATAL } kind;
    const char *text;
} flaw;

/* A comment, a repeated header or an empty row. */
extern const flaw no_record;

/* A batch of records and their fields, with what one thread needs to find them. */
typedef struct {
    size_t count;
    lk_key records[RECORD_BATCH_MAX];
    const flaw *flaws[RECORD_BATCH_MAX];
    arena memory; /* for values that are not a piece of their record */
    const split_kernel *kernel;
    matcher *matcher;
    struct json_parser *json;
    lk_key values[FIELD_LIMIT][RECORD_BATCH_MAX];
    cell_index index; /* usable only if the format asked for it */
    uint32_t cell_ends[COLUMN_LIMIT + STRIDE];
} rows;

typedef struct format {
    const char *name;  /* for --format */
    const char *title; /* for people */
    /* The fields of a format that always has the same ones, up to NULL. */
    const char *const *names;
    bool names_vary;          /* from record to record, so one that the sample lacks may yet come */
    bool wants_index;         /* of its cells, unless they are padded */
    bool numbers_are_columns; /* and not blank-separated words */

    /* Optional. Whether a line looks like this format. */
    bool (*recognises)(lk_key line);
    /* Optional. Reads a header and lists the names that it, or the records, have. */
    bool (*open)(layout *plan, const sample *start, name_list *names, failure *why);
    /* Optional. Applies the changes of header within a block, for the blocks after it. */
    void (*follow)(layout *plan, lk_key block);
    /* Sets the flaw of each record and its value for each of `plan->own`, ABSENT if flawed. */
    void (*extract)(layout *plan, rows *batch);
} format;

extern const format csv_format, fields_format, json_format, regex_format, tsv_format, w3c_format;
DECLARE_KERNELS(format, access);
DECLARE_KERNELS(format, alb);
DECLARE_KERNELS(format, logfmt);
DECLARE_KERNELS(format, syslog);

/* Those that --format knows, up to NULL; the more particular come first. */
const format *format_at(size_t index);

bool format_by_name(const char *name, const format **out, failure *why);

/* Names under which records keep their time, the likeliest first, up to NULL. */
extern const char *const usual_time_names[];
bool is_usual_time_name(lk_key name);

static inline void set_flaw(const layout *plan, rows *batch, size_t row, const flaw *found) {
    batch->flaws[row] = found;
    for (unsigned i = 0; found && i < plan->own.count; i++)
        batch->values[plan->own.items[i]][row] = ABSENT;
}

/* Sets the cell of each column in `needed`. */
typedef const flaw *cell_parser(lk_key record, uint64_t needed, lk_key *cells, arena *memory);

#define COLUMN(index) ((uint64_t)1 << (index))

/* The `extract` of a format with fixed names. Inlined, so that `parse` is too. */
ALWAYS_INLINE void extract_cells(const layout *plan, rows *batch, cell_parser *parse) {
    lk_key cells[64] = {{0}}, *targets[FIELD_LIMIT];
    const lk_key *sources[FIELD_LIMIT];
    const uint64_t needed = plan->needed;
    const unsigned wanted = plan->own.count;
    for (unsigned i = 0; i < wanted; i++) {
        sources[i] = &cells[plan->columns[plan->own.items[i]]];
        targets[i] = batch->values[plan->own.items[i]];
    }
    for (size_t row = 0, count = batch->count; row < count; row++) {
        const flaw *found = parse(batch->records[row], needed, cells, &batch->memory);
        batch->flaws[row] = found;
        for (unsigned i = 0; i < wanted; i++)
            targets[i][row] = (lk_key){found ? NULL : sources[i]->data, sources[i]->size};
    }
}

/* The same if `column`, a constant, is all that is wanted: the compiler drops the other work. */
ALWAYS_INLINE bool extract_only(const layout *plan, rows *batch, cell_parser *parse, int column) {
    if (plan->own.count != 1 || plan->needed != COLUMN(column)) return false;
    lk_key cells[64] = {{0}}, *values = batch->values[plan->own.items[0]];
    for (size_t row = 0, count = batch->count; row < count; row++) {
        const flaw *found = parse(batch->records[row], COLUMN(column), cells, &batch->memory);
        batch->flaws[row] = found;
        values[row] = found ? ABSENT : cells[column];
    }
    return true;
}

#endif
