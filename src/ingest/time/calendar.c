/* The Gregorian calendar, and times and durations as options and answers spell them. */
#include "ingest/time/reading.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Years are counted from March, so that a leap day comes last. They repeat every 400. */
enum { DAYS_PER_ERA = 146097, DAYS_BEFORE_1970 = 719468 };

bool date_is_valid(civil_date date) {
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (date.month < 1 || date.month > 12) return false;
    bool leap = date.year % 4 == 0 && (date.year % 100 != 0 || date.year % 400 == 0);
    return date.day >= 1 && date.day <= lengths[date.month - 1] + (date.month == 2 && leap);
}

static int64_t days_before_year(int64_t year_of_era) {
    return year_of_era * 365 + year_of_era / 4 - year_of_era / 100 + year_of_era / 400;
}

static int days_before_month(int months_from_march) {
    return (153 * months_from_march + 2) / 5;
}

int64_t days_from_date(civil_date date) {
    int64_t year = (int64_t)date.year - (date.month <= 2), era = floor_divide(year, 400);
    return era * DAYS_PER_ERA + days_before_year(year - era * 400) +
           days_before_month((date.month + 9) % 12) + date.day - 1 - DAYS_BEFORE_1970;
}

civil_date date_from_days(int64_t days) {
    int64_t era = floor_divide(days + DAYS_BEFORE_1970, DAYS_PER_ERA);
    int64_t day = days + DAYS_BEFORE_1970 - era * DAYS_PER_ERA, year = day / 365;
    if (days_before_year(year) > day) year--;
    int day_of_year = (int)(day - days_before_year(year)), month = (5 * day_of_year + 2) / 153;
    return (civil_date){(int)(era * 400 + year + (month >= 10)), (month + 2) % 12 + 1,
                        day_of_year - days_before_month(month) + 1};
}

char *time_format(int64_t time, char text[TIME_TEXT]) {
    /* A file may hold any time; past a billion years, an int cannot hold the year. */
    const int64_t farthest = INT64_C(1000000000) * 365 * DAY;
    if (time > farthest || time < -farthest) {
        snprintf(text, TIME_TEXT, "%" PRId64, time);
        return text;
    }
    int64_t days = floor_divide(time, DAY);
    civil_date date = date_from_days(days);
    unsigned second = (unsigned)(time - days * DAY) % DAY;
    snprintf(text, TIME_TEXT, "%04d-%02u-%02uT%02u:%02u:%02uZ", date.year, (uint8_t)date.month,
             (uint8_t)date.day, second / HOUR, second / MINUTE % 60, second % MINUTE);
    return text;
}

static const struct {
    const char *name;
    int64_t seconds;
} units[] = {{"weeks", 7 * DAY},  {"days", DAY},    {"hours", HOUR}, {"hrs", HOUR},
             {"minutes", MINUTE}, {"mins", MINUTE}, {"seconds", 1},  {"secs", 1}};

/* 0 if there is no such unit. A lone "M" is refused: elsewhere it often means months. */
static int64_t unit_named(const char *name, size_t size) {
    if (size == 0 || (size == 1 && *name == 'M')) return 0;
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (!strncasecmp(units[i].name, name, size)) return units[i].seconds;
    return 0;
}

bool time_parse_duration(const char *option, const char *text, int64_t *out, failure *why) {
    const double longest = 10000.0 * 365 * DAY;
    double total = 0;
    const char *next = text;
    do {
        char *number_end = NULL;
        double number = strtod(next, &number_end);
        const char *name = number_end + strspn(number_end, " ");
        size_t size = strcspn(name, "0123456789 ");
        int64_t unit = unit_named(name, size);
        if (!is_digit(*next) || !unit)
            return failed(why, "%s: '%s' is not a duration; write it like 30s, 5m, 24h or 7d",
                          option, text);
        total += number * (double)unit;
        next = name + size + strspn(name + size, " ");
    } while (*next);
    if (total < 1 || total > longest || fabs(total - round(total)) > 1e-4)
        return failed(why, "%s: '%s' must be a whole number of seconds, from 1s to 10,000 years",
                      option, text);
    *out = llround(total);
    return true;
}
