/* The time of a record, or of an option, as whole seconds since 1970 UTC.
 *
 * What a text means never depends on the texts before it, so any split of the input across threads
 * gives the same result. */
#ifndef LAKAR_INGEST_TIME_TIMESTAMP_H
#define LAKAR_INGEST_TIME_TIMESTAMP_H

#include "base/failure.h"

#include <lakar/common.h>

typedef enum {
    TIME_OK,
    TIME_UNREADABLE, /* not a time: the record is malformed */
    TIME_FATAL       /* a time that could be read in several ways: `why` names the way out */
} time_result;

typedef struct {
    enum { ZONE_UNSAID, ZONE_FIXED, ZONE_NAMED } kind;
    int32_t offset; /* seconds east of UTC, unless named */
} time_zone;

/* A day seen before: the text on either side of its HH:MM:SS, and the time of its 00:00:00. */
typedef struct {
    uint64_t before[2], after[2];
    uint32_t sizes; /* of those two texts, and any decimal point; 0 while unused */
    int64_t midnight;
} known_day;

enum { KNOWN_DAY_BITS = 7 };

/* Plain data: set one up, then give each thread its own copy. The fields are private. */
typedef struct {
    const char *pattern; /* for strptime; NULL to recognise the spelling */
    unsigned orders;     /* in which a date of three numbers may be read */
    bool only_seconds;   /* every time is a number of seconds */
    bool odd_clock;      /* the pattern's days cannot be remembered */
    time_zone zone;
    int64_t clock_shift; /* `now` less the system's clock, which moves on in a long run */
    size_t clock_at;     /* where the last text had its HH:MM:SS */
    known_day days[1 << KNOWN_DAY_BITS];
} time_parser;

/* `format` (--time-format; borrowed) and `zone` (--tz) may be NULL. `now` places dates that lack a
 * year. A named zone becomes the process's TZ, so call this before starting threads. */
bool time_parser_init(time_parser *parser, const char *format, const char *zone, int64_t now,
                      failure *why);

/* Reads no byte outside the text. Join a date and a time from two fields with a space. */
time_result time_parse(time_parser *parser, const char *text, size_t size, int64_t *out,
                       failure *why);

/* A faster way for the usual batch. False if any text is missing (NULL) or not TIME_OK. */
bool time_parse_all(time_parser *parser, const lk_key *texts, size_t count, int64_t *out);

/* The value of `option`, such as --since; a bare date is the start of that day in `zone`. */
bool time_parse_instant(const char *option, const char *text, const char *zone, int64_t now,
                        int64_t *out, failure *why);

/* A positive number of seconds from "90s", "5m", "1h30m", "1.5h", "7d", "2w" or "5 minutes". */
bool time_parse_duration(const char *option, const char *text, int64_t *out, failure *why);

enum { TIME_TEXT = 40 };

/* Such as "2027-01-01T05:00:00Z". Returns `text`. */
char *time_format(int64_t time, char text[TIME_TEXT]);

#endif
