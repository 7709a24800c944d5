#include "pages/sections.h"

field structure_cell(lk_part part) {
    static const char *const TITLES[] = {
        [LK_CMS] = "Count-Min",      [LK_HLL] = "HyperLogLog",      [LK_TOP] = "Top keys",
        [LK_BLOOM] = "Bloom filter", [LK_CUCKOO] = "Cuckoo filter", [LK_EXACT] = "Exact table"};
    return (field){NULL, "Structure", as_words(TITLES[part])};
}

figure structure_size(lk_part part, const lk_config *config) {
    switch (part) {
    case LK_CMS:
        return figure_of("%s of %s", counted(config->cms.depth, "row").text,
                         counted(config->cms.width, "counter").text);
    case LK_HLL: return counted(UINT64_C(1) << config->precision, "register");
    case LK_TOP: return figure_of("room for %s", counted(config->top.capacity, "key").text);
    case LK_EXACT: return figure_of("grows with the keys");
    default:
        return figure_of("%s at %s", counted(config->capacity, "key").text,
                         percent(config->fp_rate).text);
    }
}

static datum if_any(const char *text) {
    return text && text[0] ? as_text(text) : no_datum();
}

static shown_datum clause(const char *opening, datum value) {
    shown_datum joined = {0};
    if (value.kind != DATUM_NONE)
        snprintf(joined.text, sizeof joined.text, "%s%.1024s", opening,
                 show_datum(value, false).text);
    return joined;
}

void write_subject(document *doc, lk_subject subject) {
    datum key = if_any(subject.key), weight = if_any(subject.weight), test = if_any(subject.filter);
    datum named = key.kind == DATUM_NONE ? as_words("the whole line") : key;
    doc_say(doc, "%s%s%s", clause("Key: ", named).text, clause("; summing: ", weight).text,
            clause("; where: ", test).text);
    doc_facts(doc, FIELDS({"key", NULL, key}, {"sum", NULL, weight}, {"where", NULL, test}));
}
