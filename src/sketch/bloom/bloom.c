/* The Bloom filter's interface. bloom_table.h describes the table. */
#include "core/memory.h"
#include "core/status.h"
#include "sketch/bloom/kernel.h"
#include "sketch/structure.h"

#include <math.h>

lk_status lk__bloom_allocate(lk_bloom **out, bloom_shape shape, const lk_options *options) {
    lk_options resolved = resolve_options(options);
    lk_bloom *bloom = allocate(resolved.allocator, sizeof *bloom);
    if (!bloom) return LK_ENOMEM;
    *bloom = (lk_bloom){.shape = shape, .seed = resolved.seed, .allocator = resolved.allocator};
    bloom->table = allocate(resolved.allocator, bloom_table_bytes(shape));
    if (!bloom->table) {
        lk_bloom_free(bloom);
        return LK_ENOMEM;
    }
    lk__expect_scattered_writes(bloom->table, bloom_table_bytes(shape));
    *out = bloom;
    return LK_OK;
}

static lk_status create(lk_bloom **out, filter_request request, const lk_options *options,
                        lk_error *why) {
    bloom_shape shape;
    lk_status status = lk__bloom_shape_for(&shape, request, why);
    return status ? status : explained(why, lk__bloom_allocate(out, shape, options));
}

size_t lk_bloom_memory_for(uint64_t capacity, double fp_rate) {
    bloom_shape shape;
    if (lk__bloom_shape_for(&shape, (filter_request){capacity, fp_rate}, NULL)) return 0;
    return bloom_memory(shape);
}

lk_status lk_bloom_new(lk_bloom **out, uint64_t capacity, double fp_rate,
                       const lk_options *options) {
    return create(out, (filter_request){capacity, fp_rate}, options, NULL);
}

lk_status lk_bloom_copy(lk_bloom **out, const lk_bloom *bloom) {
    lk_options options = {.seed = bloom->seed, .allocator = bloom->allocator};
    lk_bloom *copy;
    lk_status status = lk__bloom_allocate(&copy, bloom->shape, &options);
    if (status) return status;
    memcpy(copy->table, bloom->table, bloom_table_bytes(bloom->shape));
    copy->intersected = bloom->intersected;
    *out = copy;
    return LK_OK;
}

void lk_bloom_free(lk_bloom *bloom) {
    if (!bloom) return;
    release(bloom->allocator, bloom->table, bloom_table_bytes(bloom->shape));
    release(bloom->allocator, bloom, sizeof *bloom);
}

void lk_bloom_add(lk_bloom *bloom, const void *key, size_t size) {
    PICK_KERNEL(bloom)->add(bloom, lk_hash(key, size, bloom->seed));
}

void lk_bloom_add_int(lk_bloom *bloom, uint64_t key) {
    PICK_KERNEL(bloom)->add(bloom, lk_hash_int(key, bloom->seed));
}

void lk_bloom_add_many(lk_bloom *bloom, lk_keys keys) {
    PICK_KERNEL(bloom)->add_many(bloom, keys);
}

bool lk_bloom_may_contain(const lk_bloom *bloom, const void *key, size_t size) {
    return PICK_KERNEL(bloom)->may_contain(bloom, lk_hash(key, size, bloom->seed));
}

bool lk_bloom_may_contain_int(const lk_bloom *bloom, uint64_t key) {
    return PICK_KERNEL(bloom)->may_contain(bloom, lk_hash_int(key, bloom->seed));
}

void lk_bloom_may_contain_many(const lk_bloom *bloom, lk_keys keys, bool *out) {
    PICK_KERNEL(bloom)->may_contain_many(bloom, keys, out);
}

static lk_status check_match(const lk_bloom *a, const lk_bloom *b, lk_error *why) {
    lk_status status = lk__check_seeds(a->seed, b->seed, why);
    if (status) return status;
    bool same =
        a->shape.blocks == b->shape.blocks && a->shape.blocks_per_key == b->shape.blocks_per_key;
    return lk__filter_check_match("Bloom", a->shape.request, b->shape.request, same, why);
}

static void unite(void *into, const void *from) {
    lk_bloom *ours = into;
    const lk_bloom *theirs = from;
    PICK_KERNEL(bloom)->unite(ours, theirs);
    ours->intersected |= theirs->intersected;
}

lk_status lk_bloom_merge(lk_bloom *into, const lk_bloom *from, lk_error *why) {
    lk_status status = check_match(into, from, why);
    if (!status) unite(into, from);
    return status;
}

lk_status lk_bloom_intersect_loosely(lk_bloom *into, const lk_bloom *from, lk_error *why) {
    lk_status status = check_match(into, from, why);
    if (status) return status;
    PICK_KERNEL(bloom)->intersect(into, from);
    into->intersected = true;
    return LK_OK;
}

/* The keys that would be expected to set so many bits; infinite if all are set. */
static double keys_for(bloom_shape shape, uint64_t bits_set) {
    double bits = (double)(shape.blocks * BLOOM_BLOCK_BITS);
    return log1p(-(double)bits_set / bits) / log1p(-BLOOM_LANES / bits) / shape.blocks_per_key;
}

lk_status lk_bloom_count(const lk_bloom *bloom, double *out) {
    if (bloom->intersected) return LK_EUNKNOWN;
    double keys = keys_for(bloom->shape, PICK_KERNEL(bloom)->count_bits(bloom, UINT64_MAX));
    if (isinf(keys)) return LK_EUNKNOWN;
    *out = keys;
    return LK_OK;
}

lk_bloom_info lk_bloom_describe(const lk_bloom *bloom) {
    bloom_shape shape = bloom->shape;
    bloom_fill fill = PICK_KERNEL(bloom)->measure(bloom);
    double keys = keys_for(shape, fill.bits_set), capacity = (double)shape.request.capacity;
    double rate = fmin(1, pow(fill.pass_rate, shape.blocks_per_key) + bloom_equal_hash_rate(keys));
    /* The estimate's standard error is under sqrt(keys). */
    bool too_many = !bloom->intersected && keys > capacity + 5 * sqrt(capacity);
    return (lk_bloom_info){.capacity = shape.request.capacity,
                           .fp_rate = shape.request.fp_rate,
                           .seed = bloom->seed,
                           .bits = shape.blocks * BLOOM_BLOCK_BITS,
                           .bits_set = fill.bits_set,
                           .blocks_per_key = shape.blocks_per_key,
                           .current_fp_rate = rate,
                           .over_capacity = too_many || rate > shape.request.fp_rate,
                           .intersected = bloom->intersected};
}

size_t lk_bloom_memory(const lk_bloom *bloom) {
    return bloom_memory(bloom->shape);
}

unsigned lk_bloom_bits(const lk_bloom *bloom, const void *key, size_t size,
                       uint64_t bits[LK_BLOOM_MAX_BITS_PER_KEY]) {
    unsigned count = 0;
    uint64_t hash = lk_hash(key, size, bloom->seed);
    for (unsigned i = 0; i < bloom->shape.blocks_per_key; i++, hash = remix(hash)) {
        uint64_t first = scale_to(hash, bloom->shape.blocks) * BLOOM_BLOCK_BITS;
        for (unsigned lane = 0; lane < BLOOM_LANES; lane++)
            bits[count++] = first + lane * BLOOM_LANE_BITS + bloom_lane_bit(hash, lane);
    }
    return count;
}

DEFINE_PART_HANDLE(bloom, allocator)

static lk_status part_create(void **out, const lk_config *config, const lk_options *options,
                             lk_error *why) {
    lk_bloom *bloom;
    lk_status status =
        create(&bloom, (filter_request){config->capacity, config->fp_rate}, options, why);
    if (!status) *out = bloom;
    return status;
}

static size_t part_memory_for(const lk_config *config) {
    return lk_bloom_memory_for(config->capacity, config->fp_rate);
}

static void part_configure(const void *state, lk_config *config) {
    const lk_bloom *bloom = state;
    config->capacity = bloom->shape.request.capacity;
    config->fp_rate = bloom->shape.request.fp_rate;
}

static size_t part_add(void *state, const hashed_batch *batch) {
    lk_bloom_add_many(state, batch->keys);
    return batch->keys.count;
}

static lk_status part_prepare_merge(void *into, const void *from, void **staged, lk_error *why) {
    (void)staged;
    return check_match(into, from, why);
}

static void part_may_contain(const void *state, lk_keys keys, bool *out) {
    lk_bloom_may_contain_many(state, keys, out);
}

static double part_fp_rate(const void *state) {
    return lk_bloom_describe(state).current_fp_rate;
}

static void describe(const void *state, unsigned scale, lk_description *out) {
    (void)scale;
    lk_bloom_info info = lk_bloom_describe(state);
    out->error = SHARE_FACT("false positives", info.current_fp_rate);
    add_fact(out, SHARE_FACT("current_fp_rate", info.current_fp_rate));
    add_fact(out, FLAG_FACT("over_capacity", out->is_overfull = info.over_capacity));
    add_fact(out, FLAG_FACT("intersected", info.intersected));
    add_fact(out, COUNT_FACT("bits", info.bits));
    add_fact(out, COUNT_FACT("blocks_per_key", info.blocks_per_key));
    add_fact(out, SHARE_FACT("fill", out->fill = (double)info.bits_set / (double)info.bits));
    if (info.over_capacity)
        out->warning =
            "The Bloom filter is past its capacity of {capacity key}: its false-positive rate is "
            "{current_fp_rate}, where {fp_rate} was asked for. Save with a larger {=capacity}.";
}

const part_ops lk__bloom_ops = {
    .part = LK_BLOOM,
    .name = "bloom",
    .title = "Bloom filter",
    .size = "{capacity key} at {fp_rate}",
    .traits = LK_RECOGNISES | LK_IDEMPOTENT | LK_OVERFILLS,
    .parameters = lk__filter_parameters,
    PART_HANDLE,
    .create = part_create,
    .memory_for = part_memory_for,
    .configure = part_configure,
    .add = part_add,
    .prepare_merge = part_prepare_merge,
    .merge = unite,
    .ask = {.may_contain = part_may_contain, .fp_rate = part_fp_rate},
    .describe = describe,
    .encode = lk__bloom_encode,
    .decode = lk__bloom_decode,
};
