/* What Count-Min's source files share. */
#ifndef LAKAR_SKETCH_CMS_STATE_H
#define LAKAR_SKETCH_CMS_STATE_H

#include "core/batch.h"
#include "core/codec.h"
#include "sketch/cms/kernel.h"

#define EULER 2.718281828459045

/* Every cell, and the total, holds the lesser of its true sum and its limit. So no cell is above
 * the total, and no order of adds, merges and scalings can change the result.
 *
 * 64-bit counters are kept in 32 bits, at the start of their block, until the total no longer fits
 * those. The default sketch then stays in the second-level cache. */
struct lk_cms {
    uint64_t total;
    uint64_t seed, salt;
    unsigned counter_bits;
    const lk_allocator *allocator;
    /* Readers may race to fill this cache, but all store the same value. */
    atomic_bool noise_known;
    _Atomic uint64_t noise;
    cms_grid grid;
};

static inline lk_cms_shape cms_shape(const lk_cms *cms) {
    return (lk_cms_shape){cms->grid.width, cms->grid.depth, cms->counter_bits};
}

static inline bool cms_is_roomy(const lk_cms *cms) {
    return cms->total < cell_limit(cms->grid.wide);
}

void lk__cms_widen(lk_cms *cms);

/* Comes with every change to the cells, and before one that raises them. */
static inline void cms_set_total(lk_cms *cms, uint64_t total) {
    if (total >= cell_limit(false) && !cms->grid.wide && cms->counter_bits == 64)
        lk__cms_widen(cms);
    cms->total = total;
    atomic_store_explicit(&cms->noise_known, false, memory_order_relaxed);
}

void lk__cms_add_batch(lk_cms *cms, const hashed_batch *batch);

lk_status lk__cms_check_merge(const lk_cms *a, const lk_cms *b, lk_error *why);
void lk__cms_merge(lk_cms *into, const lk_cms *from);
lk_status lk__cms_check_subtract(const lk_cms *from, const lk_cms *part, lk_error *why);
void lk__cms_subtract(lk_cms *from, const lk_cms *part);
void lk__cms_scale(lk_cms *cms, uint64_t factor);
bool lk__cms_unscale(void *state, uint64_t factor);

lk_status lk__cms_encode(const void *state, byte_writer *out);
lk_status lk__cms_decode(void **out, byte_reader *in, const lk_options *options);

#endif
