/* The part of a report on each structure's memory, fill and present error, with advice. */
#include "pages/sections.h"

#include <math.h>

typedef struct {
    size_t memory;
    double fill; /* not a number if it has no limit */
    datum error;
    figure meaning; /* of the error */
    char advice[512];
} health;

#define ADVISE(state, ...) snprintf((state).advice, sizeof(state).advice, __VA_ARGS__)

static datum in_units(const lk_summary *summary, uint64_t units) {
    return as_amount((lk_amount){units, (uint8_t)lk_summary_describe(summary).scale, false});
}

static health examine_cms(const lk_summary *summary) {
    const lk_cms *cms = lk_summary_cms(summary);
    lk_cms_info info = lk_cms_describe(cms);
    health state = {lk_cms_memory(cms), info.fill, in_units(summary, info.error_bound),
                    .meaning = figure_of("overcount, for all but %s", percent(info.delta).text)};
    if (info.saturated)
        ADVISE(state, "Count-Min has %s, so some counts are only loosely bounded. %s",
               counted(info.saturated, "saturated counter").text,
               info.shape.counter_bits < 64 ? "Save with --counter-bits 64."
                                            : "Sum a field with a larger unit.");
    return state;
}

static health examine_hll(const lk_summary *summary) {
    const lk_hll *hll = lk_summary_hll(summary);
    lk_hll_info info = lk_hll_describe(hll);
    return (health){lk_hll_memory(hll), info.fill, as_share(info.standard_error),
                    .meaning = figure_of(info.exact ? "still exact" : "standard error")};
}

static health examine_top(const lk_summary *summary) {
    const lk_top *top = lk_summary_top_keys(summary);
    lk_top_info info = lk_top_describe(top);
    health state = {lk_top_memory(top), (double)info.keys / (double)info.shape.capacity,
                    in_units(summary, info.ceiling),
                    .meaning = figure_of(info.exact ? "still exact" : "most for a key not kept")};
    lk_entry first = {0};
    lk_top_list(top, &first, 1);
    if (!info.exact && first.count.lower <= info.ceiling)
        ADVISE(state, "Top keys alone cannot tell its heaviest from those that it had to drop. Use "
                      "--exact, or save with a larger --keep.");
    return state;
}

static health examine_bloom(const lk_summary *summary) {
    const lk_bloom *bloom = lk_summary_bloom(summary);
    lk_bloom_info info = lk_bloom_describe(bloom);
    health state = {lk_bloom_memory(bloom), (double)info.bits_set / (double)info.bits,
                    as_share(info.current_fp_rate), .meaning = figure_of("false positives")};
    if (info.over_capacity)
        ADVISE(state,
               "The Bloom filter is past its capacity of %s: its false-positive rate is %s, where "
               "%s was asked for. Save with a larger --capacity.",
               counted(info.capacity, "key").text, percent(info.current_fp_rate).text,
               percent(info.fp_rate).text);
    return state;
}

static health examine_cuckoo(const lk_summary *summary) {
    const lk_cuckoo *cuckoo = lk_summary_cuckoo(summary);
    lk_cuckoo_info info = lk_cuckoo_describe(cuckoo);
    health state = {lk_cuckoo_memory(cuckoo), (double)info.entries / (double)info.slots,
                    as_share(info.current_fp_rate), .meaning = figure_of("false positives")};
    if (info.entries >= info.capacity)
        ADVISE(state,
               "The cuckoo filter has reached its capacity of %s, and will soon refuse keys and "
               "merges. Save with a larger --capacity.",
               counted(info.capacity, "key").text);
    else if (info.saturated)
        ADVISE(state,
               "The cuckoo filter has %s, seen more than %s times: such a key can no longer be "
               "removed.",
               counted(info.saturated, "saturated key").text, grouped(info.max_count).text);
    return state;
}

static health examine_exact(const lk_summary *summary) {
    return (health){lk_exact_memory(lk_summary_exact(summary)), NAN, as_count(0),
                    .meaning = figure_of("always exact")};
}

void write_structures(document *doc, const report_page *page) {
    static const struct {
        lk_part part;
        health (*examine)(const lk_summary *summary);
    } STRUCTURES[] = {{LK_CMS, examine_cms},       {LK_HLL, examine_hll},
                      {LK_TOP, examine_top},       {LK_BLOOM, examine_bloom},
                      {LK_CUCKOO, examine_cuckoo}, {LK_EXACT, examine_exact}};
    enum { COUNT = sizeof STRUCTURES / sizeof *STRUCTURES };
    health states[COUNT] = {0};
    doc_open(doc, BLOCK_SECTION, "structures", "Structures");
    if (page->has_buckets)
        doc_say(doc, "Every time bucket has its own; these are all the buckets merged%s.",
                page->with_cuckoo ? ", and the fullest bucket's cuckoo filter" : "");
    if (lk_summary_describe(page->summary).has_negative)
        doc_say(doc, "Negative weights are counted apart, and add to the memory and errors here.");
    doc_open(doc, BLOCK_TABLE, NULL, NULL);
    for (size_t i = 0; i < COUNT; i++) {
        lk_part part = STRUCTURES[i].part;
        const lk_summary *summary =
            part == LK_CUCKOO && page->with_cuckoo ? page->with_cuckoo : page->summary;
        lk_summary_info info = lk_summary_describe(summary);
        if (!(info.config.parts & part)) continue;
        const health *state = &states[i];
        states[i] = STRUCTURES[i].examine(summary);
        doc_row(doc, lk_part_name(part),
                FIELDS(structure_cell(part),
                       {"size", "Size", as_words(structure_size(part, &info.config).text)},
                       {"memory", "Memory", as_bytes(state->memory)},
                       {"fill", "Fill", as_share(state->fill)},
                       {"error", "Present error", state->error},
                       {"error_is", "", as_words(state->meaning.text)}));
    }
    doc_close(doc);
    for (size_t i = 0; i < COUNT; i++)
        if (states[i].advice[0])
            doc_warn(doc, figure_of("%s_warning", lk_part_name(STRUCTURES[i].part)).text, "%s",
                     states[i].advice);
    doc_close(doc);
}
