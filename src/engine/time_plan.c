#include "engine/time_plan.h"

#include <time.h>

enum { CLOCK_SKEW = 60 };

lk_span span_up_to(int64_t now, int64_t seconds) {
    return (lk_span){now - seconds, now + CLOCK_SKEW};
}

lk_span current_span(const time_plan *plan) {
    if (plan->slides) return span_up_to(time(NULL), plan->last);
    return plan->has_span ? plan->span : lk_all_time();
}

int64_t round_period(int64_t seconds) {
    static const int64_t periods[] = {86400, 21600, 3600, 1800, 600, 300, 60, 30, 10, 5};
    for (size_t i = 0; i < sizeof periods / sizeof *periods; i++)
        if (periods[i] <= seconds) return periods[i];
    return 1;
}

hashed_records pick_records(hashed_records all, const uint16_t *positions, size_t count,
                            record_room *room) {
    const lk_key *keys = all.keys.items;
    for (size_t i = 0; i < count; i++) {
        room->keys[i] = keys[positions[i]];
        room->hashes[i] = all.keys.hashes[positions[i]];
        room->times[i] = all.times[positions[i]];
    }
    hashed_records picked = {{LK_KEYS_BYTES, room->keys, count, room->hashes}, NULL, room->times};
    if (!all.weights) return picked;
    const bool *negative = all.weights->negative;
    for (size_t i = 0; i < count; i++) {
        room->units[i] = all.weights->units[positions[i]];
        room->negative[i] = negative && negative[positions[i]];
    }
    room->weights = (lk_weights){room->units, negative ? room->negative : NULL, all.weights->scale};
    picked.weights = &room->weights;
    return picked;
}

time_extent extent_of(hashed_records records) {
    time_extent extent = {records.times[0], records.times[0]};
    for (size_t i = 1; i < records.keys.count; i++) {
        if (records.times[i] < extent.earliest) extent.earliest = records.times[i];
        if (records.times[i] > extent.latest) extent.latest = records.times[i];
    }
    return extent;
}

hashed_records records_marked(hashed_records all, const bool *marks, record_room *room) {
    uint16_t positions[RECORD_BATCH_MAX];
    size_t count = 0;
    for (size_t i = 0; i < all.keys.count; i++) {
        positions[count] = (uint16_t)i;
        count += marks[i];
    }
    return count == all.keys.count ? all : pick_records(all, positions, count, room);
}

/* By the signs of two differences, since a baseline x86-64 vector cannot compare 64 bits. Times of
 * records lie well within LK_TIME_MAX. */
bool all_within(hashed_records records, lk_span span) {
    int64_t first = span.since > -LK_TIME_MAX ? span.since : -LK_TIME_MAX;
    int64_t last = span.until < LK_TIME_MAX ? span.until - 1 : LK_TIME_MAX, signs = 0;
    for (size_t i = 0; i < records.keys.count; i++)
        signs |= (records.times[i] - first) | (last - records.times[i]);
    return signs >= 0;
}

hashed_records records_within(hashed_records all, lk_span span, record_room *room) {
    if (all_within(all, span)) return all;
    bool inside[RECORD_BATCH_MAX] = {0};
    for (size_t i = 0; i < all.keys.count; i++)
        inside[i] = (all.times[i] >= span.since) & (all.times[i] < span.until);
    return records_marked(all, inside, room);
}
