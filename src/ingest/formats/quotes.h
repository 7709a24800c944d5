/* Which bytes of a table lie inside quotes, a stride at a time.
 *
 * The parity of the quotes so far tells (Langdale and Lemire, "Parsing gigabytes of JSON per
 * second"), and doubled quotes need no care. But a quote opens only at the start of a cell: the one
 * in `5" disk` is text, so such strays are struck out until the parity holds. */
#ifndef LAKAR_INGEST_FORMATS_QUOTES_H
#define LAKAR_INGEST_FORMATS_QUOTES_H

#include "ingest/text.h"

/* How a text divides into records and cells. */
typedef struct {
    char newline;
    char delimiter; /* 0 for runs of blanks */
    bool quoted;    /* quotes may enclose delimiters and newlines */
    bool padded;    /* spaces around cells are not part of them */
} dialect;

typedef struct {
    uint64_t inside;   /* all ones if the stride starts inside quotes */
    uint64_t may_open; /* 1 if a quote may open at its first byte */
} quote_state;

#define AT_CELL_START ((quote_state){0, 1})

ALWAYS_INLINE uint64_t running_parity(uint64_t bits) {
#ifdef __PCLMUL__
    return (uint64_t)_mm_cvtsi128_si64(
        _mm_clmulepi64_si128(_mm_cvtsi64_si128((long long)bits), _mm_set1_epi8(-1), 0));
#else
    for (int shift = 1; shift < STRIDE; shift *= 2) bits ^= bits << shift;
    return bits;
#endif
}

/* `separators` marks the delimiters and newlines of the stride at `at`. */
ALWAYS_INLINE uint64_t quoted_bytes(quote_state *state, const char *at, uint64_t separators,
                                    bool padded) {
    uint64_t quotes = byte_mask(at, '"');
    if (padded) separators |= byte_mask(at, ' ');
    for (;;) {
        uint64_t inside = running_parity(quotes) ^ state->inside;
        uint64_t leads = separators | (quotes & ~inside);
        uint64_t strays = quotes & inside & ~(leads << 1 | state->may_open);
        if (!strays) {
            *state = (quote_state){0 - (inside >> 63), leads >> 63};
            return inside;
        }
        quotes ^= strays & (0 - strays);
    }
}

#endif
