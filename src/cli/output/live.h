/* Answers a question once or, with --live, again and again while the input is read. */
#ifndef LAKAR_CLI_OUTPUT_LIVE_H
#define LAKAR_CLI_OUTPUT_LIVE_H

#include "base/json.h"
#include "cli/options/request.h"

typedef bool answer_function(const options *given, const job *work, gathered *inputs, failure *why);

bool gather_and_answer(const options *given, job *work, answer_function *answer, failure *why);

/* These begin a row of an answer, with the start of its bucket if `time` is not NULL. A JSON row
 * also gets the snapshot that it belongs to. */
json_writer begin_json_row(const int64_t *time);
void begin_text_row(const int64_t *time, const char *separator);

#endif
