/* Part 1 of a comparison: what each structure costs, and its error beside its promise. */
#include "pages/sections.h"

#include <math.h>

static void write_memory(document *doc, const findings *results) {
    const accuracy_result *found = &results->accuracy;
    const struct {
        lk_part part;
        const char *question;
        size_t memory;
    } rows[] = {
        {LK_CMS, "how often?", found->cms.memory},
        {LK_HLL, "how many?", found->hll.memory},
        {LK_BLOOM, "was it seen?", found->bloom.memory},
        {LK_CUCKOO, "was it seen?", found->cuckoo.memory},
        {LK_TOP, "which are heaviest?", found->top.memory},
        {LK_EXACT, "all of these", found->exact_memory},
    };
    enum { ROWS = sizeof rows / sizeof *rows };
    lk_config config = results->config;
    config.top = found->top.info.shape;
    double largest = 0;
    for (size_t i = 0; i < ROWS; i++) largest = fmax(largest, (double)rows[i].memory);
    doc_open(doc, BLOCK_TABLE, "structures", NULL);
    for (size_t i = 0; i < ROWS; i++) {
        double share = (double)rows[i].memory / largest;
        doc_row(doc, lk_part_name(rows[i].part),
                FIELDS(structure_cell(rows[i].part), {NULL, "Answers", as_words(rows[i].question)},
                       {"size", "Size", as_words(structure_size(rows[i].part, &config).text)},
                       {"memory", "Memory", as_bytes(rows[i].memory)},
                       {NULL, "", as_bar(share, share)}));
    }
    doc_close(doc);
}

static void error_row(document *doc, const char *name, lk_part part, const char *what,
                      datum measured, datum promised, datum is_kept) {
    doc_row(doc, name,
            FIELDS(structure_cell(part), {NULL, "Error", as_words(what)},
                   {"measured", "Measured", measured}, {"promised", "Promised", promised},
                   {"within", "Within", is_kept}));
}

/* For what must never happen. */
static void fault_row(document *doc, const char *name, lk_part part, const char *what,
                      uint64_t faults) {
    error_row(doc, name, part, what, as_count(faults), as_count(0), as_check(faults == 0));
}

static void rate_row(document *doc, const char *name, lk_part part, const char *what,
                     double measured, double promised) {
    error_row(doc, name, part, what, as_share(measured), as_share(promised),
              isfinite(measured) ? as_check(measured <= promised) : no_datum());
}

static void write_cms_errors(document *doc, const accuracy_result *found) {
    fault_row(doc, "cms_undercounted", LK_CMS, "keys counted too low", found->cms.undercounted);
    error_row(doc, "cms_overcount", LK_CMS, "largest overcount, and the bound",
              as_amount(found->cms.worst_overcount), as_amount(found->cms.bound), no_datum());
    rate_row(doc, "cms_over_bound", LK_CMS, "keys past that bound", rate_of(found->cms.over_bound),
             found->cms.info.delta);
}

/* The promise is the interval's reach on the side where the truth lies. */
static void write_hll_error(document *doc, lk_interval count, double truth) {
    double end = truth > count.estimate ? count.upper : count.lower;
    rate_row(doc, "hll_error", LK_HLL, "error of the count (99% interval)",
             fabs(count.estimate - truth) / truth, fabs(count.estimate - end) / truth);
}

static void write_filter_errors(document *doc, lk_part part, const filter_accuracy *found,
                                double fp_rate) {
    const char *name = lk_part_name(part);
    fault_row(doc, figure_of("%s_false_negatives", name).text, part, "false negatives",
              found->lost);
    rate_row(doc, figure_of("%s_false_positives", name).text, part, "false positives",
             rate_of(found->false_positives), fp_rate);
}

static void write_top_errors(document *doc, const accuracy_result *found) {
    fault_row(doc, "top_outside_bounds", LK_TOP, "keys outside their bounds",
              found->top.outside_bounds);
    lk_amount worst = found->top.worst_overcount, widest = found->top.widest_range;
    error_row(doc, "top_overcount", LK_TOP,
              figure_of("largest overcount in its first %zu", found->top.leaders).text,
              as_amount(worst), as_amount(widest), as_check(lk_amount_compare(worst, widest) <= 0));
}

void write_accuracy(document *doc, const findings *results) {
    const accuracy_result *found = &results->accuracy;
    uint64_t keys = results->keys.in[ONE_PASS], strangers = found->bloom.false_positives.tries;
    doc_say(doc,
            "A followed by B went through every structure, and each of the %s was then looked up "
            "and held against the exact table. False positives were counted on %s that are in "
            "neither stream. A promised percentage is a probability, so one run can narrowly miss "
            "it.",
            counted(keys, "key").text, counted(strangers, "made-up key").text);
    doc_facts(doc, FIELDS({"probes", NULL, as_count(strangers)},
                          {"cuckoo_left_out", NULL, as_count(found->cuckoo_left_out)}));
    write_memory(doc, results);
    doc_open(doc, BLOCK_TABLE, "errors", "Error measured, beside the most that is promised");
    write_cms_errors(doc, found);
    write_hll_error(doc, found->hll.count, (double)keys);
    write_filter_errors(doc, LK_BLOOM, &found->bloom, results->config.fp_rate);
    write_filter_errors(doc, LK_CUCKOO, &found->cuckoo, results->config.fp_rate);
    write_top_errors(doc, found);
    doc_close(doc);
    if (keys > results->config.capacity)
        doc_warn(doc, "capacity_warning",
                 "The filters were planned for %s and given %s, so their rates are no longer "
                 "promised, and the cuckoo filter left out %s. Raise --capacity.",
                 counted(results->config.capacity, "key").text, grouped(keys).text,
                 counted(found->cuckoo_left_out, "key").text);
}
