/* The tail of top keys: one row of counters, shared by the keys that are not kept.
 *
 * Its block has 64 bits for every cell, but cells are packed only as wide as the highest needs. On
 * most streams that is 8 or 16 bits, and the row then stays in the second-level cache. */
#ifndef LAKAR_SKETCH_TOP_TAIL_H
#define LAKAR_SKETCH_TOP_TAIL_H

#include "core/arithmetic.h"

#include <stddef.h>
#include <string.h>

typedef struct {
    unsigned char *block; /* NULL until it could be needed */
    size_t cells;
    size_t width;  /* of a cell: 1, 2, 4 or 8 bytes */
    uint64_t peak; /* the highest cell */
} tail_row;

static inline tail_row empty_tail(size_t cells) {
    return (tail_row){.cells = cells, .width = 1};
}

static inline size_t tail_block_size(size_t cells) {
    return cells * sizeof(uint64_t);
}

static inline uint64_t tail_cell_max(const tail_row *tail) {
    return UINT64_MAX >> (64 - 8 * tail->width);
}

/* Decided by bits of the hash that neither a key's tag nor its bucket depends on much. */
static inline uint32_t tail_cell_of(const tail_row *tail, uint64_t hash) {
    return (uint32_t)(((uint64_t)(uint32_t)(hash >> 8) * tail->cells) >> 32);
}

static inline void tail_prefetch(const tail_row *tail, size_t cell) {
    __builtin_prefetch(tail->block + cell * tail->width, 1);
}

static inline uint64_t tail_get(const tail_row *tail, size_t cell) {
    uint64_t height = 0;
    switch (tail->width) {
    case 1: return tail->block[cell];
    case 2: memcpy(&height, tail->block + 2 * cell, 2); return height;
    case 4: memcpy(&height, tail->block + 4 * cell, 4); return height;
    default: memcpy(&height, tail->block + 8 * cell, 8); return height;
    }
}

/* `height` must not pass the peak. */
static inline void tail_set(const tail_row *tail, size_t cell, uint64_t height) {
    switch (tail->width) {
    case 1: tail->block[cell] = (unsigned char)height; return;
    case 2: memcpy(tail->block + 2 * cell, &height, 2); return;
    case 4: memcpy(tail->block + 4 * cell, &height, 4); return;
    default: memcpy(tail->block + 8 * cell, &height, 8); return;
    }
}

/* Widens the cells as the new peak needs, and multiplies them by `factor`, saturating. */
void lk__tail_repack(tail_row *tail, uint64_t peak, uint64_t factor);

static inline void tail_raise(tail_row *tail, size_t cell, uint64_t height) {
    if (height > tail_cell_max(tail)) lk__tail_repack(tail, height, 1);
    tail->peak = max_u64(tail->peak, height);
    tail_set(tail, cell, max_u64(height, tail_get(tail, cell)));
}

#endif
