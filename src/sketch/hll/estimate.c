/* From registers to a count: the improved estimator of Ertl, "New cardinality estimation algorithms
 * for HyperLogLog sketches" (2017). It corrects for empty and for full registers in closed form, so
 * it needs no bias tables and has no seam. The paper takes m to be large; this adds the term in
 * 1/m, which is 7% at precision 4. */
#include "sketch/hll/state.h"

#include <math.h>

/* 1 / (2 ln 2). */
#define ALPHA 0.7213475204444817
/* The estimate runs high by this over m: as linear counting does while the registers are empty, and
 * by Flajolet's 3 ln 2 - 1 once none is. The cube root that joins the two is fitted to simulation.
 */
#define BIAS_WHEN_EMPTY 0.5
#define BIAS_WHEN_FILLED 1.08

enum { RANKS = 64, LANES = 4 };

double lk_hll_error_for(unsigned precision) {
    return lk_hll_memory_for(precision) ? 1.04 / sqrt((double)(1U << precision)) : 0;
}

/* A normal error needs 2.576 standard errors. The tails are heavier with few registers. */
double lk__hll_margin(unsigned precision) {
    return (2.6 + 2.0 / (double)(1U << precision)) * lk_hll_error_for(precision);
}

/* Ertl's sigma, for the share of empty registers, which is below 1. */
static double sigma(double x) {
    double sum = x, weight = 1, before;
    do {
        x *= x;
        before = sum;
        sum += x * weight;
        weight *= 2;
    } while (sum != before);
    return sum;
}

/* Ertl's tau, for the share of registers that are not full. */
static double tau(double x) {
    if (x == 0 || x == 1) return 0;
    double sum = 1 - x, weight = 1, before;
    do {
        x = sqrt(x);
        before = sum;
        weight /= 2;
        sum -= (1 - x) * (1 - x) * weight;
    } while (sum != before);
    return sum / 3;
}

static void count_ranks(const lk_hll *hll, uint32_t counts[RANKS]) {
    /* Neighbours are often equal, and would queue for one counter. */
    uint32_t lanes[LANES][RANKS] = {0};
    for (size_t i = 0; i < hll_size(hll); i += LANES)
        for (size_t lane = 0; lane < LANES; lane++) lanes[lane][hll->registers[i + lane]]++;
    for (size_t rank = 0; rank < RANKS; rank++)
        counts[rank] = lanes[0][rank] + lanes[1][rank] + lanes[2][rank] + lanes[3][rank];
}

static double estimate_from(const lk_hll *hll, const uint32_t counts[RANKS]) {
    double m = (double)hll_size(hll), empty = counts[0] / m;
    unsigned full = hll_max_rank(hll);
    double sum = m * tau(1 - counts[full] / m);
    for (unsigned rank = full - 1; rank > 0; rank--) sum = (sum + counts[rank]) / 2;
    sum += m * sigma(empty);
    double bias = BIAS_WHEN_FILLED + (BIAS_WHEN_EMPTY - BIAS_WHEN_FILLED) * cbrt(empty);
    return sum > 0 ? ALPHA * m * (m - bias) / sum : INFINITY;
}

lk_interval lk_hll_count(const lk_hll *hll) {
    if (!hll->registers) {
        double count = (double)hll->listed;
        return (lk_interval){count, count, count, true};
    }
    uint32_t counts[RANKS];
    count_ranks(hll, counts);
    /* There are certainly more keys than the list held, and one for each register in use. */
    double least = fmax((double)hll_list_limit(hll) + 1, (double)(hll_size(hll) - counts[0]));
    double estimate = fmin(fmax(estimate_from(hll, counts), least), 0x1p64);
    double factor = exp(lk__hll_margin(hll->precision));
    return (lk_interval){estimate, fmax(estimate / factor, least), estimate * factor, false};
}

lk_hll_info lk_hll_describe(const lk_hll *hll) {
    lk_hll_info info = {.precision = hll->precision, .seed = hll->seed, .exact = !hll->registers};
    if (info.exact) {
        info.fill = (double)hll->listed / (double)hll_list_limit(hll);
        return info;
    }
    uint32_t counts[RANKS];
    count_ranks(hll, counts);
    info.standard_error = lk_hll_error_for(hll->precision);
    info.fill = 1 - counts[0] / (double)hll_size(hll);
    return info;
}
