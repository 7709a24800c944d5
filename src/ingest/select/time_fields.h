/* Which fields of an input hold the time of a record. */
#ifndef LAKAR_INGEST_SELECT_TIME_FIELDS_H
#define LAKAR_INGEST_SELECT_TIME_FIELDS_H

#include "ingest/formats/format.h"

/* Sets `plan->time` for a detected format: what --time names, or else what the sample shows. */
bool choose_time_fields(layout *plan, const sample *start, const name_list *names, failure *why);

#endif
