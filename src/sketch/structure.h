/* The table of operations through which summary, timeline and format reach a structure.
 *
 * A change that spans several parts must happen to all or none, so each is split in two: a
 * `prepare` step does all that can fail and leaves the visible state alone; the step after it
 * cannot fail. Optional operations are NULL where a structure has nothing to do. */
#ifndef LAKAR_SKETCH_STRUCTURE_H
#define LAKAR_SKETCH_STRUCTURE_H

#include <lakar/summary.h>

#include "core/batch.h"
#include "core/codec.h"

typedef struct {
    lk_part part;
    const char *name;
    bool sums; /* it holds weights, so negative ones need a twin */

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
    /* Returns how many keys went in. Only the cuckoo filter may stop short, so it is fed first. */
    size_t (*add)(void *state, const hashed_batch *batch);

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

    /* Parameters and state, but not the seed. The encoding delimits itself, is the only one for
     * that state, and is small when the structure is nearly empty. `decode` refuses any other, and
     * calls reader_claim() before it allocates. */
    lk_status (*encode)(const void *state, byte_writer *out);
    lk_status (*decode)(void **out, byte_reader *in, const lk_options *options);
} part_ops;

extern const part_ops lk__cms_ops, lk__hll_ops, lk__top_ops, lk__bloom_ops, lk__cuckoo_ops,
    lk__exact_ops;

#endif
