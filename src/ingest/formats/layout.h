/* From the start of an input to where its records keep the wanted fields. */
#ifndef LAKAR_INGEST_FORMATS_LAYOUT_H
#define LAKAR_INGEST_FORMATS_LAYOUT_H

#include "ingest/formats/detect.h"

/* Detects the format and binds the query to it. The layout borrows from `names`, which must be
 * freed whether or not this succeeds. */
bool layout_plan(layout *plan, const query *wanted, const sample *start, name_list *names,
                 failure *why);

/* Finds each of `plan->fields` among the names of a detected format. */
bool layout_bind(layout *plan, const name_list *names, failure *why);

#endif
