/* What Summary and Timeline have in common: their options, shards and description. */
#ifndef LAKAR_PYTHON_COMPOSITE_H
#define LAKAR_PYTHON_COMPOSITE_H

#include "add.h"
#include "arguments.h"
#include "batch.h"
#include "combine.h"
#include "results.h"

#define SETTINGS_SIGNATURE                                                                         \
    "parts=None, *, epsilon=None, delta=None, width=None, depth=None, counter_bits=64, "           \
    "precision=None, keep=None, capacity=None, fp_rate=0.01, exact_memory_limit=None, seed=0, "    \
    "shard=None, key_name=None, weight_name=None)\n--\n\n"

typedef struct {
    PyObject *every; /* a timeline's first argument */
    lk_config config;
    lk_options options;
    const char *shard;
    lk_subject subject;
} settings;

/* `out->config` comes in as the defaults. The texts and `every` are borrowed. */
bool read_settings(PyObject *arguments, PyObject *keywords, bool timed, settings *out);

/* As sketch_wrap(), with the shard's name and the subject. */
PyObject *wrap_with_settings(const sketch_kind *kind, void *state, const settings *given);

/* Takes over `fields`, and adds the parameters and provenance to it. */
PyObject *describe_composite(sketch *self, PyObject *fields, const lk_config *config,
                             uint64_t seed);

PyObject *collapse_shards(sketch *self, PyObject *arguments, PyObject *keywords);
#define COLLAPSE_SHARDS                                                                            \
    METHOD("collapse_shards", collapse_shards, KEYWORDS, "($self, name=None)",                     \
           "Replace the list of shards with one new shard. Merges no longer know the old ones.")

#define COMPOSITE_FIELDS                                                                           \
    FIELD("parts", "The names of its structures."),                                                \
        FIELD("shards", "The names of the batches that went into it."),                            \
        FIELD("rounded", "Weights that had more than six decimal places.")

#define NEEDS_COUNTS "counts need the part 'cms', 'top' or 'exact'"

/* With DEFINE_HANDLE(), gives a kind's operations their types, for lk_<name>. */
#define DEFINE_COMPOSITE(name)                                                                     \
    static lk_status merge_states(void *into, const void *from, unsigned flags, lk_error *why) {   \
        return lk_##name##_merge(into, from, flags, why);                                          \
    }                                                                                              \
    static lk_provenance *state_provenance(void *state) {                                          \
        return lk_##name##_edit_provenance(state);                                                 \
    }                                                                                              \
    static lk_status state_digest(const void *state, lk_part part, uint64_t *out) {                \
        return lk_##name##_digest(state, part, out);                                               \
    }

#define COMPOSITE_OPERATIONS                                                                       \
    HANDLE_OPERATIONS, .weights = WEIGHTS_ANY, .merge = merge_states,                              \
                       .provenance = state_provenance, .digest = state_digest

#endif
