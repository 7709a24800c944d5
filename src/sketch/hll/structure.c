/* HyperLogLog as a part of a summary. */
#include "sketch/structure.h"
#include "core/status.h"
#include "sketch/hll/state.h"

#include <math.h>

DEFINE_PART_HANDLE(hll, allocator)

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

static size_t hll_memory_for(const lk_config *config) {
    return lk_hll_memory_for(config->precision);
}

static void hll_configure(const void *state, lk_config *config) {
    config->precision = ((const lk_hll *)state)->precision;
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

static lk_interval distinct(const void *state) {
    return lk_hll_count(state);
}

static lk_status overlap(const void *a, const void *b, lk_overlap *out) {
    return lk_hll_overlap(a, b, out);
}

static void describe(const void *state, unsigned scale, lk_description *out) {
    (void)scale;
    lk_hll_info info = lk_hll_describe(state);
    double keys = round(lk_hll_count(state).estimate);
    add_fact(out, COUNT_FACT("distinct", keys < 0x1p64 ? (uint64_t)keys : UINT64_MAX));
    add_fact(out, FLAG_FACT("exact", info.exact));
    add_fact(out, SHARE_FACT("standard_error", info.standard_error));
    add_fact(out, SHARE_FACT("fill", out->fill = info.fill));
    out->error = SHARE_FACT(info.exact ? "still exact" : "standard error", info.standard_error);
}

static const parameter PARAMETERS[] = {PARAMETER("precision", precision, LK_FACT_COUNT, FIXED),
                                       {0}};

const part_ops lk__hll_ops = {
    .part = LK_HLL,
    .name = "hll",
    .title = "HyperLogLog",
    .size = "2^{precision} registers",
    .traits = LK_COUNTS_KEYS | LK_IDEMPOTENT,
    .parameters = PARAMETERS,
    PART_HANDLE,
    .create = hll_create,
    .memory_for = hll_memory_for,
    .configure = hll_configure,
    .add = hll_add,
    .prepare_merge = hll_prepare_merge,
    .merge = hll_merge,
    .ask = {.distinct = distinct, .overlap = overlap},
    .describe = describe,
    .encode = lk__hll_encode,
    .decode = lk__hll_decode,
};
