/* HyperLogLog as a part of a summary. */
#include "sketch/structure.h"
#include "core/status.h"
#include "sketch/hll/state.h"

static lk_status hll_create(void **out, const lk_config *config, const lk_options *options,
                            lk_error *why) {
    lk_hll *hll;
    lk_status status = lk_hll_new(&hll, config->precision, options);
    if (status == LK_ERANGE)
        return refuse(why, status, "HyperLogLog needs a precision of %d to %d; got %u",
                      LK_HLL_MIN_PRECISION, LK_HLL_MAX_PRECISION, config->precision);
    if (!status) *out = hll;
    return explained(why, status);
}

static lk_status hll_copy(void **out, const void *state) {
    lk_hll *copy;
    lk_status status = lk_hll_copy(&copy, state);
    if (!status) *out = copy;
    return status;
}

static void hll_destroy(void *state) {
    lk_hll_free(state);
}

static size_t hll_memory_for(const lk_config *config) {
    return lk_hll_memory_for(config->precision);
}

static size_t hll_memory(const void *state) {
    return lk_hll_memory(state);
}

static void hll_configure(const void *state, lk_config *config) {
    config->precision = ((const lk_hll *)state)->precision;
}

static uint64_t hll_seed(const void *state) {
    return ((const lk_hll *)state)->seed;
}

static const lk_allocator *hll_allocator(const void *state) {
    return ((const lk_hll *)state)->allocator;
}

static size_t hll_add(void *state, const hashed_batch *batch) {
    lk__hll_add_hashes(state, batch->keys.hashes, batch->keys.count);
    return batch->keys.count;
}

static lk_status hll_prepare_merge(void *into, const void *from, void **staged, lk_error *why) {
    const lk_hll *a = into, *b = from;
    lk_status status = lk__check_seeds(a->seed, b->seed, why);
    if (status || a->precision <= b->precision) return status;
    lk_hll *lower;
    status = lk__hll_union(&lower, a, b, b->precision);
    if (!status) *staged = lower;
    return explained(why, status);
}

static void hll_merge(void *into, const void *from) {
    lk__hll_absorb(into, from);
}

const part_ops lk__hll_ops = {
    .part = LK_HLL,
    .name = "hll",
    .create = hll_create,
    .copy = hll_copy,
    .destroy = hll_destroy,
    .memory_for = hll_memory_for,
    .memory = hll_memory,
    .configure = hll_configure,
    .seed = hll_seed,
    .allocator = hll_allocator,
    .add = hll_add,
    .prepare_merge = hll_prepare_merge,
    .merge = hll_merge,
    .encode = lk__hll_encode,
    .decode = lk__hll_decode,
};
