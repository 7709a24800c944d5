/* The overlap of two HyperLogLog sketches, by inclusion and exclusion: both = a + b - either.
 *
 * Adding up the three errors would be far too gloomy, since the sketches share their hashes and so
 * err together. Treating a register as the least of exponential draws, the relative errors of two
 * sets correlate by their Jaccard index. That gives the variances below, in units of the squared
 * standard error. They depend on the overlap itself, so an interval is every overlap that could
 * have produced the estimate, as in Wilson's interval for a proportion. */
#include "core/status.h"
#include "sketch/hll/state.h"

#include <math.h>

/* Whole-number ranks correlate less than exponential draws do; measured by simulation. */
#define ROUNDING_ALLOWANCE 1.1
/* Where few registers tell the sets apart, errors are skewed. This many registers' worth is added.
 */
#define SKEW_ALLOWANCE 3.0

enum { BISECTIONS = 60 };

typedef struct {
    double a, b, either; /* as estimated */
    double margin;       /* of a 99% interval, per unit of standard deviation */
} set_pair;

/* The variance of some estimate, if the truth were `value`. */
typedef double (*variance_fn)(const set_pair *sets, double value);

static double square(double x) {
    return x * x;
}

static double variance_of_both(const set_pair *sets, double both) {
    /* A set that was estimated smaller than the overlap must really lie inside the other. */
    double a = fmax(sets->a, both), b = fmax(sets->b, both), either = a + b - both;
    return square(either) - square(a) - square(b) + 2 * a * b * both / either;
}

/* From the variance of both - jaccard * either, which is linear in the estimates. */
static double variance_of_jaccard(const set_pair *sets, double jaccard) {
    double either = (sets->a + sets->b) / (1 + jaccard), both = jaccard * either;
    set_pair fitted = *sets;
    fitted.a = fmin(fmax(sets->a, both), either);
    fitted.b = either + both - fitted.a;
    double covariance = square(fitted.a) + square(fitted.b) - square(either);
    return (variance_of_both(&fitted, both) - 2 * jaccard * covariance + square(both)) /
           square(sets->either);
}

/* The truth furthest towards `limit` that is within its own margin, and `slack`, of `estimate`. */
static double furthest(const set_pair *sets, variance_fn variance, double estimate, double slack,
                       double limit) {
    double near = estimate, far = limit;
    for (int step = 0; step < BISECTIONS; step++) {
        double middle = (near + far) / 2, miss = fabs(middle - estimate) - slack;
        if (miss <= 0 || square(miss / sets->margin) <= variance(sets, middle))
            near = middle;
        else
            far = middle;
    }
    return far;
}

static lk_interval exactly(double value) {
    return (lk_interval){value, value, value, true};
}

static lk_interval interval_of(const set_pair *sets, variance_fn variance, double estimate,
                               double slack, double most) {
    estimate = fmin(estimate, most);
    return (lk_interval){estimate, furthest(sets, variance, estimate, slack, 0),
                         furthest(sets, variance, estimate, slack, most), false};
}

/* Moves the estimate, and the interval only as far as it must go to hold that. */
static void move_estimate(lk_interval *interval, double estimate) {
    *interval = (lk_interval){estimate, fmin(interval->lower, estimate),
                              fmax(interval->upper, estimate), false};
}

static void overlap_exactly(const lk_hll *a, const lk_hll *b, lk_overlap *out) {
    uint64_t hashes[BATCH_MAX];
    size_t both = 0;
    for (size_t cursor = 0, count; (count = lk__hll_list_next(a, &cursor, hashes));)
        for (size_t i = 0; i < count; i++) both += lk__hll_list_holds(b, hashes[i]);
    size_t either = a->listed + b->listed - both;
    out->both = exactly((double)both);
    out->either = exactly((double)either);
    out->jaccard = exactly(either ? (double)both / (double)either : 1);
}

static lk_status count_at(unsigned precision, const lk_hll *a, const lk_hll *b, lk_interval *out) {
    lk_hll *sketch;
    lk_status status = lk__hll_union(&sketch, a, b, precision);
    if (status) return status;
    *out = lk_hll_count(sketch);
    lk_hll_free(sketch);
    return LK_OK;
}

/* `out` comes with `a` and `b`, each at its own precision. */
static lk_status estimate_overlap(const lk_hll *a, const lk_hll *b, lk_overlap *out) {
    /* Errors cancel only at one precision. */
    unsigned precision = a->precision < b->precision ? a->precision : b->precision;
    lk_interval in_a, in_b;
    lk_status status = count_at(precision, a, NULL, &in_a);
    if (!status) status = count_at(precision, b, NULL, &in_b);
    if (!status) status = count_at(precision, a, b, &out->either);
    if (status) return status;

    set_pair sets = {in_a.estimate, in_b.estimate, out->either.estimate,
                     ROUNDING_ALLOWANCE * lk__hll_margin(precision)};
    double both = fmax(sets.a + sets.b - sets.either, 0),
           slack = SKEW_ALLOWANCE / (1U << precision);
    double smaller = fmin(out->a.upper, out->b.upper), larger = fmax(out->a.lower, out->b.lower);
    out->both = interval_of(&sets, variance_of_both, both, slack * sets.either, smaller);
    out->jaccard = interval_of(&sets, variance_of_jaccard, both / sets.either, slack,
                               fmin(smaller / larger, 1));

    /* The finer sketch's own count could otherwise be under the overlap or over the union. */
    move_estimate(&out->both, fmin(both, fmin(out->a.estimate, out->b.estimate)));
    move_estimate(&out->either, fmax(sets.either, fmax(out->a.estimate, out->b.estimate)));
    return LK_OK;
}

lk_status lk_hll_overlap(const lk_hll *a, const lk_hll *b, lk_overlap *out) {
    lk_status status = lk__check_seeds(a->seed, b->seed, NULL);
    if (status) return status;
    lk_overlap overlap = {.a = lk_hll_count(a), .b = lk_hll_count(b)};
    if (overlap.a.exact && overlap.b.exact) {
        overlap_exactly(a, b, &overlap);
    } else if (overlap.a.upper == 0 || overlap.b.upper == 0) {
        overlap.either = overlap.a.exact ? overlap.b : overlap.a;
        overlap.both = overlap.jaccard = exactly(0);
    } else {
        status = estimate_overlap(a, b, &overlap);
    }
    if (!status) *out = overlap;
    return status;
}
