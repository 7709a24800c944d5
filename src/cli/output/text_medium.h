/* A document as headings, wrapped sentences and aligned tables on standard output. */
#ifndef LAKAR_CLI_OUTPUT_TEXT_MEDIUM_H
#define LAKAR_CLI_OUTPUT_TEXT_MEDIUM_H

#include "cli/output/grid.h"
#include "pages/document/document.h"

typedef struct {
    table grid;
    char columns[16];
} text_state;

/* Zero the state; it must outlive the document. */
document text_document(text_state *state);

#endif
