/* Where the records of a detected format keep the wanted fields. */
#ifndef LAKAR_INGEST_FORMATS_LAYOUT_H
#define LAKAR_INGEST_FORMATS_LAYOUT_H

#include "ingest/formats/format.h"

/* Finds each of `plan->fields` among the names of its format. */
bool layout_bind(layout *plan, const name_list *names, failure *why);

/* The same for only the fields at these places, once they are bound. */
layout layout_narrowed(const layout *plan, uint32_t places);

#endif
