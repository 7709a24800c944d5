/* Sends a document where the options say: a page to -o, and JSON or text to standard output. */
#ifndef LAKAR_CLI_OUTPUT_PUBLISH_H
#define LAKAR_CLI_OUTPUT_PUBLISH_H

#include "cli/options/options.h"
#include "cli/output/media.h"
#include "engine/inputs.h"

typedef struct {
    void (*write)(document *doc, const void *content);
    const void *content;
    bool prints_text; /* unless standard output gets JSON or the page */
} publication;

typedef struct {
    json_writer json;
    text_state text;
    document doc;
} printer;

/* A document on standard output, as JSON or text. It lasts as long as `out`. */
document *open_printer(printer *out, const options *given);

/* Fails, before any work is done, if publish() could not do as asked. */
bool can_publish(const options *given, const input_set *inputs, failure *why);

bool publish(const options *given, publication what, failure *why);

#endif
