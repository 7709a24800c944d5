/* JSON that is not JSON Lines. */
#ifndef LAKAR_INGEST_FORMATS_JSON_H
#define LAKAR_INGEST_FORMATS_JSON_H

#include "ingest/formats/format.h"

/* Fails if the sample is one array, or objects spread over lines. */
bool check_json_shape(const sample *start, failure *why);

#endif
