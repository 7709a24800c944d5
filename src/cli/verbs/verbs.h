/* The table of verbs. Those that ask about keys are in look_up.c, the other questions in ask.c, and
 * the rest in the file of their name. */
#ifndef LAKAR_CLI_VERBS_VERBS_H
#define LAKAR_CLI_VERBS_VERBS_H

#include "cli/options/options.h"

typedef enum { EXIT_YES = 0, EXIT_NO = 1, EXIT_ERROR = 2 } exit_code;

static inline exit_code exit_for(bool ok) {
    return ok ? EXIT_YES : EXIT_ERROR;
}

/* With EXIT_ERROR, `why` is printed. */
typedef exit_code verb_function(const options *given, failure *why);

typedef struct {
    const char *name;
    verb_function *run;
    unsigned groups;
    const char *usage;
    const char *summary;
    const char *details;
    const char *example;
} verb;

/* Ends with an entry that has no name. */
extern const verb VERB_TABLE[];

verb_function run_top;
verb_function run_count;
verb_function run_distinct;
verb_function run_seen;
verb_function run_save;
verb_function run_merge;
verb_function run_remove;
verb_function run_diff;
verb_function run_overlap;
verb_function run_info;
verb_function run_plan;
verb_function run_report;
verb_function run_compare;
verb_function run_peek;

#endif
