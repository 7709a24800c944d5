/* Each question has one sketch, which is sized for an error. A memory budget is met by searching
 * the errors. The exact table takes over where it is smaller, or where no sketch will do. */
#include "cli/verbs/advice.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* A 99% interval spans this many standard errors each way. */
#define STANDARD_ERRORS_99 2.576

/* A 48-bit address space. */
#define LARGEST_PLAN (SIZE_MAX >> 16)

/* Errors that are short to type, falling: step 0 is 0.99, then 0.98, ... 0.1, 0.099, ... 1e-19. */
enum { STEPS_PER_DECADE = 90, STEPS = 19 * STEPS_PER_DECADE, HALF = 49 };

/* Read from text, as the option will be, so that both give the same sizes. */
static double error_at(int step) {
    return strtod(
        figure_of("%de-%d", 99 - step % STEPS_PER_DECADE, 2 + step / STEPS_PER_DECADE).text, NULL);
}

double round_share_down(double share) {
    int step = 0;
    while (step + 1 < STEPS && error_at(step) > share) step++;
    return error_at(step);
}

static choice count_min(const requirements *wanted, double error) {
    choice made = {.part = LK_CMS, .error = error};
    lk_cms_shape shape;
    if (lk_cms_shape_for(&shape, error, LK_DEFAULT_DELTA)) return made;
    /* Narrow counters, if they would hold twice the events expected. */
    bool narrow = wanted->events && wanted->events <= UINT32_MAX / 2;
    if (narrow) shape.counter_bits = 32;
    made.memory = lk_cms_memory_for(shape);
    made.options =
        figure_of("--with cms --epsilon %.15g%s", error, narrow ? " --counter-bits 32" : "");
    return made;
}

static size_t cuckoo_memory(uint64_t keys, double rate, uint64_t *max_count) {
    lk_cuckoo *smallest;
    if (lk_cuckoo_new(&smallest, 1, rate, NULL)) return 0;
    *max_count = lk_cuckoo_describe(smallest).max_count;
    lk_cuckoo_free(smallest);
    return lk_cuckoo_memory_for(keys, rate);
}

static choice filter(const requirements *wanted, double error) {
    choice made = {.part = wanted->removes ? LK_CUCKOO : LK_BLOOM, .error = error};
    made.memory = wanted->removes ? cuckoo_memory(wanted->keys, error, &made.max_count)
                                  : lk_bloom_memory_for(wanted->keys, error);
    made.options = figure_of("--with %s --capacity %" PRIu64 " --fp-rate %.15g",
                             lk_part_name(made.part), wanted->keys, error);
    return made;
}

static double interval_at(unsigned precision) {
    return STANDARD_ERRORS_99 * lk_hll_error_for(precision);
}

static choice hyperloglog(const requirements *wanted, double error) {
    (void)wanted;
    for (unsigned precision = LK_HLL_MIN_PRECISION; precision <= LK_HLL_MAX_PRECISION; precision++)
        if (interval_at(precision) <= error)
            return (choice){.part = LK_HLL,
                            .memory = lk_hll_memory_for(precision),
                            .error = interval_at(precision),
                            .exact_up_to = (UINT64_C(1) << precision) / 8,
                            .options = figure_of("--with hll --precision %u", precision)};
    return (choice){.part = LK_HLL};
}

/* Tracking four times the keys that it keeps, the table errs by at most total / keep; a key that
 * the file leaves out may have as much again. */
static choice top_keys(const requirements *wanted, double error) {
    double keep = ceil(2 / error - 1e-6);
    choice made = {.part = LK_TOP, .error = error};
    if (keep > UINT32_MAX) return made;
    size_t tracked = 4 * (size_t)keep;
    made.memory =
        lk_top_memory_for((lk_top_shape){(size_t)keep, tracked, tracked * wanted->key_size});
    made.options = figure_of("--with top --keep %.0f", keep);
    return made;
}

static choice sketch_for(const requirements *wanted, double error) {
    static choice (*const sketches[QUESTIONS])(const requirements *,
                                               double) = {[FREQUENCY] = count_min,
                                                          [MEMBERSHIP] = filter,
                                                          [DISTINCT] = hyperloglog,
                                                          [HEAVIEST] = top_keys};
    return sketches[wanted->asked](wanted, error);
}

/* That of the sizes which every verb uses by default. */
static double usual_error(question asked) {
    if (asked == FREQUENCY) return LK_DEFAULT_EPSILON;
    if (asked == MEMBERSHIP) return LK_DEFAULT_FP_RATE;
    return asked == DISTINCT ? interval_at(LK_HLL_DEFAULT_PRECISION) : 2.0 / LK_DEFAULT_KEEP;
}

static bool fits(const requirements *wanted, size_t memory) {
    return memory && (!wanted->memory || memory <= wanted->memory);
}

/* The most accurate sketch within the budget or, if none is, the one with an error of a half. */
static choice best_within_budget(const requirements *wanted) {
    int fitting = HALF, failing = STEPS;
    while (failing - fitting > 1) {
        int step = (fitting + failing) / 2;
        if (fits(wanted, sketch_for(wanted, error_at(step)).memory))
            fitting = step;
        else
            failing = step;
    }
    return sketch_for(wanted, error_at(fitting));
}

/* Why the sketch will not do, or NULL if it will. */
static const char *objection_to(const requirements *wanted, const choice *sketch) {
    if (wanted->wants_exact) return "an exact table is required: every sketch can err";
    if (wanted->removes && sketch->part == LK_HLL)
        return "an exact table is required: HyperLogLog cannot forget a key";
    if (wanted->removes && sketch->part == LK_TOP)
        return "an exact table is required: top keys cannot forget a key";
    if (!sketch->memory) return "an exact table is required: no sketch reaches this error";
    if (sketch->part == LK_CUCKOO && wanted->keys &&
        wanted->events / wanted->keys > sketch->max_count)
        return "an exact table is required: these keys repeat more often than a cuckoo filter can "
               "count";
    return NULL;
}

static bool over_budget(const requirements *wanted, const advice *found, failure *why) {
    figure needed = byte_size(found->chosen.memory), budget = byte_size(wanted->memory);
    if (found->exact_is_required)
        return failed(why, "%s; it takes %s, more than the budget of %s; raise --memory",
                      found->reason, needed.text, budget.text);
    choice best = best_within_budget(wanted);
    if (!fits(wanted, best.memory))
        return failed(why, "nothing useful fits %s: even an error of %s takes %s; raise --memory",
                      budget.text, percent(best.error).text, byte_size(best.memory).text);
    return failed(why,
                  "this error takes %s, more than the budget of %s; raise --memory, or accept an "
                  "error of %s by leaving out --error",
                  needed.text, budget.text, percent(best.error).text);
}

bool advise(const requirements *wanted, advice *out, failure *why) {
    bool by_budget = wanted->memory && !(wanted->error > 0);
    choice sketch = by_budget ? best_within_budget(wanted)
                              : sketch_for(wanted, wanted->error > 0 ? wanted->error
                                                                     : usual_error(wanted->asked));
    choice exact = {.part = LK_EXACT, .options = figure_of("--exact")};
    if (wanted->keys) exact.memory = lk_exact_memory_for(wanted->keys, wanted->key_size);

    *out = (advice){
        .chosen = exact, .reason = objection_to(wanted, &sketch), .exact_memory = exact.memory};
    out->exact_is_required = out->reason != NULL;
    out->exact_is_smaller = exact.memory && exact.memory <= sketch.memory;
    if (!out->reason && by_budget && fits(wanted, exact.memory))
        out->reason = "an exact table fits the budget";
    if (!out->reason && out->exact_is_smaller)
        out->reason = "an exact table is smaller than a sketch with this error";
    if (!out->reason) {
        out->chosen = sketch;
        out->reason = by_budget ? "the least error within the budget"
                      : wanted->error > 0
                          ? "sized for the error asked"
                          : "the default error; choose another with --error or --memory";
    }
    if (out->chosen.memory > LARGEST_PLAN)
        return failed(why,
                      "no machine could hold this; plan for fewer keys, or allow a larger --error");
    return !out->chosen.memory || fits(wanted, out->chosen.memory) || over_budget(wanted, out, why);
}
