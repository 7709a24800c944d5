/* The tail of top keys: one row of counters, shared by the keys that are not kept.
 *
 * Its block has 64 bits for every cell, but cells are packed only as wide as the highest needs. On
 * most streams that is 8 or 16 bits, and the row then stays in the second-level cache. */
#ifndef LAKAR_SKETCH_TAIL_H
#define LAKAR_SKETCH_TAIL_H

#include "sketch/arithmetic.h"

#include <stddef.h>

typedef struct {
    uint64_t *words; /* NULL until they could be needed */
    size_t cells;
    unsigned bits; /* a cell's: 8, 16, 32 or 64 */
    uint64_t peak; /* the highest cell */
} tail_row;

static inline tail_row empty_tail(size_t cells) {
    return (tail_row){.cells = cells, .bits = 8};
}

static inline size_t tail_block_size(size_t cells) {
    return cells * sizeof(uint64_t);
}

static inline uint64_t tail_cell_max(const tail_row *tail) {
    return UINT64_MAX >> (64 - tail->bits);
}

/* Decided by bits of the hash that neither a key's tag nor its bucket depends on much. */
static inline size_t tail_cell_of(const tail_row *tail, uint64_t hash) {
    return ((uint64_t)(uint32_t)(hash >> 8) * tail->cells) >> 32;
}

static inline uint64_t tail_get(const tail_row *tail, size_t cell) {
    size_t bit = cell * tail->bits;
    return tail->words[bit / 64] >> bit % 64 & tail_cell_max(tail);
}

static inline void tail_prefetch(const tail_row *tail, size_t cell) {
    __builtin_prefetch(&tail->words[cell * tail->bits / 64], 1);
}

/* The sum must not pass the peak. */
static inline void tail_add(const tail_row *tail, size_t cell, uint64_t amount) {
    size_t bit = cell * tail->bits;
    tail->words[bit / 64] += amount << bit % 64;
}

/* Widens the cells as the new peak needs, and multiplies them by `factor`, saturating. */
void lk__tail_repack(tail_row *tail, uint64_t peak, uint64_t factor);

static inline void tail_raise(tail_row *tail, size_t cell, uint64_t height) {
    if (height > tail_cell_max(tail)) lk__tail_repack(tail, height, 1);
    tail->peak = max_u64(tail->peak, height);
    tail_add(tail, cell, height - min_u64(height, tail_get(tail, cell)));
}

#endif
