/* Backslash escapes inside quoted values. */
#ifndef LAKAR_INGEST_FORMATS_ESCAPES_H
#define LAKAR_INGEST_FORMATS_ESCAPES_H

#include "ingest/arena.h"

/* Decodes what Apache, nginx, Go and JSON write: \" \\ \n \t \xHH \uHHHH and the like. Any other
 * backslash stands for itself. */
lk_key decode_escapes(lk_key text, arena *memory);

static inline lk_key decoded_if(bool escaped, lk_key text, arena *memory) {
    return escaped ? decode_escapes(text, memory) : text;
}

#endif
