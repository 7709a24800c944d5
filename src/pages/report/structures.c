/* The part of a report on each structure's memory, fill and present error, with advice. */
#include "pages/sections.h"

void write_structures(document *doc, const report_chapter *chapter) {
    const lk_survey *survey = &chapter->survey;
    const lk_description *end = survey->parts + survey->part_count;
    doc_open(doc, BLOCK_SECTION, "structures", "Structures");
    if (lk_measure_timeline(chapter->measure))
        doc_say(doc, "Every time bucket has its own; these are all the buckets merged%s.",
                survey->from_fullest
                    ? ", or the fullest one's where a filter might not hold them all"
                    : "");
    if (survey->sum.has_negative)
        doc_say(doc, "Negative weights are counted apart, and add to the memory and errors here.");
    doc_open(doc, BLOCK_TABLE, NULL, NULL);
    for (const lk_description *own = survey->parts; own < end; own++)
        doc_row(doc, lk_part_name(own->part),
                FIELDS(structure_cell(own->part),
                       {"size", "Size", as_words(fill_in(own->size, own).text)},
                       {"memory", "Memory", as_bytes(own->memory)},
                       {"fill", "Fill", as_share(own->fill)},
                       {"error", "Present error", as_fact(own->error)},
                       {"error_is", "", as_words(fill_in(own->error.name, own).text)}));
    doc_close(doc);
    for (const lk_description *own = survey->parts; own < end; own++)
        if (own->warning)
            doc_warn(doc, figure_of("%s_warning", lk_part_name(own->part)).text, "%s",
                     fill_in(own->warning, own).text);
    doc_close(doc);
}
