/* Count-Min is linear in its stream, so sketches add, subtract and scale cell by cell. Only
 * saturation loses information: a saturated cell can never be lowered again. */
#include "core/status.h"
#include "sketch/cms/state.h"

#include <inttypes.h>

lk_status lk__cms_check_merge(const lk_cms *a, const lk_cms *b, lk_error *why) {
    lk_cms_shape x = cms_shape(a), y = cms_shape(b);
    if (x.width != y.width)
        return refuse(why, LK_EWIDTH, "Count-Min width differs: %" PRIu64 " and %" PRIu64, x.width,
                      y.width);
    if (x.depth != y.depth)
        return refuse(why, LK_EDEPTH, "Count-Min depth differs: %u and %u", x.depth, y.depth);
    if (x.counter_bits != y.counter_bits)
        return refuse(why, LK_EBITS, "Count-Min counter bits differ: %u and %u", x.counter_bits,
                      y.counter_bits);
    return lk__check_seeds(a->seed, b->seed, why);
}

void lk__cms_merge(lk_cms *into, const lk_cms *from) {
    if (!from->total) return;
    cms_set_total(into, add_saturating(into->total, from->total));
    PICK_KERNEL(cms)->merge(&into->grid, &from->grid, cms_is_roomy(into));
}

lk_status lk_cms_merge(lk_cms *into, const lk_cms *from, lk_error *why) {
    lk_status status = lk__cms_check_merge(into, from, why);
    if (!status) lk__cms_merge(into, from);
    return status;
}

static lk_status check_lowering(uint64_t value, uint64_t by, uint64_t limit) {
    if (by && value == limit) return LK_ESATURATED;
    return by > value ? LK_EABSENT : LK_OK;
}

lk_status lk__cms_check_subtract(const lk_cms *from, const lk_cms *part, lk_error *why) {
    lk_status status = lk__cms_check_merge(from, part, why);
    if (status) return status;
    bool wide = from->grid.wide;
    status = check_lowering(from->total, part->total, UINT64_MAX);
    for (size_t i = 0; !status && i < grid_cells(&from->grid); i++)
        status = check_lowering(cell_get(from->grid.cells, wide, i),
                                cell_get(part->grid.cells, part->grid.wide, i), cell_limit(wide));
    if (status == LK_EABSENT)
        return refuse(why, status, "a Count-Min counter would go below zero: %s",
                      lk_status_text(status));
    return explained(why, status);
}

void lk__cms_subtract(lk_cms *from, const lk_cms *part) {
    void *cells = from->grid.cells;
    bool wide = from->grid.wide;
    for (size_t i = 0, count = grid_cells(&from->grid); i < count; i++)
        cell_set(cells, wide, i,
                 cell_get(cells, wide, i) - cell_get(part->grid.cells, part->grid.wide, i));
    cms_set_total(from, from->total - part->total);
}

lk_status lk_cms_subtract(lk_cms *from, const lk_cms *part, lk_error *why) {
    lk_status status = lk__cms_check_subtract(from, part, why);
    if (!status) lk__cms_subtract(from, part);
    return status;
}

static lk_status remove_hash(lk_cms *cms, uint64_t hash, uint64_t weight) {
    const cms_grid *grid = &cms->grid;
    lk_status status = check_lowering(cms->total, weight, UINT64_MAX);
    for (unsigned row = 0; !status && row < grid->depth; row++)
        status = check_lowering(cell_get(grid->cells, grid->wide, grid_index(grid, row, hash)),
                                weight, cell_limit(grid->wide));
    if (status) return status;
    for (unsigned row = 0; row < grid->depth; row++) {
        size_t index = grid_index(grid, row, hash);
        cell_set(grid->cells, grid->wide, index, cell_get(grid->cells, grid->wide, index) - weight);
    }
    cms_set_total(cms, cms->total - weight);
    return LK_OK;
}

lk_status lk_cms_remove_many(lk_cms *cms, lk_keys keys, const uint64_t *weights) {
    uint64_t scratch[BATCH_MAX];
    for (size_t start = 0; start < keys.count; start += BATCH_MAX) {
        hashed_batch batch = batch_at(keys, weights, start, cms->seed, scratch);
        for (size_t i = 0; i < batch.keys.count; i++) {
            lk_status status =
                remove_hash(cms, batch.keys.hashes[i], weights ? batch.weights[i] : 1);
            if (!status) continue;
            /* Puts back what this call took. */
            lk_cms_add_many(cms, keys_slice(keys, 0, start + i), weights);
            return status;
        }
    }
    return LK_OK;
}

void lk__cms_scale(lk_cms *cms, uint64_t factor) {
    if (!cms->total) return;
    cms_set_total(cms, multiply_saturating(cms->total, factor));
    void *cells = cms->grid.cells;
    bool wide = cms->grid.wide;
    for (size_t i = 0, count = grid_cells(&cms->grid); i < count; i++) {
        uint64_t product = multiply_saturating(cell_get(cells, wide, i), factor);
        cell_set(cells, wide, i, min_u64(product, cell_limit(wide)));
    }
}

/* Both limits are odd, so a saturated cell or total is never a multiple of a power of ten. */
bool lk__cms_unscale(void *state, uint64_t factor) {
    lk_cms *cms = state;
    void *cells = cms->grid.cells;
    bool wide = cms->grid.wide;
    for (size_t i = 0, count = grid_cells(&cms->grid); i < count; i++) {
        uint64_t cell = cell_get(cells, wide, i);
        if (cell % factor) return false;
        cell_set(cells, wide, i, cell / factor);
    }
    if (cms->total % factor) return false;
    cms_set_total(cms, cms->total / factor);
    return true;
}
