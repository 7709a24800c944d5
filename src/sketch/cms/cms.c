/* Count-Min (Cormode and Muthukrishnan, 2005): `depth` rows of `width` counters.
 *
 *     row 0  [ . . + . . . . ]     A key adds its weight to one cell in each row. Other keys can
 *     row 1  [ . . . . . + . ]     only add to those, so the least of them is never under, and
 *     row 2  [ + . . . . . . ]     over by more than e / width of the total with chance e^-depth.
 *
 * That chance needs independent rows, which `h1 + row * h2` does not give: two keys that meet in
 * two rows then tend to meet in all. Each row multiplies the hash by its own odd number instead. */
#include "core/memory.h"
#include "sketch/cms/state.h"

#include <math.h>

/* Keeps every size and index far from wrapping. */
#define MAX_CELLS ((uint64_t)1 << 56)

lk_status lk_cms_shape_for(lk_cms_shape *out, double epsilon, double delta) {
    if (!(epsilon > 0 && epsilon < 1 && delta > 0 && delta < 1)) return LK_ERANGE;
    double width = ceil(EULER / epsilon), depth = ceil(-log(delta));
    if (width > (double)MAX_CELLS) return LK_ERANGE;
    lk_cms_shape shape = {(uint64_t)width, (unsigned)depth, 64};
    if (!lk_cms_memory_for(shape)) return LK_ERANGE;
    *out = shape;
    return LK_OK;
}

size_t lk_cms_memory_for(lk_cms_shape shape) {
    if (shape.counter_bits != 0 && shape.counter_bits != 32 && shape.counter_bits != 64) return 0;
    if (shape.depth < 1 || shape.depth > LK_CMS_MAX_DEPTH) return 0;
    if (shape.width < 1 || shape.width > MAX_CELLS / shape.depth) return 0;
    return sizeof(lk_cms) + shape.width * shape.depth * cell_size(shape.counter_bits != 32);
}

static size_t block_size(const lk_cms *cms) {
    return grid_cells(&cms->grid) * cell_size(cms->counter_bits == 64);
}

/* From the end, so that no cell is overwritten before it is read. */
void lk__cms_widen(lk_cms *cms) {
    char *cells = cms->grid.cells;
    for (size_t i = cms->total ? grid_cells(&cms->grid) : 0; i-- > 0;) {
        uint32_t narrow;
        memcpy(&narrow, cells + i * sizeof narrow, sizeof narrow);
        uint64_t wide = narrow;
        memcpy(cells + i * sizeof wide, &wide, sizeof wide);
    }
    cms->grid.wide = true;
}

lk_status lk_cms_new_shaped(lk_cms **out, lk_cms_shape shape, const lk_options *options) {
    if (!lk_cms_memory_for(shape)) return LK_ERANGE;
    lk_options resolved = resolve_options(options);
    lk_cms *cms = allocate(resolved.allocator, sizeof *cms);
    if (!cms) return LK_ENOMEM;
    cms->seed = resolved.seed;
    cms->salt = integer_salt(resolved.seed);
    cms->allocator = resolved.allocator;
    cms->counter_bits = shape.counter_bits == 32 ? 32 : 64;
    cms_grid *grid = &cms->grid;
    grid->width = shape.width;
    grid->depth = shape.depth;
    /* The splitmix64 stream of the seed, but for its first value, which hashes integers. */
    for (unsigned row = 0; row < grid->depth; row++)
        grid->multipliers[row] = mix64(cms->seed + (row + 2) * GOLDEN_GAMMA) | 1;
    grid->cells = allocate(cms->allocator, block_size(cms));
    if (!grid->cells) {
        lk_cms_free(cms);
        return LK_ENOMEM;
    }
    *out = cms;
    return LK_OK;
}

lk_status lk_cms_new(lk_cms **out, double epsilon, double delta, const lk_options *options) {
    lk_cms_shape shape;
    lk_status status = lk_cms_shape_for(&shape, epsilon, delta);
    return status ? status : lk_cms_new_shaped(out, shape, options);
}

lk_status lk_cms_copy(lk_cms **out, const lk_cms *cms) {
    lk_options options = {.seed = cms->seed, .allocator = cms->allocator};
    lk_cms *copy;
    lk_status status = lk_cms_new_shaped(&copy, cms_shape(cms), &options);
    if (status) return status;
    if (cms->total) memcpy(copy->grid.cells, cms->grid.cells, grid_bytes(&cms->grid));
    copy->grid.wide = cms->grid.wide;
    copy->total = cms->total;
    *out = copy;
    return LK_OK;
}

void lk_cms_free(lk_cms *cms) {
    if (!cms) return;
    release(cms->allocator, cms->grid.cells, block_size(cms));
    release(cms->allocator, cms, sizeof *cms);
}

static void add_hash(lk_cms *cms, uint64_t hash, uint64_t weight) {
    cms_set_total(cms, add_saturating(cms->total, weight));
    const cms_grid *grid = &cms->grid;
    /* Copies, which the compiler need not read again after each store to a cell. */
    uint64_t width = grid->width;
    unsigned depth = grid->depth;
    void *cells = grid->cells;
    bool wide = grid->wide, roomy = cms_is_roomy(cms);
    for (unsigned row = 0; row < depth; row++) {
        size_t index = row * width + column_of(hash, grid->multipliers[row], width);
        if (roomy)
            cell_set(cells, wide, index, cell_get(cells, wide, index) + weight);
        else
            cell_add(cells, wide, index, weight);
    }
}

void lk_cms_add(lk_cms *cms, const void *key, size_t size, uint64_t weight) {
    add_hash(cms, lk_hash(key, size, cms->seed), weight);
}

void lk_cms_add_int(lk_cms *cms, uint64_t key, uint64_t weight) {
    add_hash(cms, hash_integer(key, cms->salt), weight);
}

void lk__cms_add_batch(lk_cms *cms, const hashed_batch *batch) {
    size_t count = batch->keys.count;
    uint128 total = cms->total;
    if (batch->weights)
        for (size_t i = 0; i < count; i++) total += batch->weights[i];
    else
        total += count;
    cms_set_total(cms, total > UINT64_MAX ? UINT64_MAX : (uint64_t)total);
    PICK_KERNEL(cms)->add(&cms->grid, batch->keys.hashes, batch->weights, count, cms_is_roomy(cms));
}

void lk_cms_add_many(lk_cms *cms, lk_keys keys, const uint64_t *weights) {
    uint64_t scratch[BATCH_MAX];
    for (size_t start = 0; start < keys.count; start += BATCH_MAX) {
        hashed_batch batch = batch_at(keys, weights, start, cms->seed, scratch);
        lk__cms_add_batch(cms, &batch);
    }
}

static uint64_t least_cell(const lk_cms *cms, uint64_t hash) {
    const cms_grid *grid = &cms->grid;
    uint64_t least = UINT64_MAX;
    for (unsigned row = 0; row < grid->depth; row++)
        least = min_u64(least, cell_get(grid->cells, grid->wide, grid_index(grid, row, hash)));
    return least;
}

/* The least cell is saturated only if all are. */
static uint64_t upper_bound(const lk_cms *cms, uint64_t least) {
    return least == cell_limit(cms->grid.wide) ? cms->total : least;
}

uint64_t lk_cms_estimate(const lk_cms *cms, const void *key, size_t size) {
    return upper_bound(cms, least_cell(cms, lk_hash(key, size, cms->seed)));
}

uint64_t lk_cms_estimate_int(const lk_cms *cms, uint64_t key) {
    return upper_bound(cms, least_cell(cms, hash_integer(key, cms->salt)));
}

/* Returns how many keys the batch at `start` holds. */
static size_t least_cells(const lk_cms *cms, lk_keys keys, size_t start, uint64_t *out) {
    uint64_t scratch[BATCH_MAX];
    lk_keys batch = batch_at(keys, NULL, start, cms->seed, scratch).keys;
    PICK_KERNEL(cms)->least(&cms->grid, batch.hashes, batch.count, out);
    return batch.count;
}

void lk_cms_estimate_many(const lk_cms *cms, lk_keys keys, uint64_t *out) {
    for (size_t start = 0; start < keys.count; start += BATCH_MAX) {
        size_t count = least_cells(cms, keys, start, out + start);
        if (cms_is_roomy(cms)) continue;
        for (size_t i = start; i < start + count; i++) out[i] = upper_bound(cms, out[i]);
    }
}

static lk_cms_range range_of(const lk_cms *cms, uint64_t least, uint64_t noise) {
    return (lk_cms_range){upper_bound(cms, least), least > noise ? least - noise : 0};
}

lk_cms_range lk_cms_bounds(const lk_cms *cms, const void *key, size_t size) {
    return range_of(cms, least_cell(cms, lk_hash(key, size, cms->seed)), lk_cms_noise(cms));
}

lk_cms_range lk_cms_bounds_int(const lk_cms *cms, uint64_t key) {
    return range_of(cms, least_cell(cms, hash_integer(key, cms->salt)), lk_cms_noise(cms));
}

void lk_cms_bounds_many(const lk_cms *cms, lk_keys keys, lk_cms_range *out) {
    uint64_t least[BATCH_MAX];
    for (size_t start = 0; start < keys.count; start += BATCH_MAX) {
        size_t count = least_cells(cms, keys, start, least);
        uint64_t noise = lk_cms_noise(cms);
        for (size_t i = 0; i < count; i++) out[start + i] = range_of(cms, least[i], noise);
    }
}

uint64_t lk_cms_total(const lk_cms *cms) {
    return cms->total;
}

size_t lk_cms_memory(const lk_cms *cms) {
    return lk_cms_memory_for(cms_shape(cms));
}

unsigned lk_cms_columns(const lk_cms *cms, const void *key, size_t size,
                        uint64_t columns[LK_CMS_MAX_DEPTH]) {
    uint64_t hash = lk_hash(key, size, cms->seed);
    for (unsigned row = 0; row < cms->grid.depth; row++)
        columns[row] = column_of(hash, cms->grid.multipliers[row], cms->grid.width);
    return cms->grid.depth;
}
