/* Parts 2 to 5 of a comparison: merging, the union, merging twice, and intersecting. */
#include "pages/document/chart.h"
#include "pages/sections.h"

typedef enum { BLOOM_BITS, HLL_COUNT, CMS_TOTAL, CMS_ESTIMATE, GAUGES } gauge;

static const struct {
    const char *name;
    lk_part part;
    const char *merge_and_figure;
} GAUGE[GAUGES] = {
    {"bloom", LK_BLOOM, "OR: bits set"},
    {"hll", LK_HLL, "max: distinct keys"},
    {"cms", LK_CMS, "sum: total"},
    {"cms_key", LK_CMS, "sum: the key of part 6"},
};

static datum figure_in(const reading *figures, gauge which) {
    switch (which) {
    case BLOOM_BITS: return as_count(figures->bloom_bits_set);
    case HLL_COUNT: return without_range(as_interval(figures->hll_count));
    case CMS_TOTAL: return as_amount(figures->cms_total);
    default: return as_upper_bound(as_amount(figures->cms_estimate));
    }
}

static bool check_of(const byte_checks *checks, gauge which) {
    return which == BLOOM_BITS ? checks->bloom : which == HLL_COUNT ? checks->hll : checks->cms;
}

static doc_field merge_cell(gauge which) {
    return (doc_field){NULL, "Merge: figure", as_words(GAUGE[which].merge_and_figure)};
}

void write_merge(document *doc, const findings *results) {
    const merge_result *found = &results->merge;
    doc_say(doc, "A and B were sketched apart and merged. A third structure was built from A "
                 "followed by B; it and the merge were both saved, and the two files compared byte "
                 "for byte. Where they are the same, splitting the work among servers costs no "
                 "accuracy.");
    doc_open(doc, BLOCK_TABLE, NULL, NULL);
    for (gauge which = BLOOM_BITS; which < GAUGES; which++)
        doc_row(doc, GAUGE[which].name,
                FIELDS(structure_cell(GAUGE[which].part), merge_cell(which),
                       {"a", "A", figure_in(&found->of[STREAM_A], which)},
                       {"b", "B", figure_in(&found->of[STREAM_B], which)},
                       {"merged", "Merged", figure_in(&found->merged, which)},
                       {"same_bytes", "Same bytes",
                        as_check(check_of(&found->equals_one_pass, which))}));
    doc_close(doc);
}

static void union_row(document *doc, const char *name, const char *label, uint64_t truth,
                      lk_interval estimate) {
    double error = ((double)in_whole_keys(estimate).count - (double)truth) / (double)truth;
    doc_row(doc, name,
            FIELDS({NULL, "Distinct keys", as_words(label)}, {"exact", "Exact", as_count(truth)},
                   {"estimate", "HyperLogLog", as_interval(estimate)},
                   {"error", "Error", as_share(error)}));
}

void write_union(document *doc, const findings *results) {
    const uint64_t *keys = results->keys.in, shared = results->keys.in_both;
    const merge_result *found = &results->merge;
    if (shared)
        doc_say(doc,
                "Adding the distinct keys of A to those of B would count %s twice. The merged "
                "HyperLogLog counts each key once, without knowing which are shared. An estimate "
                "comes with its 99%% interval.",
                counted(shared, "shared key").text);
    else
        doc_say(doc,
                "These streams share no key, so here the union is just the sum of the two. The "
                "merged HyperLogLog would count a shared key once. An estimate comes with its "
                "99%% interval.");
    if (doc->canvas) draw_overlap(doc->canvas, keys[STREAM_A], keys[STREAM_B], shared);
    doc_open(doc, BLOCK_TABLE, NULL, NULL);
    union_row(doc, "a", "In A", keys[STREAM_A], found->of[STREAM_A].hll_count);
    union_row(doc, "b", "In B", keys[STREAM_B], found->of[STREAM_B].hll_count);
    union_row(doc, "either", "In either (merged)", keys[ONE_PASS], found->merged.hll_count);
    doc_close(doc);
}

void write_self_merge(document *doc, const findings *results) {
    const merge_result *found = &results->merge;
    doc_say(doc, "Each structure was merged with a copy of itself, as happens when a server's file "
                 "arrives twice. OR and max change nothing, but a sum doubles every count. That is "
                 "why lakar merge refuses a shard that is already inside.");
    doc_open(doc, BLOCK_TABLE, NULL, NULL);
    for (gauge which = BLOOM_BITS; which < GAUGES; which++)
        doc_row(doc, GAUGE[which].name,
                FIELDS(structure_cell(GAUGE[which].part), merge_cell(which),
                       {"before", "Before", figure_in(&found->of[ONE_PASS], which)},
                       {"after", "After", figure_in(&found->twice, which)},
                       {"same_bytes", "Same bytes",
                        as_check(check_of(&found->twice_equals_once, which))}));
    doc_close(doc);
}

static datum passed(proportion keys) {
    return as_tally(keys.hits, keys.tries);
}

static void intersection_row(document *doc, const char *name, const char *label,
                             const intersection_filter *filter) {
    doc_row(doc, name,
            FIELDS({NULL, "Filter", as_words(label)},
                   {"bits_set", "Bits set", as_count(filter->bits_set)},
                   {"lost", "Keys lost", as_count(filter->lost)},
                   {"passed_in_one", "False positives: one stream", passed(filter->passed_in_one)},
                   {"passed_in_neither", "False positives: neither",
                    passed(filter->passed_in_neither)}));
}

void write_intersection(document *doc, const findings *results) {
    const intersection_result *found = &results->intersection;
    doc_say(doc,
            "ANDing the filters of A and B keeps every shared key, but also each bit that "
            "different keys happened to set on both sides. %s",
            found->same_bytes
                ? "On these streams no such bit is left over, so the result equals a filter built "
                  "from the shared keys. Do not count on that: it takes very few keys, a full "
                  "filter, or one stream that lies within the other."
                : "So the result is not the filter that the shared keys would build. A key of one "
                  "stream has all its bits on that side already, which makes it a likelier false "
                  "positive than a key of neither.");
    doc_facts(doc,
              FIELDS({"in_both", "Keys in both", as_count(results->keys.in_both)},
                     {"in_one", "Keys in one only", as_count(found->anded.passed_in_one.tries)},
                     {"same_bytes", "Same bytes", as_check(found->same_bytes)}));
    doc_open(doc, BLOCK_TABLE, NULL, NULL);
    intersection_row(doc, "anded", "A AND B", &found->anded);
    intersection_row(doc, "built", "Built from the shared keys", &found->built);
    doc_close(doc);
}
