/* The outline of a comparison. */
#include "pages/sections.h"

static void write_streams(document *doc, const comparison_page *page) {
    const findings *results = &page->results;
    if (page->names[STREAM_A]) {
        datum a = as_text(page->names[STREAM_A]), b = as_text(page->names[STREAM_B]);
        doc_say(doc, "A is %s and B is %s. Every figure below was measured on them.",
                show_datum(a, false).text, show_datum(b, false).text);
        doc_facts(doc, FIELDS({"a", NULL, a}, {"b", NULL, b}));
        write_subject(doc, page->subject);
    } else {
        doc_say(doc, "A and B are two built-in streams of page views, and every figure below was "
                     "measured on them. To see your own data here, name two logs: lakar compare "
                     "A.log B.log");
    }
    doc_facts(doc, FIELDS({"records_a", "Records in A", as_count(results->records[STREAM_A])},
                          {"records_b", "Records in B", as_count(results->records[STREAM_B])},
                          {"distinct", "Distinct keys", as_count(results->keys.in[ONE_PASS])},
                          {"capacity", "Filter capacity", as_count(results->config.capacity)},
                          {"seed", NULL, as_count(results->seed)}));
    if (results->keys.in[ONE_PASS] == 0)
        doc_warn(doc, "empty_warning",
                 "Both streams are empty, so the checks on them show nothing.");
}

void write_comparison(document *doc, const comparison_page *page) {
    static const struct {
        const char *name, *title;
        void (*write)(document *doc, const findings *results);
    } PARTS[] = {
        {"accuracy", "One stream, six structures", write_accuracy},
        {"merge", "Merging equals one pass", write_merge},
        {"union", "Distinct keys in the union", write_union},
        {"self_merge", "Merging with itself", write_self_merge},
        {"intersection", "Intersecting Bloom filters", write_intersection},
        {"one_key", "One key, four structures", write_one_key},
        {"overload", "Past the planned size", write_overload},
        {"cuckoo_merge", "Cuckoo filters have no lossless merge", write_cuckoo_merge},
    };
    doc_open(doc, BLOCK_DOCUMENT, NULL, "Sketches beside the exact answer");
    doc_open(doc, BLOCK_CHAPTER, NULL, NULL);
    write_streams(doc, page);
    for (size_t i = 0; i < sizeof PARTS / sizeof *PARTS; i++) {
        doc_open(doc, BLOCK_SECTION, PARTS[i].name,
                 figure_of("%zu. %s", i + 1, PARTS[i].title).text);
        PARTS[i].write(doc, &page->results);
        doc_close(doc);
    }
    doc_close(doc);
    doc_close(doc);
}
