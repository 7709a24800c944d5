/* What HyperLogLog's source files share. */
#ifndef LAKAR_SKETCH_HLL_STATE_H
#define LAKAR_SKETCH_HLL_STATE_H

#include "core/batch.h"
#include "core/codec.h"
#include "sketch/hll/kernel.h"

struct lk_hll {
    uint64_t *slots;    /* the one block of memory; 0 is an empty slot */
    uint8_t *registers; /* inside that block; NULL while exact */
    unsigned precision;
    bool has_zero; /* the exact list holds the hash 0, which no slot can */
    size_t listed; /* hashes in the exact list, that one included */
    uint64_t seed, salt;
    const lk_allocator *allocator;
};

static inline size_t hll_size(const lk_hll *hll) {
    return (size_t)1 << hll->precision;
}

static inline size_t hll_list_limit(const lk_hll *hll) {
    return hll_size(hll) / 8;
}

static inline size_t hll_slots_for(unsigned precision) {
    return ((size_t)1 << precision) / 4 + HLL_WINDOW;
}

static inline unsigned hll_max_rank(const lk_hll *hll) {
    return 65 - hll->precision;
}

/* The exact list. Adding returns false, and changes nothing, if a new hash does not fit. */
bool lk__hll_list_add(lk_hll *hll, uint64_t hash);
bool lk__hll_list_holds(const lk_hll *hll, uint64_t hash);
/* The next hashes in rising order; 0 at the end. `*cursor` starts at 0. */
size_t lk__hll_list_next(const lk_hll *hll, size_t *cursor, uint64_t out[BATCH_MAX]);

/* Leaves the exact phase for good. */
void lk__hll_use_registers(lk_hll *hll);
/* At most BATCH_MAX. */
void lk__hll_add_hashes(lk_hll *hll, const uint64_t *hashes, size_t count);
/* `from` has the same seed and at least the same precision. */
void lk__hll_absorb(lk_hll *into, const lk_hll *from);
/* A new sketch of both, at `precision`, which is at most that of either. `b` may be NULL. */
lk_status lk__hll_union(lk_hll **out, const lk_hll *a, const lk_hll *b, unsigned precision);

/* The half-width of a 99% interval, as a share of the estimate. */
double lk__hll_margin(unsigned precision);

lk_status lk__hll_encode(const void *state, byte_writer *out);
lk_status lk__hll_decode(void **out, byte_reader *in, const lk_options *options);

#endif
