#include "pages/sections.h"

doc_field structure_cell(lk_part part) {
    return (doc_field){NULL, "Structure",
                       as_words(lk_config_describe(&(lk_config){0}, part).title)};
}

sentence structure_size(lk_part part, const lk_config *config) {
    lk_description sizes = lk_config_describe(config, part);
    return fill_in(sizes.size, &sizes);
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
