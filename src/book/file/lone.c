/* A lone structure's file is that of a summary with the one part. */
#include <lakar/file.h>

#include "book/summary/summary.h"
#include "core/status.h"

static lk_status save_part(unsigned index, const void *state, lk_buffer *out) {
    const part_ops *ops = lk__parts[index];
    lk_summary wrapper = {
        .options = {.seed = ops->seed(state), .allocator = ops->allocator(state)}};
    lk__summary_set_parts(&wrapper, ops->part);
    wrapper.states[POSITIVE][index] = (void *)state;
    return lk_summary_save(&wrapper, out);
}

static lk_status load_part(unsigned index, void **out, const void *data, size_t size,
                           const lk_options *options, lk_error *why) {
    const part_ops *ops = lk__parts[index];
    lk_summary *summary;
    lk_status status = lk_summary_load(&summary, data, size, options, why);
    if (status) return status;
    if (!(summary->parts & ops->part)) {
        status = refuse(why, LK_EMISSING, "the file holds no %s", ops->name);
    } else if ((ops->traits & LK_SUMS) && (summary->scale || has_twins(summary))) {
        status = refuse(why, LK_EMISSING,
                        "the file has %s weights, which %s alone cannot hold; load it as a summary",
                        summary->scale ? "decimal" : "negative", ops->name);
    } else {
        *out = summary->states[POSITIVE][index];
        summary->states[POSITIVE][index] = NULL;
    }
    lk_summary_free(summary);
    return status;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared, not evaluated. */
#define DEFINE_SAVE_AND_LOAD(name, index)                                                          \
    lk_status lk_##name##_save(const lk_##name *name, lk_buffer *out) {                            \
        return save_part(index, name, out);                                                        \
    }                                                                                              \
    lk_status lk_##name##_load(lk_##name **out, const void *data, size_t size,                     \
                               const lk_options *options, lk_error *why) {                         \
        void *state = NULL;                                                                        \
        lk_status status = load_part(index, &state, data, size, options, why);                     \
        if (!status) *out = state;                                                                 \
        return status;                                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_SAVE_AND_LOAD(cms, __builtin_ctz(LK_CMS))
DEFINE_SAVE_AND_LOAD(hll, __builtin_ctz(LK_HLL))
DEFINE_SAVE_AND_LOAD(top, __builtin_ctz(LK_TOP))
DEFINE_SAVE_AND_LOAD(bloom, __builtin_ctz(LK_BLOOM))
DEFINE_SAVE_AND_LOAD(cuckoo, __builtin_ctz(LK_CUCKOO))
DEFINE_SAVE_AND_LOAD(exact, __builtin_ctz(LK_EXACT))
