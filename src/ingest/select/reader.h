/* Turns a block of records into batches of keys, weights and times. One for each thread. */
#ifndef LAKAR_INGEST_SELECT_READER_H
#define LAKAR_INGEST_SELECT_READER_H

#include "ingest/formats/format.h"

typedef struct {
    uint64_t count;
    uint64_t line;  /* of the first, from 1 within the block */
    uint64_t block; /* for whoever adds blocks up */
    char text[128];
} trouble;

/* What one selection made of some records. */
typedef struct {
    uint64_t records, filtered, rounded;
    trouble missing, malformed;
} pick_tally;

/* What became of one block. */
typedef struct {
    uint64_t lines;
    uint32_t seen;        /* a bit for each field that some record had */
    uint64_t failed_line; /* if a record made the read fail */
    pick_tally picks[SELECTION_LIMIT];
} block_tally;

static inline void block_tally_clear(block_tally *tally, const query *wanted) {
    memset(tally, 0, offsetof(block_tally, picks) + wanted->pick_count * sizeof(pick_tally));
}

typedef bool batch_sink(void *context, const record_batch *batch, failure *why);

typedef struct reader reader;

/* Borrows the query. NULL without memory. */
reader *reader_new(const query *wanted);
void reader_free(reader *self);

/* A header inside the block changes `plan`. */
bool reader_read(reader *self, layout *plan, lk_key block, batch_sink *sink, void *context,
                 block_tally *tally, failure *why);

/* For a look at an input: fills `batch` with the first records of `text` and their values. */
void extract_first(layout *plan, lk_key text, rows *batch);
rows *rows_new(const query *wanted);
void rows_free(rows *batch);

uint64_t count_lines(lk_key text, char newline);

#endif
