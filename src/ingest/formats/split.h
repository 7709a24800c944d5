/* Divides text into records, and records into cells. */
#ifndef LAKAR_INGEST_FORMATS_SPLIT_H
#define LAKAR_INGEST_FORMATS_SPLIT_H

#include "ingest/formats/quotes.h"
#include "ingest/select/selection.h"
#include "simd/dispatch.h"

typedef struct {
    const char *text;
    size_t size;
    dialect dialect;
    quote_state quotes;
    size_t scanned; /* bytes searched for newlines */
    size_t start;   /* of the next record */
    uint64_t lines; /* newlines passed */
} splitter;

typedef struct {
    size_t count;
    bool misquoted; /* a quote is not closed, or text follows the one that closes it */
} cell_count;

enum { INDEXED_DELIMITERS = 16 << 10 };

/* Where the cells of a batch of records end, as found along with the records. It does not cover the
 * first record, which may have begun in the batch before, or the last, whose quote may be open. */
typedef struct {
    bool is_usable; /* it has room for all, and no quote is out of place */
    bool has_doubled_quotes;
    const char *text;
    uint32_t before[RECORD_BATCH_MAX + STRIDE]; /* delimiters before the end of each record */
    uint32_t delimiters[INDEXED_DELIMITERS + 2 * STRIDE]; /* their offsets in `text` */
} cell_index;

typedef struct {
    /* The next records that are not empty, without their line ends; perhaps none. */
    size_t (*records)(splitter *state, lk_key out[RECORD_BATCH_MAX]);
    /* The same for a table whose cells are not padded, with its index. */
    size_t (*indexed_records)(splitter *state, lk_key out[RECORD_BATCH_MAX], cell_index *index);
    /* The size of the whole records at the start of `text`. */
    size_t (*whole_records)(lk_key text, dialect dialect);
    /* The same for a text that may start anywhere in a record; 0 if it does not show an end. */
    size_t (*certain_end)(lk_key text, dialect dialect);
    /* Lists where the first `wanted` cells end. `ends` has room for STRIDE more. */
    cell_count (*cells)(lk_key record, dialect dialect, uint32_t *ends, size_t wanted);
    /* Field `number` of each record: between runs of blanks as in awk, or else delimiters as in
     * cut. */
    void (*words)(const lk_key *records, size_t count, size_t number, char delimiter, lk_key *out);
} split_kernel;

DECLARE_KERNELS(split_kernel, split);

/* `text` starts at a record and is smaller than 4 GiB. */
static inline splitter splitter_for(lk_key text, dialect dialect) {
    return (splitter){begin_of(text), text.size, dialect, AT_CELL_START, 0, 0, 0};
}

static inline bool splitter_is_done(const splitter *state) {
    return state->start >= state->size;
}

#endif
