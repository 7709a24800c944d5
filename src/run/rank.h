/* The heaviest keys of what was gathered, with exact counts wherever they can be had. */
#ifndef LAKAR_RUN_RANK_H
#define LAKAR_RUN_RANK_H

#include "run/gather.h"

/* Recounts in a second pass if one did not prove the counts and the inputs can be read again.
 * Where they cannot, rows that are mostly error are left out. */
bool rank_keys(const job *work, const gathered *inputs, size_t limit, lk_ranking *out,
               failure *why);

#endif
