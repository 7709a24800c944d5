/* The one way that text gets into a page. */
#ifndef LAKAR_PAGES_DOCUMENT_HTML_H
#define LAKAR_PAGES_DOCUMENT_HTML_H

#include <stdio.h>

/* Safe between tags and inside a quoted attribute. */
static inline void html_text(FILE *out, const char *text) {
    for (; *text; text++) {
        if (*text == '<' || *text == '>' || *text == '&' || *text == '"' || *text == '\'')
            fprintf(out, "&#%d;", *text);
        else
            putc(*text, out);
    }
}

static inline void html_between(FILE *out, const char *opening, const char *text,
                                const char *closing) {
    fputs(opening, out);
    html_text(out, text);
    fputs(closing, out);
}

#endif
