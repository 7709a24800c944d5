/* Puts the keys of -e and --keys to the inputs, for `count` and `seen`.
 *
 * From logs the answers are exact, in fixed memory: only the keys asked about are counted. More
 * keys than fit take a pass each round or, from a pipe, the verb's own structures. */
#ifndef LAKAR_CLI_ASK_H
#define LAKAR_CLI_ASK_H

#include "cli/options/request.h"

enum { ASKED_AT_ONCE = 1024 };

/* What is asked: a summary, which may be that of one time bucket, or else buckets that fade. */
typedef struct {
    const job *work;
    const lk_summary *summary;
    const int64_t *time;
    const lk_timeline *fading;
} respondent;

typedef struct {
    void *context;
    /* Receives the keys in order, at most ASKED_AT_ONCE in a call; with buckets, once for each. */
    lk_status (*answer)(void *context, const respondent *asked, lk_keys keys);
    void (*end_round)(void *context); /* optional: the keys so far are about to go */
} key_answers;

bool ask_keys(const options *given, verb_needs needs, key_answers answers, failure *why);

#endif
