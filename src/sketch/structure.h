/* The table of operations through which everything else reaches a structure.
 *
 * A change that spans several parts must happen to all or none, so each is split in two: a
 * `prepare` step does all that can fail and leaves the visible state alone; the step after it
 * cannot fail. Optional operations are NULL where a structure has nothing to do. */
#ifndef LAKAR_SKETCH_STRUCTURE_H
#define LAKAR_SKETCH_STRUCTURE_H

#include <lakar/hll.h>
#include <lakar/parts.h>

#include "core/batch.h"
#include "core/codec.h"

/* One of a structure's sizes in an lk_config. */
typedef struct {
    const char *name;
    size_t offset, width;
    lk_fact_type type;
    /* Whether it can change once the structure is built; or whether it follows from the others. */
    enum { FIXED, ADJUSTABLE, FOLLOWS } role;
} parameter;

#define PARAMETER(name, member, type, role)                                                        \
    { name, offsetof(lk_config, member), sizeof(((lk_config *)0)->member), type, role }

/* What one sign's structures know of a key's count, in units. */
typedef struct {
    uint64_t lower, upper, likely_lower;
} count_bounds;

/* The questions that a structure takes, by its traits. Keys come at most BATCH_MAX at a time. */
typedef struct {
    /* LK_SUMS: tightens what the parts after it in the table have said. */
    void (*count)(const void *state, lk_keys keys, bool likely, count_bounds *known);
    bool gives_likely_lower;

    /* LK_LISTS: its keys, each in turn as `*cursor` goes on from 0, and a bound on all others. */
    const struct key_table *(*table)(const void *state);
    bool (*next)(const void *state, size_t *cursor, lk_entry *out);
    uint64_t (*ceiling)(const void *state); /* unless it grows */

    /* LK_COUNTS_KEYS, unless it lists them all. */
    lk_interval (*distinct)(const void *state);
    lk_status (*overlap)(const void *a, const void *b, lk_overlap *out);

    /* LK_RECOGNISES. */
    void (*may_contain)(const void *state, lk_keys keys, bool *out);
    double (*fp_rate)(const void *state); /* unless it grows */
} part_questions;

typedef struct {
    lk_part part;
    const char *name, *title, *size; /* as in lk_description */
    unsigned traits;
    const parameter *parameters; /* up to one without a name */

    /* `options` is never NULL here, nor is its allocator. */
    lk_status (*create)(void **out, const lk_config *config, const lk_options *options,
                        lk_error *why);
    lk_status (*copy)(void **out, const void *state);
    void (*destroy)(void *state);
    size_t (*memory_for)(const lk_config *config);
    size_t (*memory)(const void *state);
    /* Writes its own fields of the config that would build it. */
    void (*configure)(const void *state, lk_config *config);
    uint64_t (*seed)(const void *state);
    const lk_allocator *(*allocator)(const void *state);
    uint64_t (*total)(const void *state); /* if it sums */

    /* Optional. On failure, `*fits` is how many leading keys `add` can still take. */
    lk_status (*prepare_add)(void *state, const hashed_batch *batch, size_t *fits);
    /* Returns how many keys went in. One structure may find out only by trying, and is fed first.
     */
    size_t (*add)(void *state, const hashed_batch *batch);
    bool stops_short;
    /* Optional. Makes sure that so many keys and bytes can be added without allocating. */
    lk_status (*reserve)(void *state, size_t keys, size_t bytes);

    /* LK_RESHAPES: a copy in another shape; lk_top_stays_exact(); and the shape in which it can
     * take in `theirs`, or false if it has that. */
    lk_status (*reshape)(void **out, const void *state, lk_top_shape shape);
    bool (*stays_exact)(const void *state, size_t keys, size_t bytes);
    bool (*must_widen)(const void *state, const void *theirs, lk_top_shape *out);

    /* `*staged` starts NULL. If prepare sets it, it is the finished result as a new state, which
     * replaces `into`, and the second step is not called. `from` may be `into`. */
    lk_status (*prepare_merge)(void *into, const void *from, void **staged, lk_error *why);
    void (*merge)(void *into, const void *from);
    /* The same, in reverse; NULL if the structure cannot forget. */
    lk_status (*prepare_subtract)(void *from, const void *part, void **staged, lk_error *why);
    void (*subtract)(void *from, const void *part);

    /* If it sums: multiplies every count, saturating, when the decimal scale grows. */
    lk_status (*prepare_scale)(const void *state, uint64_t factor); /* optional */
    void (*scale)(void *state, uint64_t factor);
    /* If it sums and can forget: the reverse, after a subtraction. False, with the state fit only
     * to be destroyed, if some count is no multiple of `factor`. */
    bool (*unscale)(void *state, uint64_t factor);
    bool (*is_saturated)(const void *state); /* optional: why it might not be */

    part_questions ask;
    /* Adds to its sizes. Counts are in units of 10^-scale. */
    void (*describe)(const void *state, unsigned scale, lk_description *out);

    /* Parameters and state, but not the seed. The encoding delimits itself, is the only one for
     * that state, and is small when the structure is nearly empty. `decode` refuses any other, and
     * calls reader_claim() before it allocates. */
    lk_status (*encode)(const void *state, byte_writer *out);
    lk_status (*decode)(void **out, byte_reader *in, const lk_options *options);
} part_ops;

extern const part_ops lk__cms_ops, lk__hll_ops, lk__top_ops, lk__bloom_ops, lk__cuckoo_ops,
    lk__exact_ops;

/* Part i is the lk_part 1 << i. */
extern const part_ops *const lk__parts[LK_PART_COUNT];

/* Each takes a part out of a set of them and gives its index: `while (set) next_part(&set)`. Of two
 * parts that answer one question the later knows better, so questions go from the last. */
static inline unsigned next_part(unsigned *set) {
    unsigned index = (unsigned)__builtin_ctz(*set);
    *set &= *set - 1;
    return index;
}

static inline unsigned last_part(unsigned *set) {
    unsigned index = 31 - (unsigned)__builtin_clz(*set);
    *set ^= 1U << index;
    return index;
}

static inline bool is_set_of_parts(unsigned parts) {
    return parts && !(parts & ~(unsigned)LK_ALL_PARTS);
}

static inline bool is_one_part(unsigned parts) {
    return is_set_of_parts(parts) && !(parts & (parts - 1));
}

/* In their parts, and in every size of those. */
bool lk__same_config(const lk_config *a, const lk_config *b);

#define COUNT_FACT(label, number) ((lk_fact){label, LK_FACT_COUNT, {.count = (number)}, false})
#define SHARE_FACT(label, number) ((lk_fact){label, LK_FACT_SHARE, {.share = (number)}, false})
#define FLAG_FACT(label, truth) ((lk_fact){label, LK_FACT_FLAG, {.flag = (truth)}, false})
#define AMOUNT_FACT(label, units, scale)                                                           \
    ((lk_fact){label, LK_FACT_AMOUNT, {.amount = {(units), (uint8_t)(scale), false}}, false})

static inline void add_fact(lk_description *out, lk_fact fact) {
    out->facts[out->fact_count++] = fact;
}

/* Gives five operations their types, for lk_<name>; `owner` is its member with the allocator. */
/* NOLINTBEGIN(bugprone-macro-parentheses): these are names. */
#define DEFINE_PART_HANDLE(name, owner)                                                            \
    static lk_status part_copy(void **out, const void *state) {                                    \
        lk_##name *copy = NULL;                                                                    \
        lk_status status = lk_##name##_copy(&copy, state);                                         \
        if (!status) *out = copy;                                                                  \
        return status;                                                                             \
    }                                                                                              \
    static void part_destroy(void *state) {                                                        \
        lk_##name##_free(state);                                                                   \
    }                                                                                              \
    static size_t part_memory(const void *state) {                                                 \
        return lk_##name##_memory(state);                                                          \
    }                                                                                              \
    static uint64_t part_seed(const void *state) {                                                 \
        return ((const lk_##name *)state)->seed;                                                   \
    }                                                                                              \
    static const lk_allocator *part_allocator(const void *state) {                                 \
        return ((const lk_##name *)state)->owner;                                                  \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define PART_HANDLE                                                                                \
    .copy = part_copy, .destroy = part_destroy, .memory = part_memory, .seed = part_seed,          \
    .allocator = part_allocator

#endif
