/* Regular expressions over bytes, through PCRE2. */
#ifndef LAKAR_INGEST_SELECT_PATTERN_H
#define LAKAR_INGEST_SELECT_PATTERN_H

#include "base/failure.h"
#include "ingest/text.h"

enum { GROUP_LIMIT = 255 };

typedef struct pattern pattern; /* shared by threads */
typedef struct matcher matcher; /* one thread's; holds its last match */

/* `option` is for the message. */
pattern *pattern_new(const char *option, lk_key text, failure *why);
void pattern_free(pattern *regex);
size_t pattern_group_count(const pattern *regex);

/* Groups count from 1. NULL if it has no name. */
const char *pattern_group_name(const pattern *regex, size_t group);

matcher *matcher_new(void);
void matcher_free(matcher *state);

typedef enum { MATCH_NO, MATCH_YES, MATCH_GAVE_UP } match_result;

#define GAVE_UP_MESSAGE "the regular expression backtracks too much on this record; simplify it"

match_result pattern_match(const pattern *regex, matcher *state, lk_key text);

/* Group 0 is the whole match. ABSENT if the group took no part. */
lk_key matcher_group(const matcher *state, size_t group);

#endif
