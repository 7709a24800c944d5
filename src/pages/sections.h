/* Parts of the documents that have files of their own, and wording that they share. */
#ifndef LAKAR_PAGES_SECTIONS_H
#define LAKAR_PAGES_SECTIONS_H

#include "pages/pages.h"

void write_accuracy(document *doc, const findings *results);
void write_merge(document *doc, const findings *results);
void write_union(document *doc, const findings *results);
void write_self_merge(document *doc, const findings *results);
void write_intersection(document *doc, const findings *results);
void write_one_key(document *doc, const findings *results);
void write_overload(document *doc, const findings *results);
void write_cuckoo_merge(document *doc, const findings *results);

void write_structures(document *doc, const report_chapter *chapter);
void write_timeline(document *doc, const history *past, const char *total_label);
void write_movers(document *doc, const history *past);

/* The first cell of a structure's row: its name for people. */
doc_field structure_cell(lk_part part);

/* Such as "5 rows of 27,183 counters". */
sentence structure_size(lk_part part, const lk_config *config);

/* What was counted, in a sentence and in JSON. */
void write_subject(document *doc, lk_subject subject);

#endif
