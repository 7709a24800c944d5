/* The cuckoo filter's interface. cuckoo_table.h describes the table. */
#include "core/memory.h"
#include "core/status.h"
#include "sketch/cuckoo/kernel.h"
#include "sketch/structure.h"

#include <inttypes.h>

/* A bucket and a fingerprint come from the two ends of one hash. Two spare bits between them keep
 * the fingerprints of a bucket even. */
enum { POSITION_BITS = 62, MAX_FINGERPRINT_BITS = 8 * MAX_SLOT_BYTES - MIN_REPEAT_BITS };

/* A stranger is compared with the entries of two buckets. */
static double rate_at(double load, unsigned fingerprint_bits) {
    return 2 * BUCKET_SLOTS * load / (double)(UINT64_C(1) << fingerprint_bits);
}

static lk_status shape_for(cuckoo_shape *out, filter_request request, lk_error *why) {
    lk_status status = lk__filter_check("cuckoo", request, why);
    if (status) return status;
    unsigned bits = MIN_FINGERPRINT_BITS;
    while (bits <= MAX_FINGERPRINT_BITS && rate_at(1, bits) > request.fp_rate) bits++;
    unsigned slot_bytes = (bits + MIN_REPEAT_BITS + 7) / 8;
    /* At 95% load, five buckets hold 19 entries. */
    uint64_t buckets = (uint64_t)(((uint128)request.capacity * 5 + 18) / 19);
    if (buckets > cuckoo_max_buckets(slot_bytes))
        return lk__filter_too_large("cuckoo", request, why);
    if (bits > MAX_FINGERPRINT_BITS || buckets > UINT64_C(1) << (POSITION_BITS - bits))
        return lk__filter_too_fine("cuckoo", request, why);
    *out = (cuckoo_shape){request, buckets, bits, slot_bytes};
    return LK_OK;
}

lk_status lk__cuckoo_allocate(lk_cuckoo **out, cuckoo_shape shape, const lk_options *options) {
    lk_options resolved = resolve_options(options);
    lk_cuckoo *cuckoo = allocate(resolved.allocator, sizeof *cuckoo);
    if (!cuckoo) return LK_ENOMEM;
    cuckoo_table table = {allocate(resolved.allocator, cuckoo_padded_bytes(shape)), shape.buckets,
                          (UINT64_C(1) << shape.fingerprint_bits) - 1, shape.slot_bytes};
    *cuckoo = (lk_cuckoo){
        .shape = shape, .table = table, .seed = resolved.seed, .allocator = resolved.allocator};
    if (!table.bytes) {
        lk_cuckoo_free(cuckoo);
        return LK_ENOMEM;
    }
    lk__expect_scattered_writes(table.bytes, cuckoo_table_bytes(shape));
    *out = cuckoo;
    return LK_OK;
}

static lk_status create(lk_cuckoo **out, filter_request request, const lk_options *options,
                        lk_error *why) {
    cuckoo_shape shape;
    lk_status status = shape_for(&shape, request, why);
    return status ? status : explained(why, lk__cuckoo_allocate(out, shape, options));
}

size_t lk_cuckoo_memory_for(uint64_t capacity, double fp_rate) {
    cuckoo_shape shape;
    return shape_for(&shape, (filter_request){capacity, fp_rate}, NULL) ? 0 : cuckoo_memory(shape);
}

lk_status lk_cuckoo_new(lk_cuckoo **out, uint64_t capacity, double fp_rate,
                        const lk_options *options) {
    return create(out, (filter_request){capacity, fp_rate}, options, NULL);
}

static lk_status copy_with(lk_cuckoo **out, const lk_cuckoo *cuckoo,
                           const lk_allocator *allocator) {
    lk_options options = {.seed = cuckoo->seed, .allocator = allocator};
    lk_cuckoo *copy;
    lk_status status = lk__cuckoo_allocate(&copy, cuckoo->shape, &options);
    if (status) return status;
    memcpy(copy->table.bytes, cuckoo->table.bytes, cuckoo_table_bytes(cuckoo->shape));
    memcpy(copy->stash, cuckoo->stash, sizeof copy->stash);
    copy->entries = cuckoo->entries;
    copy->stashed = cuckoo->stashed;
    *out = copy;
    return LK_OK;
}

lk_status lk_cuckoo_copy(lk_cuckoo **out, const lk_cuckoo *cuckoo) {
    return copy_with(out, cuckoo, cuckoo->allocator);
}

void lk_cuckoo_free(lk_cuckoo *cuckoo) {
    if (!cuckoo) return;
    release(cuckoo->allocator, cuckoo->table.bytes, cuckoo_padded_bytes(cuckoo->shape));
    release(cuckoo->allocator, cuckoo, sizeof *cuckoo);
}

lk_status lk_cuckoo_add(lk_cuckoo *cuckoo, const void *key, size_t size) {
    return PICK_KERNEL(cuckoo)->add(cuckoo, lk_hash(key, size, cuckoo->seed)) ? LK_OK : LK_EFULL;
}

lk_status lk_cuckoo_add_int(lk_cuckoo *cuckoo, uint64_t key) {
    return PICK_KERNEL(cuckoo)->add(cuckoo, lk_hash_int(key, cuckoo->seed)) ? LK_OK : LK_EFULL;
}

lk_status lk_cuckoo_add_many(lk_cuckoo *cuckoo, lk_keys keys, size_t *added) {
    size_t count = PICK_KERNEL(cuckoo)->add_many(cuckoo, keys);
    if (added) *added = count;
    return count == keys.count ? LK_OK : LK_EFULL;
}

bool lk_cuckoo_may_contain(const lk_cuckoo *cuckoo, const void *key, size_t size) {
    return PICK_KERNEL(cuckoo)->may_contain(cuckoo, lk_hash(key, size, cuckoo->seed));
}

bool lk_cuckoo_may_contain_int(const lk_cuckoo *cuckoo, uint64_t key) {
    return PICK_KERNEL(cuckoo)->may_contain(cuckoo, lk_hash_int(key, cuckoo->seed));
}

void lk_cuckoo_may_contain_many(const lk_cuckoo *cuckoo, lk_keys keys, bool *out) {
    PICK_KERNEL(cuckoo)->may_contain_many(cuckoo, keys, out);
}

lk_status lk_cuckoo_remove(lk_cuckoo *cuckoo, const void *key, size_t size) {
    return PICK_KERNEL(cuckoo)->remove(cuckoo, lk_hash(key, size, cuckoo->seed));
}

lk_status lk_cuckoo_remove_int(lk_cuckoo *cuckoo, uint64_t key) {
    return PICK_KERNEL(cuckoo)->remove(cuckoo, lk_hash_int(key, cuckoo->seed));
}

lk_status lk_cuckoo_remove_many(lk_cuckoo *cuckoo, lk_keys keys, size_t *removed) {
    lk_status status;
    size_t count = PICK_KERNEL(cuckoo)->remove_many(cuckoo, keys, &status);
    if (removed) *removed = count;
    return status;
}

static lk_status check_match(const lk_cuckoo *a, const lk_cuckoo *b, lk_error *why) {
    lk_status status = lk__check_seeds(a->seed, b->seed, why);
    if (status) return status;
    bool same = a->shape.buckets == b->shape.buckets &&
                a->shape.slot_bytes == b->shape.slot_bytes &&
                a->shape.fingerprint_bits == b->shape.fingerprint_bits;
    return lk__filter_check_match("cuckoo", a->shape.request, b->shape.request, same, why);
}

static lk_status insert_all(lk_cuckoo *into, const lk_cuckoo *from, lk_error *why) {
    uint64_t refused = PICK_KERNEL(cuckoo)->insert_all(into, from);
    if (!refused) return LK_OK;
    lk__explain(why,
                "%" PRIu64 " entries did not fit the cuckoo filter of capacity %" PRIu64
                "; every shard must be sized for the union, here at least %" PRIu64 " keys",
                refused, into->shape.request.capacity, into->entries + refused);
    if (why) why->detail = refused;
    return LK_EFULL;
}

static uint64_t max_count(const lk_cuckoo *cuckoo) {
    return slot_mask(cuckoo->table) >> cuckoo->shape.fingerprint_bits;
}

static lk_status take_all(lk_cuckoo *from, const lk_cuckoo *part, lk_error *why) {
    lk_status status = PICK_KERNEL(cuckoo)->take_all(from, part);
    if (!status) return LK_OK;
    if (status == LK_EABSENT)
        return refuse(why, status,
                      "a key to be removed is not in the cuckoo filter, or not that often");
    return refuse(why, status,
                  "the cuckoo filter cannot forget a key that it saw more than %" PRIu64
                  " times: its count is saturated",
                  max_count(from));
}

typedef lk_status change_fn(lk_cuckoo *copy, const lk_cuckoo *other, lk_error *why);

/* All or nothing: the change is made to a copy. */
static lk_status stage(const lk_cuckoo *cuckoo, const lk_cuckoo *other, change_fn *change,
                       const lk_allocator *allocator, void **staged, lk_error *why) {
    lk_cuckoo *copy;
    lk_status status = copy_with(&copy, cuckoo, allocator);
    if (status) return explained(why, status);
    status = change(copy, other, why);
    if (status)
        lk_cuckoo_free(copy);
    else
        *staged = copy;
    return status;
}

static lk_status prepare_merge(void *into, const void *from, void **staged, lk_error *why) {
    const lk_cuckoo *ours = into, *theirs = from;
    lk_status status = check_match(ours, theirs, why);
    if (status) return status;
    /* The smaller goes into the larger: less work, and an empty filter is then the identity. */
    bool swap = ours->entries < theirs->entries;
    return stage(swap ? theirs : ours, swap ? ours : theirs, insert_all, ours->allocator, staged,
                 why);
}

static lk_status prepare_subtract(void *from, const void *part, void **staged, lk_error *why) {
    const lk_cuckoo *ours = from;
    lk_status status = check_match(ours, part, why);
    return status ? status : stage(ours, part, take_all, ours->allocator, staged, why);
}

lk_status lk_cuckoo_merge(lk_cuckoo *into, const lk_cuckoo *from, lk_error *why) {
    void *staged = NULL;
    lk_status status = prepare_merge(into, from, &staged, why);
    if (status) return status;
    lk_cuckoo *merged = staged, old = *into;
    *into = *merged;
    *merged = old;
    lk_cuckoo_free(merged);
    return LK_OK;
}

lk_cuckoo_info lk_cuckoo_describe(const lk_cuckoo *cuckoo) {
    cuckoo_shape shape = cuckoo->shape;
    lk_cuckoo_info info = {.capacity = shape.request.capacity,
                           .fp_rate = shape.request.fp_rate,
                           .seed = cuckoo->seed,
                           .buckets = shape.buckets,
                           .slots = shape.buckets * BUCKET_SLOTS,
                           .entries = cuckoo->entries,
                           .max_count = max_count(cuckoo),
                           .fingerprint_bits = shape.fingerprint_bits};
    info.current_fp_rate =
        rate_at((double)info.entries / (double)info.slots, info.fingerprint_bits);
    listed_entry listed[LISTED_AT_ONCE];
    for (uint64_t cursor = 0, count; (count = list_entries(cuckoo, &cursor, listed));)
        for (unsigned i = 0; i < count; i++)
            info.saturated += is_saturated(cuckoo->table, listed[i].entry.slot);
    return info;
}

size_t lk_cuckoo_memory(const lk_cuckoo *cuckoo) {
    return cuckoo_memory(cuckoo->shape);
}

lk_cuckoo_position lk_cuckoo_buckets(const lk_cuckoo *cuckoo, const void *key, size_t size) {
    return position_of_hash(cuckoo->table, lk_hash(key, size, cuckoo->seed));
}

DEFINE_PART_HANDLE(cuckoo, allocator)

static lk_status part_create(void **out, const lk_config *config, const lk_options *options,
                             lk_error *why) {
    lk_cuckoo *cuckoo;
    lk_status status =
        create(&cuckoo, (filter_request){config->capacity, config->fp_rate}, options, why);
    if (!status) *out = cuckoo;
    return status;
}

static size_t part_memory_for(const lk_config *config) {
    return lk_cuckoo_memory_for(config->capacity, config->fp_rate);
}

static void part_configure(const void *state, lk_config *config) {
    const lk_cuckoo *cuckoo = state;
    config->capacity = cuckoo->shape.request.capacity;
    config->fp_rate = cuckoo->shape.request.fp_rate;
}

static size_t part_add(void *state, const hashed_batch *batch) {
    return PICK_KERNEL(cuckoo)->add_many(state, batch->keys);
}

static void part_may_contain(const void *state, lk_keys keys, bool *out) {
    lk_cuckoo_may_contain_many(state, keys, out);
}

static double part_fp_rate(const void *state) {
    return lk_cuckoo_describe(state).current_fp_rate;
}

static void describe(const void *state, unsigned scale, lk_description *out) {
    (void)scale;
    lk_cuckoo_info info = lk_cuckoo_describe(state);
    out->error = SHARE_FACT("false positives", info.current_fp_rate);
    add_fact(out, SHARE_FACT("current_fp_rate", info.current_fp_rate));
    add_fact(out, COUNT_FACT("entries", info.entries));
    add_fact(out, COUNT_FACT("saturated", info.saturated));
    add_fact(out, COUNT_FACT("max_count", info.max_count));
    add_fact(out, COUNT_FACT("fingerprint_bits", info.fingerprint_bits));
    add_fact(out, SHARE_FACT("fill", out->fill = (double)info.entries / (double)info.slots));
    if (info.entries >= info.capacity)
        out->warning = "The cuckoo filter has reached its capacity of {capacity key}, and will "
                       "soon refuse keys and merges. Save with a larger {=capacity}.";
    else if (info.saturated)
        out->warning = "The cuckoo filter has {saturated saturated key}, seen more than "
                       "{max_count} times: such a key can no longer be removed.";
}

const part_ops lk__cuckoo_ops = {
    .part = LK_CUCKOO,
    .name = "cuckoo",
    .title = "Cuckoo filter",
    .size = "{capacity key} at {fp_rate}",
    .traits = LK_RECOGNISES | LK_FORGETS | LK_FILLS_UP,
    .parameters = lk__filter_parameters,
    PART_HANDLE,
    .create = part_create,
    .memory_for = part_memory_for,
    .configure = part_configure,
    .add = part_add,
    .prepare_merge = prepare_merge,
    .prepare_subtract = prepare_subtract,
    .stops_short = true,
    .ask = {.may_contain = part_may_contain, .fp_rate = part_fp_rate},
    .describe = describe,
    .encode = lk__cuckoo_encode,
    .decode = lk__cuckoo_decode,
};
