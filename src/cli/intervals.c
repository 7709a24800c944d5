#include "cli/intervals.h"

#include <inttypes.h>

void json_interval(json_writer *json, lk_interval interval) {
    whole_interval keys = in_whole_keys(interval);
    json_uint(json, "count", keys.count);
    json_uint(json, "lower", keys.lower);
    json_uint(json, "upper", keys.upper);
}

figure interval_columns(lk_interval interval, bool with_bounds) {
    whole_interval keys = in_whole_keys(interval);
    if (!with_bounds) return figure_of("%" PRIu64, keys.count);
    return figure_of("%" PRIu64 "\t%" PRIu64 "\t%" PRIu64, keys.count, keys.lower, keys.upper);
}

figure interval_range(lk_interval interval) {
    whole_interval keys = in_whole_keys(interval);
    if (interval.exact) return figure_of("exact");
    return figure_of("%s to %s", grouped(keys.lower).text, grouped(keys.upper).text);
}
