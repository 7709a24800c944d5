/* The exact table: a key table that grows until its memory limit.
 *
 * A key is present while it has a count or was added without weight. Both figures are sums, so
 * taking a shard back out leaves just what a table built without it would hold. This file has the
 * queries; exact_update.c has everything that changes a table. */
#include "sketch/exact/state.h"

#include "core/keys/list.h"
#include "core/memory.h"

size_t lk_exact_memory_for(uint64_t keys, size_t key_size) {
    uint64_t arena = arena_for(keys, multiply_saturating(keys, key_size));
    uint64_t index = multiply_saturating(buckets_for(keys), BUCKET_SIZE);
    return min_u64(add_saturating(add_saturating(arena, index), sizeof(lk_exact)), SIZE_MAX);
}

lk_status lk_exact_new(lk_exact **out, size_t memory_limit, const lk_options *options) {
    lk_options resolved = resolve_options(options);
    lk_exact *exact = allocate(resolved.allocator, sizeof *exact);
    if (!exact) return LK_ENOMEM;
    *exact = (lk_exact){.table = empty_key_table(resolved.allocator),
                        .seed = resolved.seed,
                        .memory_limit = memory_limit};
    *out = exact;
    return LK_OK;
}

lk_status lk_exact_copy(lk_exact **out, const lk_exact *exact) {
    lk_exact *copy = allocate(exact->table.allocator, sizeof *copy);
    if (!copy) return LK_ENOMEM;
    *copy = *exact;
    if (lk__key_table_copy(&copy->table, &exact->table)) {
        lk_exact_free(copy);
        return LK_ENOMEM;
    }
    *out = copy;
    return LK_OK;
}

void lk_exact_free(lk_exact *exact) {
    if (!exact) return;
    lk__key_table_release(&exact->table);
    release(exact->table.allocator, exact, sizeof *exact);
}

void lk__exact_freeze(lk_exact *exact) {
    key_table *table = &exact->table;
    for (record *entry = first_record(table); entry; entry = next_record(table, entry))
        entry->count = entry->weightless = 0;
    exact->total = 0;
    exact->frozen = true;
}

/* Fills whichever of the three answers are asked for. */
static void look_up(const lk_exact *exact, lk_keys keys, uint64_t *counts, bool *added,
                    bool *known) {
    uint64_t hashes[BATCH_MAX];
    lookup found;
    for (size_t start = 0; start < keys.count; start += BATCH_MAX) {
        lk_keys run = batch_at(keys, NULL, start, exact->seed, hashes).keys;
        key_table_find_many(&exact->table, &run, &found);
        if (counts) memset(counts + start, 0, run.count * sizeof *counts);
        if (added) memset(added + start, false, run.count);
        if (known) memset(known + start, !exact->frozen, run.count);
        for (size_t n = 0; n < found.hits.count; n++) {
            size_t i = found.hits.at[n];
            const record *entry = record_at(&exact->table, found.refs[i]);
            if (counts) counts[start + i] = entry->count;
            if (added) added[start + i] = was_added(entry);
            if (known) known[start + i] = true;
        }
    }
}

void lk_exact_count_many(const lk_exact *exact, lk_keys keys, uint64_t *out) {
    look_up(exact, keys, out, NULL, NULL);
}

void lk_exact_contains_many(const lk_exact *exact, lk_keys keys, bool *out) {
    look_up(exact, keys, NULL, out, NULL);
}

void lk__exact_knows_many(const lk_exact *exact, lk_keys keys, bool *out) {
    look_up(exact, keys, NULL, NULL, out);
}

uint64_t lk_exact_count(const lk_exact *exact, const void *key, size_t size) {
    const record *entry = find_bytes(&exact->table, key, size, exact->seed);
    return entry ? entry->count : 0;
}

uint64_t lk_exact_count_int(const lk_exact *exact, uint64_t key) {
    const record *entry = find_integer(&exact->table, key, exact->seed);
    return entry ? entry->count : 0;
}

static lk_bounds exact_bounds(const record *entry) {
    return (lk_bounds){entry->count, entry->count};
}

size_t lk_exact_list(const lk_exact *exact, lk_entry *out, size_t limit) {
    return lk__list_records(&exact->table, exact->frozen ? was_added : NULL, exact_bounds, out,
                            limit);
}

bool lk_exact_next(const lk_exact *exact, size_t *cursor, lk_entry *out) {
    const record *entry = key_table_next(&exact->table, cursor);
    while (entry && !was_added(entry)) entry = key_table_next(&exact->table, cursor);
    if (entry) *out = (lk_entry){record_key(entry), exact_bounds(entry)};
    return entry != NULL;
}

lk_exact_info lk_exact_describe(const lk_exact *exact) {
    return (lk_exact_info){.seed = exact->seed,
                           .keys = exact->table.keys,
                           .total = exact->total,
                           .memory_limit = exact->memory_limit};
}

size_t lk_exact_memory(const lk_exact *exact) {
    return sizeof *exact + key_table_memory(&exact->table);
}
