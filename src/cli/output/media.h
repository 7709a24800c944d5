/* The two media of standard output that are not JSON. */
#ifndef LAKAR_CLI_OUTPUT_MEDIA_H
#define LAKAR_CLI_OUTPUT_MEDIA_H

#include "cli/output/grid.h"
#include "pages/document/document.h"

typedef struct {
    text_grid grid;
    char columns[16];
    bool has_header;
} text_state;

/* Headings, wrapped sentences and aligned tables. Zero the state; it must outlive the document. */
document text_document(text_state *state);

/* For a pipe: each row's columns, parted by tabs, and nothing else. */
document columns_document(void);

#endif
