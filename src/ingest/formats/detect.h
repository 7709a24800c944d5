/* Chooses the format of an input from its first lines. */
#ifndef LAKAR_INGEST_FORMATS_DETECT_H
#define LAKAR_INGEST_FORMATS_DETECT_H

#include "ingest/formats/format.h"

/* `text` is the start of an input, or all of it if `whole`. */
void sample_take(sample *out, lk_key text, bool whole);

/* Sets the format, forced or detected, with its dialect and header, and lists its names. `plan`
 * holds a query and its fields. Unless `thorough`, a format is looked for only as far as numbered
 * fields depend on it. */
bool detect_format(layout *plan, const sample *start, bool thorough, name_list *names,
                   failure *why);

#endif
