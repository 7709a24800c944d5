/* Parts 7 and 8 of a comparison: filters past their capacity. */
#include "pages/document/chart.h"
#include "pages/sections.h"

static datum load_at(size_t step) {
    return as_factor((double)step / LOAD_STEPS_PER_CAPACITY);
}

static void draw_overload(FILE *canvas, const overload_result *found) {
    chart picture = {.title = "By load",
                     .of_shares = true,
                     .points = LOAD_STEPS,
                     .series = {{"Bloom false positives", .colour = "blue"},
                                {"Cuckoo: keys refused", .colour = "orange"},
                                {"Cuckoo false positives", .colour = "teal"}}};
    for (size_t i = 0; i < LOAD_STEPS; i++) {
        const load_step *step = &found->steps[i];
        const proportion rates[MOST_SERIES] = {step->bloom_false_positives, step->cuckoo_refused,
                                               step->cuckoo_false_positives};
        picture.labels[i] = figure_of("%.16s", show_datum(load_at(i), true).text);
        for (size_t line = 0; line < MOST_SERIES; line++)
            picture.series[line].values[i].upper = rates[line].tries ? rate_of(rates[line]) : 0;
    }
    draw_chart(canvas, &picture);
}

void write_overload(document *doc, const findings *results) {
    const overload_result *found = &results->overload;
    doc_say(doc,
            "Two filters planned for %s at %s were given up to five times as many%s. The Bloom "
            "filter takes them all, and its false positives climb. The cuckoo filter keeps its "
            "rate, and refuses what does not fit.",
            counted(found->capacity, "key").text, percent(results->config.fp_rate).text,
            found->made_up ? figure_of(" (%s made up, as the streams ran out)",
                                       counted(found->made_up, "key").text)
                                 .text
                           : "");
    doc_facts(doc, FIELDS({"capacity", NULL, as_count(found->capacity)},
                          {"made_up", NULL, as_count(found->made_up)}));
    if (doc->canvas) draw_overload(doc->canvas, found);
    doc_open(doc, BLOCK_DETAILS, "steps", "The figures");
    for (size_t i = 0; i < LOAD_STEPS; i++) {
        const load_step *step = &found->steps[i];
        doc_row(doc, NULL,
                FIELDS({"load", "Load", load_at(i)},
                       {"keys", "Keys", as_count(step->cuckoo_refused.tries)},
                       {"bloom_false_positives", "Bloom false positives",
                        as_share(rate_of(step->bloom_false_positives))},
                       {"cuckoo_false_positives", "Cuckoo false positives",
                        as_share(rate_of(step->cuckoo_false_positives))},
                       {"cuckoo_refused", "Cuckoo refused", as_count(step->cuckoo_refused.hits)}));
    }
    doc_close(doc);
}

static void cuckoo_row(document *doc, const char *name, const char *label,
                       const cuckoo_merge_result *found) {
    doc_row(doc, name,
            FIELDS({NULL, "Each filter sized", as_words(label)},
                   {"capacity", "Capacity", as_count(found->capacity)},
                   {"entries", "Entries", as_count(found->entries[0] + found->entries[1])},
                   {"did_not_fit", "Did not fit", as_count(found->did_not_fit)},
                   {"lost", "Lost", as_count(found->lost)},
                   {"merged", "Merged", as_check(found->merged)}));
}

void write_cuckoo_merge(document *doc, const findings *results) {
    doc_say(doc,
            "A cuckoo filter holds entries, not bits, so a merge must find a free slot for each. "
            "Two filters were filled to 90%% of their capacity with different keys and merged%s. "
            "A refused merge changes nothing; the way out is to size every shard for the union.",
            results->tight_cuckoos.merged ? ", which only filters this tiny survive" : "");
    doc_open(doc, BLOCK_TABLE, NULL, NULL);
    cuckoo_row(doc, "sized_for_one", "For its own keys", &results->tight_cuckoos);
    cuckoo_row(doc, "sized_for_both", "For the union", &results->roomy_cuckoos);
    doc_close(doc);
}
