/* Top keys as a part of a summary, and in a file (docs/format/top.md). */
#include "sketch/structure.h"
#include "core/keys/list.h"
#include "core/memory.h"
#include "core/status.h"
#include "sketch/top/state.h"

DEFINE_PART_HANDLE(top, table.allocator)

static lk_status create(void **out, const lk_config *config, const lk_options *options,
                        lk_error *why) {
    lk_top *top = NULL;
    lk_status status = lk_top_new(&top, config->top, options);
    *out = top;
    if (status != LK_ERANGE) return explained(why, status);
    return refuse(why, status, "top keys hold at most 134,217,728 keys, in under 32 GiB");
}

static size_t memory_for(const lk_config *config) {
    return lk_top_memory_for(config->top);
}

static void configure(const void *state, lk_config *config) {
    config->top = ((const lk_top *)state)->shape;
}

static uint64_t total(const void *state) {
    return ((const lk_top *)state)->total;
}

static lk_status encode(const void *state, byte_writer *out) {
    const lk_top *top = state;
    size_t keep = top->shape.keep;
    /* One more, for the heaviest key left out. */
    size_t room = ranking_room(top->table.keys, keep + 1) * sizeof(ranked);
    ranked *items = room ? allocate(top->table.allocator, room) : NULL;
    if (room && !items) return LK_ENOMEM;
    size_t count = lk__rank_records(&top->table, NULL, keep + 1, items);
    uint64_t ceiling = top_ceiling(top);
    if (items && count > keep) ceiling = max_u64(ceiling, items[--count].entry->count);
    write_varint(out, keep);
    write_varint(out, top->shape.capacity);
    write_varint(out, top->shape.key_bytes);
    write_varint(out, top->total);
    write_varint(out, ceiling);
    lk__write_records(items, count, out);
    release(top->table.allocator, items, room);
    return LK_OK;
}

static bool is_consistent(const lk_top *top) {
    const key_table *table = &top->table;
    uint64_t certain = 0;
    for (record *entry = first_record(table); entry; entry = next_record(table, entry)) {
        if (entry->count > top->total || entry->error > min_u64(entry->count, top->base))
            return false;
        certain = add_saturating(certain, entry->count - entry->error);
    }
    return top->base ? top->base <= top->total && certain <= top->total : certain == top->total;
}

static lk_status decode_state(lk_top *top, byte_reader *in) {
    top->total = read_varint(in);
    top->base = read_varint(in);
    list_head head;
    if (!lk__read_list_head(in, &head) || head.keys > top->shape.keep ||
        head.keys > top->shape.capacity || head.text > top->shape.key_bytes)
        return LK_ECORRUPT;
    table_size size = lk__top_size_for(top, head.keys, head.text);
    lk_status status = lk__read_records(&top->table, in, head, size, top->seed);
    return status || is_consistent(top) ? status : LK_ECORRUPT;
}

static lk_status decode(void **out, byte_reader *in, const lk_options *options) {
    lk_top_shape shape;
    shape.keep = read_varint(in);
    shape.capacity = read_varint(in);
    shape.key_bytes = read_varint(in);
    if (!shape.keep || !shape.capacity || !shape.key_bytes || !lk__top_resolve_shape(&shape))
        return LK_ECORRUPT;
    if (!reader_claim(in, sizeof(lk_top))) return LK_ELIMIT;
    lk_top *top = NULL;
    lk_status status = lk_top_new(&top, shape, options);
    if (status) return status;
    status = decode_state(top, in);
    if (status)
        lk_top_free(top);
    else
        *out = top;
    return status;
}

static lk_status reserve(void *state, size_t keys, size_t bytes) {
    return lk_top_reserve(state, keys, bytes);
}

static lk_status reshape(void **out, const void *state, lk_top_shape shape) {
    lk_top *top = NULL;
    lk_status status = lk__top_reshape(&top, state, shape);
    if (!status) *out = top;
    return status;
}

static bool stays_exact(const void *state, size_t keys, size_t bytes) {
    return lk_top_stays_exact(state, keys, bytes);
}

/* A merge must save as many keys as either side would have, and have the room to track them. */
static bool must_widen(const void *state, const void *theirs, lk_top_shape *out) {
    lk_top_shape a = ((const lk_top *)state)->shape, b = ((const lk_top *)theirs)->shape;
    *out =
        (lk_top_shape){b.keep, max_u64(a.capacity, b.capacity), max_u64(a.key_bytes, b.key_bytes)};
    return b.keep > a.keep;
}

static void count(const void *state, lk_keys keys, bool likely, count_bounds *known) {
    (void)likely;
    lk_bounds bounds[BATCH_MAX];
    lk_top_estimate_many(state, keys, bounds);
    for (size_t i = 0; i < keys.count; i++)
        known[i] = (count_bounds){bounds[i].lower, bounds[i].upper, bounds[i].lower};
}

static const key_table *table_of(const void *state) {
    return &((const lk_top *)state)->table;
}

static bool next(const void *state, size_t *cursor, lk_entry *out) {
    return lk__top_next(state, cursor, out);
}

static uint64_t ceiling_of(const void *state) {
    return top_ceiling(state);
}

static void describe(const void *state, unsigned scale, lk_description *out) {
    lk_top_info info = lk_top_describe(state);
    add_fact(out, COUNT_FACT("keys", info.keys));
    add_fact(out, FLAG_FACT("exact", info.exact));
    add_fact(out, AMOUNT_FACT("ceiling", info.ceiling, scale));
    out->fill = (double)info.keys / (double)info.shape.capacity;
    out->error =
        AMOUNT_FACT(info.exact ? "still exact" : "most for a key not kept", info.ceiling, scale);
    lk_entry first = {0};
    lk_top_list(state, &first, 1);
    if (!info.exact && first.count.lower <= info.ceiling)
        out->warning =
            "Top keys alone cannot tell its heaviest from those that it had to drop. Use "
            "{=exact}, or save with a larger {=keep}.";
}

static const parameter PARAMETERS[] = {
    PARAMETER("keep", top.keep, LK_FACT_COUNT, ADJUSTABLE),
    PARAMETER("room", top.capacity, LK_FACT_COUNT, FOLLOWS),
    PARAMETER("key_bytes", top.key_bytes, LK_FACT_BYTES, FOLLOWS),
    {0},
};

const part_ops lk__top_ops = {
    .part = LK_TOP,
    .name = "top",
    .title = "Top keys",
    .size = "room for {room key}",
    .traits = LK_SUMS | LK_LISTS | LK_RESHAPES,
    .parameters = PARAMETERS,
    PART_HANDLE,
    .create = create,
    .memory_for = memory_for,
    .configure = configure,
    .total = total,
    .prepare_add = lk__top_prepare_add,
    .add = lk__top_add,
    .prepare_merge = lk__top_prepare_merge,
    .merge = lk__top_merge,
    .scale = lk__top_scale,
    .reserve = reserve,
    .reshape = reshape,
    .stays_exact = stays_exact,
    .must_widen = must_widen,
    .ask = {.count = count, .table = table_of, .next = next, .ceiling = ceiling_of},
    .describe = describe,
    .encode = encode,
    .decode = decode,
};
