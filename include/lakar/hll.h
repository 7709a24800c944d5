/* HyperLogLog: how many distinct keys. With m = 2^precision it is exact up to m/8 keys, and from
 * there has a standard error of 1.04 / sqrt(m). */
#ifndef LAKAR_HLL_H
#define LAKAR_HLL_H

#include <lakar/common.h>

LK_BEGIN

typedef struct lk_hll lk_hll;

enum { LK_HLL_MIN_PRECISION = 4, LK_HLL_DEFAULT_PRECISION = 16, LK_HLL_MAX_PRECISION = 18 };

/* The most memory that this precision takes (0 if it is out of range), and its standard error. */
size_t lk_hll_memory_for(unsigned precision);
double lk_hll_error_for(unsigned precision);

/* LK_ERANGE, LK_ENOMEM. Release with lk_hll_free(). */
lk_status lk_hll_new(lk_hll **out, unsigned precision, const lk_options *options);
lk_status lk_hll_copy(lk_hll **out, const lk_hll *hll);
void lk_hll_free(lk_hll *hll);

void lk_hll_add(lk_hll *hll, const void *key, size_t size);
void lk_hll_add_int(lk_hll *hll, uint64_t key);
void lk_hll_add_many(lk_hll *hll, lk_keys keys);

lk_interval lk_hll_count(const lk_hll *hll);

/* The union, at the lower of the two precisions. LK_ESEED, LK_ENOMEM. */
lk_status lk_hll_merge(lk_hll *into, const lk_hll *from, lk_error *why);

typedef struct {
    lk_interval a, b, both, either, jaccard;
} lk_overlap;

/* How two sets of keys overlap: exactly if both sketches are exact, else at the lower precision.
 * Two empty sets have a Jaccard index of 1. LK_ESEED, LK_ENOMEM. */
lk_status lk_hll_overlap(const lk_hll *a, const lk_hll *b, lk_overlap *out);

typedef struct {
    unsigned precision;
    uint64_t seed;
    bool exact;
    double standard_error; /* 0 while exact */
    double fill;           /* share of the exact list in use, or of registers above zero */
} lk_hll_info;

lk_hll_info lk_hll_describe(const lk_hll *hll);
size_t lk_hll_memory(const lk_hll *hll);

/* The register that a key selects and the value that it offers. */
typedef struct {
    uint32_t index;
    unsigned rank;
} lk_hll_position;

lk_hll_position lk_hll_register(const lk_hll *hll, const void *key, size_t size);

LK_END

#endif
