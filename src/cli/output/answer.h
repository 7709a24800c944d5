/* Writes the table that answers a question, as a document, and words its remarks. */
#ifndef LAKAR_CLI_OUTPUT_ANSWER_H
#define LAKAR_CLI_OUTPUT_ANSWER_H

#include "cli/options/options.h"
#include "cli/output/media.h"
#include "ingest/time/timestamp.h"

#include <lakar/question.h>

/* Points into itself, so it must stay where it is. */
typedef struct {
    lk_table table; /* for the question to fill */
    const options *given;
    lk_question_kind kind;
    bool by_time;
    uint64_t snapshot; /* optional: the number and the time of a live answer */
    char at[TIME_TEXT];

    uint64_t rows, absent;
    lk_interval headline; /* of distinct keys, or of those in both inputs */

    document doc;
    json_writer json;
    text_state text;
} answer_writer;

void answer_begin(answer_writer *out, const options *given, const lk_question *question);

/* Writes any rows that a terminal has waited for. More may follow. */
void answer_flush(answer_writer *out);

/* `advice` says what would show keys that were left out. */
void answer_remarks(const answer_writer *out, const char *advice);

#endif
