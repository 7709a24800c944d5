/* From the start of an input to the layout in which it is read. */
#ifndef LAKAR_INGEST_SELECT_PLANNING_H
#define LAKAR_INGEST_SELECT_PLANNING_H

#include "ingest/formats/detect.h"

/* Detects the format and binds the query to it. The layout borrows from `names`, which must be
 * freed whether or not this succeeds. */
bool layout_plan(layout *plan, const query *wanted, const sample *start, name_list *names,
                 failure *why);

#endif
