/* Count-Min as a part of a summary. */
#include "sketch/structure.h"
#include "core/status.h"
#include "sketch/cms/state.h"

#include <inttypes.h>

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

static lk_status cms_copy(void **out, const void *state) {
    lk_cms *copy;
    lk_status status = lk_cms_copy(&copy, state);
    if (!status) *out = copy;
    return status;
}

static void cms_destroy(void *state) {
    lk_cms_free(state);
}

static size_t cms_memory_for(const lk_config *config) {
    return lk_cms_memory_for(config->cms);
}

static size_t cms_memory(const void *state) {
    return lk_cms_memory(state);
}

static void cms_configure(const void *state, lk_config *config) {
    config->cms = cms_shape(state);
}

static uint64_t cms_seed(const void *state) {
    return ((const lk_cms *)state)->seed;
}

static const lk_allocator *cms_allocator(const void *state) {
    return ((const lk_cms *)state)->allocator;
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

const part_ops lk__cms_ops = {
    .part = LK_CMS,
    .name = "cms",
    .sums = true,
    .create = cms_create,
    .copy = cms_copy,
    .destroy = cms_destroy,
    .memory_for = cms_memory_for,
    .memory = cms_memory,
    .configure = cms_configure,
    .seed = cms_seed,
    .allocator = cms_allocator,
    .total = cms_total,
    .add = cms_add,
    .prepare_merge = cms_prepare_merge,
    .merge = cms_merge,
    .prepare_subtract = cms_prepare_subtract,
    .subtract = cms_subtract,
    .scale = cms_scale,
    .unscale = lk__cms_unscale,
    .encode = lk__cms_encode,
    .decode = lk__cms_decode,
};
