/* What a structure says of itself, as data and sentences of a document. */
#ifndef LAKAR_PAGES_DOCUMENT_FACTS_H
#define LAKAR_PAGES_DOCUMENT_FACTS_H

#include "pages/document/datum.h"

#include <lakar/parts.h>

datum as_fact(lk_fact fact);

typedef struct {
    char text[512];
} sentence;

/* One of a description's sentences, with its facts in place. */
sentence fill_in(const char *pattern, const lk_description *about);

/* The option that sets a size or a part: "fp_rate" gives "--fp-rate". */
figure option_for(const char *name);

#endif
