#include "testing.h"

#include <lakar/measure.h>

#include "ingest/time/timestamp.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NOW 1798866000 /* 2027-01-02T05:00:00Z */

typedef struct {
    const char *text, *expected; /* or "unreadable", or "fatal" */
} example;

/* From a block of exactly the text's size, so that a sanitizer sees any read past it. */
static const char *outcome(time_parser *parser, const char *text, char shown[TIME_TEXT]) {
    size_t size = strlen(text);
    char *alone = malloc(size + !size);
    assert_non_null(alone);
    for (size_t i = 0; i < size; i++) alone[i] = text[i];
    failure why;
    int64_t time = 0;
    time_result result = time_parse(parser, alone, size, &time, &why);
    free(alone);
    if (result == TIME_OK) return time_format(time, shown);
    return result == TIME_FATAL ? "fatal" : "unreadable";
}

/* Twice each: the second reading may come from the days remembered. */
static void check(const char *format, const char *zone, const example *examples, size_t count) {
    time_parser parser;
    failure why;
    assert_true(time_parser_init(&parser, format, zone, NOW, &why));
    for (size_t i = 0; i < 2 * count; i++) {
        char shown[TIME_TEXT];
        const char *found = outcome(&parser, examples[i / 2].text, shown);
        if (strcmp(found, examples[i / 2].expected) != 0)
            fail_msg("'%s' gave %s", examples[i / 2].text, found);
    }
}

#define CHECK(format, zone, ...)                                                                   \
    do {                                                                                           \
        static const example examples[] = {__VA_ARGS__};                                           \
        check(format, zone, examples, COUNT_OF(examples));                                         \
    } while (0)

static void spellings_of_one_instant(void **state) {
    (void)state;
    static const char *const texts[] = {
        "2026-12-19T20:39:48Z",
        "2026-12-19t20:39:48z",
        "2026-12-19 20:39:48",
        "[2026-12-19 20:39:48,918]",
        "2026-12-19T20:39:48.155700308Z",
        "2026-12-19T22:39:48+02:00",
        "2026-12-19T15:09:48.5-0530",
        "2026-12-20 05:39:48+09",
        "2026-12-19 20:39:48 UTC",
        "2026-12-19 21:39:48.1 +0100 CET",
        "2026-12-19T21:39:48+01:00[Europe/Paris]",
        "20261219T203948Z",
        "20261219203948",
        "20261219-20:39:48",
        "2026/12/19 20:39:48",
        "2026.12.19 20.39.48",
        "19/Dec/2026:20:39:48 +0000",
        "[19/Dec/2026:12:39:48 -0800]",
        "1797712788",
        "1797712788.315",
        "1797712788315",
        "1797712788315.5",
        "1797712788315275",
        "1797712788315275700",
        "Dec 19 20:39:48",
        "Sat Dec 19 20:39:48.123456 2026",
        "Sat Dec 19 20:39:48 UTC 2026",
        "Sat, 19 Dec 2026 20:39:48 GMT",
        "19-DEC-26 20:39:48",
        "December 19th, 2026 at 8:39:48 PM",
        "Dec 19, 2026 @ 20:39:48.000",
        "19 Dec 2026 20:39:48",
        "2026-Dec-19 20:39:48",
        "12/19/2026 8:39:48 PM",
        "12/19/26 8:39:48\xe2\x80\xafpm",
        "19/12/2026 20:39:48",
        "19.12.2026 20:39:48",
        "19. 12. 2026, 20:39:48",
        "Sat Dec 19 2026 21:39:48 GMT+0100 (Central European Standard Time)"};
    example examples[COUNT_OF(texts)];
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        examples[i] = (example){texts[i], "2026-12-19T20:39:48Z"};
    check(NULL, NULL, examples, COUNT_OF(examples));
}

static void edges_of_the_calendar(void **state) {
    (void)state;
    CHECK(NULL, NULL, {"2027-01-01", "2027-01-01T00:00:00Z"}, {"20270101", "2027-01-01T00:00:00Z"},
          {"2027-01-01T05", "2027-01-01T05:00:00Z"}, {"2027-1-1 5:07", "2027-01-01T05:07:00Z"},
          {"2016-12-31T23:59:60Z", "2016-12-31T23:59:59Z"},
          {"2026-12-31T24:00:00Z", "2027-01-01T00:00:00Z"}, {"0", "1970-01-01T00:00:00Z"},
          {"-0.5", "1969-12-31T23:59:59Z"}, {"-100000000000001", "1966-10-31T14:13:19Z"},
          {"0001-01-01T00:00:00Z", "0001-01-01T00:00:00Z"},
          {"9999-12-31T23:59:59Z", "9999-12-31T23:59:59Z"},
          {"1/13/2027 12:05:00 AM", "2027-01-13T00:05:00Z"},
          {"1/13/2027 01:05:00 AM", "2027-01-13T01:05:00Z"},
          {"1/13/2027 12:05:00 PM", "2027-01-13T12:05:00Z"});
}

static void what_is_no_time(void **state) {
    (void)state;
    CHECK(NULL, NULL, {"2027-01-01 05:00:00", "2027-01-01T05:00:00Z"},
          {"2027-01-01 25:00:00", "unreadable"}, {"2027-01-01 05:60:00", "unreadable"},
          {"2027-01-01 05:00:0x", "unreadable"}, {"2027-01-01 05:00:00 INFO", "unreadable"},
          {"2027-01-01 05:00:00+25:00", "unreadable"}, {"2027-02-29", "unreadable"},
          {"1900-02-29", "unreadable"}, {"13/13/2027", "unreadable"}, {"", "unreadable"},
          {"-", "unreadable"}, {"12:30:00", "unreadable"}, {"10.0.0.1", "unreadable"},
          {"1.44625E+12", "unreadable"}, {"99999999999999999999", "unreadable"},
          {"Feb 30 10:00:00", "unreadable"}, {"May", "unreadable"});
}

static void a_date_without_a_year_is_not_in_the_future(void **state) {
    (void)state;
    CHECK(NULL, NULL, {"Jan  2 04:00:00", "2027-01-02T04:00:00Z"},
          {"Jan  3 04:00:00", "2027-01-03T04:00:00Z"}, {"Dec 31 23:59:59", "2026-12-31T23:59:59Z"},
          {"Jan 20 00:00:01", "2026-01-20T00:00:01Z"}, {"Feb 29 12:00:00", "2024-02-29T12:00:00Z"});
}

static void day_and_month_are_never_guessed(void **state) {
    (void)state;
    CHECK(NULL, NULL, {"13/02/2027 10:00:00", "2027-02-13T10:00:00Z"},
          {"01/02/2027 10:00:00", "fatal"}, {"01.02.2027", "fatal"}, {"19/05/15", "fatal"},
          {"5/5/2027", "2027-05-05T00:00:00Z"});
    CHECK("dmy", NULL, {"01/02/2027 10:00", "2027-02-01T10:00:00Z"}, {"2/13/2027", "unreadable"},
          {"2027-01-02", "2027-01-02T00:00:00Z"});
    CHECK("mdy", NULL, {"01/02/27", "2027-01-02T00:00:00Z"});
    CHECK("ymd", NULL, {"19/05/15", "2019-05-15T00:00:00Z"});
}

static void patterns(void **state) {
    (void)state;
    CHECK("%d/%m/%Y %H:%M:%S", "+01:00", {"01/02/2027 10:00:00", "2027-02-01T09:00:00Z"},
          {"01/02/2027 11:30:05", "2027-02-01T10:30:05Z"}, {"31/02/2027 10:00:00", "unreadable"},
          {"01/02/2027 10:00:00 x", "unreadable"}, {"01/02/2027 10:00:00.5", "unreadable"});
    CHECK("%y%m%d %I.%M.%S.%f %p %z", NULL, {"270102 01.02.03.456 PM -01", "2027-01-02T14:02:03Z"});
    CHECK("I%m%d %T.%f", NULL, {"I1231 23:00:00.123", "2026-12-31T23:00:00Z"});
    CHECK("%Y-%j", NULL, {"2027-032", "2027-02-01T00:00:00Z"});
    CHECK("%s", NULL, {"20270101", "1970-08-23T14:35:01Z"}, {"2027-01-01", "unreadable"});
    time_parser parser;
    failure why;
    assert_false(time_parser_init(&parser, "yyyy-MM-dd", NULL, NOW, &why));
    assert_false(time_parser_init(&parser, "%H:%M", NULL, NOW, &why));
}

static void zones(void **state) {
    (void)state;
    CHECK(NULL, "UTC+5:30", {"2027-01-01 05:30:00", "2027-01-01T00:00:00Z"},
          {"2027-01-01 05:30:00Z", "2027-01-01T05:30:00Z"}, {"0", "1970-01-01T00:00:00Z"});
    CHECK(NULL, NULL, {"2027-01-01 05:30:00 CST", "fatal"});
    CHECK(NULL, "Europe/Berlin", {"2026-07-01 12:00:00", "2026-07-01T10:00:00Z"},
          {"2026-03-29 01:59:59", "2026-03-29T00:59:59Z"},
          {"2026-03-29 03:00:00", "2026-03-29T01:00:00Z"},
          {"2026-10-25 03:00:00", "2026-10-25T02:00:00Z"},
          {"2026-10-25 02:30:00", "2026-10-25T00:30:00Z"},
          {"2026-10-25 02:30:00 CET", "2026-10-25T01:30:00Z"}, {"2026-10-25 02:30 PST", "fatal"});
    time_parser parser;
    failure why;
    assert_false(time_parser_init(&parser, NULL, "Europe/Berlim", NOW, &why));
    assert_non_null(strstr(why.message, "Europe/Berlim"));
    assert_false(time_parser_init(&parser, NULL, "Europe", NOW, &why));
}

static void agrees_with_the_c_library(void **state) {
    (void)state;
    static const char *const formats[] = {"%Y-%m-%dT%H:%M:%SZ", "%d/%b/%Y:%H:%M:%S +0000",
                                          "%a %b %e %H:%M:%S %Y", "%B %d, %Y %I:%M:%S %p"};
    time_parser parser;
    failure why;
    assert_true(time_parser_init(&parser, NULL, NULL, NOW, &why));
    uint64_t random = 1;
    for (int i = 0; i < 200000; i++) {
        uint64_t spread = i % 2 ? UINT64_C(40000000000) : 3000000;
        time_t time = (time_t)(next_random(&random) % spread) - (time_t)(spread / 2);
        struct tm parts;
        char text[64], iso[64], shown[TIME_TEXT];
        strftime(text, sizeof text, formats[i / 1000 % 4], gmtime_r(&time, &parts));
        strftime(iso, sizeof iso, formats[0], &parts);
        assert_string_equal(outcome(&parser, text, shown), iso);
    }
}

static void a_batch_reads_like_its_texts(void **state) {
    (void)state;
    static const char *const samples[] = {"1797712788", "Dec 19 20:39:48",
                                          "19/Dec/2026:20:39:48 +0000",
                                          "2026-12-19T20:39:48.123456+01:00"};
    time_parser parser;
    failure why;
    assert_true(time_parser_init(&parser, NULL, NULL, NOW, &why));
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        size_t size = strlen(samples[i]);
        for (size_t at = 0; at < size; at++) {
            char changed[64];
            memcpy(changed, samples[i], size + 1);
            changed[at] ^= 1;
            lk_key texts[] = {{samples[i], size}, {samples[i], size}, {changed, size}};
            int64_t times[3], alone = 0;
            bool readable = time_parse(&parser, changed, size, &alone, &why) == TIME_OK;
            assert_int_equal(time_parse_all(&parser, texts, 3, times), readable);
            assert_true(!readable || (times[0] == times[1] && times[2] == alone));
        }
    }
}

static void option_values(void **state) {
    (void)state;
    static const example durations[] = {
        {"90s", "90s"}, {"5m", "5m"}, {"24h", "1d"},    {"1h30m", "90m"},        {"1.5h", "90m"},
        {"2w", "14d"},  {"1H", "1h"}, {"10min", "10m"}, {"1 day 2 hours", "26h"}};
    static const char *const bad[] = {"",   "5",   "h",    "0s",    "-5m", "500ms",
                                      "1M", "1mo", "1.5s", "1e30d", "5m3"};
    failure why;
    int64_t value = 0;
    char shown[TIME_TEXT];
    for (size_t i = 0; i < COUNT_OF(durations); i++) {
        assert_true(time_parse_duration("--every", durations[i].text, &value, &why));
        assert_string_equal(lk_duration_label(value).text, durations[i].expected);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(time_parse_duration("--every", bad[i], &value, &why));
    assert_true(time_parse_instant("--since", "2027-01-02", "-05:00", 0, &value, &why));
    assert_int_equal(value, NOW);
    assert_false(time_parse_instant("--since", "2027", NULL, NOW, &value, &why));
    assert_false(time_parse_instant("--since", "1/2/2027", NULL, NOW, &value, &why));
    assert_string_equal(time_format(INT64_MIN, shown), "-9223372036854775808");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_of_one_instant),
        cmocka_unit_test(edges_of_the_calendar),
        cmocka_unit_test(what_is_no_time),
        cmocka_unit_test(a_date_without_a_year_is_not_in_the_future),
        cmocka_unit_test(day_and_month_are_never_guessed),
        cmocka_unit_test(patterns),
        cmocka_unit_test(zones),
        cmocka_unit_test(agrees_with_the_c_library),
        cmocka_unit_test(a_batch_reads_like_its_texts),
        cmocka_unit_test(option_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
