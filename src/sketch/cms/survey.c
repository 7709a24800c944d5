/* What a Count-Min sketch's counters say about its own error.
 *
 * A key's cell holds its count plus a draw from much the same distribution as any other cell
 * (Ting, KDD 2018). If 1/e of the cells exceed some value, all `depth` draws do with chance
 * e^-depth, which is delta. That value is the noise. */
#include "sketch/cms/state.h"

#include <math.h>

/* 2^64 / e, rounded down. */
#define ONE_OVER_E UINT64_C(0x5e2d58d8b3bcdf1a)

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

/* The highest of `size` groups that holds more than `*above` cells together with those over it.
 * Takes the cells over it off `*above`. */
static unsigned group_holding(const uint64_t *counts, unsigned size, uint64_t *above) {
    unsigned group = size - 1;
    for (; group > 0 && counts[group] <= *above; group--) *above -= counts[group];
    return group;
}

/* The cell that has `above` cells before it in falling order: a radix selection, which needs no
 * copy. It finds the bit length first, since a few heavy keys dwarf the cells that matter. */
static uint64_t select_cell(const cms_grid *grid, uint64_t above) {
    size_t cells = grid_cells(grid);
    uint64_t counts[DIGITS] = {0};
    for (size_t i = 0; i < cells; i++) {
        uint64_t cell = cell_get(grid->cells, grid->wide, i);
        counts[64 - __builtin_clzll(cell | 1) - !cell]++;
    }
    unsigned length = group_holding(counts, 65, &above);
    if (length == 0) return 0;

    uint64_t prefix = 1;
    for (unsigned unknown = length - 1; unknown > 0;) {
        unsigned bits = unknown < DIGIT_BITS ? unknown : DIGIT_BITS, rest = unknown - bits;
        memset(counts, 0, sizeof counts);
        for (size_t i = 0; i < cells; i++) {
            uint64_t cell = cell_get(grid->cells, grid->wide, i);
            counts[(cell >> rest) & ((1U << bits) - 1)] += cell >> unknown == prefix;
        }
        prefix = prefix << bits | group_holding(counts, 1U << bits, &above);
        unknown = rest;
    }
    return prefix;
}

uint64_t lk_cms_noise(const lk_cms *cms) {
    lk_cms *cache = (lk_cms *)cms;
    if (atomic_load_explicit(&cache->noise_known, memory_order_acquire))
        return atomic_load_explicit(&cache->noise, memory_order_relaxed);
    const cms_grid *grid = &cms->grid;
    uint64_t noise = cms->total ? select_cell(grid, scale_to(ONE_OVER_E, grid_cells(grid))) : 0;
    if (noise == cell_limit(grid->wide)) noise = LK_UNBOUNDED;
    atomic_store_explicit(&cache->noise, noise, memory_order_relaxed);
    atomic_store_explicit(&cache->noise_known, true, memory_order_release);
    return noise;
}

lk_cms_info lk_cms_describe(const lk_cms *cms) {
    const cms_grid *grid = &cms->grid;
    lk_cms_info info = {.shape = cms_shape(cms),
                        .seed = cms->seed,
                        .epsilon = EULER / (double)grid->width,
                        .delta = exp(-(double)grid->depth)};
    size_t cells = grid_cells(grid), used = 0;
    for (size_t i = 0; cms->total && i < cells; i++) {
        uint64_t cell = cell_get(grid->cells, grid->wide, i);
        used += cell != 0;
        info.saturated += cell == cell_limit(grid->wide);
    }
    info.fill = (double)used / (double)cells;
    double bound = ceil(info.epsilon * (double)cms->total);
    bool known = cms->total != LK_UNBOUNDED && bound < 0x1p64;
    info.error_bound = known ? (uint64_t)bound : LK_UNBOUNDED;
    return info;
}
