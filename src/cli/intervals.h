/* Prints estimates of distinct keys with their 99% intervals. */
#ifndef LAKAR_CLI_INTERVALS_H
#define LAKAR_CLI_INTERVALS_H

#include "base/figure.h"
#include "base/json.h"

/* "count", "lower" and "upper", into the object that is open. */
void json_interval(json_writer *json, lk_interval interval);

/* The count, and with `with_bounds` its interval, separated by tabs. */
figure interval_columns(lk_interval interval, bool with_bounds);

/* "exact" or "1,200 to 1,300" */
figure interval_range(lk_interval interval);

#endif
