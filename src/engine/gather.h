/* The engine's two steps: inputs to a book, and a question to a table. */
#ifndef LAKAR_ENGINE_GATHER_H
#define LAKAR_ENGINE_GATHER_H

#include "engine/inputs.h"

/* Turns one set of inputs, or the two that are to be compared, into a book each. They cover the
 * same time, and a log takes the sizes of the other's file. Release the sets also after a failure.
 */
bool gather(const job *work, input_set *sets, size_t count, failure *why);

/* Gives a set that was gathered without a base the book that it would have had with this one. */
bool add_to_base(const job *work, input_set *set, const char *base, failure *why);

/* Puts a question to the measure at `index` of the set's book; `before` is the set to compare with,
 * or NULL. Logs are read again if that makes the answer exact. For a question with `every`, that
 * drops the book's buckets to make room. */
bool answer(const job *work, input_set *set, input_set *before, size_t index, lk_question question,
            lk_table *out, failure *why);

/* For a set whose keys were watched: counts these instead, in another pass. */
bool watch_other_keys(const job *work, input_set *set, lk_keys keys, failure *why);

#endif
