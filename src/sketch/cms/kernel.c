/* Count-Min's batch loops. They take the rows in strips, and visit a key's cells in one strip
 * together: the multipliers then stay in registers, and a key that repeats waits on several
 * counters at once instead of on each in turn. The loop is compiled for each strip height, counter
 * size and action. */
#include "sketch/cms/kernel.h"

#include "core/batch.h"

/* The default depth is one strip. Below FAR_BYTES, prefetching measured slower than waiting. */
enum { STRIP = 5, FAR_BYTES = 4 << 20, AHEAD = 24 };

typedef enum { ADD_ONE, ADD_WEIGHT, ADD_SATURATING, FETCH } action;

typedef struct {
    const uint64_t *hashes;
    size_t count;
    const uint64_t *weights; /* NULL for 1 each */
    uint64_t *least;
    void *fetched; /* a strip's cells: BATCH_MAX for each row */
} visitors;

typedef struct {
    char *cells[STRIP];
    uint64_t multipliers[STRIP];
    uint64_t width;
} strip;

ALWAYS_INLINE void *cell_of(const strip *rows, unsigned row, bool wide, uint64_t hash) {
    return rows->cells[row] +
           column_of(hash, rows->multipliers[row], rows->width) * cell_size(wide);
}

ALWAYS_INLINE void prefetch_key(const strip *rows, unsigned height, bool wide, uint64_t hash) {
    for (unsigned row = 0; row < height; row++) __builtin_prefetch(cell_of(rows, row, wide, hash));
}

ALWAYS_INLINE void visit_key(const strip *rows, unsigned height, bool wide, action what,
                             visitors keys, size_t i) {
    uint64_t hash = keys.hashes[i];
    uint64_t weight = what == ADD_ONE || !keys.weights ? 1 : keys.weights[i];
#pragma GCC unroll 5
    for (unsigned row = 0; row < height; row++) {
        void *cell = cell_of(rows, row, wide, hash);
        if (what == FETCH)
            cell_set(keys.fetched, wide, row * BATCH_MAX + i, cell_get(cell, wide, 0));
        else if (what == ADD_SATURATING)
            cell_add(cell, wide, 0, weight);
        else
            cell_set(cell, wide, 0, cell_get(cell, wide, 0) + weight);
    }
}

/* Apart from the fetching, which then never waits for a cell, and in vectors. */
ALWAYS_INLINE void take_least(unsigned height, bool wide, visitors keys) {
    for (size_t i = 0; i < keys.count; i++) {
        uint64_t least = keys.least[i];
        uint32_t narrow = UINT32_MAX;
        for (unsigned row = 0; row < height; row++) {
            uint64_t cell = cell_get(keys.fetched, wide, row * BATCH_MAX + i);
            if (wide)
                least = min_u64(least, cell);
            else
                narrow = (uint32_t)cell < narrow ? (uint32_t)cell : narrow;
        }
        keys.least[i] = wide ? least : min_u64(least, narrow);
    }
}

ALWAYS_INLINE void visit_strip(const cms_grid *grid, unsigned first, unsigned height, bool wide,
                               action what, visitors keys) {
    strip rows = {.width = grid->width};
    for (unsigned row = 0; row < height; row++) {
        rows.cells[row] = (char *)grid->cells + (first + row) * grid->width * cell_size(wide);
        rows.multipliers[row] = grid->multipliers[first + row];
    }
    size_t i = 0;
    if (grid_bytes(grid) >= FAR_BYTES) {
        for (size_t next = 0; next < keys.count; next++) {
            prefetch_key(&rows, height, wide, keys.hashes[next]);
            if (next >= AHEAD) visit_key(&rows, height, wide, what, keys, i++);
        }
    }
    for (; i < keys.count; i++) visit_key(&rows, height, wide, what, keys, i);
    if (what == FETCH) take_least(height, wide, keys);
}

ALWAYS_INLINE void visit_rows(const cms_grid *grid, bool wide, action what, visitors keys) {
    unsigned row = 0;
    for (; row + STRIP <= grid->depth; row += STRIP)
        visit_strip(grid, row, STRIP, wide, what, keys);
    for (; row + 2 <= grid->depth; row += 2) visit_strip(grid, row, 2, wide, what, keys);
    if (row < grid->depth) visit_strip(grid, row, 1, wide, what, keys);
}

ALWAYS_INLINE void visit(const cms_grid *grid, action what, visitors keys) {
    if (grid->wide)
        visit_rows(grid, true, what, keys);
    else
        visit_rows(grid, false, what, keys);
}

static void add(cms_grid *grid, const uint64_t *hashes, const uint64_t *weights, size_t count,
                bool roomy) {
    visitors keys = {hashes, count, weights, NULL, NULL};
    if (!roomy)
        visit(grid, ADD_SATURATING, keys);
    else if (weights)
        visit(grid, ADD_WEIGHT, keys);
    else
        visit(grid, ADD_ONE, keys);
}

static void least(const cms_grid *grid, const uint64_t *hashes, size_t count, uint64_t *out) {
    for (size_t i = 0; i < count; i++) out[i] = UINT64_MAX;
    union {
        uint32_t narrow[STRIP * BATCH_MAX];
        uint64_t wide[STRIP * BATCH_MAX];
    } fetched;
    visit(grid, FETCH, (visitors){hashes, count, NULL, out, &fetched});
}

static void merge(cms_grid *into, const cms_grid *from, bool roomy) {
    size_t count = grid_cells(into);
    void *to = into->cells;
    const void *more = from->cells;
    bool wide = into->wide, more_wide = from->wide;
    if (!roomy || (more_wide && !wide))
        for (size_t i = 0; i < count; i++) cell_add(to, wide, i, cell_get(more, more_wide, i));
    else if (more_wide)
        for (size_t i = 0; i < count; i++) ((uint64_t *)to)[i] += ((const uint64_t *)more)[i];
    else if (wide)
        for (size_t i = 0; i < count; i++) ((uint64_t *)to)[i] += ((const uint32_t *)more)[i];
    else
        for (size_t i = 0; i < count; i++) ((uint32_t *)to)[i] += ((const uint32_t *)more)[i];
}

const cms_kernel THIS_KERNEL(cms) = {add, least, merge};
