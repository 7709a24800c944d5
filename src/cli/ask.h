/* Puts the keys of -e and --keys to the inputs, for `count` and `seen`.
 *
 * From logs the answers are exact, in fixed memory: only the keys asked about are counted. More
 * keys than fit take a pass each round or, from a pipe, the verb's own structures. */
#ifndef LAKAR_CLI_ASK_H
#define LAKAR_CLI_ASK_H

#include "cli/request.h"

enum { ASKED_AT_ONCE = 1024 };

/* Receives the keys in order, at most ASKED_AT_ONCE in a call. */
typedef lk_status (*answer_keys)(void *context, const lk_summary *summary, lk_keys keys);

bool ask_keys(const options *given, verb_needs needs, answer_keys answer, void *context,
              failure *why);

#endif
