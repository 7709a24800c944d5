/* Top keys: a table of kept keys in front of a row of counters, the tail, that absorbs the rest.
 *
 * This is Filtered Space-Saving (Homem and Carvalho, 2010), evicting in bulk as Misra-Gries
 * sketches do. Until the table is full every key enters, and counts are exact. Then a purge drops
 * the lighter half, each key raising its cell of the tail to its upper bound. From then on a key
 * that is not kept adds to its cell, and enters once the cell would reach `to_win`, with what the
 * cell held as its error. So for every key, whatever the hashes:
 *
 *     kept:       count - error <= true count <= count
 *     not kept:   true count <= base + its cell <= the ceiling
 *
 * top_purge.c shows why the ceiling stays low. This file has the shape, growth and queries. */
#include "sketch/top/state.h"

#include "core/keys/list.h"
#include "core/memory.h"

enum {
    CAPACITY_PER_KEEP = 4,
    KEY_BYTES_PER_KEY = 128,
    KEY_BYTES_MIN = 64 << 10, /* by default, so that a small table can hold long keys */
    CAPACITY_MAX = 1 << 27,
    CELLS_PER_KEY = 4,
    SMALL_BLOCK = 1 << 20
};

bool lk__top_resolve_shape(lk_top_shape *shape) {
    if (shape->keep > CAPACITY_MAX) return false;
    if (!shape->keep) shape->keep = LK_DEFAULT_KEEP;
    if (!shape->capacity) shape->capacity = min_u64(shape->keep * CAPACITY_PER_KEEP, CAPACITY_MAX);
    if (shape->capacity > CAPACITY_MAX) return false;
    if (!shape->key_bytes)
        shape->key_bytes = max_u64((uint64_t)shape->capacity * KEY_BYTES_PER_KEY, KEY_BYTES_MIN);
    return arena_for(shape->capacity, shape->key_bytes) <= ARENA_MAX;
}

static size_t cells_for(lk_top_shape shape) {
    return CELLS_PER_KEY * min_u64(shape.capacity, shape.key_bytes);
}

/* A block doubles up to this size, and then goes straight to its full size: it is held beside its
 * successor for a moment, and this keeps that moment's cost low. */
static size_t last_step(size_t full) {
    return min_u64(full / 2, max_u64(full / 8, SMALL_BLOCK));
}

static size_t grown_size(size_t now, uint64_t needed, size_t full) {
    if (needed <= now) return now;
    return needed > last_step(full) ? full : min_u64(max_u64(needed, 2 * now), last_step(full));
}

size_t lk_top_memory_for(lk_top_shape shape) {
    if (!lk__top_resolve_shape(&shape)) return 0;
    size_t arena = arena_for(shape.capacity, shape.key_bytes);
    size_t buckets = buckets_for(shape.capacity);
    size_t growing = max_u64(last_step(arena), last_step(buckets) * BUCKET_SIZE);
    size_t saving = ranking_room(shape.capacity, shape.keep + 1) * sizeof(ranked);
    return sizeof(lk_top) + arena + buckets * BUCKET_SIZE + tail_block_size(cells_for(shape)) +
           max_u64(growing, saving);
}

static bool has_room(const lk_top *top, uint64_t keys, uint64_t text) {
    return keys <= top->shape.capacity - top->table.keys &&
           text <= top->shape.key_bytes - top->table.text && text <= KEY_SIZE_MAX;
}

static lk_status allocate_tail(lk_top *top) {
    tail_row *tail = &top->tail;
    if (!tail->block) tail->block = allocate(top->table.allocator, tail_block_size(tail->cells));
    return tail->block ? LK_OK : LK_ENOMEM;
}

table_size lk__top_size_for(const lk_top *top, uint64_t keys, uint64_t text) {
    const key_table *table = &top->table;
    lk_top_shape shape = top->shape;
    return (table_size){
        grown_size(table->arena_size, add_saturating(table->end, arena_for(keys, text)),
                   arena_for(shape.capacity, shape.key_bytes)),
        grown_size(table->buckets, buckets_for(table->keys + keys), buckets_for(shape.capacity))};
}

bool lk__top_is_grown(const lk_top *top) {
    return top->tail.block && top->table.buckets == buckets_for(top->shape.capacity) &&
           top->table.arena_size == arena_for(top->shape.capacity, top->shape.key_bytes);
}

lk_status lk__top_reserve(lk_top *top, uint64_t keys, uint64_t text) {
    if (!key_table_has_room(&top->table, keys, text) &&
        lk__key_table_grow(&top->table, lk__top_size_for(top, keys, text)))
        return LK_ENOMEM;
    return has_room(top, keys, text) ? LK_OK : allocate_tail(top);
}

lk_status lk_top_reserve(lk_top *top, size_t keys, size_t bytes) {
    return lk__top_is_grown(top) ? LK_OK : lk__top_reserve(top, keys, bytes);
}

lk_status lk_top_new(lk_top **out, lk_top_shape shape, const lk_options *options) {
    if (!lk__top_resolve_shape(&shape)) return LK_ERANGE;
    lk_options resolved = resolve_options(options);
    lk_top *top = allocate(resolved.allocator, sizeof *top);
    if (!top) return LK_ENOMEM;
    *top = (lk_top){.table = empty_key_table(resolved.allocator),
                    .shape = shape,
                    .seed = resolved.seed,
                    .tail = empty_tail(cells_for(shape))};
    *out = top;
    return LK_OK;
}

lk_status lk_top_copy(lk_top **out, const lk_top *top) {
    lk_top *copy = allocate(top->table.allocator, sizeof *copy);
    if (!copy) return LK_ENOMEM;
    *copy = *top;
    copy->tail.block = NULL;
    if (lk__key_table_copy(&copy->table, &top->table) || (top->tail.block && allocate_tail(copy))) {
        lk_top_free(copy);
        return LK_ENOMEM;
    }
    if (top->tail.block)
        memcpy(copy->tail.block, top->tail.block, top->tail.cells * top->tail.width);
    *out = copy;
    return LK_OK;
}

void lk_top_free(lk_top *top) {
    if (!top) return;
    lk__key_table_release(&top->table);
    release(top->table.allocator, top->tail.block, tail_block_size(top->tail.cells));
    release(top->table.allocator, top, sizeof *top);
}

void lk_top_estimate_many(const lk_top *top, lk_keys keys, lk_bounds *out) {
    uint64_t hashes[BATCH_MAX];
    lookup found;
    for (size_t start = 0; start < keys.count; start += BATCH_MAX) {
        lk_keys run = batch_at(keys, NULL, start, top->seed, hashes).keys;
        key_table_find_many(&top->table, &run, &found);
        for (size_t i = 0; i < run.count; i++) out[start + i] = (lk_bounds){0, top_ceiling(top)};
        for (size_t n = 0; n < found.hits.count; n++) {
            size_t i = found.hits.at[n];
            out[start + i] = top_bounds(record_at(&top->table, found.refs[i]));
        }
    }
}

static lk_bounds bounds_of(const lk_top *top, const record *entry) {
    return entry ? top_bounds(entry) : (lk_bounds){0, top_ceiling(top)};
}

lk_bounds lk_top_estimate(const lk_top *top, const void *key, size_t size) {
    return bounds_of(top, find_bytes(&top->table, key, size, top->seed));
}

lk_bounds lk_top_estimate_int(const lk_top *top, uint64_t key) {
    return bounds_of(top, find_integer(&top->table, key, top->seed));
}

size_t lk_top_list(const lk_top *top, lk_entry *out, size_t limit) {
    return lk__list_records(&top->table, NULL, top_bounds, out, limit);
}

bool lk__top_next(const lk_top *top, size_t *cursor, lk_entry *out) {
    const record *entry = key_table_next(&top->table, cursor);
    if (entry) *out = (lk_entry){record_key(entry), top_bounds(entry)};
    return entry != NULL;
}

static bool is_exact(const lk_top *top) {
    return top_ceiling(top) == 0 && top->total != LK_UNBOUNDED;
}

bool lk_top_stays_exact(const lk_top *top, size_t keys, size_t bytes) {
    return is_exact(top) && has_room(top, keys, bytes);
}

lk_top_info lk_top_describe(const lk_top *top) {
    return (lk_top_info){.shape = top->shape,
                         .seed = top->seed,
                         .keys = top->table.keys,
                         .total = top->total,
                         .ceiling = top_ceiling(top),
                         .exact = is_exact(top)};
}

size_t lk_top_memory(const lk_top *top) {
    return sizeof *top + key_table_memory(&top->table) +
           (top->tail.block ? tail_block_size(top->tail.cells) : 0);
}
