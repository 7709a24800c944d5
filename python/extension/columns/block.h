/* Up to BLOCK_ROWS rows in the library's own types, and their decoding from chunks. */
#ifndef LAKAR_PYTHON_COLUMNS_BLOCK_H
#define LAKAR_PYTHON_COLUMNS_BLOCK_H

#include "base/values.h"
#include "columns/chunk.h"

/* Why a row was refused, kept as data because raising needs the GIL. */
typedef struct {
    PyObject *type; /* NULL if an exception has been raised already */
    const char *message;
} refusal;

typedef struct {
    lk_key_type key_type;
    union {
        lk_key text[BLOCK_ROWS];
        uint64_t integers[BLOCK_ROWS];
    } keys;
    weight_value weights[BLOCK_ROWS];
    uint64_t units[BLOCK_ROWS]; /* these two are for the same weights at one scale */
    bool negative[BLOCK_ROWS];
    int64_t times[BLOCK_ROWS];
    /* Rows without a key or a time. Their keys are valid but mean nothing. */
    bool missing[BLOCK_ROWS];
    bool any_missing;
    refusal refused;
} block;

/* Decodes `count` rows from `start` into the block, from its row `at`. Returns how many came before
 * the first that it refuses. The reason counts only if that is none: the caller uses those rows and
 * then comes back for the rest. */
typedef size_t decoder(const chunk *source, size_t start, size_t count, block *out, size_t at);

decoder decode_keys, decode_weights, decode_times;
decoder decode_object_keys, decode_object_weights, decode_object_times;

/* Runs one of the first three over a chunk, through its dictionary and its nulls. */
size_t decode(decoder *plain, const chunk *source, size_t start, size_t count, block *out);

static inline void mark_missing(block *out, size_t row) {
    out->missing[row] = out->any_missing = true;
}

#endif
