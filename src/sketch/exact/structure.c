/* The exact table as a part of a summary, and in a file (docs/format/exact.md). */
#include "sketch/structure.h"
#include "core/keys/list.h"
#include "core/memory.h"
#include "core/status.h"
#include "sketch/exact/state.h"

#include <math.h>

DEFINE_PART_HANDLE(exact, table.allocator)

static lk_status create(void **out, const lk_config *config, const lk_options *options,
                        lk_error *why) {
    lk_exact *exact = NULL;
    lk_status status = lk_exact_new(&exact, config->exact_memory_limit, options);
    *out = exact;
    return explained(why, status);
}

static size_t memory_for(const lk_config *config) {
    (void)config;
    return sizeof(lk_exact);
}

static void configure(const void *state, lk_config *config) {
    config->exact_memory_limit = ((const lk_exact *)state)->memory_limit;
}

static uint64_t total(const void *state) {
    return ((const lk_exact *)state)->total;
}

static lk_status prepare_scale(const void *state, uint64_t factor) {
    return total(state) > UINT64_MAX / factor ? LK_EOVERFLOW : LK_OK;
}

static void scale(void *state, uint64_t factor) {
    lk_exact *exact = state;
    key_table *table = &exact->table;
    for (record *entry = first_record(table); entry; entry = next_record(table, entry))
        entry->count *= factor;
    exact->total *= factor;
}

static bool unscale(void *state, uint64_t factor) {
    lk_exact *exact = state;
    key_table *table = &exact->table;
    for (record *entry = first_record(table); entry; entry = next_record(table, entry)) {
        if (entry->count % factor) return false;
        entry->count /= factor;
    }
    exact->total /= factor;
    return true;
}

static lk_status encode(const void *state, byte_writer *out) {
    const lk_exact *exact = state;
    if (exact->frozen) return LK_EUNKNOWN;
    const key_table *table = &exact->table;
    size_t room = table->keys * sizeof(ranked);
    ranked *items = room ? allocate(table->allocator, room) : NULL;
    if (room && !items) return LK_ENOMEM;
    lk__write_records(items, lk__rank_records(table, NULL, table->keys, items), out);
    release(table->allocator, items, room);
    return LK_OK;
}

static lk_status decode_state(lk_exact *exact, byte_reader *in) {
    key_table *table = &exact->table;
    list_head head;
    if (!lk__read_list_head(in, &head)) return LK_ECORRUPT;
    table_size size = {arena_for(head.keys, head.text), buckets_for(head.keys)};
    lk_status status = lk__read_records(table, in, head, size, exact->seed);
    if (status) return status;
    for (record *entry = first_record(table); entry; entry = next_record(table, entry))
        if (!was_added(entry) || __builtin_add_overflow(exact->total, entry->count, &exact->total))
            return LK_ECORRUPT;
    return LK_OK;
}

static lk_status decode(void **out, byte_reader *in, const lk_options *options) {
    if (!reader_claim(in, sizeof(lk_exact))) return LK_ELIMIT;
    lk_exact *exact = NULL;
    lk_status status = lk_exact_new(&exact, 0, options);
    if (!status) status = decode_state(exact, in);
    if (status)
        lk_exact_free(exact);
    else
        *out = exact;
    return status;
}

static void count(const void *state, lk_keys keys, bool likely, count_bounds *known) {
    (void)likely;
    const lk_exact *exact = state;
    uint64_t counts[BATCH_MAX];
    bool watched[BATCH_MAX];
    lk_exact_count_many(exact, keys, counts);
    if (exact->frozen) lk__exact_knows_many(exact, keys, watched);
    for (size_t i = 0; i < keys.count; i++)
        if (!exact->frozen || watched[i])
            known[i] = (count_bounds){counts[i], counts[i], counts[i]};
}

static const key_table *table_of(const void *state) {
    return &((const lk_exact *)state)->table;
}

static bool next(const void *state, size_t *cursor, lk_entry *out) {
    return lk_exact_next(state, cursor, out);
}

static void may_contain(const void *state, lk_keys keys, bool *out) {
    const lk_exact *exact = state;
    lk_exact_contains_many(exact, keys, out);
    if (!exact->frozen) return;
    bool watched[BATCH_MAX];
    lk__exact_knows_many(exact, keys, watched);
    for (size_t i = 0; i < keys.count; i++) out[i] |= !watched[i];
}

static void describe(const void *state, unsigned places, lk_description *out) {
    (void)places;
    add_fact(out, COUNT_FACT("keys", table_of(state)->keys));
    out->fill = NAN;
    out->error = COUNT_FACT("always exact", 0);
}

static const parameter PARAMETERS[] = {{0}};

const part_ops lk__exact_ops = {
    .part = LK_EXACT,
    .name = "exact",
    .title = "Exact table",
    .size = "grows with the keys",
    .traits =
        LK_SUMS | LK_LISTS | LK_COUNTS_KEYS | LK_RECOGNISES | LK_FORGETS | LK_GROWS | LK_FILLS_UP,
    .parameters = PARAMETERS,
    PART_HANDLE,
    .create = create,
    .memory_for = memory_for,
    .configure = configure,
    .total = total,
    .prepare_add = lk__exact_prepare_add,
    .add = lk__exact_add,
    .prepare_merge = lk__exact_prepare_merge,
    .merge = lk__exact_merge,
    .prepare_subtract = lk__exact_prepare_subtract,
    .subtract = lk__exact_subtract,
    .prepare_scale = prepare_scale,
    .scale = scale,
    .unscale = unscale,
    .ask = {.count = count, .table = table_of, .next = next, .may_contain = may_contain},
    .describe = describe,
    .encode = encode,
    .decode = decode,
};
