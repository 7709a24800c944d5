#include "engine/range.h"

#include <time.h>

enum { CLOCK_SKEW = 60 };

lk_span span_up_to(int64_t now, int64_t seconds) {
    return (lk_span){now - seconds, now + CLOCK_SKEW};
}

int64_t round_period(int64_t seconds) {
    static const int64_t periods[] = {86400, 21600, 3600, 1800, 600, 300, 60, 30, 10, 5};
    for (size_t i = 0; i < sizeof periods / sizeof *periods; i++)
        if (periods[i] <= seconds) return periods[i];
    return 1;
}

void note_outside(range_findings *found, int64_t earliest, int64_t latest) {
    if (!found->any_outside || earliest < found->earliest) found->earliest = earliest;
    if (!found->any_outside || latest > found->latest) found->latest = latest;
    found->any_outside = true;
}

static void note_cut(range_cut *cut, int64_t period, lk_span answered) {
    if (!cut->period || answered.since < cut->answered.since) cut->answered.since = answered.since;
    if (!cut->period || answered.until > cut->answered.until) cut->answered.until = answered.until;
    if (period > cut->period) cut->period = period;
}

void trim_to_span(lk_measure *measure, lk_span span, range_findings *found, range_cut *cut) {
    lk_measure_info before = lk_measure_describe(measure);
    if (!before.period || !before.buckets) return;
    if (!cut->first_period) cut->first_period = before.period;
    cut->periods_differ |= before.period != cut->first_period;
    lk_measure_trim(measure, span);
    lk_measure_info after = lk_measure_describe(measure);
    if (!after.buckets) note_outside(found, before.held.since, before.held.until);
    found->any_inside |= after.buckets > 0;
    if (after.buckets && (after.held.since < span.since || after.held.until > span.until))
        note_cut(cut, after.period, lk_span_widen(span, after.period));
}

void note_slide(const time_range *range, const lk_measure *measure, range_cut *cut) {
    enum { WORTH_NOTING = 2 }; /* seconds: any run may see the clock tick */
    lk_measure_info info = lk_measure_describe(measure);
    lk_span now = span_up_to(time(NULL), range->last);
    int64_t since = info.held.since > range->span.since ? info.held.since : range->span.since;
    if (info.period && info.buckets && now.since - since >= WORTH_NOTING)
        note_cut(cut, info.period, (lk_span){since, now.until});
}

/* By the signs of two differences, since a baseline x86-64 vector cannot compare 64 bits. Times of
 * records lie well within LK_TIME_MAX. */
bool all_within(lk_records records, lk_span span) {
    int64_t first = span.since > -LK_TIME_MAX ? span.since : -LK_TIME_MAX;
    int64_t last = span.until < LK_TIME_MAX ? span.until - 1 : LK_TIME_MAX, signs = 0;
    for (size_t i = 0; i < records.keys.count; i++)
        signs |= (records.times[i] - first) | (last - records.times[i]);
    return signs >= 0;
}

lk_records records_within(lk_records all, lk_span span, record_room *room) {
    if (all_within(all, span)) return all;
    uint16_t positions[ROOM_RECORDS];
    size_t count = 0;
    for (size_t i = 0; i < all.keys.count; i++) {
        positions[count] = (uint16_t)i;
        count += (all.times[i] >= span.since) & (all.times[i] < span.until);
    }
    return lk__pick_records(all, positions, count, room);
}
