/* Count-Min's counters, and the loops that visit many of them. */
#ifndef LAKAR_SKETCH_CMS_KERNEL_H
#define LAKAR_SKETCH_CMS_KERNEL_H

#include <lakar/cms.h>

#include "core/arithmetic.h"
#include "simd/dispatch.h"

typedef struct {
    void *cells; /* row after row */
    uint64_t width;
    unsigned depth;
    bool wide; /* cells are uint64_t, not uint32_t */
    uint64_t multipliers[LK_CMS_MAX_DEPTH];
} cms_grid;

static inline uint64_t cell_limit(bool wide) {
    return wide ? UINT64_MAX : UINT32_MAX;
}

static inline size_t cell_size(bool wide) {
    return wide ? sizeof(uint64_t) : sizeof(uint32_t);
}

static inline uint64_t cell_get(const void *cells, bool wide, size_t index) {
    return wide ? ((const uint64_t *)cells)[index] : ((const uint32_t *)cells)[index];
}

static inline void cell_set(void *cells, bool wide, size_t index, uint64_t value) {
    if (wide)
        ((uint64_t *)cells)[index] = value;
    else
        ((uint32_t *)cells)[index] = (uint32_t)value;
}

static inline void cell_add(void *cells, bool wide, size_t index, uint64_t weight) {
    uint64_t sum = add_saturating(cell_get(cells, wide, index), weight);
    cell_set(cells, wide, index, min_u64(sum, cell_limit(wide)));
}

static inline size_t grid_cells(const cms_grid *grid) {
    return grid->width * grid->depth;
}

static inline size_t grid_bytes(const cms_grid *grid) {
    return grid_cells(grid) * cell_size(grid->wide);
}

static inline uint64_t column_of(uint64_t hash, uint64_t multiplier, uint64_t width) {
    return scale_to(hash * multiplier, width);
}

static inline size_t grid_index(const cms_grid *grid, unsigned row, uint64_t hash) {
    return row * grid->width + column_of(hash, grid->multipliers[row], grid->width);
}

/* `roomy` promises that no cell can saturate. Batches hold at most BATCH_MAX hashes. */
typedef struct {
    void (*add)(cms_grid *grid, const uint64_t *hashes, const uint64_t *weights, size_t count,
                bool roomy);
    /* The least of each key's cells. */
    void (*least)(const cms_grid *grid, const uint64_t *hashes, size_t count, uint64_t *out);
    void (*merge)(cms_grid *into, const cms_grid *from, bool roomy);
} cms_kernel;

DECLARE_KERNELS(cms_kernel, cms);

#endif
