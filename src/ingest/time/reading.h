/* What the files behind timestamp.h share: a time as it was written, and the calendar.
 * Calls go one way: timestamp.c, zone.c, spelling.c, calendar.c. */
#ifndef LAKAR_INGEST_TIME_READING_H
#define LAKAR_INGEST_TIME_READING_H

#include "ingest/time/timestamp.h"

enum { MINUTE = 60, HOUR = 3600, DAY = 86400, NO_YEAR = -1 };
enum { ORDER_DMY = 1, ORDER_MDY = 2, ORDER_YMD = 4, ORDER_ANY = 7 };

typedef struct {
    int year, month, day;
} civil_date;

typedef struct {
    civil_date date;
    int hour, minute, second;
    const char *clock; /* its 24-hour HH:MM:SS, if it has one */
    bool has_offset;
    int32_t offset;
    char zone_name[8]; /* such as "CET", or empty */
    bool ambiguous;    /* the date could be read in another order too */
} written_time;

typedef struct {
    const char *next, *end;
} time_cursor;

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline int64_t floor_divide(int64_t value, int64_t divisor) {
    return value / divisor - (value % divisor < 0);
}

/* calendar.c */
bool date_is_valid(civil_date date);
int64_t days_from_date(civil_date date);
civil_date date_from_days(int64_t days);

/* zone.c */
bool time_zone_open(time_zone *zone, const char *name, failure *why);

/* Of a wall-clock time in `zone`, with `name` as in written_time; false if the zone has no such
 * name. `steady` says that the whole day has this offset. */
bool time_zone_offset(time_zone zone, int64_t local, const char *name, int32_t *offset,
                      bool *steady);

/* spelling.c. False if the text is not a time. */
bool read_offset(time_cursor *in, int32_t *offset);
bool read_any_spelling(time_cursor in, unsigned orders, written_time *out);
bool read_by_pattern(time_cursor in, const char *pattern, written_time *out);

enum { TIME_PATTERN_MAX = 128 };

#endif
