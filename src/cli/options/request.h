/* From the options typed to a job. */
#ifndef LAKAR_CLI_OPTIONS_REQUEST_H
#define LAKAR_CLI_OPTIONS_REQUEST_H

#include "cli/options/options.h"
#include "engine/inputs.h"
#include "ingest/arena.h"

/* Points into itself, so it must stay where it is. */
typedef struct {
    job work;
    input_set inputs; /* all that were named, to be gathered or copied from */
    budget budget;
    topic topics[LK_MAX_MEASURES];
    arena memory;
} request;

/* `kind` is the verb's own question, if it has one. Release `out` with request_free(), also after a
 * failure. */
bool request_init(request *out, const options *given, job_purpose purpose, lk_question_kind kind,
                  failure *why);
void request_free(request *asked);

/* With the key of `fields`, which may be NULL. */
selection selection_from(const options *given, const char *fields);

/* The one -f of a verb that takes no more, or NULL. */
bool only_fields(const options *given, const char **out, failure *why);

bool sizes_from(const options *given, lk_config *out, failure *why);
bool range_from(const options *given, const input_set *inputs, int64_t now, time_range *out,
                failure *why);

/* Adds the topic that these options ask for or, if there is one on the same subject, widens that.
 */
bool add_topic(request *out, const options *given, const char *fields, lk_question_kind kind,
               failure *why);

/* The same for each question of --ask. */
bool add_asked_topics(request *out, const options *given, failure *why);

#endif
