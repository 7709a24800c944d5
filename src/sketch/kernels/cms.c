/* Count-Min's batch loops. */
#include "sketch/kernels/cms.h"

static void add(cms_grid *grid, const uint64_t *hashes, const uint64_t *weights, size_t count,
                bool roomy) {
    (void)roomy;
    for (size_t i = 0; i < count; i++)
        for (unsigned row = 0; row < grid->depth; row++)
            cell_add(grid->cells, grid->wide, grid_index(grid, row, hashes[i]),
                     weights ? weights[i] : 1);
}

static void least(const cms_grid *grid, const uint64_t *hashes, size_t count, uint64_t *out) {
    for (size_t i = 0; i < count; i++) {
        uint64_t low = UINT64_MAX;
        for (unsigned row = 0; row < grid->depth; row++)
            low = min_u64(low, cell_get(grid->cells, grid->wide, grid_index(grid, row, hashes[i])));
        out[i] = low;
    }
}

static void merge(cms_grid *into, const cms_grid *from, bool roomy) {
    size_t count = grid_cells(into);
    void *to = into->cells;
    const void *more = from->cells;
    bool wide = into->wide;
    if (!roomy)
        for (size_t i = 0; i < count; i++) cell_add(to, wide, i, cell_get(more, wide, i));
    else if (wide)
        for (size_t i = 0; i < count; i++) ((uint64_t *)to)[i] += ((const uint64_t *)more)[i];
    else
        for (size_t i = 0; i < count; i++) ((uint32_t *)to)[i] += ((const uint32_t *)more)[i];
}

const cms_kernel THIS_KERNEL(cms) = {add, least, merge};
