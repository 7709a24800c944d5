/* What the user should know of the inputs: what was skipped, rounded, assumed or left out. */
#ifndef LAKAR_CLI_OUTPUT_REMARKS_H
#define LAKAR_CLI_OUTPUT_REMARKS_H

#include "engine/inputs.h"

/* gather(), and then those remarks. Fails if --last left nothing. */
bool gather_and_remark(const job *work, input_set *sets, size_t count, failure *why);

void remark_on_skipped(const job *work, const log_input *logs, size_t count);

/* The span at whose end --half-life takes the ages of buckets. */
lk_span fading_span(const job *work);

/* Says what the ages go by, where that is not plain. */
void remark_on_fading(const job *work, const input_set *set);

#endif
