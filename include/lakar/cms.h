/* Count-Min: how often a key occurred. Never under; over by more than epsilon times the total with
 * probability at most delta. Counters saturate instead of wrapping. */
#ifndef LAKAR_CMS_H
#define LAKAR_CMS_H

#include <lakar/common.h>

LK_BEGIN

typedef struct lk_cms lk_cms;

#define LK_DEFAULT_EPSILON 1e-4
#define LK_DEFAULT_DELTA 0.01
enum { LK_CMS_MAX_DEPTH = 64 };

typedef struct {
    uint64_t width;
    unsigned depth;
    unsigned counter_bits; /* 32 or 64; 0 means 64 */
} lk_cms_shape;

/* width = ceil(e / epsilon), depth = ceil(ln(1 / delta)), 64-bit counters.
 * LK_ERANGE unless both lie strictly between 0 and 1 and the result can be addressed. */
lk_status lk_cms_shape_for(lk_cms_shape *out, double epsilon, double delta);

/* The most memory that a sketch of this shape takes; 0 if the shape is not valid. */
size_t lk_cms_memory_for(lk_cms_shape shape);

/* LK_ERANGE, LK_ENOMEM. Release with lk_cms_free(). */
lk_status lk_cms_new(lk_cms **out, double epsilon, double delta, const lk_options *options);
lk_status lk_cms_new_shaped(lk_cms **out, lk_cms_shape shape, const lk_options *options);
lk_status lk_cms_copy(lk_cms **out, const lk_cms *cms);
void lk_cms_free(lk_cms *cms);

/* `weights` has one entry per key, or is NULL for 1 each. */
void lk_cms_add(lk_cms *cms, const void *key, size_t size, uint64_t weight);
void lk_cms_add_int(lk_cms *cms, uint64_t key, uint64_t weight);
void lk_cms_add_many(lk_cms *cms, lk_keys keys, const uint64_t *weights);

/* A certain upper bound on the key's count. Saturated cells are ignored; if all of a key's are,
 * this is the total, which is LK_UNBOUNDED once that has saturated too. */
uint64_t lk_cms_estimate(const lk_cms *cms, const void *key, size_t size);
uint64_t lk_cms_estimate_int(const lk_cms *cms, uint64_t key);
void lk_cms_estimate_many(const lk_cms *cms, lk_keys keys, uint64_t *out);

typedef struct {
    uint64_t upper;        /* certain: the estimate */
    uint64_t likely_lower; /* wrong for about delta of keys; never proves a count exact */
} lk_cms_range;

/* The estimate with a likely lower bound: the key's least cell less lk_cms_noise(). */
lk_cms_range lk_cms_bounds(const lk_cms *cms, const void *key, size_t size);
lk_cms_range lk_cms_bounds_int(const lk_cms *cms, uint64_t key);
void lk_cms_bounds_many(const lk_cms *cms, lk_keys keys, lk_cms_range *out);

/* The overcount that about delta of keys exceed, read from the counters (Ting, KDD 2018). The first
 * call after a change reads every counter. LK_UNBOUNDED if too many have saturated. */
uint64_t lk_cms_noise(const lk_cms *cms);

/* Adds `from`, as if its stream had been added. LK_EWIDTH, LK_EDEPTH, LK_ESEED or LK_EBITS. */
lk_status lk_cms_merge(lk_cms *into, const lk_cms *from, lk_error *why);

/* Takes back a sketch that was merged in, or keys that were added, all or none. No sketch can
 * verify that they were: if not, other keys may be undercounted.
 * LK_EABSENT if a counter would go below zero; LK_ESATURATED; the mismatches of a merge. */
lk_status lk_cms_subtract(lk_cms *from, const lk_cms *part, lk_error *why);
lk_status lk_cms_remove_many(lk_cms *cms, lk_keys keys, const uint64_t *weights);

typedef struct {
    lk_cms_shape shape;
    uint64_t seed;
    double epsilon, delta; /* what the shape guarantees */
    double fill;           /* share of counters above zero */
    uint64_t saturated;    /* counters at their maximum */
    uint64_t error_bound;  /* epsilon times the total, rounded up */
} lk_cms_info;

/* Reads every counter. */
lk_cms_info lk_cms_describe(const lk_cms *cms);
uint64_t lk_cms_total(const lk_cms *cms);
size_t lk_cms_memory(const lk_cms *cms);

/* The key's column in each row; returns the depth. */
unsigned lk_cms_columns(const lk_cms *cms, const void *key, size_t size,
                        uint64_t columns[LK_CMS_MAX_DEPTH]);

LK_END

#endif
