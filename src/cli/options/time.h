/* The time options, checked against each other, and the remarks that they lead to. */
#ifndef LAKAR_CLI_OPTIONS_TIME_H
#define LAKAR_CLI_OPTIONS_TIME_H

#include "cli/options/options.h"
#include "engine/gather.h"

/* Sets the time plan of a job whose paths, sizes and budget are set. */
bool plan_time(const options *given, job *work, failure *why);

/* Says what the span left out or took in. Fails if --last left nothing. */
bool remark_on_span(const job *work, const gathered *inputs, failure *why);

/* The span at whose end --half-life takes the ages of buckets. */
lk_span fading_span(const job *work);

/* Says what the ages go by, where that is not plain. */
void remark_on_fading(const job *work, const gathered *inputs);

#endif
