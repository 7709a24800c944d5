/* The options for a range of time, checked against each other. */
#include "cli/options/request.h"

#include "ingest/time/timestamp.h"

bool range_from(const options *given, const input_set *inputs, int64_t now, time_range *out,
                failure *why) {
    time_parser check;
    *out =
        (time_range){.is_set = given->since || given->until || given->last, .span = lk_all_time()};
    if (!time_parser_init(&check, given->time_format, given->zone, now, why) ||
        (given->since &&
         !time_parse_instant("--since", given->since, given->zone, now, &out->span.since, why)) ||
        (given->until &&
         !time_parse_instant("--until", given->until, given->zone, now, &out->span.until, why)) ||
        (given->last && !time_parse_duration("--last", given->last, &out->last, why)))
        return false;
    if (given->last && given->since)
        return failed(why, "--last and --since both set the start; give one");
    if (out->span.since >= out->span.until)
        return failed(why, "--since must be before --until, which is not included");
    out->ends_at_clock = given->last && !given->until;
    out->slides = out->ends_at_clock && !can_read_again(inputs->paths, inputs->path_count);
    if (out->ends_at_clock)
        out->span = span_up_to(now, out->last);
    else if (given->last)
        out->span.since = out->span.until - out->last;
    return true;
}
