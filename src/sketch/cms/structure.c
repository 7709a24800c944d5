/* Count-Min as a part of a summary. */
#include "sketch/structure.h"
#include "core/status.h"
#include "sketch/cms/state.h"

#include <inttypes.h>

DEFINE_PART_HANDLE(cms, allocator)

static lk_status cms_create(void **out, const lk_config *config, const lk_options *options,
                            lk_error *why) {
    lk_cms *cms;
    lk_status status = lk_cms_new_shaped(&cms, config->cms, options);
    if (status == LK_ERANGE)
        return refuse(
            why, status,
            "Count-Min needs a depth of 1 to %d, 1 to 2^56 counters, and 32 or 64 counter "
            "bits; got width %" PRIu64 ", depth %u and %u bits",
            LK_CMS_MAX_DEPTH, config->cms.width, config->cms.depth, config->cms.counter_bits);
    if (!status) *out = cms;
    return explained(why, status);
}

static size_t cms_memory_for(const lk_config *config) {
    return lk_cms_memory_for(config->cms);
}

static void cms_configure(const void *state, lk_config *config) {
    config->cms = cms_shape(state);
}

static uint64_t cms_total(const void *state) {
    return lk_cms_total(state);
}

static size_t cms_add(void *state, const hashed_batch *batch) {
    lk__cms_add_batch(state, batch);
    return batch->keys.count;
}

static lk_status cms_prepare_merge(void *into, const void *from, void **staged, lk_error *why) {
    (void)staged;
    return lk__cms_check_merge(into, from, why);
}

static void cms_merge(void *into, const void *from) {
    lk__cms_merge(into, from);
}

static lk_status cms_prepare_subtract(void *from, const void *part, void **staged, lk_error *why) {
    (void)staged;
    return lk__cms_check_subtract(from, part, why);
}

static void cms_subtract(void *from, const void *part) {
    lk__cms_subtract(from, part);
}

static void cms_scale(void *state, uint64_t factor) {
    lk__cms_scale(state, factor);
}

static bool is_saturated(const void *state) {
    return lk_cms_describe(state).saturated;
}

static void upper_bounds(const lk_cms *cms, lk_keys keys, lk_cms_range *out) {
    uint64_t uppers[BATCH_MAX];
    lk_cms_estimate_many(cms, keys, uppers);
    for (size_t i = 0; i < keys.count; i++) out[i] = (lk_cms_range){.upper = uppers[i]};
}

static void count(const void *state, lk_keys keys, bool likely, count_bounds *known) {
    lk_cms_range ranges[BATCH_MAX];
    (likely ? lk_cms_bounds_many : upper_bounds)(state, keys, ranges);
    for (size_t i = 0; i < keys.count; i++) {
        count_bounds *key = &known[i];
        /* The parts of a forged file may contradict each other; bounds still come in order. */
        key->upper = max_u64(key->lower, min_u64(key->upper, ranges[i].upper));
        key->likely_lower = max_u64(key->lower, min_u64(ranges[i].likely_lower, key->upper));
    }
}

static void describe(const void *state, unsigned scale, lk_description *out) {
    lk_cms_info info = lk_cms_describe(state);
    add_fact(out, SHARE_FACT("epsilon", info.epsilon));
    add_fact(out, SHARE_FACT("delta", info.delta));
    add_fact(out, AMOUNT_FACT("error_bound", info.error_bound, scale));
    add_fact(out, AMOUNT_FACT("likely_error", lk_cms_noise(state), scale));
    add_fact(out, SHARE_FACT("fill", out->fill = info.fill));
    add_fact(out, COUNT_FACT("saturated", info.saturated));
    out->error = AMOUNT_FACT("overcount, for all but {delta}", info.error_bound, scale);
    if (!info.saturated) return;
#define SATURATED                                                                                  \
    "Count-Min has {saturated saturated counter}, so some counts are only loosely bounded. "
    out->warning = info.shape.counter_bits < 64 ? SATURATED "Save with {=counter_bits} 64."
                                                : SATURATED "Sum a field with a larger unit.";
}

static const parameter PARAMETERS[] = {
    PARAMETER("width", cms.width, LK_FACT_COUNT, FIXED),
    PARAMETER("depth", cms.depth, LK_FACT_COUNT, FIXED),
    PARAMETER("counter_bits", cms.counter_bits, LK_FACT_COUNT, FIXED),
    {0},
};

const part_ops lk__cms_ops = {
    .part = LK_CMS,
    .name = "cms",
    .title = "Count-Min",
    .size = "{depth row} of {width counter}",
    .traits = LK_SUMS | LK_FORGETS,
    .parameters = PARAMETERS,
    PART_HANDLE,
    .create = cms_create,
    .memory_for = cms_memory_for,
    .configure = cms_configure,
    .total = cms_total,
    .add = cms_add,
    .prepare_merge = cms_prepare_merge,
    .merge = cms_merge,
    .prepare_subtract = cms_prepare_subtract,
    .subtract = cms_subtract,
    .scale = cms_scale,
    .unscale = lk__cms_unscale,
    .is_saturated = is_saturated,
    .ask = {.count = count, .gives_likely_lower = true},
    .describe = describe,
    .encode = lk__cms_encode,
    .decode = lk__cms_decode,
};
